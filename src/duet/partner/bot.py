"""Choices made without a model or a person: a function of the seed and the question."""

from duet.core.answer import Filled
from duet.core.ask import Ask, Pick
from duet.core.dice import draw_from


def choose(ask: Ask, seed: int, with_people: bool = False) -> Filled:
    """Every field of `ask`: by weight where its choices have any, else the default."""
    answer = ask.defaults()
    for field in ask.fields:
        if isinstance(field, Pick) and not (field.courteous and with_people):
            hat = [choice.id for choice in field.open for _ in range(choice.weight)]
            if hat:
                answer[field.name] = draw_from(hat, seed, "bot", ask.key, field.name)
    return answer
