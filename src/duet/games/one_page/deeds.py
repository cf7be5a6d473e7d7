"""From a player's words to the GM's call, and the player's last word on it."""

from typing import Any

from duet.core.answer import Answer
from duet.core.ask import MOVE, WRITE, Ask, Choice, Passage, Pick
from duet.core.beat import TABLE_TALK, Beat, Json
from duet.core.frozen import replace
from duet.core.journal import JournalEntry
from duet.core.text import counted
from duet.games.one_page import gains, gear, material, scenes, stakes
from duet.games.one_page.pieces import ATTRIBUTES, NONE, Action, Complication
from duet.games.one_page.situation import QuestSituation
from duet.games.one_page.state import GM, Phase, State, Step

_LAST_WORDS = (Choice("roll", "Roll"), Choice("talk", "It was only talk", aliases=("t",)))
_NO_ROLL = {
    "turn": "this takes the scene another way",
    "easy": "it is done",
    "leave": "this gives up the goal",
    "lost": "the goal can no longer be met",
}


def ask(state: State, seat: str, kind: str, question: str, **more: Any) -> Ask:
    paid = len(state.action.paid) if state.action else 0
    return Ask(seat, kind, f"{state.actions}/{state.phase}/{paid}", question, **more)


def in_their_voice(state: State) -> Passage:
    others = (other.name for other in state.heroes if other is not state.hero)
    return Passage("deed", state.hero.name, ("GM", *others))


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
    return ask(
        state,
        hero.seat,
        "deed",
        f"What does {hero.name} do?",
        fields=(Pick(MOVE, "What next", moves, WRITE),),
        passage=in_their_voice(state),
        situation=QuestSituation(state, stakes.cue(state)),
        rule="deed",
        shows_board=not state.talked,
    )


def do_deed(state: State, answer: Answer) -> Step:
    if answer[MOVE] == "withdraw":
        return scenes.close(state, "withdrew")
    if answer[MOVE] == "roll":
        # What the talk gave or took has already changed hands.
        action = replace(state.doing, intent="action", gains="", loses=NONE)
        action = stakes.allowed(state, action)
        return replace(state, phase="confirm", talked=False, action=action), []
    if answer[MOVE] == "spend":
        return replace(state, phase="spend", action=Action(ATTRIBUTES[0]), talked=False), []
    action = stakes.cue(state)
    action = replace(action, cued=True) if answer.cued else Action(action.attribute, action.target)
    state = replace(state, phase="call", action=action, talked=False, deed=state.passages)
    return replace(state, passages=state.passages + 1), []


def ask_call(state: State) -> Ask:
    return ask(
        state,
        GM,
        "call",
        f"How do you call what {state.hero.name} did?",
        fields=tuple(stakes.form(state)),
        needs="rules" if state.doing.cued else "judgement",
        situation=QuestSituation(state, state.doing),
        rule="call",
        recalls=state.deed,
    )


def make_call(state: State, answer: Answer) -> Step:
    action = stakes.called(state, answer)
    state = replace(state, action=action, unrolled=state.unrolled + 1)
    if action.intent == "action" or action.intent in _NO_ROLL:
        return replace(state, phase="confirm"), []
    return _leave_behind(replace(state, phase=answering(state)), sparing=())


def answering(state: State) -> Phase:
    """The phase in which talk is answered."""
    return "banter" if state.doing.intent in state.players else "talk"


def _leave_behind(state: State, sparing: tuple[str, ...]) -> Step:
    """The last thing in the way has to be dealt with."""
    gone: list[Complication] = []
    for c in state.standing:
        others = (each for each in state.barring if each != c and each not in gone)
        if c.id in state.doing.behind and c.id not in sparing and (c.trouble or any(others)):
            gone.append(c)
    return gains.leave_behind(state, gone)


