"""What the heroes take from a quest into the next."""

from collections.abc import Iterator, Sequence

from duet.core import sequel
from duet.core.scenario import Character
from duet.core.text import listed, shorten
from duet.games.one_page.pieces import Hero
from duet.games.one_page.state import State

_KNACKS = {
    "physical": "taking on",
    "mental": "outwitting",
    "emotional": "facing down",
    "social": "talking round",
}
_OUTCOMES = {"won": "came through", "lost": "was beaten in"}


def grown(states: Sequence[State]) -> Iterator[tuple[Character, str]]:
    """Each hero as the quest has left them, with the skill that their deeds suggest."""
    last = states[-1]
    result = last.results[-1] if len(last.results) == len(last.route) else ""
    paid = f", and paid for good: {listed(last.prices)}" if last.prices else ""
    change = f"{_OUTCOMES.get(result, 'lived through')} “{last.quest.title}”{paid}."
    for hero in last.heroes:
        skills = (shorten(skill, 60) for skill in _skills(hero, states))
        skill = next((each for each in skills if each not in hero.character.gear), "")
        yield sequel.lately(hero.character, change), skill


def _skills(hero: Hero, states: Sequence[State]) -> Iterator[str]:
    """From their best roll first, and their latest among equals."""
    deeds = [
        (max(state.action.faces, default=0), at, state.action.attribute, target.name)
        for at, state in enumerate(states)
        if state.phase == "resolution" and state.action and state.hero.seat == hero.seat
        for target in state.aimed_at(state.action)[:1]
    ]
    yield from (f"{_KNACKS[how]} {what}" for *_, how, what in sorted(deeds, reverse=True))
    yield f"lessons of {states[-1].quest.title}"
