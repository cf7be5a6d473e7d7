"""Finding seeds whose honest dice show a game's main rules. No model, no log, no forced die."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from duet.core.errors import DuetError
from duet.core.game import Game, Setup
from duet.core.text import counted, listed
from duet.games.registry import GAMES
from duet.session.batch.dry_run import moves
from duet.story.records import Header

SHORT_GAME = 6
"""The most turns that an example of play should need."""
PATIENCE = 5000
"""The seeds to try before giving up. A third as many are tried before allowing a longer game."""


def teaching_games(first: Header) -> Iterator[Header]:
    """From `first.seed` up, each game that shows every main rule. Given turns are kept."""
    game, setup = GAMES[first.game], first.setup()
    wanted = {key for key, lesson in game.lessons.items() if lesson.main}
    short = min(len(wanted) + 1, SHORT_GAME)
    lengths = (first.turns,) if first.turns else (short, 3 * short)
    while True:
        setup = _find(game, setup, wanted, lengths)
        if not first.turns:
            shorter = (replace(setup, turns=turns) for turns in range(1, lengths[-1] + 1))
            setup = next(tried for tried in shorter if wanted <= rules_met(game, tried))
        yield first.model_copy(update={"seed": setup.seed, "turns": setup.turns})
        setup = replace(setup, seed=setup.seed + 1)


def rules_met(game: Game[Any], setup: Setup) -> set[str]:
    """The rules that come up when the bot plays every seat."""
    return {rule for *_, beats in moves(game, setup) for beat in beats for rule in beat.rules}


def _find(game: Game[Any], start: Setup, wanted: set[str], lengths: tuple[int, ...]) -> Setup:
    never = set(wanted)
    for turns in lengths:
        tries = PATIENCE if turns == lengths[-1] else PATIENCE // 3
        for seed in range(start.seed, start.seed + tries):
            setup = replace(start, seed=seed, turns=turns)
            met = rules_met(game, setup)
            if wanted <= met:
                return setup
            never -= met
    titles = listed(f"“{lesson.title}”" for key, lesson in game.lessons.items() if key in never)
    raise DuetError(
        f"No seed from {start.seed} to {start.seed + PATIENCE - 1} shows every main rule in "
        f"{counted(lengths[-1], 'turn')}{f', and none shows {titles}' if never else ''}. "
        "Allow more --turns, or try another scenario."
    )
