"""`duet rules`."""

import shutil

from duet.cli import options


def rules(game: options.GameArgument = None) -> None:
    """Show a game's rules, with rulings and house rules apart."""
    from duet.games.registry import find_game
    from duet.session.rulebook import rules_text

    print(rules_text(find_game(game), shutil.get_terminal_size().columns))
