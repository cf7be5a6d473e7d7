"""The games that Duet ships. A new one is a folder, its prompts and a line here."""

from typing import Any

from duet.core.errors import UsageError
from duet.core.game import Game
from duet.core.text import listed
from duet.games.one_page.rules import OnePage
from duet.games.still_moment.rules import StillMoment

GAMES: dict[str, Game[Any]] = {game.id: game for game in (StillMoment(), OnePage())}
DEFAULT_GAME = StillMoment.id


def find_game(name: str) -> Game[Any]:
    game = GAMES.get(name.strip().lower().replace("_", "-").replace(" ", "-"))
    if game is None:
        raise UsageError(f"There is no game called {name!r}. Choose {listed(GAMES, 'or')}.")
    return game
