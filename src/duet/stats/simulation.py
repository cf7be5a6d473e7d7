"""Playing the games, on every core. Only counts are kept, so memory stays flat."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import replace
from itertools import islice

from duet.core.ask import Ask
from duet.core.errors import DuetError
from duet.core.study import LENGTH, Observed
from duet.session import processes
from duet.session.batch.dry_run import moves
from duet.stats.tally import Tally
from duet.stats.variants import Variant

RULES = "Rules that come up in a game"
MOST_STEPS = 100_000
WORTH_IT = 600
"""Fewer games are done before new processes would have paid for their start."""
AT_A_TIME = 100


def simulate(
    variants: Sequence[Variant], seeds: range, jobs: int, progress: Callable[[int], None]
) -> Tally:
    """`progress` hears how many seeds are done."""
    lots = (seeds[at : at + AT_A_TIME] for at in range(0, len(seeds), AT_A_TIME))
    if jobs > 1 and len(seeds) * len(variants) >= WORTH_IT:
        tallies = _on_cores(variants, lots, min(jobs, len(seeds) // AT_A_TIME + 1))
    else:
        tallies = (_play(variants, lot) for lot in lots)
    total = Tally()
    for tally in tallies:
        total.merge(tally)
        progress(total.games)
    return total


def _on_cores(variants: Sequence[Variant], lots: Iterator[range], jobs: int) -> Iterator[Tally]:
    running: set[Future[Tally]] = set()
    pool = processes.pool(jobs, *variants)
    try:
        while running := running | {
            pool.submit(_play_shared, lot) for lot in islice(lots, 2 * jobs - len(running))
        }:
            done, running = wait(running, return_when=FIRST_COMPLETED)
            yield from (job.result() for job in done)
    finally:
        pool.shutdown(cancel_futures=True)


def _play_shared(seeds: range) -> Tally:
    return _play(processes.shared, seeds)


def _play(variants: Sequence[Variant], seeds: range) -> Tally:
    tally = Tally()
    for seed in seeds:
        tally.add([_observe(variant, seed) for variant in variants])
    return tally


def _observe(variant: Variant, seed: int) -> Observed:
    game, events, turns = variant.game, [], 0
    played = moves(game, replace(variant.setup, seed=seed), variant.style)
    first = before = next(played)[2]
    for need, _, after, beats in islice(played, MOST_STEPS):
        events += [(before, beat) for beat in beats]
        turns, before = turns + (isinstance(need, Ask) and need.shows_board), after
    if next(played, None):
        raise DuetError(
            f"The game with seed {seed} did not end within {MOST_STEPS:,} steps. Give --turns."
        )
    met = {rule for _, beat in events for rule in beat.rules}
    counted = {k: each for k, each in game.lessons.items() if each.main or k in game.study.rules}
    rules: Observed = {(RULES, lesson.title): (key in met, 1) for key, lesson in counted.items()}
    return {LENGTH: turns, **game.study.observe(first, events), **rules}
