"""What a stored story's header means today. Only this module knows that there were editions."""

import tomllib
from functools import cache

from duet.games.registry import GAMES


@cache
def without(game: str, edition: int) -> frozenset[str]:
    """Today's options that are off in a story that began under that edition."""
    file = GAMES[game].folder / "editions.toml"
    added = tomllib.loads(file.read_text("utf-8")) if file.exists() else {}
    return frozenset(name for since in added if int(since) > edition for name in added[since])
