"""Every game, by its id."""

from importlib import import_module
from typing import Any

from duet.core.errors import UsageError
from duet.core.game import Game
from duet.core.text import listed
from duet.games import DEFAULT_GAME, NAMES

GAMES: dict[str, Game[Any]] = {
    name: import_module(f"duet.games.{name.replace('-', '_')}.game").GAME for name in NAMES
}


def find_game(name: str | None) -> Game[Any]:
    game = GAMES.get((name or DEFAULT_GAME).strip().lower().replace("_", "-").replace(" ", "-"))
    if game is None:
        raise UsageError(f"There is no game called {name!r}. Choose {listed(GAMES, 'or')}.")
    return game
