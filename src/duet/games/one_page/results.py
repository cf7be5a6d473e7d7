"""From the die to its telling: the table of results, rerolls, harm and bonuses."""

from collections.abc import Iterator

from duet.core.answer import Answer
from duet.core.ask import MOVE, WRITE, Ask, Choice, Passage, Pick, Text
from duet.core.beat import Beat, Json
from duet.core.dice import Roll, shuffled
from duet.core.errors import IllegalAnswer
from duet.core.frozen import replace
from duet.core.text import counted, listed, shorten
from duet.games.one_page import material, scenes
from duet.games.one_page.deeds import ask
from duet.games.one_page.scenario import Obstacle
from duet.games.one_page.situation import QuestSituation
from duet.games.one_page.state import (
    ENVIRONMENTAL,
    GM,
    NONE,
    Complication,
    State,
    Step,
    band,
    bonuses_for,
)

KEEP = "keep"
_PLAIN_LUCK = {
    "physical": ("perfect timing", "a sure foothold", "an opening"),
    "mental": ("a telling detail", "a sudden insight", "a lucky guess"),
    "emotional": ("a steady moment", "an old memory", "a second wind"),
    "social": ("just the right word", "a raw nerve touched", "a moment of doubt"),
}

_PLAIN_HARMS = {
    "physical": ("bruised ribs", "twisted ankle", "gashed arm", "numb hand", "no strength left"),
    "mental": ("ringing head", "second guesses", "lost bearings", "foggy mind", "blank mind"),
    "emotional": ("shaken nerve", "cold dread", "frayed temper", "heavy heart", "despair"),
    "social": ("wounded pride", "tied tongue", "lost face", "cracked voice", "disgrace"),
}


def ask_roll(state: State) -> Roll:
    count = state.hero.left(state.doing.attribute) if state.rules.pool else 1
    about = f"for {state.hero.name}'s {state.doing.attribute.title()} action"
    return Roll(state.hero.seat, "action", state.actions, 10, count, about=about)


def roll(state: State, answer: Answer) -> Step:
    faces = answer.faces
    text, rules = f"Rolled {listed(map(str, faces))}.", ("pool",) if state.rules.pool else ()
    beats = [Beat("roll", {"dice": list(faces)}, text, rules, faces=faces, sides=10)]
    state = replace(state, action=replace(state.doing, faces=faces))
    if state.doing.gear != NONE and max(faces) < 10:
        return replace(state, phase="reroll"), beats
    return _settle(state, beats)


def ask_reroll(state: State) -> Ask:
    action = state.doing
    choices = (
        Choice("reroll", "Reroll", aliases=("y", "yes")),
        Choice(KEEP, "Keep it", aliases=("n", "no")),
    )
    # In a pool the lowest die is rerolled, which can never make things worse.
    worth_it = max(action.faces) <= 4 or len(action.faces) > 1
    pick = Pick("reroll", "The answer", choices, "reroll" if worth_it else KEEP)
    question = (
        f"That would be {band(max(action.faces))[1]}. "
        f"Reroll the {min(action.faces)} with {action.gear}?"
    )
    # The one real decision is whether to risk the last die of an attribute on a better failure.
    risky = 3 <= max(action.faces) <= 4 and len(action.faces) == 1 == state.hero.left(
        action.attribute
    )
    stops = "always" if risky and not state.rules.pool else "in a pipe"
    return ask(
        state, state.hero.seat, "reroll", question, fields=(pick,), rule="reroll", stops=stops
    )


def choose_reroll(state: State, answer: Answer) -> Step:
    if answer["reroll"] == KEEP:
        return _settle(state, [])
    return replace(state, phase="reroll_die"), []


def ask_reroll_die(state: State) -> Roll:
    about = f"to reroll the {min(state.doing.faces)} with {state.doing.gear}"
    return Roll(state.hero.seat, "reroll", state.actions, 10, 1, about=about)


def reroll(state: State, answer: Answer) -> Step:
    (die,), action = answer.faces, state.doing
    index = action.faces.index(min(action.faces))
    faces = (*action.faces[:index], die, *action.faces[index + 1 :])
    text = f"With {action.gear}, the {action.faces[index]} is rerolled: {die}."
    data: dict[str, Json] = {"gear": action.gear, "index": index, "die": die}
    beat = Beat("reroll", data, text, ("reroll",), faces=(die,), sides=10)
    return _settle(replace(state, action=replace(action, faces=faces, rerolled=True)), [beat])


