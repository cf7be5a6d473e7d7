"""One thing that the players know."""

from dataclasses import dataclass
from typing import Literal

EntryKind = Literal["person", "place", "thing", "clue", "thread", "price"]
SECTIONS: dict[EntryKind, str] = {
    "person": "People",
    "place": "Places",
    "thing": "Things",
    "clue": "Clues",
    "thread": "Open threads",
    "price": "Prices paid",
}


@dataclass(frozen=True, slots=True)
class JournalEntry:
    kind: EntryKind
    name: str
    text: str = ""
    passage: int | None = None
    """The number of the passage that brought it. A veil over that takes it away."""
    if_told: bool = False
    """Its passage was only meant to tell it, and a model may not have."""

    @property
    def line(self) -> str:
        name = self.name[:1].upper() + self.name[1:]
        return f"{name}: {self.text}" if self.text else name
