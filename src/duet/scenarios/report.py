"""What Duet reads in a scenario or a card, for its author to look over."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from duet.core.scenario import Character, Lore, Scenario
from duet.core.text import counted, shorten
from duet.scenarios.cards import Card, card_file, read_card
from duet.scenarios.casting import fit_card
from duet.scenarios.library import parse_with_notes, scenario_text
from duet.scenarios.pictures import is_picture

_CARD_SUFFIXES = (".json", ".png", ".apng", ".charx")
_AMPLE_ROOM = 10**9


def report(name_or_path: str) -> list[str]:
    """Lines to show. A file that cannot be played raises the error that playing it would."""
    if _is_card(name_or_path):
        return list(_card_lines(read_card(card_file(name_or_path)[1], name_or_path)))
    scenario, notes = parse_with_notes(scenario_text(name_or_path), name_or_path)
    verdict = f"This {scenario.game} scenario is ready to play."
    return [*_scenario_lines(scenario), *(f"Note: {note}" for note in notes), verdict]


def _is_card(typed: str) -> bool:
    path = Path(os.path.expanduser(typed))  # noqa: PTH111 (Path's own may raise.)
    if path.suffix.lower() in _CARD_SUFFIXES:
        return True
    start = card_file(path)[1][:64] if os.path.isfile(path) else b""  # noqa: PTH113
    return is_picture(start) or start.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"{")


def _shown(indent: str = "", **fields: str) -> Iterator[str]:
    for label, text in fields.items():
        if text:
            yield f"{indent}{label.capitalize().replace('_', ' ')}: {shorten(text, 600)}"


def _character_lines(who: Character) -> Iterator[str]:
    yield f"Character: {who.name} ({who.pronoun})"
    gear, topics = "; ".join(who.gear), "; ".join(who.topics)
    yield from _shown(
        "  ", about=who.about, voice=who.voice, wants=who.wants, gear=gear, topics=topics
    )


def _lore_lines(lore: Iterable[Lore]) -> Iterator[str]:
    for entry in lore:
        yield f"Lore ({shorten(', '.join(entry.keys), 60) or 'always'}): {shorten(entry.text, 100)}"


def _scenario_lines(scenario: Scenario) -> Iterator[str]:
    yield from _shown(
        title=scenario.title,
        premise=scenario.premise,
        place=scenario.place,
        tone=scenario.tone,
        limits=" ".join(scenario.limits),
        sparks=counted(len(scenario.sparks), "spark") if scenario.sparks else "",
    )
    for who in scenario.characters:
        yield from _character_lines(who)
    for heading, texts in scenario.entries():
        yield heading
        yield from _shown("  ", **texts)
    yield from _lore_lines(scenario.lore)


def _card_lines(card: Card) -> Iterator[str]:
    character, lore, notices = fit_card(card, "[your character]", _AMPLE_ROOM)
    yield from _character_lines(character)
    yield from _lore_lines(lore)
    if card.creator_notes:
        yield f"Creator's notes, which no model sees: {shorten(card.creator_notes, 600)}"
    yield from (f"Note: {notice}" for notice in notices)
    yield "This card is ready to play, with --card."
