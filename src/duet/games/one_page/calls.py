"""The GM's call, made from what a player's words mean: by the nearest examples of moves."""

import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from duet.core.ask import Answer, Ask
from duet.core.material import FITS, Words
from duet.core.text import has_words, mentions
from duet.games.one_page import material
from duet.games.one_page.state import ATTRIBUTES, ENVIRONMENTAL, NONE, State

_TO_TURN = 1.1
"""A turn of events changes the board, so it takes more than a plain fit."""
_FOR_A_QUESTION = 0.2
"""What a question mark adds to the moves that need no roll."""


@dataclass(frozen=True, slots=True)
class _Kind:
    """A kind of move, and the call that it gets."""

    examples: tuple[str, ...]
    call: Answer
    least: float = 0


def interpret(state: State, ask: Ask, words: Words) -> Answer:
    kinds = [*_in_this_scene(state, ask), *_anywhere(state)]
    asks = words.text.rstrip("\"”' ").endswith("?")
    scored = [
        (near + _FOR_A_QUESTION * (asks and kind.call["intent"] in ("talk", "question")), kind.call)
        for near, kind in zip(words.nearness([kind.examples for kind in kinds]), kinds, strict=True)
        if near >= kind.least
    ]
    calls = [call for _, call in sorted(scored, key=lambda pair: -pair[0])]
    # Even talk gets an attribute and a target, in case the player rolls for it after all.
    call = next(call for call in calls if "attribute" in call) | calls[0]
    if call["intent"] == "talk" and asks:
        call["intent"] = "question"
    if listener := _spoken_to(state, words.text, call):
        call = {**call, "intent": listener, "clue": NONE}
    target = call.get("target") or _target(state, words, call["attribute"])
    return call | {"target": target, "gear": _gear(state, words.text)}


def _in_this_scene(state: State, ask: Ask) -> Iterator[_Kind]:
    standing = {c.name: c.id for c in state.standing}
    for each in material.attempts(state):
        call = {
            "intent": "action",
            "attribute": each.attribute,
            "target": standing.get(each.target),
        }
        yield _Kind(each.when, call)
    for clue in state.scene.clues:
        found = {"clue": clue.name} if clue in state.findable else {}
        yield _Kind(clue.found_by, {"intent": "question", **found}, FITS)
    for reply in state.scene.replies:
        yield _Kind(reply.to, {"intent": "talk"})
    for turn in state.scene.turns if "turn" in ask.defaults() else ():
        if turn != state.turn:
            yield _Kind(turn.when, {"intent": "turn", "turn": turn.goal}, _TO_TURN)


def _anywhere(state: State) -> Iterator[_Kind]:
    moves = _usual_moves()
    for attribute in ATTRIBUTES:
        yield _Kind(moves[attribute], {"intent": "action", "attribute": attribute})
    for intent in ("talk", "question"):
        yield _Kind(moves[intent], {"intent": intent})
    if state.rules.follows_story and not state.scene.turns:
        yield _Kind(moves["turn"], {"intent": "turn"}, _TO_TURN)


@cache
def _usual_moves() -> dict[str, tuple[str, ...]]:
    table = tomllib.loads(Path(__file__).with_name("moves.toml").read_text("utf-8"))
    return {kind: tuple(moves) for kind, moves in table.items()}


def _spoken_to(state: State, text: str, call: Answer) -> str:
    talks = call["intent"] in ("talk", "question") or (
        call["attribute"] == "social" and not call.get("target")
    )
    others = (
        hero for hero in state.heroes if hero is not state.hero and not state.rules.first_edition
    )
    return next(
        (h.seat for h in others if talks and has_words(text.casefold(), h.name.casefold())), ""
    )


def _target(state: State, words: Words, attribute: str) -> str:
    # Nobody talks their way over a chasm.
    likely = [c for c in state.standing if attribute != "social" or c.kind != ENVIRONMENTAL]
    likely = likely or list(state.standing)
    attempts = material.attempts(state)
    examples = [
        (
            c.name,
            *(c.prepared.tried_by if c.prepared else ()),
            *(move for each in attempts if each.target == c.name for move in each.when),
            *(
                [f"I attack {state.scene.foe}"]
                if state.scene.foe and c.kind != ENVIRONMENTAL
                else []
            ),
        )
        for c in likely
    ]
    scores = [
        near + 0.3 * mentions(words.text, c.name) + 0.1 * (c.shaken or c.kind == attribute)
        for near, c in zip(words.nearness(examples), likely, strict=True)
    ]
    return likely[scores.index(max(scores))].id


def _gear(state: State, text: str) -> str:
    """The item that the player names, by its last word: the `rope` of a `silk rope`."""
    for number, item in enumerate(state.hero.character.gear, 1):
        noun = item.casefold().split(" for ")[-1].split()[-1]
        if mentions(text, noun) or has_words(text.casefold(), noun):
            return f"g{number}"
    return NONE
