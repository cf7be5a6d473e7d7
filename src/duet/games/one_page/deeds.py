"""From a player's words to the GM's call, and the player's last word on it."""

from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

from duet.core.answer import Answer
from duet.core.ask import MOVE, WRITE, Ask, Choice, Passage, Pick
from duet.core.beat import Beat, Json
from duet.core.dice import draw, draw_from
from duet.core.frozen import replace
from duet.core.journal import JournalEntry
from duet.core.text import counted
from duet.games.one_page import gear, material, scenes
from duet.games.one_page.situation import QuestSituation
from duet.games.one_page.state import ATTRIBUTES, ENVIRONMENTAL, GM, NONE, Action, State, Step

_INTENTS = (
    Choice("action", "An action", aliases=("a",)),
    Choice("talk", "Talk", aliases=("t",)),
    Choice("question", "A question", aliases=("q",)),
)
_LAST_WORDS = (Choice("roll", "Roll"), Choice("talk", "It was only talk", aliases=("t",)))
_TURN = Choice("turn", "A turn of events", aliases=("new",))
_NO_TARGET = Choice(NONE, "no target", aliases=("0",))
_NO_GEAR = Choice(NONE, "no gear", aliases=("g0",))


def ask(state: State, seat: str, kind: str, question: str, **more: Any) -> Ask:
    paid = len(state.action.paid) if state.action else 0
    return Ask(seat, kind, f"{state.actions}/{state.phase}/{paid}", question, **more)


def cue(state: State) -> Action:
    """What the character tries when no person says: ordinary play, drawn from the seed."""
    hero, seed, key = state.hero, state.setup.seed, ("cue", state.actions)
    standing = state.standing
    terrain = [c for c in standing if c.kind == ENVIRONMENTAL]
    begun = [c for c in standing if c.paid or c.shaken]
    target = draw_from(terrain or begun or standing, seed, *key, "target")
    # Nobody talks their way over a chasm. Fresh attributes are likelier than strained ones.
    usable = ATTRIBUTES[:3] if terrain else ATTRIBUTES
    weighted = [a for a in usable for _ in range(hero.left(a) * (2 if a == target.kind else 1))]
    carried = hero.character.gear
    fits = bool(carried) and draw(seed, *key, "fits", below=4) == 0
    item = draw_from(carried, seed, *key, "gear") if fits else NONE
    return Action(draw_from(weighted, seed, *key, "attribute"), target.id, item)


def ask_deed(state: State) -> Ask:
    hero = state.hero
    moves = (
        Choice(WRITE, "Act or speak"),
        Choice(
            "spend",
            f"Spend {counted(hero.bonuses, 'bonus', 'bonuses')}",
            barred="" if hero.bonuses else f"{hero.name} holds no bonuses.",
        ),
        Choice(
            "roll",
            "Roll for what you just said",
            barred="" if state.talked else "Say what you do first, and the roll follows.",
        ),
        Choice("withdraw", "Withdraw from the scene", warning=scenes.WITHDRAWING),
    )
    others = ("GM", *(other.name for other in state.heroes if other is not hero))
    return ask(
        state,
        hero.seat,
        "deed",
        f"What does {hero.name} do?",
        fields=(Pick(MOVE, "What next", moves, WRITE),),
        passage=Passage("deed", hero.name, others),
        situation=QuestSituation(state, cue(state)),
        rule="deed",
        shows_board=not state.talked,
    )


def do_deed(state: State, answer: Answer) -> Step:
    if answer[MOVE] == "withdraw":
        return scenes.close(state, "withdrew")
    if answer[MOVE] == "roll":
        action = replace(state.doing, intent="action")
        return replace(state, phase="confirm", talked=False, action=action), []
    if answer[MOVE] == "spend":
        return replace(state, phase="spend", action=Action(ATTRIBUTES[0]), talked=False), []
    action = cue(state)
    action = replace(action, cued=True) if answer.cued else replace(action, gear=NONE)
    state = replace(state, phase="call", action=action, talked=False, deed=state.passages)
    return replace(state, passages=state.passages + 1), []


def call_fields(state: State) -> tuple[Pick, ...]:
    hero, action = state.hero, state.doing
    attributes = tuple(_attribute(a, hero.left(a)) for a in ATTRIBUTES)
    targets = tuple(Choice(c.id, c.name, c.kind) for c in state.standing)
    return (
        Pick("attribute", "Attribute", attributes, action.attribute),
        Pick("target", "Target", (*targets, _NO_TARGET), action.target, numbered=True),
        _gear(hero.character.gear, action.gear),
    )


@cache
def _attribute(name: str, left: int) -> Choice:
    return Choice(name, name.title(), counted(left, "die", "dice"), (name[0],))


@lru_cache(maxsize=32)
def _gear(carried: tuple[str, ...], fitting: str) -> Pick:
    items = tuple(Choice(f"g{n}", item) for n, item in enumerate(carried, 1))
    default = next((item.id for item in items if item.label == fitting), NONE)
    return Pick("gear", "Gear", (*items, _NO_GEAR), default)


