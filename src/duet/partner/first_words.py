"""A person writes first, and the choices that come before their passage are read from it."""

from contextlib import suppress
from dataclasses import replace

from duet.core.answer import Filled
from duet.core.ask import Ask, Pick
from duet.llm.types import ModelError
from duet.partner.meaning import Move
from duet.partner.perform import Partner
from duet.story.loop import Played


def read(partner: Partner, ask: Ask, text: str, chosen: Filled) -> Played:
    """By a capable model, or else by meaning or shared words. What is `chosen` stands."""
    story, asked = partner.story, replace(ask, stops="never", written=text)
    if chosen.keys() < {field.name for field in ask.fields}:
        # The words are not held up by a model that fails: they go into the story first.
        with suppress(ModelError):
            # A small model is asked nothing, but this brings its embedder.
            if (played := partner.answer(asked, None)) and played.by == "model":
                return replace(played, answer=played.answer | chosen)
    who = ask.fields[0]
    writer = who.choice(who.default).label if isinstance(who, Pick) else ""
    examples, state = partner.seated(ask.seat, partner.cancel).examples, story.head.state
    move = Move(text, examples, partner.cancel, writer, story.game.cast(state))
    return Played(ask.defaults() | story.game.interpret(state, ask, move) | chosen, "bot")
