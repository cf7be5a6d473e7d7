"""How long each game runs, and how often One Page Game's finale is lost, with dice alone.

python benchmarks/simulate.py [--games N] [--only GAME]
"""

import argparse
import math
from collections.abc import Callable
from typing import Any

from duet import scenarios
from duet.core.ask import Answer, Ask
from duet.core.dice import Roll
from duet.core.game import Over, Setup
from duet.games.one_page.state import ATTRIBUTES
from duet.games.registry import GAMES
from duet.partner import bot

Policy = Callable[[Any, Ask], Answer]
"""What a way of playing changes in the seeded bot's answer."""
Z = 1.96


def ordinary(state: Any, ask: Ask) -> Answer:
    """The bot as it is, which is also how `duet generate` plays."""
    return {}


def by_the_book(state: Any, ask: Ask) -> Answer:
    return {"ending": "decline"}


def careless(state: Any, ask: Ask) -> Answer:
    """Physical for everything, and no gear."""
    return {"attribute": "physical", "gear": "none"} if ask.kind == "confirm" else {}


def careful(state: Any, ask: Ask) -> Answer:
    """The attribute with the most dice left. Gear fits no more often than in ordinary play."""
    return {"attribute": max(ATTRIBUTES, key=state.hero.left)} if ask.kind == "confirm" else {}


def play(game_id: str, seed: int, policy: Policy, options: dict[str, str]) -> Any:
    """The last state of one game in the default setting."""
    game = GAMES[game_id]
    scenario = scenarios.load(game_id, game.default_scenario)
    state = game.start(Setup(seed, scenario, game.seats(), options))
    while not isinstance(need := game.need(state), Over):
        if isinstance(need, Roll):
            answer = {"faces": need.faces(seed)}
        else:
            answer = {**bot.choose(need, seed), "cued": True, **policy(state, need)}
        state, _ = game.apply(state, answer, need)
    return state


def length(values: list[int]) -> str:
    """The median with its 95% interval from order statistics, and the middle 80% of games."""
    ordered, count = sorted(values), len(values)
    margin = Z / 2 / math.sqrt(count)
    median, low, high, short, long = (
        ordered[max(0, min(count - 1, int(share * count)))]
        for share in (0.5, 0.5 - margin, 0.5 + margin, 0.1, 0.9)
    )
    return f"{median} ({low}–{high}) | {short}–{long}"


def share(hits: list[bool]) -> str:
    """A percentage with its 95% Wilson interval."""
    count, seen = len(hits), sum(hits) / len(hits)
    centre = (seen + Z**2 / (2 * count)) / (1 + Z**2 / count)
    half = Z * math.sqrt(seen * (1 - seen) / count + Z**2 / (4 * count**2)) / (1 + Z**2 / count)
    return f"{seen:.1%} ({max(0, centre - half) * 100:.1f}–{(centre + half) * 100:.1f})"


def row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def still_moment(games: int) -> None:
    row("Ending", "Median turns", "Middle 80%", "Ended by three cards")
    row(*["---"] * 4)
    for name, policy in (("The last day", ordinary), ("By the book", by_the_book)):
        ends = (play("still-moment", seed, policy, {}) for seed in range(games))
        turns, three = zip(*((end.turn - 1, end.in_play == 3) for end in ends), strict=True)
        row(name, length(list(turns)), share(list(three)))


def one_page(games: int) -> None:
    row("Roll", "Play", "Median actions", "Middle 80%", "Finale lost")
    row(*["---"] * 5)
    for roll in ("single", "pool"):
        for policy in (careless, ordinary, careful):
            ends = (play("one-page", seed, policy, {"roll": roll}) for seed in range(games))
            actions, last = zip(*((end.actions, end.results[-1]) for end in ends), strict=True)
            row(roll, policy.__name__, length(list(actions)), share([r == "lost" for r in last]))


if __name__ == "__main__":
    tables = {"still-moment": still_moment, "one-page": one_page}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=10_000, help="for each row")
    parser.add_argument("--only", choices=tables)
    asked = parser.parse_args()
    for game_id in [asked.only] if asked.only else tables:
        print(f"\n{game_id}: seeds 0 to {asked.games - 1}, with 95% intervals in brackets\n")
        tables[game_id](asked.games)
