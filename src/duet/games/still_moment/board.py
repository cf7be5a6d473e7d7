"""The row, the hands and the Abandonment card."""

from duet.core.board import Board, Group, Item
from duet.core.text import counted
from duet.games.still_moment.dreams import CARD_NUMBERS, NATURE_OF, NATURES, roll_odds
from duet.games.still_moment.state import SEATS, State

_ABANDONMENT_BY_WAIT = ("upright", "face-up", "sideways", "face-down", "face-down")


def board(state: State) -> Board:
    hands = tuple(
        Group(
            "hand",
            f"{who.name} holds",
            tuple(
                Item(c.dream, state.title(c.dream), suit=NATURE_OF[c.dream], recalls=c.passage)
                for c in state.hand(place)
            ),
            "" if state.hand(place) else "nothing",
        )
        for place, who in enumerate(state.scenario.characters)
    )
    wait = state.abandonment_wait
    note = f"back in {counted(wait, 'turn')}" if wait else "ready"
    card = Item(
        "abandon", note, suit="abandonment", state=_ABANDONMENT_BY_WAIT[wait], face="Abandonment"
    )
    groups = (*_row(state), *hands, Group("abandonment", "Abandonment", (card,)))
    if state.phase in ("epilogue", "over"):
        return Board("Epilogue", f"after {counted(state.turn - 1, 'turn')}", groups)
    seat = SEATS[state.seat] if len(state.numbers) == len(SEATS) else ""
    return Board(f"Day {state.day} · Turn {state.turn}", _status(state), groups, seat, "odds")


def _row(state: State) -> list[Group]:
    dealt = len(state.numbers) == len(SEATS)
    row = state.row_in_order() if dealt else list(state.row)
    trying = state.attempt.dream if state.attempt else None
    groups = []
    for nature in dict.fromkeys(NATURE_OF[dream] for dream in row):
        items = tuple(
            Item(
                d,
                state.title(d),
                suit=nature,
                number=CARD_NUMBERS[d],
                state="tried" if d == trying else "",
                in_use=d == trying,
            )
            for d in row
            if NATURE_OF[d] == nature
        )
        label = nature.title()
        if dealt:
            number = state.numbers[state.seat][NATURES.index(nature)]
            label += f" +{number} {roll_odds(number)}%"
        groups.append(Group("row", label, items))
    return groups


def _status(state: State) -> str:
    if state.last_turn is not None:
        left = state.last_turn - state.turn + 1
        return f"{left} turns left" if left > 1 else "the last turn"
    if state.row_has_emptied or not state.house:
        return f"{state.in_play} Dreams in play, ends at 3"
    return f"{counted(len(state.row), 'Dream')} until the last day"
