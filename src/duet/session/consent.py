"""Nothing is downloaded, and no key that was merely found is used, until the player agrees."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass

from duet.core.errors import IllegalAnswer, UsageError
from duet.llm.types import Model


@dataclass(frozen=True, slots=True)
class Notice:
    text: str
    question: str
    yes: str


class Unagreed(IllegalAnswer):
    def __init__(self, notice: Notice) -> None:
        super().__init__(f"{notice.text} Agree to that first, or choose another model.")


class Consent:
    """What has been agreed to in this run. A screen that can put the question at once can `ask`."""

    def __init__(self, ask: Callable[[Collection[Model]], bool] = lambda models: False) -> None:
        self._agreed: set[str] = set()
        self._ask = ask

    def require(self, models: Collection[Model]) -> None:
        """The partner calls this before any use of a model, so no screen lists what needs it."""
        if (notices := self.pending(models)) and not self._ask(models):
            raise Unagreed(notices[0])

    def pending(self, models: Iterable[Model]) -> list[Notice]:
        notices = []
        for model in models:
            if text := model.spend_notice():
                notices.append(Notice(text, "Play with it?", "yes, use my key"))
            if text := model.download_notice():
                notices.append(Notice(text, "Download it now?", "yes, download it"))
        return [notice for notice in dict.fromkeys(notices) if notice.text not in self._agreed]

    def agree(self, texts: Iterable[str]) -> None:
        self._agreed.update(texts)


def refuse_spending(models: Iterable[Model]) -> None:
    """With nobody to ask, only a model that was named may cost money."""
    for model in models:
        if text := model.spend_notice():
            raise UsageError(
                f"{text} There is no terminal to ask at, so nothing was spent.",
                how=f"To use your key, name the model: add --model {model.name}"
                + (f" --base-url {model.base_url}" if model.base_url else ""),
            )
