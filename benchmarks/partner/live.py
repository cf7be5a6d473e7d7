"""Stories that fresh players played live, and how many of their moves were truly answered."""

import json
from hashlib import sha256
from itertools import pairwise
from statistics import mean

from duet.story import reading
from duet.story.story import Story

_INSTRUCTIONS = """# Reading a story

A player played this with a partner, who is the other character or the GM. Lines that begin with
`>` are the dice. Read it whole, and judge it yourself: use no program to make labels.

A numbered move is truly answered if the passage after it takes up what the player wrote, so that
they would feel heard. An echo is no answer, nor is a fine reply to some other move.
Score the story from 1 to 10, where 10 is a good human GM, and 5 a story that one would finish once.

Write `{name}.json` beside this file, with the numbers of the moves that were not truly answered:

    {{"of": "{digest}", "by": "your model's name", "score": 6, "unanswered": [3, 8]}}
"""
_WRITERS = {"scenario": "Answered by a prepared reply", "model": "Answered by the model"}


class BadLabels(Exception):
    pass


def sheet(log):
    """The story for a reader, with no sign of who wrote what, and each numbered move's answerer."""
    beats = list(reading.beats(Story.read(log)))
    passages = [beat for beat in beats if beat.byline]
    answerers = {
        id(move): answer.byline.author
        for move, answer in pairwise(passages)
        if move.byline.author == "human" != answer.byline.author
        # The other's epilogue, and the day that follows an exit, are not meant as answers.
        and move.byline.kind not in ("exit", "epilogue")
        and answer.byline.seat
    }
    numbers = {move: number for number, move in enumerate(answerers, 1)}
    lines = []
    for beat in beats:
        if beat.byline:
            who = "Player" if beat.byline.author == "human" else "Partner"
            number = f", move {numbers[id(beat)]}" if id(beat) in numbers else ""
            lines.append(f"**{who}{number}:** {beat.text}")
        elif beat.heading == "chapter" or beat.succeeded is not None:
            lines.append(f"> {beat.text}")
    return "\n\n".join(lines), list(answerers.values())


def write_sheets(folder):
    unread = [
        log for log in sorted(folder.glob("*.jsonl")) if not log.with_suffix(".json").exists()
    ]
    for log in unread:
        text = sheet(log)[0]
        instructions = _INSTRUCTIONS.format(name=log.stem, digest=_digest(log))
        log.with_suffix(".md").write_text(f"{instructions}\n{text}\n", "utf-8")
    return [log.with_suffix(".md") for log in unread]


def render(folder):
    kinds = {"Bundled": [], "From a premise": []}
    for labels in sorted(folder.glob("*.json")):
        log, found = labels.with_suffix(".jsonl"), json.loads(labels.read_text("utf-8"))
        answerers = sheet(log)[1]
        numbers = range(1, len(answerers) + 1)
        if found["of"] != _digest(log) or set(found["unanswered"]) - set(numbers):
            raise BadLabels(f"{labels} is not for {log.name} as it now stands.")
        moves = [(by, n not in found["unanswered"]) for n, by in enumerate(answerers, 1)]
        made = Story.read(log).header.scenario.prepare
        kinds["From a premise" if made else "Bundled"].append((found["score"], moves))
    lines = [f"| Live play, model-labelled | {' | '.join(kinds)} |", "|---|---|---|"]
    columns = [_figures(stories) for stories in kinds.values()]
    lines += (f"| {row} | {' | '.join(each[row] for each in columns)} |" for row in columns[0])
    return "\n".join(lines)


def share(truths):
    return f"{mean(truths):.0%} ({sum(truths)}/{len(truths)})" if truths else ""


def _figures(stories):
    moves = [move for _, some in stories for move in some]
    score = f"{mean(score for score, _ in stories):.1f} ({len(stories)})" if stories else ""
    figures = {"Score (stories)": score, "Moves truly answered": share([ok for _, ok in moves])}
    for writer, title in _WRITERS.items():
        figures[f"{title}, truly"] = share([ok for by, ok in moves if by == writer])
    return figures


def _digest(log):
    return sha256(log.read_bytes()).hexdigest()[:12]
