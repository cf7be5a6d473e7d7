"""How an Ask is laid out: which choices are buttons, and which cards on the table stand for one."""

from collections import Counter
from dataclasses import dataclass

from duet.core.ask import MOVE, Ask, Choice, Field, Pick
from duet.core.board import Board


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
        picks = (field for field in self.ask.fields if isinstance(field, Pick))
        return [choice for pick in picks for choice in pick.choices if choice.barred]


def lay_out(ask: Ask, board: Board) -> Question:
    picks = [field for field in ask.shown_fields if isinstance(field, Pick)]
    alone = len(ask.shown_fields) == 1 and ask.passage is None
    buttons = next((pick for pick in picks if alone or pick.name == MOVE), None)
    # Two heroes' sheets share ids, and a click on either would not say whose was meant.
    drawn = Counter(item.id for group in board.groups for item in group.items)
    cards = {choice.id: pick for pick in picks for choice in pick.open if drawn[choice.id] == 1}
    return Question(ask, buttons, tuple(f for f in ask.shown_fields if f is not buttons), cards)
