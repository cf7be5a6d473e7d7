"""The options that one story is played by."""

from dataclasses import dataclass, fields

BY_THE_BOOK = frozenset(
    {"house", "pass", "setback", "momentum", "clue", "turn", "loot", "advantage", "gm", "oracle"}
    | {"stakes", "easy", "foe", "edge", "behind", "trouble", "head", "price", "interlude", "spoils"}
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
    stakes: bool
    """A call says what a success would do. With it come foes, edges, trouble and leaving behind."""
    head: bool
    """Scenes come to a head, and prices last."""
    interlude: bool
    spoils: bool
    """A call may give and take gear, a prize goes to its winner, and full hands choose."""
    own_scenes: bool
    """A person who is the GM may title a scene, and ends one that they have described."""

    @classmethod
    def without(cls, off: frozenset[str]) -> "Rules":
        return cls(**{each.name: each.name not in off for each in fields(cls)})
