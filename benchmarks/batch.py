"""Batches at scale: 16 jobs against one, dice-only sessions, and `duet stats` against those.

python benchmarks/batch.py [--delay SECONDS] [--sessions N] [--games N] [--only jobs|dice|stats]

Each figure is one run of the whole command, start-up included. Linux and macOS only.
A session's log takes about 200 KB, so the default --games needs 2 GB of free disk.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from duet.games.registry import GAMES
from duet.llm.builtin.machine import cores

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from fake_server import FakeServer

SESSIONS_A_JOB = 8


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    """Of all its processes."""
    megabytes: float
    """The peak of the largest process."""


def duet(arguments: str) -> Run:
    with tempfile.TemporaryDirectory() as scratch:
        environment = {k: v for k, v in os.environ.items() if not k.startswith("DUET_")}
        environment["DUET_HOME"] = f"{scratch}/home"
        began = time.perf_counter()
        process = subprocess.Popen(
            [sys.executable, "-m", "duet", *arguments.split()],
            cwd=scratch,
            env=environment,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
        )
        assert process.stderr is not None
        said = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
    if status:
        sys.exit(said.decode())
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Run(seconds, usage.ru_utime + usage.ru_stime, megabytes)


def jobs(delay: float) -> None:
    print(f"A loopback server that waits {delay} s a reply; one-page, 2 actions a session\n")
    print("| Jobs | Sessions | Calls | Seconds | CPU seconds | Calls a second | Against one job |")
    print("|--:|--:|--:|--:|--:|--:|--:|")
    rates = []
    for at_once in (1, 16):
        count = at_once * SESSIONS_A_JOB
        with FakeServer(delay=delay) as server:
            seconds, cpu, _ = duet(
                f"generate one-page --turns 2 --count {count} --jobs {at_once} "
                f"--base-url {server.url} --model fake"
            )
        calls = len(server.requests)
        rates.append(calls / seconds)
        print(
            f"| {at_once} | {count} | {calls} | {seconds:.1f} | {cpu:.1f} | {rates[-1]:.2f} "
            f"| {rates[-1] / rates[0]:.1f}× |"
        )


def dice(sessions: int) -> None:
    print(f"\nWhole games with --model none, on {cores()} cores\n")
    print("| Game | Sessions | Seconds | Peak MB, largest process |\n|---|--:|--:|--:|")
    for game in GAMES:
        for count in (sessions // 10, sessions):
            seconds, _, megabytes = duet(f"generate {game} --model none --count {count}")
            print(f"| {game} | {count:,} | {seconds:.1f} | {megabytes:.0f} |")


def stats(games: int) -> None:
    print(f"\n`duet stats` against `generate --model none`, on {cores()} cores\n")
    print("| Game | Command | Games | Seconds | CPU seconds | Peak MB |\n|---|---|--:|--:|--:|--:|")
    for game in GAMES:
        runs = {
            ("generate", games): duet(f"generate {game} --model none --count {games}"),
            ("stats", games): duet(f"stats {game} --games {games}"),
            ("stats", games // 10): duet(f"stats {game} --games {games // 10}"),
        }
        for (command, count), run in runs.items():
            print(f"| {game} | {command} | {count:,} | {' | '.join(f'{n:.1f}' for n in run)} |")
        slow, quick = runs["generate", games], runs["stats", games]
        ratios = f"{quick.seconds / slow.seconds:.3f} | {quick.cpu_seconds / slow.cpu_seconds:.3f}"
        print(f"| {game} | stats / generate | | {ratios} | |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--delay", type=float, default=1.0)
    parser.add_argument("--sessions", type=int, default=1000)
    parser.add_argument("--games", type=int, default=10_000)
    parser.add_argument("--only", choices=("jobs", "dice", "stats"))
    given = parser.parse_args()
    for part, size in ((jobs, given.delay), (dice, given.sessions), (stats, given.games)):
        if given.only in (None, part.__name__):
            part(size)
