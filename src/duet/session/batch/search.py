"""Finding seeds whose honest dice teach a game's main rules. No model, no log, no forced die."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from duet.core.errors import DuetError
from duet.core.game import Game, Setup
from duet.core.text import counted, listed
from duet.export.styles import WHOLE_EXAMPLE
from duet.games.registry import GAMES
from duet.session.batch.dry_run import moves
from duet.story.records import Header

SHORT_GAME = WHOLE_EXAMPLE
"""The most turns that an example of play should need."""
PATIENCE = 5000
"""The seeds to try for each kind of game, before asking less of it."""


@dataclass(frozen=True, slots=True)
class Found:
    header: Header
    in_order: bool
    """Its rules come in a learner's order, and it comes to rest."""


def teaching_games(first: Header) -> Iterator[Found]:
    """From `first.seed` up, each game that shows every main rule. Given turns are kept."""
    search, setup = _Search(GAMES[first.game]), first.setup()
    short = min(len(search.wanted) + 2, SHORT_GAME)
    lengths = (first.turns,) if first.turns else (short, 2 * short)
    kinds = [*((turns, True) for turns in lengths), (first.turns or 3 * short, False)]
    while True:
        found = None
        while kinds and not (found := search.next_from(setup, *kinds[0])):
            longest = kinds.pop(0)[0]
        if found is None:
            raise search.in_vain(setup.seed, longest)
        yield Found(
            first.model_copy(update={"seed": found.seed, "turns": found.turns}), kinds[0][1]
        )
        setup = replace(setup, seed=found.seed + 1)


class _Search:
    def __init__(self, game: Game[Any]) -> None:
        self._game = game
        self.wanted = {key for key, lesson in game.lessons.items() if lesson.main}
        self._never = set(self.wanted)

    def next_from(self, start: Setup, most: int, strict: bool) -> Setup | None:
        """Cut to the fewest turns that do, unless `start` has its own."""
        for seed in range(start.seed, start.seed + PATIENCE):
            if self._teaches(replace(start, seed=seed, turns=most), strict, to_the_end=False):
                lengths = (start.turns,) if start.turns else range(1, most + 1)
                for setup in (replace(start, seed=seed, turns=turns) for turns in lengths):
                    # Given turns, a game that is broken off is better than none.
                    if self._teaches(setup, strict, to_the_end=strict or not start.turns):
                        return setup
        return None

    def _teaches(self, setup: Setup, strict: bool, to_the_end: bool) -> bool:
        game, met = self._game, set[str]()
        for _, _, state, beats in moves(game, setup):  # noqa: B007
            for rule in (rule for beat in beats for rule in beat.rules if rule not in met):
                if strict and not met.issuperset(game.lessons[rule].after):
                    return False
                met.add(rule)
                self._never.discard(rule)
            if not to_the_end and self.wanted <= met:
                return True
        return self.wanted <= met and game.study.ends_well(state)

    def in_vain(self, seed: int, turns: int) -> DuetError:
        lessons = self._game.lessons.items()
        titles = listed(f"“{lesson.title}”" for key, lesson in lessons if key in self._never)
        return DuetError(
            f"No seed from {seed} to {seed + PATIENCE - 1} shows every main rule in "
            f"{counted(turns, 'turn')}{f', and none shows {titles}' if self._never else ''}. "
            "Allow more --turns, or try another scenario."
        )
