"""Whether evening 50 of a series asks more of a model, or opens slower, than evening 5.

python benchmarks/series.py [--evenings N] [--moves N] [--game GAME] [--runs N]

A seeded mock plays every evening, in words drawn by Zipf's law from 6,000 made-up ones. The two
evenings that are compared have the same seed and the same moves. Opening is the CPU time of
`duet resume`, from launch to the first question, on the evening as it stands halfway through.
"""

import argparse
import itertools
import os
import random
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

sys.path.remove(str(Path(__file__).parent))  # This folder has a `partner` too.
sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from partner.playing import Screen, Scripted, writes

from duet.core.game import Over
from duet.partner.recall import Recall
from duet.session.plan import Plan, make_header, sequel_to
from duet.session.session import Session
from duet.story import library
from duet.story.story import Story

_MAKER = random.Random(0)
_SYLLABLES = [c + v for c in "bdfghklmnprstvw" for v in "aeiou"]
WORDS = ["".join(_MAKER.choices(_SYLLABLES, k=_MAKER.choice((2, 2, 3)))) for _ in range(6000)]
ODDS = list(itertools.accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))
EARLY = 5


def sentences(rng, count):
    drawn = (rng.choices(WORDS, cum_weights=ODDS, k=12) for _ in range(count))
    return " ".join(f"{' '.join(words).capitalize()}." for words in drawn)


class Wordy(Scripted):
    def __init__(self, evening):
        super().__init__()
        self.rng = random.Random(evening)

    def _reply(self, request):
        return super()._reply(request) if request.schema else sentences(self.rng, 9)


def play(plan, number, moves, halfway):
    """Returns the story, and the tokens in each of its requests."""
    model, lines = Wordy(number), random.Random(-1 if halfway else -1 - number)
    header = make_header(plan, {"*": model})[0].model_copy(update={"id": f"evening-{number}"})
    story = Story.create(library.new_path(f"evening {number}"), header)
    session, made = Session(story, {"*": model}, Screen()), 0
    while not isinstance(ask := session.advance(), Over):
        if writes(ask):
            made += 1
            if halfway and made == moves // 2:
                shutil.copy(story.path, halfway)
            if made == moves and ask.kind != "epilogue":
                session.end()
                continue
        words = sentences(lines, 2).removesuffix(".") + lines.choice(".?")
        session.submit(session.head, {"text": words} if writes(ask) else {})
    session.close()
    return story, [model.count(request.messages) for request in model.requests]


def launch(log):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [sys.executable, "-m", "duet", "resume", str(log), "--model", "none"]
    subprocess.run(command, input=b"/quit\n", capture_output=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def in_process(log):
    """Milliseconds to read the log, for the first recall, and for a later one."""
    times, rng = [time.process_time()], random.Random(0)
    recall = Recall(Story.read(log), tuple)
    for _ in range(2):
        times.append(time.process_time())
        recall.come_up(sentences(rng, 2), 16_000)
    return [1000 * (b - a) for a, b in itertools.pairwise([*times, time.process_time()])]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--evenings", type=int, default=50)
    parser.add_argument("--moves", type=int, default=20, help="at most, in an evening")
    parser.add_argument("--game", default="still-moment")
    parser.add_argument("--runs", type=int, default=7)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        os.environ["DUET_HOME"] = home
        logs = {n: Path(home, f"halfway-{n}.jsonl") for n in (EARLY, options.evenings)}
        plan, sent = Plan(game=options.game, premise="A pianist vanishes from a spa."), {}
        for number in range(1, options.evenings + 1):
            plan = replace(plan, seed=0 if number in logs else number)
            story, sent[number] = play(plan, number, options.moves, logs.get(number))
            plan = sequel_to(story)
        runs = [
            {n: [launch(log), *in_process(log)] for n, log in logs.items()}
            for _ in range(options.runs)
        ]
        rows = {
            "Requests": lambda n: len(sent[n]),
            "Tokens in a request, mean": lambda n: statistics.mean(sent[n]),
            "Tokens in a request, most": lambda n: max(sent[n]),
            "Opening, ms": lambda n: 1000 * statistics.median(run[n][0] for run in runs),
            "Of which reading the log, ms": lambda n: statistics.median(r[n][1] for r in runs),
            "First recall, ms": lambda n: statistics.median(run[n][2] for run in runs),
            "Later recall, ms": lambda n: statistics.median(run[n][3] for run in runs),
            "The log, kB": lambda n: logs[n].stat().st_size / 1000,
        }
        print(f"| {options.game} | Evening {EARLY} | Evening {options.evenings} | Ratio |")
        print("|---|---|---|---|")
        for name, figure in rows.items():
            early, late = map(figure, logs)
            print(f"| {name} | {early:,.0f} | {late:,.0f} | {late / early:.2f} |")


if __name__ == "__main__":
    main()
