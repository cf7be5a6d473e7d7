"""From the die to its telling: the table of results, rerolls, harm and bonuses."""

from dataclasses import replace

from duet.core.ask import MOVE, WRITE, Answer, Ask, Choice, Passage, Pick, Text
from duet.core.beat import Beat
from duet.core.dice import Roll, shuffled
from duet.core.errors import IllegalAnswer
from duet.core.text import counted, listed, shorten
from duet.games.one_page import scenes
from duet.games.one_page.deeds import ask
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

_PLAIN_HARMS = {
    "physical": ("bruised ribs", "twisted ankle", "gashed arm", "numb hand", "no strength left"),
    "mental": ("ringing head", "second guesses", "lost bearings", "foggy mind", "blank mind"),
    "emotional": ("shaken nerve", "cold dread", "frayed temper", "heavy heart", "despair"),
    "social": ("wounded pride", "tied tongue", "lost face", "cracked voice", "disgrace"),
}


def ask_roll(state: State) -> Roll:
    count = state.hero.left(state.doing.attribute) if state.pool else 1
    return Roll(state.hero.seat, "action", state.actions, 10, count)


def roll(state: State, answer: Answer) -> Step:
    faces = tuple(answer["faces"])
    text, rules = f"Rolled {listed(map(str, faces))}.", ("pool",) if state.pool else ()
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
    return ask(state, state.hero.seat, "reroll", question, fields=(pick,), rule="reroll")


def choose_reroll(state: State, answer: Answer) -> Step:
    if answer["reroll"] == KEEP:
        return _settle(state, [])
    return replace(state, phase="reroll_die"), []


def ask_reroll_die(state: State) -> Roll:
    return Roll(state.hero.seat, "reroll", state.actions, 10, 1)


def reroll(state: State, answer: Answer) -> Step:
    (die,), action = answer["faces"], state.doing
    index = action.faces.index(min(action.faces))
    faces = (*action.faces[:index], die, *action.faces[index + 1 :])
    text = f"With {action.gear}, the {action.faces[index]} is rerolled: {die}."
    data = {"gear": action.gear, "index": index, "die": die}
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
    target = state.complication(state.doing.target)
    if target and target.kind == ENVIRONMENTAL:
        state = state.with_complication(replace(target, passed=True))
        state = replace(state, action=replace(state.doing, passed=target.name))
        text = f"Passed: {target.name} no longer bars the way."
        beats.append(Beat("pass", {"target": target.id}, text, ("pass",)))
    return replace(state, phase="spend" if bonuses and state.standing else "describe"), beats


def _ask_name(state: State, question: str, default: str) -> Ask:
    fields = (Text("name", "Its name", default[:60]),)
    known = QuestSituation(state, state.doing, default)
    return ask(state, GM, state.phase, question, fields=fields, needs="invention", situation=known)


def ask_harm(state: State) -> Ask:
    hero, attribute = state.hero, state.doing.attribute
    default = _PLAIN_HARMS[attribute][sum(harmed == attribute for harmed, _ in hero.harms)]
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


def ask_complication(state: State) -> Ask:
    sparks = shuffled(state.quest.sparks, state.setup.seed, "trouble", state.actions)
    spare = (f"more trouble {number}" for number in range(1, len(state.complications) + 2))
    names = (shorten(name, 60) for name in (*sparks, *spare))
    default = next(name for name in names if name and not _is_known(state, name))
    return _ask_name(state, "Name the new trouble in the surroundings.", default)


def name_complication(state: State, answer: Answer) -> Step:
    name = answer["name"]
    if _is_known(state, name):
        raise IllegalAnswer(f"This scene has already had {name}. Name something new.")
    new = Complication(f"c{len(state.complications) + 1}", name, ENVIRONMENTAL, 1)
    text = f"New complication: {name} (Environmental 1)."
    state = replace(
        state,
        phase="resolution",
        complications=(*state.complications, new),
        action=replace(state.doing, named=name),
    )
    return state, [Beat("complication", new.event(), text, cards=((name, ENVIRONMENTAL),))]


def ask_spend(state: State) -> Ask:
    hero, aimed_at = state.hero, state.doing.target
    choices = tuple(Choice(c.id, c.name, f"{c.cost - c.paid} to go") for c in state.standing)
    # Terrain can be passed for nothing, so a bonus does more good elsewhere.
    best = min(state.standing, key=lambda c: (c.kind == ENVIRONMENTAL, c.id != aimed_at, -c.paid))
    keep = Choice(KEEP, "Keep for later in this scene", aliases=("k", "n", "no"))
    pick = Pick("target", "The complication", (*choices, keep), best.id, numbered=True)
    question = f"{hero.name} holds {counted(hero.bonuses, 'bonus', 'bonuses')}. Spend one on what?"
    return ask(state, hero.seat, "spend", question, fields=(pick,), rule="spend")


def spend(state: State, answer: Answer) -> Step:
    target, action = state.complication(answer["target"]), state.doing
    if target is None and (action.faces or action.paid):
        return replace(state, phase="describe"), []
    if target is None:
        return (
            scenes.close(state, "withdrew") if state.ending else (replace(state, phase="deed"), [])
        )
    target = replace(target, paid=target.paid + 1)
    hero = replace(state.hero, bonuses=state.hero.bonuses - 1)
    state = state.with_complication(target).with_hero(hero)
    effect = f"{target.paid} of {target.cost} paid" if target.stands else "it is removed"
    beat = Beat(
        "spend",
        {"character": hero.name, "target": target.id, "bonuses": 1},
        f"{hero.name} spends a bonus on {target.name}: {effect}.",
        ("spend",),
    )
    state = replace(state, action=replace(action, paid=(*action.paid, target.id)))
    return replace(state, phase="spend" if hero.bonuses and state.standing else "describe"), [beat]


def ask_describe(state: State) -> Ask:
    hero = state.hero
    moves = (Choice(GM, "Leave it to the GM"), Choice(WRITE, "Tell it yourself"))
    others = tuple(other.name for other in state.heroes if other is not hero)
    return ask(
        state,
        hero.seat,
        "resolution",
        "Tell how it goes right, if you like.",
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
    limit, acting = state.setup.turns, state.acting + bool(state.doing.faces)
    ending = state.ending or (limit is not None and state.actions >= limit)
    seats = [(acting + step) % len(state.heroes) for step in range(len(state.heroes))]
    acting = next((at for at in seats if not state.heroes[at].out), seats[0])
    state = replace(
        state, phase="deed", passages=state.passages + 1, ending=ending, acting=acting, action=None
    )
    result = state.result or ("withdrew" if ending else "")
    return scenes.close(state, result) if result else (state, [])
