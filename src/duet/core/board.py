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
    recalls: int | None = None


@dataclass(frozen=True, slots=True)
class Group:
    kind: str
    """Lets a screen that knows the game draw it its own way."""
    label: str
    items: tuple[Item, ...] = ()
    note: str = ""


@dataclass(frozen=True, slots=True)
class Board:
    progress: str
    """Such as `Day 2 · Turn 5`."""
    status: str
    """How far off the ending is."""
    groups: tuple[Group, ...]
