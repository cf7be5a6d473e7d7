"""What a success does to the board: passing, momentum, edges, the goal, and spending bonuses."""

from duet.core.answer import Answer
from duet.core.ask import Ask, Choice, Pick
from duet.core.beat import Beat, Json
from duet.core.frozen import replace
from duet.core.text import counted, listed
from duet.games.one_page import scenes
from duet.games.one_page.pieces import Complication
from duet.games.one_page.state import State, Step

KEEP = "keep"
_PLAIN_LUCK = {
    "physical": ("perfect timing", "a sure foothold", "an opening"),
    "mental": ("a telling detail", "a sudden insight", "a lucky guess"),
    "emotional": ("a steady moment", "an old memory", "a second wind"),
    "social": ("just the right word", "a raw nerve touched", "a moment of doubt"),
}
"""For the record alone: they say nothing of any one story, so no telling is given them."""


def succeed(state: State, bonuses: int) -> Step:
    state = state.with_hero(replace(state.hero, bonuses=state.hero.bonuses + bonuses))
    beats: list[Beat] = []
    # A GM may have retired a target while a reroll was being weighed.
    for target in (c for c in state.aimed_at(state.doing) if c.stands):
        if state.can_pass(target):
            state, beat = _pass(state, target)
            beats.append(beat)
        elif state.rules.momentum and not (bonuses or state.doing.for_goal):
            state, beat = _momentum(state, target)
            beats.append(beat)
    if state.doing.edge and state.foes:
        state, beat = _edge(state)
        beats.append(beat)
    if state.doing.for_goal and not state.closing:
        state = replace(state, closing="won")
    state, left = _moved_past(state)
    return state, beats + left


def _moved_past(state: State) -> Step:
    """What was prepared to last only `until` another goes with it, even the last in the way."""
    gone = {c.name for c in state.complications if not c.stands} if state.rules.stakes else set()
    over = [c for c in state.standing if c.prepared and gone.intersection(c.prepared.until)]
    return leave_behind(state, [c for c in over if not c.foe])


def leave_behind(state: State, gone: list[Complication]) -> Step:
    if not gone:
        return state, []
    for c in gone:
        state = state.with_complication(replace(c, behind=True))
    names, ids = listed(c.name for c in gone), [c.id for c in gone]
    text, brief = f"Left behind: {names}.", f"left behind: {names}"
    return state, [Beat("left_behind", {"targets": ids}, text, ("behind",), brief=brief)]


def without_a_roll(state: State) -> Step:
    data: dict[str, Json] = {
        "character": state.hero.name,
        "targets": list(state.doing.targets),
        "for_goal": state.doing.for_goal,
    }
    text = f"{state.hero.name} needs no roll for this."
    state, beats = succeed(state, 0)
    return state, [Beat("easy", data, text, ("easy",), brief="no roll needed"), *beats]


def _pass(state: State, target: Complication) -> tuple[State, Beat]:
    passed = " and ".join(filter(None, (state.doing.passed, target.name)))
    state = state.with_complication(replace(target, passed=True))
    text, brief = f"Passed: {target.name} no longer bars the way.", f"dealt with: {target.name}"
    beat = Beat("pass", {"target": target.id}, text, ("pass",), brief=brief)
    return replace(state, action=replace(state.doing, passed=passed)), beat


def _momentum(state: State, target: Complication) -> tuple[State, Beat]:
    pays = target.shaken
    target = replace(target, shaken=not pays)
    state = state.with_complication(target)
    text = f"Momentum: {target.name} is shaken. One more success will pay toward it."
    brief = f"weakened: {target.name}"
    if pays:
        state, effect, brief = _pay(state, target)
        text = f"Momentum pays toward {target.name}: {effect}."
    data: dict[str, Json] = {"character": state.hero.name, "target": target.id, "paid": pays}
    return state, Beat("momentum", data, text, ("momentum",), brief=brief)


def _edge(state: State) -> tuple[State, Beat]:
    words = state.doing.edge
    target = min(state.foes, key=lambda c: c.id not in state.doing.targets)
    state = replace(state, earned=tuple(each for each in state.earned if each.words != words))
    state, effect, brief = _pay(state, target)
    text = f"An edge pays toward {target.name}: {effect}. ({words.rstrip('.')}.)"
    beat = Beat("edge", {"name": words, "target": target.id}, text, ("edge",), brief=brief)
    return state, beat


def _pay(state: State, target: Complication) -> tuple[State, str, str]:
    """Also gives the effect, and the same in brief."""
    target = replace(target, paid=target.paid + 1)
    action = replace(state.doing, paid=(*state.doing.paid, target.id))
    state = replace(state.with_complication(target), action=action)
    if target.stands:
        brief = "" if action.for_goal else f"weakened: {target.name}"
        return state, f"{target.paid} of {target.cost} paid", brief
    return state, "it is removed", f"dealt with: {target.name}"


def ask_spend(state: State) -> Ask:
    hero, action = state.hero, state.doing
    choices = tuple(Choice(c.id, c.name, f"{c.owed} to go") for c in state.standing)
    # What can be passed costs nothing, so a bonus does more good elsewhere.
    best = min(
        state.standing,
        key=lambda c: (c.trouble, state.can_pass(c), c.id not in action.targets, -c.paid),
    )
    keep = Choice(KEEP, "Keep for later in this scene", aliases=("k", "n", "no"))
    return Ask(
        hero.seat,
        "spend",
        f"{state.actions}/spend/{len(action.paid)}",
        f"{hero.name} holds {counted(hero.bonuses, 'bonus', 'bonuses')}. Spend one on what?",
        (Pick("target", "The complication", (*choices, keep), best.id, numbered=True),),
        rule="spend",
        stops="in a pipe" if action.faces else "always",
    )


def spend(state: State, answer: Answer) -> Step:
    target, action = state.complication(answer["target"]), state.doing
    if target is None and (action.faces or action.paid):
        return replace(state, phase="describe"), []
    if target is None:
        return scenes.go_on(state, [])
    hero = replace(state.hero, bonuses=state.hero.bonuses - 1)
    state, effect, brief = _pay(state.with_hero(hero), target)
    data: dict[str, Json] = {"character": hero.name, "target": target.id, "bonuses": 1}
    text = f"{hero.name} spends a bonus on {target.name}: {effect}."
    if state.rules.luck:
        own = target.prepared.luck if target.prepared and target.owed == 1 else ""
        plain = _PLAIN_LUCK[action.attribute][(state.actions + action.spent) % 3]
        data["luck"] = own or plain
        if own or not state.rules.stakes:
            text = f"A stroke of luck: {own or plain}. {text}"
        luck = (*action.luck, own) if own else action.luck
        state = replace(state, action=replace(state.doing, luck=luck, spent=action.spent + 1))
    state, left = _moved_past(state)
    return after_a_success(state), [Beat("spend", data, text, ("spend",), brief=brief), *left]


def after_a_success(state: State, earned: bool = True) -> State:
    """Bonuses are offered for as long as they could change anything."""
    useful = state.barring and not state.doing.for_goal
    return replace(state, phase="spend" if earned and state.hero.bonuses and useful else "describe")
