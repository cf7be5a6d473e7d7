"""How an Ask is laid out: which choices are buttons, and which cards on the table stand for one."""

from dataclasses import dataclass

from duet.core.ask import MOVE, Ask, Choice, Field, Pick
from duet.core.beat import Beat
from duet.core.board import Board, Group, Item
from duet.session.session import Session
from duet.story import reading

_STEPS_BACK = 30


@dataclass(frozen=True, slots=True)
class Question:
    ask: Ask
    buttons: Pick | None
    """The Pick whose choices each send the answer."""
    fields: tuple[Field, ...]
    cards: dict[str, Pick]
    """By the id of an Item on the board, the Pick that clicking it answers."""

    @property
    def barred(self) -> list[Choice]:
        picks = (field for field in self.ask.shown_fields if isinstance(field, Pick))
        return [choice for pick in picks for choice in pick.choices if choice.barred]


@dataclass(frozen=True, slots=True)
class Glance:
    """What stays beside the question, however far the story has scrolled."""

    whose: str
    roll: Beat | None
    outcome: Beat | None
    sheets: list[Group]
    ahead: list[Item]
    """What the whole table is working on."""


def lay_out(ask: Ask, board: Board) -> Question:
    picks = [field for field in ask.shown_fields if isinstance(field, Pick)]
    alone = len(ask.shown_fields) == 1 and ask.passage is None
    buttons = next((pick for pick in picks if alone or pick.name == MOVE), None)
    # Heroes' sheets share ids, so only the sheet of the one whose turn it is can be clicked.
    drawn = {i.id for group in board.groups if group.seat in ("", board.seat) for i in group.items}
    cards = {choice.id: pick for pick in picks[::-1] for choice in pick.open if choice.id in drawn}
    return Question(ask, buttons, tuple(f for f in ask.shown_fields if f is not buttons), cards)


def glance(session: Session, board: Board) -> Glance:
    story, roll, outcome = session.story, None, None
    beats = [beat for node in story.branch[-_STEPS_BACK:] for beat in reading.beats_of(story, node)]
    for beat in beats:
        if beat.faces or beat.heading:  # A heading begins another turn, or scene.
            roll, outcome = beat if beat.faces else None, None
        elif beat.succeeded is not None:
            outcome = beat
    # While a companion acts, a lone player's own dice are still the ones to watch.
    players = session.people - {story.game.gm_seat}
    seats = players if len(players) == 1 else {board.seat}
    sheets = [g for g in board.groups if g.seat in seats and any(item.pips for item in g.items)]
    ahead = [i for g in board.groups if not g.seat for i in g.items if i.pips and not i.gone]
    return Glance(_whose(session, board), roll if board.seat else None, outcome, sheets, ahead)


def _whose(session: Session, board: Board) -> str:
    if not board.seat:
        return ""
    if session.people == {board.seat}:
        return f"Your turn, and your {board.theirs}" if board.theirs else "Your turn"
    named = (group.label for group in board.groups if group.seat == board.seat)
    partner = len(session.people) == 1 and board.seat not in session.people
    who = next(named, "Your partner" if partner else session.story.game.seat_name(board.seat))
    return f"{who}'s turn, and their {board.theirs}" if board.theirs else f"{who}'s turn"
