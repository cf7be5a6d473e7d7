"""A game played by the seeded bot and the dice alone, with no words, log or model."""

from collections.abc import Iterator
from typing import Any

from duet.core.ask import Answer, Ask, Pick
from duet.core.beat import Beat
from duet.core.dice import Roll
from duet.core.game import Game, Over, Setup
from duet.partner import bot
from duet.story.loop import Player, Reply

Move = tuple[Ask | Roll, Answer, Any, list[Beat]]
"""What was needed, the answer, the state after it, and what happened."""


def moves(game: Game[Any], setup: Setup) -> Iterator[Move]:
    state = game.start(setup)
    while not isinstance(need := game.need(state), Over):
        if isinstance(need, Roll):
            answer: Answer = {"faces": need.faces(setup.seed)}
        else:
            answer = {**bot.choose(need, setup.seed), "cued": True}
        state, beats = game.apply(state, answer, need)
        yield need, answer, state, beats


class Rehearsed:
    """Has a player give words to the choices of a dry run.

    The bot's likes follow the story, such as a secret half told, so it would choose otherwise.
    """

    def __init__(self, game: Game[Any], setup: Setup, player: Player) -> None:
        self._player = player
        self._choices = {
            (need.kind, need.key): answer
            for need, answer, _, _ in moves(game, setup)
            if isinstance(need, Ask) and _is_by_weight(need)
        }

    def answer(self, ask: Ask, chosen: Answer | None) -> Reply:
        return self._player.answer(ask, chosen or self._choices.get((ask.kind, ask.key)))


def _is_by_weight(ask: Ask) -> bool:
    return any(c.weight for field in ask.fields if isinstance(field, Pick) for c in field.choices)
