"""What lies on the table, as data that any screen can draw."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Item:
    id: str
    label: str
    note: str = ""
    suit: str = ""
    """A Nature, a complication's type or an attribute."""
    number: int | None = None
    """What a player types to pick it."""
    pips: tuple[int, int] | None = None
    """How many are filled, out of how many."""
    state: str = ""
    gone: bool = False
    """It is out of play, as `state` tells."""
    in_use: bool = False
    """This turn is about it."""
    face: str = ""
    """The name on a card that turns over as its `state` changes."""
    recalls: int | None = None


@dataclass(frozen=True, slots=True)
class Group:
    kind: str
    """Lets the game's `board.css` draw it its own way."""
    label: str
    items: tuple[Item, ...] = ()
    note: str = ""
    seat: str = ""
    """Whose it is, if it is one player's."""


@dataclass(frozen=True, slots=True)
class Board:
    progress: str
    """Such as `Day 2 · Turn 5`."""
    status: str
    """How far off the ending is."""
    groups: tuple[Group, ...]
    seat: str = ""
    """Whose turn it is."""
    theirs: str = ""
    """What on the board is shown for that seat, and changes with the turn, such as `odds`."""
