"""What a transcript is made of. A style chooses the parts, and a format sets them."""

from collections.abc import Iterable
from dataclasses import dataclass

from duet.core.board import Group

_COLOURS = 6


@dataclass(frozen=True, slots=True)
class Chapter:
    text: str
    number: int = 0
    """Given where `text` is a title alone."""

    @property
    def heading(self) -> str:
        return f"{self.number}. {self.text}" if self.number else self.text


@dataclass(frozen=True, slots=True)
class Section:
    text: str
    cards: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True, slots=True)
class Pause:
    """The gap between two turns, where they have no headings."""


@dataclass(frozen=True, slots=True)
class Prose:
    text: str
    voice: str = ""
    byline: str = ""


@dataclass(frozen=True, slots=True)
class Narration:
    """A passage in a book."""

    text: str
    voice: str = ""
    """The character whose passage it is. The narrator has no name."""
    named: bool = False
    """The name is shown, as the words alone do not tell it."""
    typed: bool = False
    """A person wrote it."""


@dataclass(frozen=True, slots=True)
class Aside:
    """Talk outside the story."""

    text: str
    speaker: str


@dataclass(frozen=True, slots=True)
class Event:
    """A choice or a roll, in the engine's words."""

    text: str
    faces: tuple[int, ...] = ()
    sides: int = 6
    cards: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True, slots=True)
class BoardView:
    """The board, or as much of it as has changed."""

    status: str
    groups: tuple[Group, ...]


@dataclass(frozen=True, slots=True)
class Listing:
    """A section of the journal."""

    title: str
    entries: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Rule:
    label: str
    title: str
    text: str


@dataclass(frozen=True, slots=True)
class Remark:
    """The transcript speaking of itself."""

    text: str


Part = (
    Chapter
    | Section
    | Pause
    | Prose
    | Narration
    | Aside
    | Event
    | BoardView
    | Listing
    | Rule
    | Remark
)


def suit_colours(parts: Iterable[Part]) -> dict[str, int]:
    """Suits take colours as they first appear, so that any game's cards can be drawn."""
    suits: list[str] = []
    for part in parts:
        if isinstance(part, Event | Section):
            suits += (suit for _, suit in part.cards)
        elif isinstance(part, BoardView):
            suits += (item.suit for group in part.groups for item in group.items if item.suit)
    return {suit: at % _COLOURS for at, suit in enumerate(dict.fromkeys(suits))}
