"""What a book says before its first line: a blurb, and who is in it. Neither gives away a turn."""

import re
from dataclasses import dataclass
from itertools import accumulate

from duet.core import quotations
from duet.core.text import gist, is_english, normal, one_line
from duet.export.narrative import FIRST_PERSON
from duet.story.journal import journal_of
from duet.story.story import Story

_LONGEST_BLURB = 700
_LONGEST_LINE = 140


@dataclass(frozen=True, slots=True)
class Person:
    name: str
    line: str = ""


def blurb(story: Story) -> str:
    """A scenario's premise is written to be read. One that a player typed may be only a wish."""
    premise = story.notes.veils.cover(story.scenario.premise).strip()
    is_prose = premise[-1:] in ".!?…。" and not premise[:1].islower()
    if not story.header.scenario.prepare or (
        is_prose and not FIRST_PERSON.search(quotations.narration(premise))
    ):
        return premise if len(premise) <= _LONGEST_BLURB else gist(premise, _LONGEST_BLURB)
    if not (story.game.gm_seat and is_english(story.header.language)):
        return ""  # Only a hero's wish is sure to be no secret.
    heroes = (who for who in story.game.cast(story.head.state) if who.wants.startswith("to "))
    return " ".join(f"{who.name} wants {who.wants.rstrip('.')}." for who in heroes)


def at_the_start(story: Story) -> tuple[Person, ...]:
    """The players' characters, and those whom the scenario describes in the first chapter."""
    chapters = accumulate(sum(b.heading == "chapter" for b in node.beats) for node in story.branch)
    early = sum(n.has_passage for n, count in zip(story.branch, chapters, strict=True) if count < 2)
    described = {entry.name: entry.text for entry in story.game.journal(story.head.state)}
    met = [
        _person(entry.name, described[entry.name])
        for entry in journal_of(story, early).entries
        if entry.kind == "person" and entry.text.startswith(described.get(entry.name) or "\0")
    ]
    return once_each([*_cast(story), *met])


def in_all(story: Story) -> tuple[Person, ...]:
    met = (_person(e.name, e.text) for e in journal_of(story).entries if e.kind == "person")
    return once_each([*_cast(story), *met])


def once_each(people: list[Person]) -> tuple[Person, ...]:
    first: dict[str, Person] = {}
    for person in people:
        first.setdefault(normal(person.name), person)
    return tuple(first.values())


def _cast(story: Story) -> list[Person]:
    """A card's description is written for a model, and may hold what play never showed."""
    cast, cover = story.game.cast(story.head.state), story.notes.veils.cover
    return [_person(who.name, "" if who.guest == "card" else cover(who.about)) for who in cast]


def _person(name: str, about: str) -> Person:
    line = re.sub(rf"^{re.escape(name)} is ", "", gist(about, _LONGEST_LINE))
    return Person(one_line(name), line[:1].upper() + line[1:] + "." * line[-1:].isalnum())