def _settle(state: State, beats: list[Beat]) -> Step:
    result = max(state.doing.faces)
    (rule, meaning), bonuses = band(result), bonuses_for(result)
    data = {"result": result, "success": result >= 5, "bonuses": bonuses}
    beats = [*beats, Beat("outcome", data, f"{result}: {meaning}.", (rule,), succeeded=result >= 5)]
    if result <= 4:
        return replace(state, phase="harm" if result <= 2 else "complication"), beats
    state = state.with_hero(replace(state.hero, bonuses=state.hero.bonuses + bonuses))
    # A GM may have retired the target while a reroll was being weighed.
    target = next((c for c in state.standing if c.id == state.doing.target), None)
    if target and target.kind == ENVIRONMENTAL and state.rules.house:
        state = state.with_complication(replace(target, passed=True))
        state = replace(state, action=replace(state.doing, passed=target.name))
        text = f"Passed: {target.name} no longer bars the way."
        beats.append(Beat("pass", {"target": target.id}, text, ("pass",)))
    elif target and not bonuses and state.rules.momentum:
        state, beat = _momentum(state, target)
        beats.append(beat)
    return replace(state, phase="spend" if bonuses and state.standing else "describe"), beats


def _momentum(state: State, target: Complication) -> tuple[State, Beat]:
    pays = target.shaken
    target = replace(target, shaken=not pays, paid=target.paid + pays)
    text = f"Momentum: {target.name} is shaken. One more success will pay toward it."
    if pays:
        text = f"Momentum pays toward {target.name}: {_effect(target)}."
        state = replace(state, action=replace(state.doing, paid=(target.id,)))
    data: dict[str, Json] = {"character": state.hero.name, "target": target.id, "paid": pays}
    return state.with_complication(target), Beat("momentum", data, text, ("momentum",))


def _effect(target: Complication) -> str:
    return f"{target.paid} of {target.cost} paid" if target.stands else "it is removed"


def _ask_name(state: State, question: str, default: str) -> Ask:
    fields = (Text("name", "Its name", default[:60]),)
    known = QuestSituation(state, state.doing, default)
    # The plain harms suit any scene, and are better than a small model's.
    plain = state.phase == "harm"
    needs = "taste" if plain or (state.scene.harms and state.scene.hazards) else "invention"
    return ask(state, GM, state.phase, question, fields=fields, needs=needs, situation=known)


def ask_harm(state: State) -> Ask:
    hero, attribute = state.hero, state.doing.attribute
    default = _PLAIN_HARMS[attribute][sum(harmed == attribute for harmed, _ in hero.harms)]
    taken = {name for each in state.heroes for _, name in each.harms}
    ready = (
        harm.name
        for harm in state.scene.harms
        if harm.attribute == attribute and harm.is_due(state.past)
    )
    default = next((name for name in ready if name not in taken), default)
    return _ask_name(state, f"Name the {attribute} harm that {hero.name} takes.", default)


def name_harm(state: State, answer: Answer) -> Step:
    name, attribute = answer["name"], state.doing.attribute
    hero = replace(state.hero, harms=(*state.hero.harms, (attribute, name)))
    left = hero.left(attribute)
    after = f"{counted(left, 'die', 'dice')} left" if left else f"no dice left: {hero.name} is out"
    beat = Beat(
        "harm",
        {"character": hero.name, "attribute": attribute, "name": name, "left": left},
        f"Harm: {name}. {attribute.title()} has {after}.",
        () if left else ("out",),
    )
    action = replace(state.doing, named=name)
    return replace(state.with_hero(hero), phase="resolution", action=action), [beat]


def _is_known(state: State, name: str) -> bool:
    return any(c.name.casefold() == name.casefold() for c in state.complications)


def _troubles(state: State) -> Iterator[str]:
    past, seed = state.past, state.setup.seed
    yield from shuffled([h.name for h in state.scene.hazards if h.is_due(past)], seed, "hazard")
    yield from shuffled(state.quest.sparks, seed, "trouble", state.actions)
    yield from (f"more trouble {number}" for number in range(1, len(state.complications) + 2))


def ask_complication(state: State) -> Ask:
    names = (shorten(name, 60) for name in _troubles(state))
    default = next(name for name in names if name and not _is_known(state, name))
    return _ask_name(state, "Name the new trouble in the surroundings.", default)


