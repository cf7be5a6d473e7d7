"""What each answer does."""

from collections.abc import Callable

from duet.core.answer import Answer
from duet.core.ask import MOVE, WRITE
from duet.core.beat import Beat, Ending, Json, chapter, read_out, the_end
from duet.core.frozen import replace
from duet.games.still_moment import material, preparation, sketch
from duet.games.still_moment.asks import STOP, in_words
from duet.games.still_moment.dreams import NATURE_OF, NATURES, TARGET
from duet.games.still_moment.state import (
    CARDS_AT_THE_END,
    SEATS,
    TURNS_IN_A_DAY,
    Attempt,
    Held,
    Phase,
    State,
)

Step = tuple[State, list[Beat]]


def _drawn(state: State, dream: str) -> tuple[tuple[str, str], ...]:
    return ((state.title(dream), NATURE_OF[dream]),)


def _player(seat: int) -> str:
    return f"Player {SEATS[seat].upper()}"


def _numbers(state: State, answer: Answer) -> Step:
    seat = len(state.numbers)
    state, dealt = _deal(state, seat, answer)
    beats = [replace(dealt, brief="")]
    if not seat:
        return state, beats
    return end(state, "agreed", beats) if state.last_turn == 0 else _begin_turn(state, beats)


def _other_numbers(state: State, answer: Answer) -> Step:
    state, dealt = _deal(state, state.seat, answer)
    return replace(state, phase="tipping"), [dealt]


def _deal(state: State, seat: int, answer: Answer) -> tuple[State, Beat]:
    deal = tuple(map(int, answer["numbers"]))
    data: dict[str, Json] = {"seat": SEATS[seat], **dict(zip(NATURES, deal, strict=True))}
    beat = Beat("numbers", data, f"{_player(seat)} takes {in_words(deal)}.", ("numbers",))
    return replace(state, numbers=(*state.numbers[:seat], deal, *state.numbers[seat + 1 :])), beat


def _begin_turn(state: State, beats: list[Beat]) -> Step:
    return replace(state, phase="turn"), beats + _daybreak(state) * state.has("scene-first")


def _daybreak(state: State) -> list[Beat]:
    if not state.new_day:
        return []
    last = state.last_day and state.turn + 1 == state.last_turn
    title = state.scenario.last_day if last else f"Day {state.day}"
    return [chapter(title), *read_out("day", material.day_opening(state))]


def _turn(state: State, answer: Answer) -> Step:
    scenario, dream = state.scenario, answer["dream"]
    place = [who.id for who in scenario.characters].index(answer["character"])
    swapped = place != state.playing[state.seat]
    state = replace(
        state,
        phase="scene",
        playing=state.playing[::-1] if swapped else state.playing,
        attempt=Attempt(dream, state.passages),
    )
    if state.seat == 0:
        state = replace(state, usual=state.playing)
    beats = [] if state.has("scene-first") else _daybreak(state)
    beats.append(
        Beat(
            "turn",
            {"seat": SEATS[state.seat], "character": state.actor.id, "dream": dream},
            f"Turn {state.turn}: {_player(state.seat)}, as {state.actor.name}, "
            f"reaches for “{state.title(dream)}”",
            ("dreams", "either") if swapped else ("dreams",),
            heading="section",
            cards=_drawn(state, dream),
        )
    )
    return state, beats


def _other_dream(state: State, answer: Answer) -> Step:
    dream = answer["dream"]
    text = f"{state.actor.name} is reaching for “{state.title(dream)}” instead."
    beats = [Beat("dream", {"dream": dream}, text, cards=_drawn(state, dream))]
    changed = replace(state, phase="tipping", attempt=replace(state.trying, dream=dream))
    return changed, beats * (dream != state.trying.dream)


def _written(state: State, phase: Phase) -> State:
    return replace(state, phase=phase, passages=state.passages + 1)


def _reply(state: State, answer: Answer) -> Step:
    attempt = replace(state.trying, exchanges=state.trying.exchanges + 1)
    return replace(state, phase="tipping", passages=state.passages + 1, attempt=attempt), []


