"""Launch against `llm --help`, and dice-only sessions against an earlier checkout.

python benchmarks/launch.py [--llm PROGRAM] [--earlier CHECKOUT] [--repeats N] [--sessions N]

The cases run in rotation, and each figure is a median. A first round, which is not counted,
compiles the bytecode as an install would. Linux and macOS only.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).parents[1]
Case = tuple[list[str], Path]
"""A command, and the checkout whose Duet it imports."""


def duet(arguments: str, checkout: Path = HERE) -> Case:
    return [sys.executable, "-m", "duet", *arguments.split(), "--model", "none"], checkout


def run(command: list[str], checkout: Path) -> tuple[float, float]:
    """Seconds on the clock, and of the processor. A game leaves at its first question."""
    with tempfile.TemporaryDirectory() as scratch:
        kept = {k: v for k, v in os.environ.items() if not k.startswith(("DUET_", "PYTHON"))}
        own = {"DUET_HOME": scratch, "LLM_USER_PATH": scratch, "PYTHONPATH": f"{checkout}/src"}
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        began = time.perf_counter()
        process = subprocess.Popen(command, cwd=scratch, env=kept | own, **quiet)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"{' '.join(command)} failed, in {checkout}.")
    return seconds, usage.ru_utime + usage.ru_stime


def compare(cases: dict[str, Case], repeats: int) -> None:
    """The first case is the baseline."""
    rounds = [[run(*case) for case in cases.values()] for _ in range(repeats + 1)][1:]
    medians = [
        [statistics.median(each) for each in zip(*runs, strict=True)]
        for runs in zip(*rounds, strict=True)
    ]
    print("\n| Case | Seconds | Ratio | Processor seconds | Ratio |\n|---|--:|--:|--:|--:|")
    for name, costs in zip(cases, medians, strict=True):
        pairs = zip(costs, medians[0], strict=True)
        print(f"| {name} |", *(f"{cost:.3f} | {cost / base:.2f} |" for cost, base in pairs))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--llm", help="Simon Willison's llm, installed apart from Duet.")
    parser.add_argument("--earlier", type=Path)
    parser.add_argument("--repeats", type=int, default=9)
    parser.add_argument("--sessions", type=int, default=200)
    given = parser.parse_args()
    games = ("still-moment", "one-page")
    checkouts = {"earlier": given.earlier.absolute()} if given.earlier else {}
    checkouts["now"] = HERE
    if given.llm:
        launches = {
            f"`duet play {game}`, {when}": duet(f"play {game} --seed 1", checkout)
            for when, checkout in checkouts.items()
            for game in games
        }
        compare({"`llm --help`": ([given.llm, "--help"], HERE), **launches}, given.repeats)
    for game in games if given.sessions else ():
        batch = f"generate {game} --count {given.sessions} --jobs 1"
        cases = {f"`duet {batch}`, {when}": duet(batch, at) for when, at in checkouts.items()}
        compare(cases, max(given.repeats // 3, 1))
