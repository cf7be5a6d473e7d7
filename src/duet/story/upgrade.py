"""What a stored story's header means today. Only this module knows that there were editions."""

_ADDED: dict[str, dict[int, tuple[str, ...]]] = {
    "still-moment": {3: ("scene-first", "days", "one-more")},
    "one-page": {
        2: (
            *("momentum", "clue", "turn", "loot", "advantage", "gm", "oracle"),
            *("watch", "replanning", "luck"),
        ),
        3: (
            *("stakes", "easy", "foe", "edge", "behind", "trouble", "head", "price"),
            *("interlude", "spoils", "own_scenes"),
        ),
    },
}
"""The options, and the lessons on them, that each edition of a game's rules brought in."""


def without(game: str, edition: int) -> frozenset[str]:
    """Today's options that are off in a story that began under that edition."""
    later = (options for since, options in _ADDED.get(game, {}).items() if since > edition)
    return frozenset().union(*later)
