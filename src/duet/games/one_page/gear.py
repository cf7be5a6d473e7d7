"""Gear that comes and goes with the story."""

from dataclasses import replace

from duet.core.beat import Beat
from duet.core.journal import JournalEntry
from duet.games.one_page.state import Hero, State, Step

MOST_AT_FIRST = 3
MOST = 6


def gain(state: State, hero: Hero, item: str) -> Step:
    """With full hands, the first thing that was picked up on the way is left behind."""
    carried = hero.character.gear
    if not item or item in carried or not state.rules.loot:
        return state, []
    if len(carried) < MOST:
        return _change(state, hero, item, (*carried, item))
    state, left = lose(state, hero, carried[MOST_AT_FIRST])
    state, gained = gain(state, next(h for h in state.heroes if h.seat == hero.seat), item)
    return state, left + gained


def lose(state: State, hero: Hero, item: str) -> Step:
    if not state.rules.loot:
        return state, []
    return _change(state, hero, item, tuple(each for each in hero.character.gear if each != item))


def _change(state: State, hero: Hero, item: str, carried: tuple[str, ...]) -> Step:
    gained = item in carried
    text = f"{hero.name} {'gains' if gained else 'loses'}: {item}."
    state = state.with_hero(replace(hero, character=hero.character.but(gear=carried)))
    beat = Beat("gear", {"character": hero.name, "name": item, "gained": gained}, text, ("loot",))
    return state if gained else state.noting(_lost(hero, item)), [beat]


def in_the_journal(state: State) -> tuple[JournalEntry, ...]:
    """The game's entries, with what the heroes carry now."""
    held = [(hero, item) for hero in state.heroes for item in hero.character.gear]
    regained = {_lost(hero, item) for hero, item in held}
    return (
        *(entry for entry in state.journal if entry not in regained),
        *(JournalEntry("thing", item, f"{hero.name} has it.") for hero, item in held),
    )


def _lost(hero: Hero, item: str) -> JournalEntry:
    return JournalEntry("thing", item, f"{hero.name} no longer has it.")