def _tipping(state: State, answer: Answer) -> Step:
    if answer[MOVE] == WRITE:
        return _written(state, "roll" if answer.get("then") == "roll" else "reply"), []
    if answer[MOVE] == "roll":
        return replace(state, phase="roll"), []
    if answer[MOVE] != "abandon":
        return replace(
            state, phase="other_dream" if answer[MOVE] == "dream" else "other_numbers"
        ), []
    attempt = replace(state.trying, abandoned=True, highest=6)
    text = f"Abandonment is flipped. It counts as a six, and {state.actor.name} must leave."
    beat = Beat(
        "abandon",
        {},
        text,
        ("abandonment",),
        cards=(("Abandonment", "abandonment"),),
        brief=f"Abandonment: {state.actor.name} must leave",
    )
    return _settle(replace(state, attempt=attempt, flipped_on=state.turn), [beat])


def _total(state: State) -> int:
    return state.trying.highest + state.number(state.trying.dream)


def _sum(state: State) -> str:
    dream, total = state.trying.dream, _total(state)
    sum_ = f"{state.trying.highest} + {state.number(dream)} {NATURE_OF[dream].title()} = {total}"
    return f"{sum_}, which is enough" if total >= TARGET else f"{sum_}, and it takes {TARGET}"


def _roll(state: State, answer: Answer) -> Step:
    faces = list(answer.faces)
    state = replace(state, attempt=replace(state.trying, highest=max(faces)))
    text = f"Rolled {faces[0]} and {faces[1]}: {_sum(state)}."
    data: dict[str, Json] = {"dice": faces, "total": _total(state)}
    brief = f"{max(faces)} + {state.number(state.trying.dream)} = {_total(state)}"
    beat = Beat("roll", data, text, ("roll",), faces=tuple(faces), brief=brief)
    return _after_dice(state, [beat])


def _after_dice(state: State, beats: list[Beat]) -> Step:
    if _total(state) < TARGET and state.hand(state.playing[state.seat]):
        return replace(state, phase="card"), beats
    return _settle(state, beats)


def _card(state: State, answer: Answer) -> Step:
    if answer["card"] == STOP:
        return _settle(state, [])
    card = next(card for card in state.held if card.dream == answer["card"])
    return replace(state, phase="card_die", attempt=replace(state.trying, card=card)), []


def _card_die(state: State, answer: Answer) -> Step:
    (die,), attempt = answer.faces, state.trying
    card = attempt.card
    assert card is not None
    attempt = replace(
        attempt, highest=max(attempt.highest, die), cards_tried=attempt.cards_tried + 1
    )
    state = replace(state, attempt=attempt, held=tuple(c for c in state.held if c != card))
    rescued = _total(state) >= TARGET
    if rescued:
        state = replace(state, removed=(*state.removed, card.dream))
    else:
        state = replace(state, row=(*state.row, card.dream), attempt=replace(attempt, card=None))
    fate = "leaves the game" if rescued else "goes back to the row"
    beat = Beat(
        "card",
        {"dream": card.dream, "die": die, "total": _total(state)},
        f"{state.actor.name} uses “{state.title(card.dream)}” and rolls {die}: {_sum(state)}. "
        f"The card {fate}.",
        ("card", "rescue") if rescued else ("card",),
        faces=(die,),
        cards=_drawn(state, card.dream),
        recalls=card.passage,
        brief=f"{'spent' if rescued else 'back in the row'}: “{state.title(card.dream)}”",
    )
    return _after_dice(state, [beat])


def _settle(state: State, beats: list[Beat]) -> Step:
    attempt = replace(state.trying, positive=_total(state) >= TARGET)
    state, title = replace(state, phase="resolution", attempt=attempt), state.title(attempt.dream)
    if not attempt.positive:
        text = f"A miss: “{title}” stays in the row."
        return state, [
            *beats,
            Beat("outcome", {"positive": False}, text, ("miss",), succeeded=False, brief="a miss"),
        ]
    won = Held(attempt.dream, state.playing[state.seat], attempt.passage)
    row = tuple(dream for dream in state.row if dream != attempt.dream)
    beat = Beat(
        "outcome",
        {"positive": True},
        f"{state.actor.name} gains “{title}”.",
        ("gain",),
        succeeded=True,
        brief=f"{state.actor.name} gains “{title}”",
    )
    return replace(state, row=row, held=(*state.held, won), gains=state.gains + 1), [*beats, beat]


