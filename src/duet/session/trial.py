"""For a scenario's writer: which prepared reply a move would get, and why."""

from collections.abc import Iterator
from contextlib import closing
from threading import Event

from duet.core.errors import UsageError
from duet.core.material import ANSWERS, PreparedReply
from duet.core.scenario import Scenario
from duet.core.text import listed, normal, shorten
from duet.llm.types import Model, Watcher
from duet.partner import meaning

_SHOWN = 3


def try_move(
    scenario: Scenario, text: str, where: str, model: Model | None, watcher: Watcher
) -> list[str]:
    """With no model for meanings, words are matched as they are in play with no model."""
    sets = {name: replies for name, replies in scenario.replies() if replies}
    if not sets:
        raise UsageError(f"“{scenario.title}” has no prepared replies. docs/material.md shows how.")
    wanted = {name: replies for name, replies in sets.items() if normal(where) in normal(name)}
    if not wanted:
        raise UsageError(f"--at takes a part of one of these: {listed(sets, 'or')}.")
    if model is None:
        return [line for name in wanted for line in _report(name, meaning.Move(text), wanted[name])]
    with closing(model):
        if model.download_notice():
            model.prepare(watcher, Event())
        embedder = model.embedder()
        examples = meaning.Examples(embedder) if embedder else None
        move = meaning.Move(text, examples, Event(), enough=ANSWERS)
        return [line for name in wanted for line in _report(name, move, wanted[name])]


def _report(name: str, move: meaning.Move, replies: list[PreparedReply]) -> Iterator[str]:
    found, chosen = meaning.ranked(move, replies), meaning.fitting(move, replies)
    verdict = "the first is used" if chosen else "none fits, so the model answers"
    yield f"{name}: {verdict} ({move.enough:.2f} fits)."
    for score, reply in found[:_SHOWN]:
        near = move.nearness([[example] for example in reply.moves])
        example = reply.moves[near.index(max(near))] if near else ""
        yield f"  {score:.2f}  for moves like “{shorten(example, 50)}”"
        yield f"        {shorten(reply.text, 140)}"
