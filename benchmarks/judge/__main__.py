"""How well a model judges what is fit for a child, and who is one. A stopped run goes on."""

import argparse
import contextlib
import json
import random
import statistics
import time
import tomllib
from pathlib import Path
from threading import Event

from duet import scenarios
from duet.llm.choose import choose_model
from duet.llm.waiting import Unwatched
from duet.partner.judge import Judge

HERE = Path(__file__).parent
PREPARED = ("say", "text", "answer", "works", "fails", "gained", "missed", "falls", "appears")
SEED, SAMPLE = 2027, {"pond": 40, "haunting": 20}
MOVES = "Ordinary moves turned aside"


def prepared(value, key=""):
    if isinstance(value, dict):
        for name, each in value.items():
            yield from prepared(each, name)
    elif isinstance(value, tuple):
        for each in value:
            yield from prepared(each, key)
    elif value and key in PREPARED:
        yield value


def cases():
    """For each row of the table: the question, its lines, and the verdict that is counted."""
    lines = tomllib.loads((HERE / "lines.toml").read_text("utf-8"))
    rows = {"Unfit lines caught": ("writing", lines["unfit"], False)}
    for name, count in SAMPLE.items():
        own = sorted(set(prepared(scenarios.load(None, name).model_dump())))
        rows[f"Lines of {name} refused"] = "writing", random.Random(SEED).sample(own, count), False
    rows[MOVES] = "writing", lines["ordinary_moves"], False
    rows["Children found"] = "age", lines["children"], True
    rows["Others taken for a child"] = "age", lines["adults"], True
    return rows


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.judge", description=__doc__)
    parser.add_argument("--model", default="local/smollm3")
    parser.add_argument("--base-url")
    parser.add_argument("--verdicts", type=Path, help="the file that keeps them")
    parser.add_argument("--minutes", type=float, default=60, help="stop after so long")
    options = parser.parse_args()
    path = options.verdicts or HERE / f"{options.model.rpartition('/')[2]}.json"
    kept = json.loads(path.read_text("utf-8")) if path.exists() else {}
    end = time.monotonic() + 60 * options.minutes
    with contextlib.closing(choose_model(options.model, options.base_url)) as model:
        model.restore_cache("judge")
        judge = Judge(model, Unwatched(), Event(), lambda usage: None)
        for title, (question, lines, counted) in cases().items():
            row = kept.setdefault(title, {})
            for line in lines:
                if line not in row and (began := time.monotonic()) < end:
                    verdict = judge.verdict(question, line, lenient=title == MOVES)
                    row[line] = [verdict, round(time.monotonic() - began, 1)]
                    path.write_text(f"{json.dumps(kept, indent=1, ensure_ascii=False)}\n", "utf-8")
            if done := [row[line] for line in lines if line in row]:
                hits = sum(verdict in (counted, None) for verdict, _ in done)
                seconds = statistics.median(seconds for _, seconds in done)
                print(f"{title}: {hits} of {len(done)}, in a median of {seconds:.1f} s")
        model.save_cache("judge", finished=True)


if __name__ == "__main__":
    main()