def _resolution(state: State, answer: Answer) -> Step:
    if answer.get("then") == "answer":
        return _written(state, "answer"), []
    if state.trying.abandoned:
        return _written(state, "exit"), []
    return _close_scene(state, answer)


def _close_scene(state: State, answer: Answer) -> Step:
    if state.in_play <= CARDS_AT_THE_END:
        return end(_pass_turn(_written(state, "turn")), "rules", [])
    state = _written(state, "refill")
    return _next_turn(state, []) if state.row else (state, [])


def _refill(state: State, answer: Answer) -> Step:
    card = next(card for card in state.held if card.dream == answer["dream"])
    holder = state.scenario.characters[card.holder]
    beat = Beat(
        "refill",
        {"character": holder.id, "dream": card.dream},
        f"The row is empty, so {holder.name} returns “{state.title(card.dream)}”.",
        ("refill",),
        cards=_drawn(state, card.dream),
    )
    offer = state.house and not state.row_has_emptied and state.last_turn is None
    held = tuple(other for other in state.held if other != card)
    state = replace(state, row=(card.dream,), held=held, row_has_emptied=True)
    return (replace(state, phase="offer"), [beat]) if offer else _next_turn(state, [beat])


def _offer(state: State, answer: Answer) -> Step:
    if answer["ending"] == "decline":
        return _next_turn(state, [])
    state = _pass_turn(replace(state, last_day=True, last_turn=state.turn + 2), new_day=True)
    text = "The players agree on one more turn each, then the epilogue."
    return _begin_turn(state, [Beat("last_day", {}, text, ("last-day",))])


def _one_more(state: State, answer: Answer) -> Step:
    if answer["ending"] == "end":
        return end(_pass_turn(state), "agreed", [])
    return _next_turn(replace(state, last_turn=state.turn + 1), [])


def _pass_turn(state: State, new_day: bool = False) -> State:
    days_pass = state.house and state.has("days") and not state.last_day
    is_late = days_pass and state.turn + 1 - state.day_began >= TURNS_IN_A_DAY
    new_day = new_day or state.trying.abandoned or is_late
    return replace(
        state,
        phase="turn",
        seat=1 - state.seat,
        turn=state.turn + 1,
        day=state.day + new_day,
        new_day=new_day,
        day_began=state.turn + 1 if new_day else state.day_began,
        attempt=None,
    )


def _next_turn(state: State, beats: list[Beat]) -> Step:
    if state.last_turn is None or state.turn < state.last_turn:
        return _begin_turn(_pass_turn(state), beats)
    if state.has("one-more") and not state.wound_up:
        return replace(state, phase="one_more"), beats
    return end(_pass_turn(state), "agreed", beats)


def end(state: State, reason: Ending, beats: list[Beat]) -> Step:
    why = "Only three Dreams are still in play" if reason == "rules" else "The players agree"
    return replace(state, phase="epilogue"), [
        *beats,
        *the_end(reason, f"{why}: the story ends.", "end"),
    ]


def _epilogue(state: State, answer: Answer) -> Step:
    state = replace(state, epilogues=state.epilogues + 1, seat=1 - state.seat)
    return _written(state, "over" if state.epilogues == len(SEATS) else "epilogue"), []


def wind_up(state: State) -> Step:
    if state.phase == "turn":
        return end(state, "agreed", [])
    if state.phase in ("offer", "one_more"):
        return end(_pass_turn(state), "agreed", [])
    last_turn = state.turn if state.attempt else 0
    return replace(state, last_turn=last_turn, wound_up=True), []


MOVES: dict[str, Callable[[State, Answer], Step]] = {
    "outline": preparation.outline,
    "plan": sketch.accept,
    "replan": sketch.replan,
    "numbers": _numbers,
    "turn": _turn,
    "scene": lambda state, answer: (_written(state, "reply"), []),
    "reply": _reply,
    "tipping": _tipping,
    "roll": _roll,
    "card": _card,
    "card_die": _card_die,
    "resolution": _resolution,
    "answer": _resolution,
    "other_dream": _other_dream,
    "other_numbers": _other_numbers,
    "one_more": _one_more,
    "exit": _close_scene,
    "refill": _refill,
    "offer": _offer,
    "epilogue": _epilogue,
}
