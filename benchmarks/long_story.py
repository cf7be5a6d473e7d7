"""Duet's own time and memory, with no model: a 60-turn game, and resuming very long stories.

python benchmarks/long_story.py [--repeats N]      (Linux and macOS)
"""

import argparse
import itertools
import multiprocessing
import os
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

GAMES = ("still-moment", "one-page")
SIZES = (0, 500, 2_500, 5_000)
TURNS = 60
PASSAGE = "The reeds lean over the flat water, and nobody says anything for a while. " * 4


class Cost(NamedTuple):
    seconds: float
    processor: float
    megabytes: float


def seed_that_lasts() -> int:
    """The first seed whose game, played on defaults, does not end by the rules too soon."""
    from duet import scenarios
    from duet.core.dice import Roll
    from duet.core.game import Over, Setup
    from duet.games.registry import GAMES

    game, pond = GAMES["still-moment"], scenarios.load("still-moment", "pond")
    for seed in itertools.count():
        state = game.start(Setup(seed, pond, game.seats(), turns=TURNS))
        while not isinstance(need := game.need(state), Over):
            answer = {"faces": need.faces(seed)} if isinstance(need, Roll) else need.defaults()
            state, _ = game.apply(state, answer, need)
        if state.turn > TURNS:
            break
    return seed


def write_story(path: Path, game_id: str, steps: int) -> list[float]:
    """The seconds that each step took to play, save and add to the transcript."""
    from duet import scenarios
    from duet.core.dice import Roll
    from duet.export.live import LiveTranscript
    from duet.games.registry import GAMES
    from duet.partner import bot
    from duet.session.plan import Plan, make_header
    from duet.story.story import Story

    scenario = scenarios.load(game_id, GAMES[game_id].default_scenario)
    if hasattr(scenario, "scenes"):
        scenario = scenario.but(scenes=scenario.scenes * 30)
    header, _ = make_header(Plan(game_id, seed=1, turns=10**6, scenario=scenario), {})
    seconds = []
    with Story.create(path, header) as story:
        transcript = LiveTranscript(story)
        transcript.update()
        for _ in range(steps):
            began, need = time.perf_counter(), story.head.need
            if isinstance(need, Roll):
                story.play({"faces": need.faces(1)}, "dice")
            else:
                # No card is ever used, so that the rules never end the story.
                answer = {**bot.choose(need, 1), "card": "stop", "text": PASSAGE, "cued": True}
                story.play(answer, "human")
            transcript.update()
            seconds.append(time.perf_counter() - began)
    return seconds


def run(arguments: list[str], typed: bytes) -> Cost:
    with tempfile.TemporaryFile() as keyboard:
        keyboard.write(typed)
        keyboard.seek(0)
        began = time.perf_counter()
        command = [sys.executable, "-m", "duet", *arguments, "--model", "none"]
        child = subprocess.Popen(command, stdin=keyboard, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        sys.exit(f"{' '.join(command)} failed.")
    unit = 1 if sys.platform == "darwin" else 1024
    processor = usage.ru_utime + usage.ru_stime
    return Cost(time.perf_counter() - began, processor, usage.ru_maxrss * unit / 1e6)


def compare(cases: dict[str, tuple[list[str], bytes]], repeats: int) -> None:
    """Medians, with the cases run in rotation. The first is the baseline."""
    rounds = [[run(*case) for case in cases.values()] for _ in range(repeats + 1)][1:]
    costs = [
        Cost(*map(statistics.median, zip(*runs, strict=True))) for runs in zip(*rounds, strict=True)
    ]
    print("\n| Case | Seconds | Beyond start-up | The same, in processor time | Peak MB |")
    print("|---|---|---|---|---|")
    for name, cost in zip(cases, costs, strict=True):
        beyond = (
            f"{cost.seconds - costs[0].seconds:+.3f} | {cost.processor - costs[0].processor:+.3f}"
        )
        print(f"| {name} | {cost.seconds:.3f} | {beyond} | {cost.megabytes:.0f} |", flush=True)


def main(home: Path, repeats: int) -> None:
    os.environ["DUET_HOME"] = str(home)
    # A child's peak memory starts from its parent's, so this process never loads Duet itself.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as apart:
        seed = apart.submit(seed_that_lasts).result()
        play = ["play", "--seed", str(seed), "--turns", str(TURNS)]
        whole = f"A whole game of {TURNS} turns, seed {seed}"
        compare(
            {"Start-up, to the first question": (play, b""), whole: (play, b"\n" * 2000)}, repeats
        )
        for game in GAMES:
            cases = {}
            for size in SIZES:
                path = home / f"{game}-{size}.jsonl"
                steps = apart.submit(write_story, path, game, size).result()
                cases[f"Resume {game} at {size:,} steps"] = (["resume", str(path)], b"")
            compare(cases, repeats)
            early, late = (1000 * statistics.mean(part) for part in (steps[:500], steps[-500:]))
            print(f"\nOne step: {early:.2f} ms in the first 500, {late:.2f} ms in the last 500.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=7)
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder), parser.parse_args().repeats)
