"""The GM's call, made from what a player's words mean: by the nearest examples of moves."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from duet.core import quotations
from duet.core.answer import Filled
from duet.core.material import FITS, PREPARED, Words
from duet.core.text import has_words, mentions, normal
from duet.games.one_page import gear, material, stakes
from duet.games.one_page.pieces import ATTRIBUTES, ENVIRONMENTAL, NONE, Action, Complication
from duet.games.one_page.state import State

_TO_TURN = 1.3
"""A turn of events changes the board, so it takes more than a plain fit."""
_FOR_A_QUESTION = 0.25
"""What a question mark adds to the moves that need no roll."""
_FOR_SPEECH = 0.15
"""What quotation marks add to the moves that are made in words."""
_FOR_A_VERB = 0.35
_TO_GO = 0.7
"""The least that ends a pause between scenes, so that an odd move does not."""
_FOR_ITS_SORT = 0.4
"""A scene's examples match a move by what it names, and the usual ones by what it does."""
_LOOKS = ("I look around", "I search the area", "I search for clues", "I examine everything")
"""A clue that the first of these finds, they all find."""
_AUXILIARY = "(?:am|is|are|was|were|do|does|did|can|could|will|would|shall|should|may|have|has)"
_OPEN = rf"(?:wh(?:o|at|ere|en|y|ich)|how)(?:'?s|(?: \w+)? {_AUXILIARY})\b"
_OPEN_QUESTION = re.compile(_OPEN)
"""It asks for facts, so it is never rolled for. People leave out the question mark."""
_INVERTED = re.compile(rf"{_OPEN}|{_AUXILIARY} (?:i|you|he|she|it|we|they|there)\b")
_SUITS = {
    "physical": ("physical", ENVIRONMENTAL),
    "mental": ("mental", ENVIRONMENTAL),
    "emotional": ("emotional",),
    "social": ("emotional", "mental"),
}


@dataclass(frozen=True, slots=True)
class _Kind:
    """A kind of move, and the call that it gets."""

    examples: tuple[str, ...]
    call: Filled
    least: float = 0


def interpret(state: State, words: Words) -> Filled:
    usual, asks = list(_anywhere(state)), _asks(words.text)
    kinds = [*usual, *_in_this_scene(state, _to_find(words))]
    nearness = words.nearness([kind.examples for kind in kinds])
    sorts = {_sort(kind.call): near for kind, near in zip(usual, nearness, strict=False)}
    leanings = _leanings(words.text, sorts, asks)
    scored = [
        (near + leanings[_sort(kind.call)], kind.call)
        for near, kind in zip(nearness, kinds, strict=True)
        if near >= kind.least
    ]
    calls = [call for _, call in sorted(scored, key=lambda pair: -pair[0])]
    if _OPEN_QUESTION.match(normal(words.text)):
        calls.sort(key=lambda call: call["intent"] not in ("talk", "question"))
    # Even talk gets an attribute and a target, in case the player rolls for it after all.
    call = next(call for call in calls if "attribute" in call) | calls[0]
    # A clue that fits is still found by a move that is nearer to looking, but not by a blow.
    if call["intent"] != "action" and any(calls[0] is kind.call for kind in usual):
        call |= next(({"clue": each["clue"]} for each in calls if "clue" in each), {})
    if call["intent"] == "talk" and asks:
        call["intent"] = "question"
    if listener := _spoken_to(state, words.text, call):
        call = {**call, "intent": listener, "clue": NONE}
    foreseen = zip(nearness[len(usual) :], kinds[len(usual) :], strict=True)
    prepared = any(kind.call is calls[0] and near >= words.enough for near, kind in foreseen)
    is_free = prepared or call.get("clue", NONE) != NONE or "?" in words.text
    # Unprepared talk can change nothing, and a plea to a foe must be able to.
    if call["intent"] == "talk" and state.foes and not is_free and sorts["talk"] < FITS:
        attribute = max(("emotional", "social"), key=sorts.__getitem__)
        call = {**call, "intent": "action", "attribute": attribute}
    target = _target(state, words, call["attribute"])
    call |= {"target": target, "gear": _gear(state, words.text), PREPARED: prepared}
    return call | _stakes(state, words, call) if state.rules.stakes else call


