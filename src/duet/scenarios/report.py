"""What Duet reads in a scenario, a card or a lorebook, for its author to look over."""

import os
import re
from collections.abc import Callable, Iterable, Iterator

from duet.core.child_rule import firm_limits
from duet.core.scenario import Character, Lore, Scenario
from duet.core.text import counted, shorten
from duet.home import paths
from duet.scenarios.cards import Card, card_of, is_a_lorebook_alone
from duet.scenarios.documents import YAML_SUFFIXES, card_file, document, is_packed
from duet.scenarios.fitting import CardFitting, Fitting
from duet.scenarios.library import parse_with_notes, scenario_text
from duet.scenarios.lorebooks import Book, read_lorebook
from duet.scenarios.macros import Macros

_CARD_SUFFIXES = (".json", ".png", ".apng", ".webp", ".charx", ".lorebook", *YAML_SUFFIXES)
_CARD_START = re.compile(
    r"\A\s*(?:```\w*\s*)?(?:\{|\[\s*\{)|^(?:greeting|context|first_mes):", re.M
)
_AMPLE_ROOM = 10**9
_PLAYER = "[your character]"


def report(name_or_path: str, played: Callable[[Scenario], str] | None = None) -> list[str]:
    """Lines to show. A file that cannot be played raises the error that playing it would."""
    if _is_card(name_or_path):
        data = card_file(name_or_path)[1]
        if is_a_lorebook_alone(top := document(data, name_or_path)):
            return list(_book_lines(read_lorebook(data, name_or_path)))
        return list(_card_lines(card_of(top, name_or_path)))
    scenario, notes = parse_with_notes(scenario_text(name_or_path), name_or_path)
    verdict = f"This {scenario.game} scenario is ready to play."
    lines = [*_scenario_lines(scenario), *(f"Note: {note}" for note in notes)]
    return [*lines, played(scenario), verdict] if played else [*lines, verdict]


def _is_card(typed: str) -> bool:
    path = paths.typed(typed)
    if path.suffix.lower() in _CARD_SUFFIXES:
        return True
    start = card_file(path)[1][:4000] if os.path.isfile(path) else b""  # noqa: PTH113
    text = start.replace(b"\0", b"").decode("ascii", "ignore")
    return is_packed(start) or (path.suffix.lower() != ".toml" and bool(_CARD_START.search(text)))


def _shown(indent: str = "", **fields: str) -> Iterator[str]:
    for label, text in fields.items():
        if text:
            yield f"{indent}{label.capitalize().replace('_', ' ')}: {shorten(text, 600)}"


def _character_lines(who: Character) -> Iterator[str]:
    yield f"Character: {who.name} ({who.pronoun}{', a child' if who.child else ''})"
    gear, topics = "; ".join(who.gear), "; ".join(who.topics)
    yield from _shown(
        "  ", about=who.about, voice=who.voice, wants=who.wants, gear=gear, topics=topics
    )


def _lore_lines(lore: Iterable[Lore]) -> Iterator[str]:
    for entry in lore:
        also = {"any": "with any of", "all": "with all of", "not-all": "without all of"}
        terms = {
            "": entry.keys or ("always",),
            also[entry.logic]: entry.also,
            "unless": entry.unless,
        }
        when = [
            f"{how} {shorten(', '.join(keys), 60)}".strip() for how, keys in terms.items() if keys
        ]
        when += (f"with any of {shorten(', '.join(keys), 60)}" for keys in entry.needs)
        when += [f"{entry.chance}% of the time"] if entry.chance < 100 else []
        yield f"Lore ({'; '.join(when)}): {shorten(entry.text, 100)}"


def _scenario_lines(scenario: Scenario) -> Iterator[str]:
    yield from _shown(
        title=scenario.title,
        premise=scenario.premise,
        place=scenario.place,
        tone=scenario.tone,
        limits=" ".join(firm_limits(scenario)),
        sparks=counted(len(scenario.sparks), "spark") if scenario.sparks else "",
    )
    for who in scenario.characters:
        yield from _character_lines(who)
    for heading, texts in scenario.entries():
        yield heading
        yield from _shown("  ", **texts)
    yield from _lore_lines(scenario.lore)


def _card_lines(card: Card) -> Iterator[str]:
    fitting = CardFitting(card, _PLAYER, 0)
    fitting.with_a_child = bool(fitting.sign_of_a_child or fitting.makes_player_a_child)
    who = fitting.described(fitting.outline("card"), _AMPLE_ROOM)
    yield from _character_lines(who)
    premise, opening = fitting.premise(_AMPLE_ROOM)
    yield from _shown(**{"its_scenario" if card.scenario else "greeting": premise})
    yield from _shown(greeting=opening)
    for number in range(2, min(len(card.greetings), 20) + 1):
        other = Macros(card.name, _PLAYER, 0).fill(card.greetings[number - 1])
        yield f"With --greeting {number}: {shorten(other, 100)}"
    yield from _lore_lines(fitting.lore())
    if card.creator_notes:
        yield f"Creator's notes, which no model sees: {shorten(card.creator_notes, 600)}"
    if not who.about:
        yield f"Note: {card.source} says nothing of who {card.name} is."
    if who.child:
        yield f"Note: Duet takes {card.name} for a child, from “{fitting.sign_of_a_child}”."
    yield from (f"Note: {notice}" for notice in fitting.notices())
    yield "This card is ready to play, with --card."


def _book_lines(book: Book) -> Iterator[str]:
    fitting = Fitting(book, Macros("[your partner's character]", _PLAYER, 0))
    lore = fitting.lore()
    yield from _lore_lines(lore)
    yield from (f"Note: {notice}" for notice in fitting.notices())
    entries = counted(len(lore), "entry", "entries")
    yield f"This lorebook has {entries} in use" + (", and is ready for --lore." if lore else ".")
