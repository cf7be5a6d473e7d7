"""`duet rules`."""

import shutil
from typing import Annotated

import typer


def rules(
    game: Annotated[
        str | None, typer.Argument(metavar="GAME", help="still-moment (the default) or one-page.")
    ] = None,
) -> None:
    """Show a game's rules, with rulings and house rules apart."""
    from duet.games import DEFAULT_GAME, find_game
    from duet.session.rulebook import rules_text

    print(rules_text(find_game(game or DEFAULT_GAME), shutil.get_terminal_size().columns))
