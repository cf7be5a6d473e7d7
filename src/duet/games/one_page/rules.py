"""The options that one story is played by."""

from dataclasses import dataclass, fields

BY_THE_BOOK = frozenset(
    {"house", "pass", "setback", "momentum", "clue", "turn", "loot", "advantage", "gm", "oracle"}
)
"""What `house=off` turns off, as options and as lessons."""


@dataclass(frozen=True, slots=True)
class Rules:
    """Each is on, unless the players turned it off or the story is older than it."""

    pool: bool
    house: bool
    """Passing, and setbacks."""
    momentum: bool
    turn: bool
    loot: bool
    advantage: bool
    watch: bool
    """Whoever is out may call the others back."""
    replanning: bool
    """Once the story has strayed, the GM sets even a scene that is written out."""
    luck: bool
    """A bonus that is spent has a name."""

    @classmethod
    def without(cls, off: frozenset[str]) -> "Rules":
        return cls(**{each.name: each.name not in off for each in fields(cls)})