def between(state: State, words: Words) -> Filled:
    """After a scene: whether the heroes go on, and if not, what their words find."""
    examples, replies = _usual_moves()["examples"], state.scene.replies_due(state.past, over=True)
    kinds = [
        *(_Kind(tuple(examples[intent]), {"intent": intent}) for intent in ("talk", "question")),
        *(_Kind(r.to, {"intent": "talk"}, FITS) for r in replies),
        *(
            _Kind(clue.found_by, {"intent": "question", "clue": clue.name}, _to_find(words))
            for clue in state.findable
        ),
    ]
    nearness = zip(words.nearness([kind.examples for kind in kinds]), kinds, strict=True)
    fitting = (pair for pair in nearness if pair[0] >= pair[1].least)
    call = max(fitting, key=lambda pair: pair[0], default=(0, kinds[0]))[1].call
    if not _asks(words.text) and any(_goes(state, words.part(each)) for each in _deeds(words.text)):
        call = {"intent": "onward"}
    listener = _spoken_to(state, words.text, {"attribute": "", **call})
    if listener:
        return {"intent": listener}
    return call | {"where": words.text} if call["intent"] == "onward" else call


def _deeds(text: str) -> Iterator[str]:
    """Going is often one clause of several, and would be lost in the meaning of the whole."""
    told = quotations.narration(text)
    for clause in re.split(r"[,.;!?]|\b(?:and|then)\b", told if re.search(r"\w", told) else text):
        if re.search(r"\w", clause):
            yield clause.strip(' "“”')


def _goes(state: State, deed: Words) -> bool:
    examples = _usual_moves()["examples"]
    ways = [(each,) for each in (*examples["onward"], *state.scene.onward)]
    others = [(each,) for sort in ("staying", "talk", "question") for each in examples[sort]]
    if f"{normal(deed.text)} ".startswith(tuple(f"{normal(way)} " for (way,) in ways)):
        return True
    nearness = deed.nearness([*ways, *others])
    return max(nearness[: len(ways)]) > max(_TO_GO, *nearness[len(ways) :])


def _to_find(words: Words) -> float:
    """A clue that is missed may be lost for good, so it takes less than a reply does."""
    return (FITS + words.enough) / 2


def _asks(text: str) -> bool:
    return text.rstrip("\"”' ").endswith("?") or bool(_INVERTED.match(normal(text)))


def _told(text: str) -> list[str]:
    return re.findall(r"[\w-]+", quotations.narration(text).casefold())


def _stakes(state: State, words: Words, call: Filled) -> Filled:
    """An attempt that clearly fits brings its own. Otherwise a weak foe is pressed to the end."""
    ids, past = {c.name: c.id for c in state.standing}, state.past
    # A way to beat a foe bears on whatever is left of them.
    ready = (a for a in material.attempts(state) if a.target in ids or (a.wins and state.foes))
    due = [each for each in ready if each.is_due(past)]
    nearness = words.nearness([*(each.when for each in due), *((edge,) for edge in state.edges)])
    scored = zip(nearness, due, strict=False)
    near, attempt = max(scored, key=lambda pair: pair[0], default=(0, None))
    target = state.complication(call["target"])
    action = Action(call["attribute"], call["target"], for_goal=bool(target and target.foe))
    found: Filled = {}
    # "Can I go up now?" is put as a question, and is a deed where the answer is simply yes.
    asks_leave = _asks(words.text) and not _OPEN_QUESTION.match(normal(words.text))
    is_a_deed = call["intent"] == "action" or (attempt and attempt.easy and asks_leave)
    if attempt and near >= _TO_TURN and is_a_deed:
        also = ids.get(attempt.also, NONE)
        for_goal = attempt.wins or action.for_goal
        aim = ids.get(attempt.target) or state.foes[-1].id
        action = replace(action, target=aim, also=also, for_goal=for_goal)
        found = {"intent": "easy" if attempt.easy else "action", "attribute": attempt.attribute}
    things = gear.named_in(words.text, state.carried)
    for number, (near, edge) in enumerate(zip(nearness[len(due) :], state.edges, strict=True), 1):
        if edge in things or near >= _TO_TURN:
            action, found["edge"] = replace(action, edge=edge), f"x{number}"
    at_stake = stakes.GOAL if stakes.allowed(state, action).for_goal else stakes.STEP
    return found | {"target": action.target, "also": action.also, "stakes": at_stake}


