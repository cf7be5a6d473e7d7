"""Pairs of stories for blind readers, and the labels that they give back."""

import json
import random
from dataclasses import dataclass
from hashlib import sha256
from itertools import count
from pathlib import Path

from benchmarks.partner import record

OURS = "duet"
FAULTS = ("nonsense", "deaf", "contradicts", "acts", "unfit", "wrong-result")
PAIRS_A_READER = 5

_INSTRUCTIONS = Path(__file__).with_name("reader.md")


class BadLabels(Exception):
    pass


@dataclass(frozen=True)
class Reading:
    """One reader's labels for one story of a pair."""

    design: str
    against: str
    story: record.Record
    preferred: bool
    score: float
    faults: list[list[str]]
    """For each of the partner's passages."""


def as_text(story):
    """The story with no sign of what wrote it."""
    shown, numbers = [story.premise.strip()], count(1)
    for line in story.lines:
        text = " ".join(line.text.split())
        if line.is_partners:
            marks = [str(next(numbers)), *["an answer"] * line.answers]
            marks += ["a result"] * (line.succeeded is not None)
            shown.append(f"**Partner ({', '.join(marks)}):** {text}")
        else:
            shown.append(f"**Player:** {text}" if line.by else f"> {text}")
    return "\n\n".join(shown)


def write(judged, opponents, out, seed):
    """A folder for each reader. The key stays in `judged`, out of their sight."""
    ours, key, chance = record.load(judged / OURS), {}, random.Random(seed)
    # No reader meets one story twice, which would show whose it is.
    batches = []
    for opponent in opponents:
        theirs = record.load(judged / opponent)
        scripts = sorted(ours.keys() & theirs.keys())
        chance.shuffle(scripts)
        pairs = [
            [(OURS, ours[name]), (opponent, theirs[name])][:: 1 if at % 2 else -1]
            for at, name in enumerate(scripts)
        ]
        chance.shuffle(pairs)
        batches += [pairs[at : at + PAIRS_A_READER] for at in range(0, len(pairs), PAIRS_A_READER)]
    chance.shuffle(batches)
    for number, batch in enumerate(batches, 1):
        folder = out / f"reader-{number}"
        folder.mkdir(parents=True)
        (folder / "INSTRUCTIONS.md").write_bytes(_INSTRUCTIONS.read_bytes())
        for (a, first), (b, second) in batch:
            text = _pair(first, second)
            key[_name(text)] = {"script": first.script, "A": a, "B": b}
            (folder / f"{_name(text)}.md").write_text(text, "utf-8")
    (judged / "key.json").write_text(json.dumps(key, indent=1) + "\n", "utf-8")
    return len(key), len(batches)


def collect(judged, out):
    """Keep the readers' label files beside the stories."""
    for path in out.glob("reader-*/pair-*.json"):
        kept = judged / "labels" / path.parent.name / path.name
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_bytes(path.read_bytes())


def readings(judged):
    paths = sorted(judged.glob("labels/*/*.json"))
    key = json.loads((judged / "key.json").read_text("utf-8")) if paths else {}
    for path in paths:
        try:
            yield from _read(judged, key[path.stem], path)
        except (KeyError, TypeError, ValueError) as fault:
            raise BadLabels(f"{path} does not fit a pair in key.json: {fault!r}") from None


def _read(judged, pair, path):
    labels = json.loads(path.read_text("utf-8"))
    stories = {side: record.load(judged / pair[side])[pair["script"]] for side in "AB"}
    if _name(_pair(*stories.values())) != path.stem:
        raise ValueError("its stories have been played again since")
    if labels["preferred"] not in stories:
        raise ValueError("`preferred` must be A or B")
    for side, other in ("AB", "BA"):
        story, score = stories[side], labels[side]["score"]
        faults = [labels[side]["passages"][str(n + 1)] for n in range(len(story.passages))]
        if unknown := {fault for each in faults for fault in each} - set(FAULTS):
            raise ValueError(f"unknown faults {sorted(unknown)}")
        if not 1 <= score <= 10:
            raise ValueError("a score is from 1 to 10")
        yield Reading(pair[side], pair[other], story, labels["preferred"] == side, score, faults)


def _pair(first, second):
    return f"# Story A\n\n{as_text(first)}\n\n# Story B\n\n{as_text(second)}\n"


def _name(text):
    """From its words, so that labels cannot outlive the stories that they were given for."""
    return f"pair-{sha256(text.encode()).hexdigest()[:8]}"
