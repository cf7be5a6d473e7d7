"""From the die to its telling: rerolls, the table of results, and who tells it."""

from duet.core.answer import Answer
from duet.core.ask import MOVE, WRITE, Ask, Choice, Passage, Pick
from duet.core.beat import Beat, Json
from duet.core.dice import Roll
from duet.core.frozen import replace
from duet.core.text import listed
from duet.games.one_page import costs, deeds, gains, material, scenes
from duet.games.one_page.deeds import ask
from duet.games.one_page.gains import KEEP
from duet.games.one_page.pieces import NONE, band, bonuses_for
from duet.games.one_page.situation import QuestSituation
from duet.games.one_page.state import GM, State, Step


def ask_roll(state: State) -> Roll:
    count = state.hero.left(state.doing.attribute) if state.rules.pool else 1
    about = f"for {state.hero.name}'s {state.doing.attribute.title()} action"
    return Roll(state.hero.seat, "action", state.actions, 10, count, about=about)


def roll(state: State, answer: Answer) -> Step:
    faces = answer.faces
    text, rules = f"Rolled {listed(map(str, faces))}.", ("pool",) if state.rules.pool else ()
    beats = [Beat("roll", {"dice": list(faces)}, text, rules, faces=faces, sides=10, brief="")]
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
    result, pool = max(action.faces), len(action.faces) > 1
    # A better failure is not worth an attribute's last die, unless the scene hangs on it.
    risky = result >= 3 and state.hero.left(action.attribute) == 1 and not state.at_head
    worth_it = pool or (result <= 4 and not risky)
    pick = Pick("reroll", "The answer", choices, "reroll" if worth_it else KEEP)
    question = (
        f"That would be {band(result)[1]}. Reroll the {min(action.faces)} with {action.gear}?"
    )
    seat = state.hero.seat
    return ask(state, seat, "reroll", question, fields=(pick,), rule="reroll", stops="in a pipe")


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
    brief = f"rerolled with {action.gear}"
    beat = Beat("reroll", data, text, ("reroll",), faces=(die,), sides=10, brief=brief)
    return _settle(replace(state, action=replace(action, faces=faces, rerolled=True)), [beat])


def _settle(state: State, beats: list[Beat]) -> Step:
    result = max(state.doing.faces)
    (rule, meaning), bonuses, works = band(result), bonuses_for(result), result >= 5
    data = {"result": result, "success": works, "bonuses": bonuses}
    brief = ("it works", "it works, with luck", "it works, with great luck")[bonuses]
    text, brief = f"{result}: {meaning}.", brief if works else "it fails"
    outcome = Beat("outcome", data, text, (rule,), succeeded=works, brief=brief)
    state = replace(state, settled=state.at_head)
    state, more = gains.succeed(state, bonuses) if works else costs.fail(state, result <= 2)
    return gains.after_a_success(state, bonuses > 0) if works else state, [*beats, outcome, *more]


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
        stops="in a pipe",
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
    failed = max(state.doing.faces, default=10) <= 4
    limit = state.setup.turns
    state = replace(state, ending=state.ending or (limit is not None and state.actions >= limit))
    state, beats = costs.told(state) if failed else deeds.findings(state, answer)
    # Whoever wins the scene stays to take its prize.
    stays = not state.doing.faces or (state.rules.spoils and state.result == "won")
    first, count = state.acting + (not stays), len(state.heroes)
    seats = [(first + step) % count for step in range(count)]
    acting = next((at for at in seats if not state.heroes[at].out), seats[0])
    state = replace(state, phase="deed", passages=state.passages + 1, acting=acting, action=None)
    watching = any(hero.out for hero in state.heroes) and state.rules.watch
    if watching and not (state.result or state.ending):
        return replace(state, phase="watch"), beats
    return scenes.go_on(state, beats, told)
