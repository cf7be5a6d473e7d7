"""`duet generate` at scale: 16 jobs against one, and the time and memory of dice-only sessions.

python benchmarks/batch.py [--delay SECONDS] [--sessions N] [--only jobs|dice]

Each figure is one run of the whole command, start-up and index included. Linux and macOS only.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from duet.games.registry import GAMES

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from fake_server import FakeServer

SESSIONS_A_JOB = 8


def generate(arguments: str) -> tuple[float, float]:
    """Seconds, and the peak memory in MB of the largest process."""
    with tempfile.TemporaryDirectory() as scratch:
        command = [sys.executable, "-m", "duet", "generate", *arguments.split(), "--out", scratch]
        environment = {k: v for k, v in os.environ.items() if not k.startswith("DUET_")}
        environment["DUET_HOME"] = f"{scratch}/home"
        began = time.perf_counter()
        process = subprocess.Popen(
            command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
        )
        assert process.stderr is not None
        said = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
    if status:
        sys.exit(said.decode())
    return seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def jobs(delay: float) -> None:
    print(f"A loopback server that waits {delay} s a reply; one-page, 2 actions a session\n")
    print("| Jobs | Sessions | Calls | Seconds | Calls a second | Against one job |")
    print("|--:|--:|--:|--:|--:|--:|")
    rates = []
    for at_once in (1, 16):
        count = at_once * SESSIONS_A_JOB
        with FakeServer(delay=delay) as server:
            seconds, _ = generate(
                f"one-page --turns 2 --count {count} --jobs {at_once} "
                f"--base-url {server.url} --model fake"
            )
        calls = len(server.requests)
        rates.append(calls / seconds)
        print(
            f"| {at_once} | {count} | {calls} | {seconds:.1f} | {rates[-1]:.2f} "
            f"| {rates[-1] / rates[0]:.1f}× |"
        )


def dice(sessions: int) -> None:
    print(f"\nWhole games with --model none, on {os.cpu_count()} cores\n")
    print("| Game | Sessions | Seconds | Peak MB, largest process |\n|---|--:|--:|--:|")
    for game in GAMES:
        for count in (sessions // 10, sessions):
            seconds, megabytes = generate(f"{game} --model none --count {count}")
            print(f"| {game} | {count:,} | {seconds:.1f} | {megabytes:.0f} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--delay", type=float, default=1.0)
    parser.add_argument("--sessions", type=int, default=1000)
    parser.add_argument("--only", choices=("jobs", "dice"))
    given = parser.parse_args()
    if given.only != "dice":
        jobs(given.delay)
    if given.only != "jobs":
        dice(given.sessions)