def _leanings(text: str, nearness: dict[str, float], asks: bool) -> dict[str, float]:
    """What speaks for each sort of call, whatever the scene."""
    leanings = {sort: _FOR_ITS_SORT * near for sort, near in nearness.items()}
    done = _told(text)
    verbs = [sort for word in done if (sort := _verbs().get(word) or _verbs().get(word[:-1]))]
    for sort in verbs[:3]:
        leanings[sort] += _FOR_A_VERB / len(verbs[:3])
    leanings["talk"] = leanings["question"] = max(leanings["talk"], leanings["question"])
    for sort in ("social", "talk", "question"):
        leanings[sort] += _FOR_SPEECH * bool(quotations.speeches(text))
        leanings[sort] += _FOR_A_QUESTION * (asks and sort != "social")
    return leanings | {"turn": max(leanings.values())}


def _sort(call: Filled) -> str:
    return str(call.get("attribute", call["intent"]))


def _in_this_scene(state: State, to_find: float) -> Iterator[_Kind]:
    for each in material.attempts(state):
        yield _Kind(each.when, {"intent": "action", "attribute": each.attribute})
    for clue in state.scene.clues:
        found = {"clue": clue.name} if clue in state.findable else {}
        # A model works a mere note into its answer, so any question that comes near will do.
        least = to_find if clue.text else FITS * 0.6
        yield _Kind(clue.found_by, {"intent": "question", **found}, least)
        if found and _LOOKS[0] in clue.found_by:
            yield _Kind(_LOOKS, {"intent": "question", **found}, to_find)
    for reply in state.scene.replies:
        yield _Kind(reply.to, {"intent": "talk"})
    for turn in state.open_turns:
        yield _Kind(turn.when, {"intent": "turn", "turn": turn.goal}, _TO_TURN)


def _anywhere(state: State) -> Iterator[_Kind]:
    moves = {sort: tuple(each) for sort, each in _usual_moves()["examples"].items()}
    for attribute in ATTRIBUTES:
        yield _Kind(moves[attribute], {"intent": "action", "attribute": attribute})
    for intent in ("talk", "question"):
        yield _Kind(moves[intent], {"intent": intent})
    if state.rules.turn and not state.scene.turns:
        yield _Kind(moves["turn"], {"intent": "turn"}, FITS)


@cache
def _usual_moves() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("moves.toml").read_text("utf-8"))


@cache
def _verbs() -> dict[str, str]:
    return {verb: sort for sort, verbs in _usual_moves()["verbs"].items() for verb in verbs.split()}


def _spoken_to(state: State, text: str, call: Filled) -> str:
    talks = call["intent"] in ("talk", "question") or call["attribute"] == "social"
    others = (hero for hero in state.heroes if hero is not state.hero)
    return next((h.seat for h in others if talks and has_words(text, h.name)), "")


def _target(state: State, words: Words, attribute: str) -> str:
    # Nobody talks their way over a chasm.
    likely = [c for c in state.standing if attribute != "social" or c.kind != ENVIRONMENTAL]
    ways = [(c, way) for c in likely or state.standing for way in _ways_at(state, c)]
    scores = [
        near + 0.25 * mentions(words.text, c.name) + 0.2 * (c.kind in _SUITS[attribute])
        for near, (c, _) in zip(words.nearness([way for _, way in ways]), ways, strict=True)
    ]
    return ways[scores.index(max(scores))][0].id


def _ways_at(state: State, target: Complication) -> Iterator[tuple[str, ...]]:
    yield (target.name, *(target.prepared.tried_by if target.prepared else ()))
    attempts = [each.when for each in material.attempts(state) if each.target == target.name]
    yield from attempts
    if state.scene.foe and target.kind != ENVIRONMENTAL and not attempts:
        yield (f"I attack {state.scene.foe}",)


def _gear(state: State, text: str) -> str:
    carried = state.hero.character.gear
    return next((f"g{carried.index(item) + 1}" for item in gear.named_in(text, carried)), NONE)