def name_complication(state: State, answer: Answer) -> Step:
    name = answer["name"]
    if _is_known(state, name):
        raise IllegalAnswer(f"This scene has already had {name}. Name something new.")
    hazard = next((each for each in state.scene.hazards if each.name == name), Obstacle(name=name))
    state = state.adding(hazard.but(kind=ENVIRONMENTAL, cost=1))
    text = f"New complication: {name} (Environmental 1)."
    state = replace(state, phase="resolution", action=replace(state.doing, named=name))
    return state, [
        Beat("complication", state.complications[-1].event(), text, cards=((name, ENVIRONMENTAL),))
    ]


def ask_spend(state: State) -> Ask:
    hero, aimed_at = state.hero, state.doing.target
    choices = tuple(Choice(c.id, c.name, f"{c.cost - c.paid} to go") for c in state.standing)
    # Terrain can be passed for nothing, so a bonus does more good elsewhere.
    worth = [c for c in state.standing if c.kind != ENVIRONMENTAL or not state.rules.house]
    best = min(worth or state.standing, key=lambda c: (c.id != aimed_at, -c.paid))
    plain = bool(state.doing.faces) and (best.id == aimed_at or len(worth) <= 1)
    keep = Choice(KEEP, "Keep for later in this scene", aliases=("k", "n", "no"))
    pick = Pick("target", "The complication", (*choices, keep), best.id, numbered=True)
    question = f"{hero.name} holds {counted(hero.bonuses, 'bonus', 'bonuses')}. Spend one on what?"
    return ask(
        state,
        hero.seat,
        "spend",
        question,
        fields=(pick,),
        rule="spend",
        stops="in a pipe" if plain else "always",
    )


def spend(state: State, answer: Answer) -> Step:
    target, action = state.complication(answer["target"]), state.doing
    if target is None and (action.faces or action.paid):
        return replace(state, phase="describe"), []
    if target is None:
        return scenes.go_on(state, [])
    target = replace(target, paid=target.paid + 1)
    hero = replace(state.hero, bonuses=state.hero.bonuses - 1)
    state = state.with_complication(target).with_hero(hero)
    data: dict[str, Json] = {"character": hero.name, "target": target.id, "bonuses": 1}
    text = f"{hero.name} spends a bonus on {target.name}: {_effect(target)}."
    action = replace(action, paid=(*action.paid, target.id))
    if state.rules.luck:
        plain = _PLAIN_LUCK[action.attribute][(state.actions + len(action.luck)) % 3]
        luck = (target.prepared.luck if target.prepared and not target.stands else "") or plain
        data["luck"], text = luck, f"A stroke of luck: {luck}. {text}"
        action = replace(action, luck=(*action.luck, luck))
    state, beat = replace(state, action=action), Beat("spend", data, text, ("spend",))
    return replace(state, phase="spend" if hero.bonuses and state.standing else "describe"), [beat]


def ask_describe(state: State) -> Ask:
    hero = state.hero
    last_blow = state.result == "won"
    moves = (Choice(GM, "Leave it to the GM"), Choice(WRITE, "Tell it yourself"))
    others = tuple(other.name for other in state.heroes if other is not hero)
    return ask(
        state,
        hero.seat,
        "resolution",
        "This wins the scene. Tell how, if you like."
        if last_blow
        else "Tell how it goes right, if you like.",
        stops="always" if last_blow else "in a pipe",
        fields=(Pick(MOVE, "Who tells it", moves, GM),),
        passage=Passage("resolution", hero.name, others),
        situation=QuestSituation(state, state.doing),
    )


def describe(state: State, answer: Answer) -> Step:
    if answer[MOVE] == GM:
        return replace(state, phase="resolution"), []
    return resolve(state, answer)


def ask_resolution(state: State) -> Ask:
    passage = scenes.narration(state, "resolution")
    return ask(
        state,
        GM,
        "resolution",
        "Tell what happens.",
        passage=passage,
        situation=QuestSituation(state, state.doing),
    )


def resolve(state: State, answer: Answer) -> Step:
    # A player who tells the last blow leaves the rest to the scenario. A GM tells it all.
    told = state.phase == "resolution" or material.AFTERMATH in answer.told
    limit, acting = state.setup.turns, state.acting + bool(state.doing.faces)
    ending = state.ending or (limit is not None and state.actions >= limit)
    seats = [(acting + step) % len(state.heroes) for step in range(len(state.heroes))]
    acting = next((at for at in seats if not state.heroes[at].out), seats[0])
    state = replace(
        state, phase="deed", passages=state.passages + 1, ending=ending, acting=acting, action=None
    )
    watching = any(hero.out for hero in state.heroes) and state.rules.watch
    if watching and not (state.result or ending):
        return replace(state, phase="watch"), []
    return scenes.go_on(state, [], told)
