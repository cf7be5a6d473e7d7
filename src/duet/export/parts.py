"""What a transcript is made of. A style chooses the parts, and a format sets them."""

from dataclasses import dataclass

from duet.core.board import Group


@dataclass(frozen=True, slots=True)
class Chapter:
    text: str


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


Part = Chapter | Section | Pause | Prose | Aside | Event | BoardView | Listing | Rule | Remark
