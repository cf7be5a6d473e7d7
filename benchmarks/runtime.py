"""The built-in model's runtime as shipped, beside one changed setting at a time.

python benchmarks/runtime.py [--q8]

It needs `duet models download local/smollm2`. `--q8` also downloads the checkpoint, 3.4 GB, to
compare 8-bit weights. Linux only.
"""

import argparse
import json
import math
import tempfile
import time
import tomllib
import urllib.request
from dataclasses import asdict, replace
from pathlib import Path
from statistics import mean, median
from threading import Event

from duet import scenarios
from duet.llm.builtin import fetch
from duet.llm.builtin.catalogue import DEFAULT_CONTEXT, MODEST
from duet.llm.builtin.runtime import Runtime

STORY, SCORED, AT_ENTER = 900, 200, 12
"""Tokens: read first, scored for perplexity, and left to read when a player presses Enter."""
CHANGES = {
    "As shipped": {},
    "16-bit keys": {"small_keys": False},
    "The runtime's defaults: flash attention, 16-bit keys, a mapped file; batches of 64": {
        "flash_attention": True,
        "small_keys": False,
        "mapped": True,
        "batch": 64,
    },
    "Batches of 64": {"batch": 64},
    "One thread": {"threads": 1},
}
CHANGES_QUALITY = ("As shipped", "16-bit keys", "Q8_0 weights")


def bundled_prose():
    files = sorted((Path(scenarios.__file__).parent / "bundled").glob("*/*.toml"))
    settings = [tomllib.loads(path.read_text("utf-8")) for path in files]
    ideas = [scene["idea"] for each in settings for scene in each.get("scenes", ())]
    return " ".join(" ".join([*ideas, *(each["premise"] for each in settings)]).split())


class Server:
    def __init__(self, weights, tuning):
        self.runtime = Runtime()
        self.url = self.runtime.load(weights, DEFAULT_CONTEXT, tuning, Event())
        self.tokens = self.post("/tokenize", content=bundled_prose())["tokens"]

    def post(self, path, **body):
        headers = {"Authorization": f"Bearer {self.runtime.key}"}
        request = urllib.request.Request(self.url + path, json.dumps(body).encode(), headers)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
            return json.load(reply)

    def complete(self, read, write=1, **more):
        return self.post(
            "/completion", prompt=self.tokens[:read], n_predict=write, id_slot=0, **more
        )

    def seconds(self, read):
        began = time.perf_counter()
        self.complete(read)
        return time.perf_counter() - began

    def perplexity(self):
        def chance(at):
            forced = self.complete(at, logit_bias=[[self.tokens[at], 100]], n_probs=1)
            return forced["completion_probabilities"][0]["logprob"]

        return math.exp(-mean(chance(at) for at in range(STORY - SCORED, STORY)))


def peak_gigabytes():
    (runtime,) = "".join(p.read_text() for p in Path("/proc/self/task").glob("*/children")).split()
    lines = Path(f"/proc/{runtime}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith("VmHWM")) * 1024 / 1e9


def row(title, weights, changes):
    server = Server(weights, replace(MODEST.tuning, **changes))
    try:
        reading = STORY / server.seconds(STORY)
        wait = median(server.seconds(STORY + AT_ENTER * n) for n in range(1, 6))
        writing = server.complete(STORY, 40, ignore_eos=True)["timings"]["predicted_per_second"]
        memory = peak_gigabytes()
        quality = f"{server.perplexity():.1f}" if title in CHANGES_QUALITY else ""
    finally:
        server.runtime.close()
    figures = f"{reading:.0f} | {wait:.2f} s | {writing:.1f} | {memory:.1f} GB | {quality}"
    print(f"| {title} | {figures} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--q8", action="store_true")
    options = parser.parse_args()
    if not MODEST.is_downloaded:
        parser.exit(1, "Run `duet models download local/smollm2` first.\n")
    print(f"| Setting | Reads a second | {AT_ENTER} more | Writes a second | Memory | Perplexity |")
    print("|---|---|---|---|---|---|")
    for title, changes in CHANGES.items():
        row(title, MODEST.path, changes)
    if options.q8:
        with tempfile.TemporaryDirectory() as folder:
            weights = Path(folder) / "q8.gguf"
            source = replace(MODEST.sources[-1], quantisation="Q8_0")
            fetch.fetch(asdict(source) | {"folder": folder, "target": weights}, lambda **news: None)
            row("Q8_0 weights", weights, {})


if __name__ == "__main__":
    main()
