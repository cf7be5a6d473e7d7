"""Nothing is downloaded, and no key that was merely found is used, until the player agrees."""

from collections.abc import Iterable
from dataclasses import dataclass

from duet.core.errors import UsageError
from duet.llm.types import Model


@dataclass(frozen=True, slots=True)
class Notice:
    text: str
    question: str
    yes: str


class Consent:
    """What has been agreed to in this run."""

    def __init__(self) -> None:
        self._agreed: set[str] = set()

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