def ask_confirm(state: State) -> Ask:
    intent, moves = state.doing.intent, [*_LAST_WORDS]
    moves += [stakes.TURN] * state.rules.turn
    moves += (each for each in stakes.WITHOUT_A_ROLL if each.id == intent)
    no_roll = intent in _NO_ROLL
    call = f"{_NO_ROLL[intent]}, with no roll" if no_roll else stakes.in_words(state, state.doing)
    move = Pick(MOVE, "What next", tuple(moves), intent if no_roll else "roll")
    return ask(
        state,
        state.hero.seat,
        "confirm",
        f"The call: {call}.",
        fields=(move, *stakes.terms(state)),
        rule="call",
        stops="always" if state.setup.real_dice else "in a pipe",
        is_a_call=True,
    )


def confirm(state: State, answer: Answer) -> Step:
    move, called, action = answer[MOVE], state.doing, stakes.with_terms(state, answer)
    if move == "turn":
        return replace(state, phase="turn", action=replace(called, intent="turn")), []
    if move == "talk":
        action = replace(action, intent="talk", gains="", loses=NONE)
        return replace(state, phase="talk", action=action), []
    if move == "lost":
        return replace(state, phase="talk", closing="lost"), []
    if move == "leave":
        return replace(state, phase="talk", closing="withdrew", heading=called.where), []
    if move == "easy":
        state, left = _leave_behind(state, called.targets)
        state, gained = gains.without_a_roll(state)
        return replace(state, phase="resolution"), left + gained
    data: dict[str, Json] = {
        "character": state.hero.name,
        "attribute": action.attribute,
        "target": None if action.target == NONE else action.target,
        "overruled": action != called,
        "targets": list(action.targets),
        "for_goal": action.for_goal,
    }
    text = f"Action {state.actions + 1}: {state.hero.name} tries {stakes.in_words(state, action)}."
    rules = ["pool" if state.rules.pool else "action"]
    rules += ["stakes"] * (action.for_goal and not state.at_head)
    brief = action.attribute.title() + ", for the goal" * action.for_goal
    # A harm that was named for one attribute does not suit another.
    action = replace(
        action, intent="action", harm=action.harm * (action.attribute == called.attribute)
    )
    state = replace(state, phase="roll", action=action, actions=state.actions + 1, unrolled=0)
    if state.at_head:
        state = replace(state, price=action.price or state.price)
    state, left = _leave_behind(state, action.targets)
    return state, [Beat("action", data, text, tuple(rules), brief=brief), *left]


def ask_talk(state: State) -> Ask:
    return ask(
        state,
        GM,
        "talk",
        f"No roll. Answer {state.hero.name}.",
        passage=scenes.narration(state, TABLE_TALK if state.doing.intent == "rules" else "talk"),
        situation=QuestSituation(state, state.doing),
    )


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


def answer_talk(state: State, answer: Answer) -> Step:
    state, beats = findings(state, answer)
    state = replace(state, talked=state.doing.intent != "turn", passages=state.passages + 1)
    return scenes.go_on(state, beats, told=state.doing.intent in ("leave", "lost"))


def findings(state: State, answer: Answer) -> Step:
    """The clue that a passage has told, and the gear that has changed hands in it."""
    action, beats = state.doing, list[Beat]()
    clue = next((clue for clue in state.findable if clue.name == action.clue), None)
    if clue and material.clue_id(clue) in answer.told:
        state = replace(state, found=(*state.found, clue.name)).earning(clue.note)
        state = state.noting(JournalEntry("clue", clue.name, clue.note, state.passages))
        state, gained = gear.gain(state, state.hero, clue.gives)
        data = {"name": clue.name, "note": clue.note}
        brief = f"a clue for the journal: {clue.name}"  # The passage has just told it.
        found = Beat("clue", data, f"Clue: {clue.note}", ("clue",), restates=True, brief=brief)
        beats = [found, *gained]
    state, changed = gear.exchange(state, action)
    return state, beats + changed
