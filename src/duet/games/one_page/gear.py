"""Gear that comes and goes with the story."""

import re
from collections.abc import Iterable
from dataclasses import replace

from duet.core.answer import Answer
from duet.core.ask import Ask, Choice, Pick
from duet.core.beat import Beat
from duet.core.journal import JournalEntry
from duet.core.text import has_words, mentions, normal
from duet.games.one_page.pieces import Action, Hero
from duet.games.one_page.state import State, Step

MOST_AT_FIRST = 3
MOST = 6


def gain(state: State, hero: Hero, item: str) -> Step:
    carried = hero.character.gear
    if not item or item in carried or not state.rules.loot:
        return state, []
    if state.rules.spoils:
        if state.has_paid(item) or normal(item) in map(normal, carried):
            return state, []
        return _change(state, hero, item, (*carried, item))
    if len(carried) < MOST:
        return _change(state, hero, item, (*carried, item))
    state, left = lose(state, hero, carried[MOST_AT_FIRST])
    state, gained = gain(state, next(h for h in state.heroes if h.seat == hero.seat), item)
    return state, left + gained


def lose(state: State, hero: Hero, item: str) -> Step:
    if item not in hero.character.gear or not state.rules.loot:
        return state, []
    return _change(state, hero, item, tuple(each for each in hero.character.gear if each != item))


def exchange(state: State, action: Action) -> Step:
    """What the GM's call said would change hands."""
    state, lost = lose(state, state.hero, action.loses)
    state, gained = gain(state, state.hero, action.gains)
    return state, lost + gained


def room(state: State) -> int:
    """A hero comes to a sequel with full hands, and would be asked to empty them in every scene."""
    return 2 * MOST if state.quest.sequel else MOST


def overloaded(state: State) -> Hero | None:
    return next((hero for hero in state.heroes if len(hero.character.gear) > room(state)), None)


def ask_drop(state: State) -> Ask:
    hero = overloaded(state)
    assert hero is not None
    items = tuple(Choice(f"g{n}", item) for n, item in enumerate(hero.character.gear, 1))
    pick = Pick("item", "The item", items, items[MOST_AT_FIRST].id, numbered=True)
    question = f"{hero.name} can carry {room(state)} things. Which is left behind?"
    return Ask(hero.seat, "drop", f"drop/{state.passages}", question, (pick,))


def drop(state: State, answer: Answer) -> Step:
    hero = overloaded(state)
    assert hero is not None
    return lose(state, hero, hero.character.gear[int(answer["item"][1:]) - 1])


def named_in(text: str, carried: Iterable[str]) -> list[str]:
    """The items that some words name by their noun: `rope` for `silk rope`, and `sword` too."""
    long_words = re.findall(r"\w{5,}", normal(text))
    nouns = ((item, normal(item).split(" for ")[-1].split()[-1]) for item in carried)
    return [
        item
        for item, noun in nouns
        if mentions(text, noun) or has_words(text, noun) or noun.endswith(tuple(long_words))
    ]


def _change(state: State, hero: Hero, item: str, carried: tuple[str, ...]) -> Step:
    gained = item in carried
    text = f"{hero.name} {'gains' if gained else 'loses'}: {item}."
    state = state.with_hero(replace(hero, character=hero.character.but(gear=carried)))
    beat = Beat("gear", {"character": hero.name, "name": item, "gained": gained}, text, ("loot",))
    if not gained:
        return state.noting(_lost(hero, item)), [beat]
    # A prize that eases the finale has done its work there.
    counted_already = item == state.scene.prize and state.scene.eases
    return state if counted_already else state.earning(item, is_gear=True), [beat]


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