def called(state: State, answer: Answer) -> Action:
    key = answer["gear"]
    item = NONE if key == NONE else state.hero.character.gear[int(key[1:]) - 1]
    return replace(state.doing, attribute=answer["attribute"], target=answer["target"], gear=item)


def _intent(state: State) -> Pick:
    others = (hero for hero in state.heroes if hero is not state.hero)
    heroes = (Choice(hero.seat, f"Talk to {hero.name}") for hero in others)
    turn = (_TURN,) if state.rules.turn else ()
    return Pick("intent", "It is", (*_INTENTS, *turn, *heroes), "action")


def _discoveries(state: State) -> Iterator[Pick]:
    nothing = Choice(NONE, "none")
    if clues := [
        Choice(clue.name, clue.note, "; ".join(clue.found_by[:2])) for clue in state.findable
    ]:
        yield Pick("clue", "The clue that it finds", (*clues, nothing), NONE, unseen=True)
    if turns := [
        Choice(turn.goal, turn.goal, "; ".join(turn.when[:2])) for turn in state.open_turns
    ]:
        yield Pick("turn", "The turn that it takes", (*turns, nothing), NONE, unseen=True)


def ask_call(state: State) -> Ask:
    return ask(
        state,
        GM,
        "call",
        f"How do you call what {state.hero.name} did?",
        fields=(_intent(state), *call_fields(state), *_discoveries(state)),
        needs="rules" if state.doing.cued else "judgement",
        situation=QuestSituation(state, state.doing),
        rule="call",
        recalls=state.deed,
    )


def make_call(state: State, answer: Answer) -> Step:
    intent, clue, turn = answer["intent"], answer.get("clue", NONE), answer.get("turn", NONE)
    state = replace(
        state, action=replace(called(state, answer), intent=intent, clue=clue, turn=turn)
    )
    if intent in ("action", "turn"):
        return replace(state, phase="confirm"), []
    return replace(state, phase="banter" if intent in state.players else "talk"), []


def ask_talk(state: State) -> Ask:
    return ask(
        state,
        GM,
        "talk",
        f"No roll. Answer {state.hero.name}.",
        passage=scenes.narration(state, "talk"),
        situation=QuestSituation(state, state.doing),
    )


def answer_talk(state: State, answer: Answer) -> Step:
    action, beats = state.doing, list[Beat]()
    clue = next((clue for clue in state.findable if clue.name == action.clue), None)
    if clue and material.clue_id(clue) in answer.told:
        state = replace(state, found=(*state.found, clue.name))
        state = state.noting(JournalEntry("clue", clue.name, clue.note, state.passages))
        state, gained = gear.gain(state, state.hero, clue.gives)
        data = {"name": clue.name, "note": clue.note}
        beats = [Beat("clue", data, f"Clue: {clue.note}", ("clue",), restates=True), *gained]
    state = replace(state, talked=action.intent != "turn", passages=state.passages + 1)
    return scenes.go_on(state, beats)


def ask_banter(state: State) -> Ask:
    listener = next(hero for hero in state.heroes if hero.seat == state.doing.intent)
    others = ("GM", *(other.name for other in state.heroes if other is not listener))
    return ask(
        state,
        listener.seat,
        "banter",
        f"How does {listener.name} answer {state.hero.name}?",
        passage=Passage("talk", listener.name, others),
        situation=QuestSituation(state, state.doing),
    )


def _in_words(state: State, action: Action) -> str:
    target = state.complication(action.target)
    against = f", against {target.name}" if target else ""
    using = f", with {action.gear}" if action.gear != NONE else ""
    return f"{action.attribute.title()}{against}{using}"


def ask_confirm(state: State) -> Ask:
    turns, call = state.doing.intent == "turn", _in_words(state, state.doing)
    moves = (*_LAST_WORDS, _TURN) if state.rules.turn else _LAST_WORDS
    return ask(
        state,
        state.hero.seat,
        "confirm",
        "The call: this takes the scene another way, with no roll."
        if turns
        else f"The call: {call}.",
        fields=(Pick(MOVE, "What next", moves, "turn" if turns else "roll"), *call_fields(state)),
        rule="call",
    )


def confirm(state: State, answer: Answer) -> Step:
    if answer[MOVE] == "talk":
        return replace(
            state, phase="talk", action=replace(called(state, answer), intent="talk")
        ), []
    if answer[MOVE] == "turn":
        return replace(state, phase="turn", action=replace(state.doing, intent="turn")), []
    action = called(state, answer)
    data: dict[str, Json] = {
        "character": state.hero.name,
        "attribute": action.attribute,
        "target": None if action.target == NONE else action.target,
        "overruled": action != state.doing,
    }
    text = f"Action {state.actions + 1}: {state.hero.name} tries {_in_words(state, action)}."
    state = replace(state, phase="roll", action=action, actions=state.actions + 1)
    return state, [Beat("action", data, text, ("pool" if state.rules.pool else "action",))]
