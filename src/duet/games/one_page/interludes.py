"""Between scenes: the heroes talk, rest and look round, with no dice, until they go on."""

from duet.core.answer import Answer
from duet.core.ask import MOVE, WRITE, Ask, Choice, Pick, Text
from duet.core.frozen import replace
from duet.games.one_page import deeds, gear, scenes, stakes
from duet.games.one_page.pieces import ATTRIBUTES, Action
from duet.games.one_page.situation import QuestSituation
from duet.games.one_page.state import GM, State, Step

ONWARD = "onward"


def ask_interlude(state: State) -> Ask:
    name, last = state.hero.name, state.in_finale
    onward = Choice(ONWARD, "On to the ending" if last else "Go on")
    return deeds.ask(
        state,
        state.hero.seat,
        "interlude",
        f"What does {name} do, " + ("before the story ends?" if last else "or where next?"),
        fields=(Pick(MOVE, "What next", (onward, Choice(WRITE, "Act or speak")), ONWARD),),
        passage=deeds.in_their_voice(state),
        situation=QuestSituation(state, Action(ATTRIBUTES[0])),
        rule="interlude",
    )


def pause(state: State, answer: Answer) -> Step:
    if answer[MOVE] == ONWARD or not answer.text:
        return scenes.move_on(replace(state, passages=state.passages + (answer[MOVE] == WRITE)), [])
    action = Action(ATTRIBUTES[0], intent="talk")
    state = replace(state, phase="onward", action=action, deed=state.passages)
    return replace(state, passages=state.passages + 1), []


def ask_onward(state: State) -> Ask:
    onward = Choice(ONWARD, "They go on", aliases=("o",))
    intents = (stakes.TALK, stakes.QUESTION, onward, *stakes.listeners(state), stakes.RULES)
    fields = (
        Pick("intent", "It is", intents, "talk"),
        *stakes.clues(state),
        Text("where", "Where they choose to go", limit=200, unseen=True),
        *stakes.exchange(state),
    )
    return deeds.ask(
        state,
        GM,
        ONWARD,
        f"Does {state.hero.name} go on, or stay a while?",
        fields=fields,
        needs="judgement",
        situation=QuestSituation(state, state.doing),
        recalls=state.deed,
    )


def call(state: State, answer: Answer) -> Step:
    action = replace(stakes.with_findings(state, state.doing, answer), intent=answer["intent"])
    if answer["intent"] == ONWARD or state.unrolled >= stakes.MOST_WITHOUT_A_ROLL:
        return scenes.move_on(*gear.exchange(state, action), answer["where"])
    state = replace(state, action=action, unrolled=state.unrolled + 1)
    return replace(state, phase=deeds.answering(state)), []
