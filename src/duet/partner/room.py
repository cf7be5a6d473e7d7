"""How much of a person's words a model has room for. The story keeps all of them."""

from collections.abc import Callable, Sequence

from duet.core.text import printable
from duet.llm.types import Message, Model
from duet.story.records import Aside


class Room:
    def __init__(self, model: Model, tokens: Callable[[], int], mark: str) -> None:
        """`mark` has a meaning in templates, so nobody's words may hold it."""
        self._model, self._tokens, self._mark = model, tokens, mark

    def cost(self, *texts: str) -> int:
        messages = [Message("user", text) for text in texts if text]
        return self._model.count(messages) - self._model.count(()) if messages else 0

    def passage(self, text: str) -> str:
        """A prompt may hold it twice. A small model's needs room for examples too."""
        return self._clip(text, 3 if self._model.abilities.long_instructions else 4)

    def cuts(self, text: str) -> bool:
        return self.passage(text) != printable(text).replace(self._mark, "")

    def asides(self, said: Sequence[Aside], words: Callable[[Aside], str]) -> dict[Aside, str]:
        """Those that fit, in order, each in its `words`. Remarks come first, then the latest."""
        fitting: dict[Aside, str] = {}
        left = self._tokens() // 8
        for aside in sorted(said, key=lambda each: not each.reply)[::-1]:
            text = self._clip(words(aside), 9)
            if (left := left - self.cost(text)) < 0:
                break
            fitting[aside] = text
        return {aside: fitting[aside] for aside in said if aside in fitting}

    def _clip(self, text: str, share: int) -> str:
        """A long text's two ends, in one `share`th of the room."""
        limit, text = self._tokens() // share, printable(text).replace(self._mark, "")
        keep, clipped = min(len(text), limit * 5), text
        while True:
            if keep < len(text):
                clipped = f"{text[: keep // 2]} […] {text[len(text) - keep // 2 :]}"
            if keep * 4 <= limit or self.cost(clipped) <= limit:
                return clipped
            keep = keep * 3 // 4
