"""A game played by the seeded bot and the dice alone, with no words, log or model."""

from collections.abc import Iterator
from typing import Any

from duet.core.answer import Filled
from duet.core.ask import Ask, Pick
from duet.core.beat import Beat
from duet.core.dice import Roll
from duet.core.game import Game, Need, Over, Setup
from duet.core.study import NO_WORDS, Style
from duet.partner import bot
from duet.story.loop import Played, Player

Move = tuple[Need | None, Filled, Any, list[Beat]]
"""What was asked, unless it was routine; the answer; the state after it; and what happened."""
_AS_THE_BOT_PLAYS: Style[Any] = Style("")


def moves(game: Game[Any], setup: Setup, style: Style[Any] = _AS_THE_BOT_PLAYS) -> Iterator[Move]:
    """The first has only the state in which play begins."""
    state, seed, routine = game.start(setup), setup.seed, game.study.routine
    yield None, {}, state, []
    while True:
        need, answer = None, routine(state, style.at)
        if answer is None:
            need = game.need(state)
            if isinstance(need, Over):
                return
            if isinstance(need, Roll):
                answer = {"faces": need.faces(seed)}
            else:
                answer = bot.choose(need, seed) | NO_WORDS
                answer |= style.changes(state, need) if need.kind in style.at else {}
        state, beats = game.apply_unchecked(state, answer)
        yield need, answer, state, beats


class Rehearsed:
    """Has a player give words to the choices of a dry run.

    The bot's likes follow the story, such as a secret half told, so it would choose otherwise.
    """

    def __init__(self, game: Game[Any], setup: Setup, player: Player) -> None:
        self._player = player
        self._choices = {
            (need.kind, need.key): {field.name: answer[field.name] for field in need.fields}
            for need, answer, _, _ in moves(game, setup)
            if isinstance(need, Ask) and _is_by_weight(need)
        }

    def answer(self, ask: Ask, chosen: Filled | None) -> Played | None:
        return self._player.answer(ask, chosen or self._choices.get((ask.kind, ask.key)))


def _is_by_weight(ask: Ask) -> bool:
    return any(c.weight for field in ask.fields if isinstance(field, Pick) for c in field.choices)
