"""Brings cards, lorebooks and the player's own character into a scenario."""

from collections.abc import Iterator
from dataclasses import dataclass

from duet.core import child_rule
from duet.core.errors import UsageError
from duet.core.scenario import Guest, Scenario
from duet.core.text import counted, listed, normal, shorten
from duet.scenarios.cards import Card
from duet.scenarios.fitting import CardFitting, Fitting
from duet.scenarios.lorebooks import Book
from duet.scenarios.macros import Macros

_LONGEST_PREMISE = 2000


@dataclass(frozen=True, slots=True)
class Guests:
    cards: tuple[Card, ...] = ()
    own: Card | None = None
    """The player's own character."""
    books: tuple[Book, ...] = ()
    greeting: int = 1
    """Which of a card's, counting from 1."""


@dataclass(frozen=True, slots=True)
class Allowance:
    """In characters."""

    each: int
    premise: int = _LONGEST_PREMISE


def sets_a_scene(guests: Guests) -> bool:
    return any(
        CardFitting(card, "Someone", 0, min(guests.greeting, len(card.greetings))).sets_a_scene
        for card in guests.cards
    )


def cast(
    scenario: Scenario, guests: Guests, room: Allowance, seed: int = 0, place: int = 1
) -> tuple[Scenario, list[str]]:
    """The scenario with the cards after `place` characters, and what to tell the player.

    A scenario with no premise takes a card's own.
    """
    first, others = _fittings(scenario, guests, seed)
    fittings = [*filter(None, [first]), *others]
    offered = [each for each in fittings if each.card is not guests.own]
    host = None if scenario.premise else _host(offered)
    kind: Guest = "own" if guests.own else "card"
    before = scenario
    if fittings:
        outlines = [each.outline("card") for each in others]
        scenario = child_rule.ready_for_guests(scenario)
        scenario = scenario.with_guests(first.outline(kind) if first else None, outlines, place)
    if any(each.makes_player_a_child for each in others):
        player, *rest = scenario.characters
        scenario = scenario.but(characters=(player.but(child=True), *rest))
    if host:
        scenario = _on_its_premise(scenario, host, room)
    books = [Fitting(book, _macros(scenario, seed)) for book in guests.books]
    for each in (*fittings, *books):
        each.with_a_child = bool(child_rule.rule_for(scenario))
    by_name = {each.card.name: each for each in fittings}
    described = (
        by_name[who.name].described(who, room.each) if who.guest and who.name in by_name else who
        for who in scenario.characters
    )
    lore = (entry for each in (*fittings, *books) for entry in each.lore())
    scenario = scenario.but(characters=tuple(described), lore=(*scenario.lore, *lore))
    child_rule.check(scenario, "This story")
    notices = [*_places_taken(before, scenario), *_of_the_cast(scenario, fittings, host, guests)]
    notices += (notice for each in (*fittings, *books) for notice in each.notices())
    return scenario.but(limits=child_rule.firm_limits(scenario)), notices


def _fittings(
    scenario: Scenario, guests: Guests, seed: int
) -> tuple[CardFitting | None, list[CardFitting]]:
    """Whoever takes the first character's place, and the others."""
    cards, first, size = list(guests.cards), guests.own, scenario.cast_size
    if size and len(cards) + bool(first) > size:
        raise UsageError(
            f"This game has {size} characters, and you have brought {len(cards) + bool(first)}. "
            "Leave one out, or choose a game that seats a party."
        )
    if size and len(cards) == size:
        first = cards.pop(0)
    head = scenario.characters[0]
    _check_names([(first or head).name] if first or size or head.past else [], cards)
    most = max((len(card.greetings) for card in guests.cards), default=0)
    if guests.greeting > max(most, 1):
        raise UsageError(
            f"There is no greeting {guests.greeting}: "
            + (f"the card has {most}." if guests.cards else "it is a card's, so give a card.")
        )

    def fitting(card: Card, player: str) -> CardFitting:
        return CardFitting(card, player, seed, min(guests.greeting, len(card.greetings)))

    others = [fitting(c, first.name if first else scenario.player_name(c.name)) for c in cards]
    if first is None:
        return None, others
    # A card of another app's speaks of someone else as the user, and a persona of itself.
    is_a_partner = bool(first.greetings or first.scenario or not guests.own)
    across = [card.name for card in cards] or [who.name for who in scenario.characters[1:size]]
    return fitting(first, across[0] if is_a_partner and across else first.name), others


def _check_names(taken: list[str], cards: list[Card]) -> None:
    names = {normal(name): name for name in taken}
    for card in cards:
        if name := names.get(normal(card.name)):
            raise UsageError(
                f"{card.source} and another character of this story are both called {name}. "
                "Rename one of them, or choose another card or scenario."
            )
        names[normal(card.name)] = card.name


def _host(fittings: list[CardFitting]) -> CardFitting:
    """The card whose scenario the story takes."""
    able = sorted(
        (each for each in fittings if each.whole_premise), key=lambda f: not f.sets_a_scene
    )
    if not able:
        raise UsageError(
            "No card here has a scenario or a greeting to begin from. Choose a scenario instead."
        )
    return able[0]


def _on_its_premise(scenario: Scenario, host: CardFitting, room: Allowance) -> Scenario:
    # The premise itself may show that there is a child, so it is tried first as it stands.
    host.with_a_child = bool(child_rule.rule_for(scenario.but(premise=host.whole_premise)))
    premise, opening = host.premise(min(room.premise, _LONGEST_PREMISE))
    names = [who.name for who in scenario.characters if who.guest or scenario.cast_size]
    title = shorten(listed(names), 80)
    return scenario.but(title=title, premise=premise or f"{title} meet.").with_opening(opening)


def _macros(scenario: Scenario, seed: int) -> Macros:
    """For a lorebook that stands alone."""
    cast = scenario.characters
    partner = [who.name for who in cast[1:] if who.guest == "card" or scenario.cast_size]
    name = partner[0] if partner else "the companion"
    return Macros(name, cast[0].name if cast[0].guest else scenario.player_name(name), seed)


def _places_taken(before: Scenario, after: Scenario) -> Iterator[str]:
    pairs = zip(before.characters, after.characters, strict=False)
    taken = [f"{new.name} takes {old.name}'s place" for old, new in pairs if new.guest]
    if taken and before.cast_size and before.premise and not before.prepare:
        yield f"{listed(taken)}."


def _of_the_cast(
    scenario: Scenario, fittings: list[CardFitting], host: CardFitting | None, guests: Guests
) -> Iterator[str]:
    player = scenario.characters[0]
    for each in fittings:
        card = each.card
        if each.sets_a_scene and each is not host and card is not guests.own:
            how = "" if host else " (you can choose to begin from them)"
            each.leave_out(f"its own scenario and greeting, as the story has another{how}")
        if card.greetings[1:] and card is not guests.own:
            others = counted(len(card.greetings) - 1, "other greeting")
            each.leave_out(f"its {others} (you can choose one as you begin)")
        if each.sign_of_a_child:
            yield f"Duet takes {card.name} for a child, from “{each.sign_of_a_child}”."
    if host:
        named = f" You are {player.name}, unless you bring a character of your own."
        plays = named if scenario.cast_size and not player.guest else ""
        yield f"The story begins from {host.card.name}'s own card.{plays}"
    if fittings and (rule := child_rule.rule_for(scenario)) and rule.bars_romance:
        yield "There is a child in this story, so it has nothing sexual and no romance."
