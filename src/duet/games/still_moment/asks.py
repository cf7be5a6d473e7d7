"""What the game needs next, phase by phase."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from itertools import permutations
from typing import Any

from duet.core.ask import MOVE, WRITE, Ask, Choice, Passage, Pick
from duet.core.dice import Roll
from duet.core.game import Need, Over
from duet.core.scenario import Character
from duet.games.still_moment import material, preparation, sketch
from duet.games.still_moment.dreams import (
    CARD_NUMBERS,
    DREAMS,
    NATURE_OF,
    NATURES,
    rescue_odds,
    roll_odds,
)
from duet.games.still_moment.situation import MeetingSituation
from duet.games.still_moment.state import SEATS, State

STOP = "stop"
_THEN = Pick(
    "then",
    "After it",
    (Choice("reply", "An answer"), Choice("roll", "The roll")),
    "reply",
    unseen=True,
)
"""A partner who rolls has a last word first, so that what a person wrote is answered."""
_ANSWERED = Pick(
    "then", "After it", (Choice("on", "Play on"), Choice("answer", "An answer")), "on", unseen=True
)


def _ask(state: State, kind: str, question: str, seat: int | None = None, **more: Any) -> Ask:
    attempt = state.attempt
    moves = f"{attempt.exchanges}/{attempt.cards_tried}" if attempt else len(state.numbers)
    key = f"{state.turn}/{state.phase}/{moves}"
    if "passage" in more:
        more["situation"] = MeetingSituation(state)
    return Ask(SEATS[state.seat if seat is None else seat], kind, key, question, **more)


def _voice(kind: str, writer: Character, listener: Character) -> Passage:
    return Passage(kind, writer.name, (listener.name,))


def in_words(deal: tuple[int, ...]) -> str:
    return ", ".join(f"{nature.title()} {n}" for nature, n in zip(NATURES, deal, strict=True))


def _numbers(state: State) -> Ask:
    again = state.phase == "other_numbers"
    seat = state.seat if again else len(state.numbers)
    choices = tuple(
        Choice("".join(map(str, deal)), in_words(deal), weight=1)
        for deal in permutations((1, 2, 3))
    )
    now = "".join(map(str, state.numbers[seat])) if again else "132"
    pick = Pick("numbers", "Your numbers for Will, Hope and Fear", choices, now)
    question = "Deal 1, 2 and 3 to Will, Hope and Fear, in that order."
    stops = "always" if again else "in a pipe"
    return _ask(state, "numbers", question, seat, fields=(pick,), rule="numbers", stops=stops)


def _turn(state: State) -> Ask:
    cast, usual = state.scenario.characters, state.usual[state.seat]
    kept = f"In this story you keep {cast[usual].name}." if state.kept else ""
    # The bot lets a newcomer settle into one character before it takes that one for a turn.
    swap = int(state.turn > 4)
    people = tuple(
        Choice(
            who.id, who.name, weight=7 if at == usual else swap, barred="" if at == usual else kept
        )
        for at, who in enumerate(cast)
    )
    confiding = next(material.volunteered(state, cast[usual]), None)
    fields = (
        Pick("character", "Who", people, cast[usual].id),
        _which_dream(state, confiding.dreams if confiding else ()),
    )
    question = f"What does {cast[usual].name} do or say? Or pick a Dream first."
    return _ask(
        state,
        "turn",
        question,
        fields=fields,
        needs="taste",
        rule="dreams",
        shows_board=True,
        opens_a_passage=True,
    )


def _other_dream(state: State) -> Ask:
    pick = replace(_which_dream(state, ()), default=state.trying.dream)
    question = f"Which Dream is {state.actor.name} reaching for?"
    return _ask(state, "dream", question, fields=(pick,))


def _which_dream(state: State, pressing: tuple[str, ...]) -> Pick:
    row = state.row_in_order()
    dreams = (
        *(
            _in_the_row(dream, state.title(dream), state.number(dream), dream in pressing)
            for dream in row
        ),
        *(_out_of_the_row(dream, state.title(dream)) for dream in DREAMS if dream not in row),
    )
    return Pick("dream", "Which Dream", dreams, row[0])


def _key(dream: str) -> tuple[str]:
    return (str(CARD_NUMBERS[dream]),)


@lru_cache(maxsize=64)
def _in_the_row(dream: str, title: str, number: int, pressing: bool) -> Choice:
    note = f"{NATURE_OF[dream].title()} +{number}, {roll_odds(number)}%"
    return Choice(dream, title, note, _key(dream), weight=(1 + number) * (6 if pressing else 1))


@lru_cache(maxsize=32)
def _out_of_the_row(dream: str, title: str) -> Choice:
    return Choice(dream, title, aliases=_key(dream), barred=f"“{title}” is not in the row.")


def _scene(state: State) -> Ask:
    actor = state.actor
    question = f"What does {actor.name} do or say?"
    passage = _voice("scene", actor, state.other)
    return _ask(state, "scene", question, passage=passage, rule="scene")


def _reply(state: State) -> Ask:
    question = f"How does {state.other.name} answer?"
    passage = _voice("reply", state.other, state.actor)
    return _ask(state, "reply", question, 1 - state.seat, passage=passage, rule="reply")


def _tipping(state: State) -> Ask:
    wait = state.abandonment_wait
    not_yet = f"Abandonment is not upright: it is back on turn {state.turn + wait}." if wait else ""
    moves = (
        Choice("roll", "Roll", f"{roll_odds(state.number(state.trying.dream))}%", weight=20),
        Choice(WRITE, "Say more", weight=3 if state.trying.exchanges < 2 else 0),
        Choice(
            "abandon",
            "Flip Abandonment",
            f"gain the Dream, but {state.actor.name} leaves",
            aliases=("a", "abandonment", "flip"),
            weight=2 if state.turn > 2 else 0,
            barred=not_yet,
        ),
        *[Choice("dream", "Change the Dream")] * (len(state.row) > 1),
        *[
            Choice(
                "numbers", "Change your numbers", f"dealt as {in_words(state.numbers[state.seat])}"
            )
        ]
        * (state.turn <= len(SEATS)),
    )
    return _ask(
        state,
        "more",
        f"Say more, or roll for “{state.title(state.trying.dream)}”?",
        fields=(Pick(MOVE, "What next", moves, "roll"), _THEN),
        to_a_person={MOVE: WRITE, "then": "roll"},
        passage=_voice("scene", state.actor, state.other),
        rule="tipping",
    )


def _card(state: State) -> Ask:
    hand = state.hand(state.playing[state.seat])
    choices = tuple(
        Choice(
            card.dream,
            state.title(card.dream),
            aliases=_key(card.dream) + (() if at else ("y", "yes")),
            recalls=card.passage,
        )
        for at, card in enumerate(hand)
    )
    stop = Choice(STOP, "Let the miss stand", aliases=("n", "no"))
    pick = Pick("card", "The card", (*choices, stop), hand[0].dream)
    odds = rescue_odds(state.number(state.trying.dream))
    question = f"Use one of {state.actor.name}'s cards for one more die? {odds}%"
    return _ask(state, "card", question, fields=(pick,), rule="card")


def _resolution(state: State) -> Ask:
    attempt = state.trying
    how = "It works" if attempt.positive else "It does not land"
    return _ask(
        state,
        "resolution",
        f"{how}. Tell how {state.other.name} takes it.",
        1 - state.seat,
        fields=(_ANSWERED,),
        if_addressed={"then": "answer"},
        passage=_voice("resolution", state.other, state.actor),
        rule="result",
        recalls=attempt.card.passage if attempt.card else None,
    )


def _answer(state: State) -> Ask:
    passage = _voice("reply", state.actor, state.other)
    return _ask(state, "more", f"How does {state.actor.name} answer that?", passage=passage)


def _exit(state: State) -> Ask:
    passage = _voice("exit", state.actor, state.other)
    question = f"Tell how {state.actor.name} leaves."
    return _ask(state, "exit", question, passage=passage)


def _refill(state: State) -> Ask:
    cast = state.scenario.characters
    most = max(len(state.hand(0)), len(state.hand(1)))
    choices = tuple(
        Choice(
            card.dream,
            state.title(card.dream),
            f"{cast[card.holder].name}'s",
            _key(card.dream),
            barred=""
            if len(state.hand(card.holder)) == most
            else f"The card must come from {cast[1 - card.holder].name}, who holds more.",
        )
        for card in state.held
    )
    # Hands are kept oldest first, and the card just won is never the only one in the larger.
    oldest = next(choice.id for choice in choices if not choice.barred)
    pick = Pick("dream", "The card to return", choices, oldest)
    question = "The row is empty. Which card goes back?"
    return _ask(state, "refill", question, fields=(pick,), rule="refill")


def _offer(state: State) -> Ask:
    choices = (
        Choice("accept", "One more turn each, then the epilogue", aliases=("y", "yes")),
        Choice("decline", "Play on until three Dreams are left", aliases=("n", "no")),
    )
    question = f"Every Dream has left the row once. {state.scenario.last_day}: is it now?"
    pick = Pick("ending", "The answer", choices, "accept", numbered=True)
    return _ask(state, "offer", question, fields=(pick,), for_table=True)


def _one_more(state: State) -> Ask:
    choices = (
        Choice("end", "Go on to the epilogue", aliases=("n", "no")),
        Choice("more", "Play one more turn", aliases=("y", "yes")),
    )
    pick = Pick("ending", "The answer", choices, "end", numbered=True)
    question = "That was to be the last turn. One more?"
    return _ask(state, "one_more", question, fields=(pick,), for_table=True, stops="on a screen")


def _epilogue(state: State) -> Ask:
    place = state.playing[state.seat]
    return _ask(
        state,
        "epilogue",
        f"Afterwards. What becomes of {state.actor.name}?",
        passage=_voice("epilogue", state.actor, state.other),
        recalls=next((card.passage for card in reversed(state.hand(place))), None),
    )


NEEDS: dict[str, Callable[[State], Need]] = {
    "outline": preparation.ask_outline,
    "plan": sketch.ask_plan,
    "replan": sketch.ask_replan,
    "numbers": _numbers,
    "turn": _turn,
    "scene": _scene,
    "reply": _reply,
    "tipping": _tipping,
    "roll": lambda state: Roll(
        SEATS[state.seat],
        "roll",
        state.turn,
        6,
        2,
        about=f"for “{state.title(state.trying.dream)}”",
    ),
    "card": _card,
    "card_die": lambda state: Roll(
        SEATS[state.seat],
        "card",
        state.turn,
        6,
        1,
        state.trying.cards_tried,
        "for the card that is being used",
    ),
    "resolution": _resolution,
    "answer": _answer,
    "other_dream": _other_dream,
    "other_numbers": _numbers,
    "one_more": _one_more,
    "exit": _exit,
    "refill": _refill,
    "offer": _offer,
    "epilogue": _epilogue,
    "over": lambda state: Over(),
}
