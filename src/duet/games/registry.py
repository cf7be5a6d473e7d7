"""Every game, by its id."""

from collections import UserDict
from importlib import import_module
from typing import Any

from duet.core.errors import UsageError
from duet.core.game import Game
from duet.core.text import listed
from duet.games import DEFAULT_GAME, NAMES


class _Games(UserDict[str, Game[Any]]):
    """Each is loaded when it is first wanted, as a launch needs only one."""

    def __getitem__(self, name: str) -> Game[Any]:
        if not self.data[name]:
            self.data[name] = import_module(f"duet.games.{name.replace('-', '_')}.game").GAME
        return self.data[name]


GAMES = _Games(dict.fromkeys(NAMES))  # type: ignore[arg-type]


def find_game(name: str | None) -> Game[Any]:
    game = GAMES.get((name or DEFAULT_GAME).strip().lower().replace("_", "-").replace(" ", "-"))
    if game is None:
        raise UsageError(f"There is no game called {name!r}. Choose {listed(GAMES, 'or')}.")
    return game
