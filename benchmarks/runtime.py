"""A built-in model's runtime as shipped, beside one changed setting at a time.

python benchmarks/runtime.py [local/smollm3] [--only WORD] [--q8]

The model must be downloaded. `--q8` also downloads its checkpoint, to compare 8-bit weights by
speed and perplexity.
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
from statistics import mean
from threading import Event

import psutil

import duet
from duet.llm.builtin import catalogue, fetch
from duet.llm.builtin.runtime import Runtime

CACHED, NEW, REPLY, SCORED = 500, 100, 30, 200
"""Tokens: already read, read and written in a turn, and scored for perplexity."""
TURNS = 2
CHANGES = {
    "As shipped": {},
    "Flash attention, 16-bit keys": {"flash_attention": True, "small_keys": False},
    "16-bit keys": {"small_keys": False},
    "Batches of 128": {"batch": 128},
    "A mapped file": {"mapped": True},
    "One thread": {"threads": 1},
}


def bundled_prose():
    files = sorted(Path(duet.__file__).parent.rglob("*.toml"), key=lambda path: path.name)
    tables = [tomllib.loads(path.read_text("utf-8")) for path in files]
    ideas = [scene.get("idea", "") for each in tables for scene in each.get("scenes", ())]
    return " ".join(" ".join([*ideas, *(each.get("premise", "") for each in tables)]).split())


class Server:
    def __init__(self, weights, tuning):
        self.runtime = Runtime()
        began = time.perf_counter()
        self.url = self.runtime.load(weights, catalogue.DEFAULT_CONTEXT, tuning, Event())
        self.load_seconds = time.perf_counter() - began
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

    def perplexity(self):
        def chance(at):
            forced = self.complete(at, logit_bias=[[self.tokens[at], 100]], n_probs=1)
            return forced["completion_probabilities"][0]["logprob"]

        return math.exp(-mean(chance(at) for at in range(CACHED - SCORED, CACHED)))


def row(title, weights, tuning, scored):
    server = Server(weights, tuning)
    try:
        server.complete(CACHED)
        turns = [
            server.complete(CACHED + NEW * n, REPLY, ignore_eos=True)["timings"]
            for n in range(1, TURNS + 1)
        ]
        # The best turn, as other programs can only slow one down.
        reading = min(turn["prompt_per_token_ms"] for turn in turns) * NEW / 1000
        writing = min(turn["predicted_per_token_ms"] for turn in turns) * REPLY / 1000
        (helper,) = psutil.Process().children()
        memory = helper.memory_info().rss / 1e9
        quality = f" {server.perplexity():.1f} |" if scored else ""
    finally:
        server.runtime.close()
    seconds = " | ".join(f"{each:.1f} s" for each in (server.load_seconds, reading, writing))
    print(f"| {title} | {seconds} | {memory:.1f} GB |{quality}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", default="local")
    parser.add_argument("--only", default="", help="run the settings whose title has this word")
    parser.add_argument("--q8", action="store_true")
    options = parser.parse_args()
    entry = catalogue.candidates(options.model)[0]
    if not entry.is_downloaded:
        parser.exit(1, f"Run `duet models download {entry.name}` first.\n")
    heads = ["Setting", "Load", f"Read {NEW}", f"Write {REPLY}", "Memory"]
    heads += ["Perplexity"] if options.q8 else []
    print(f"| {' | '.join(heads)} |\n{'|---' * len(heads)}|")
    for title, changes in CHANGES.items():
        if options.only in title:
            row(title, entry.path, replace(entry.tuning, **changes), options.q8)
    if options.q8:
        with tempfile.TemporaryDirectory() as folder:
            weights = Path(folder) / "q8.gguf"
            source = replace(entry.sources[-1], quantisation="Q8_0")
            fetch.fetch(asdict(source) | {"folder": folder, "target": weights}, lambda **news: None)
            row("Q8_0 weights", weights, entry.tuning, True)


if __name__ == "__main__":
    main()
