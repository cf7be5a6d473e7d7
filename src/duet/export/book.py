"""One story or several, ready for a format to set."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from duet.core.text import gist, listed, one_line
from duet.export import colophon, introduction, language
from duet.export.front_matter import Front, front
from duet.export.introduction import Person
from duet.export.parts import Narration, Part, Prose
from duet.export.styles import parts_of
from duet.home import settings
from duet.story.story import Story

_SAMPLE = 1000
"""The characters from which a story's script is told."""


@dataclass(frozen=True, slots=True)
class Tale:
    """All that is kept of a story, so that many can be bound."""

    title: str
    matter: Front
    parts: tuple[Part, ...]
    colophon: tuple[str, ...]
    """Who wrote it, in sentences."""
    language: str
    changed: datetime
    has_player: bool
    people: tuple[Person, ...] = ()
    """Those whom a book introduces."""
    everyone: tuple[Person, ...] = ()
    part: str = ""
    """Its number in a series."""
    retold_by: str = ""
    """The model, if its words are a retelling."""

    @property
    def heading(self) -> str:
        return f"{self.part}: {self.title}" if self.part else self.title


@dataclass(frozen=True, slots=True)
class Book:
    title: str
    author: str
    style: str
    tales: tuple[Tale, ...]
    characters: tuple[Person, ...] = ()
    """A series lists them at the back, where they give nothing away."""

    @property
    def bound(self) -> bool:
        return len(self.tales) > 1

    @property
    def language(self) -> str:
        return Counter(tale.language for tale in self.tales).most_common(1)[0][0]

    @property
    def kind(self) -> str:
        """The line under the title."""
        if any(tale.retold_by for tale in self.tales):
            return "A retelling by a language model"
        if self.tales[0].part:
            return f"A story in {len(self.tales)} parts"
        one, many = {
            "story": ("A story", "Stories"),
            "teaching": ("An example of play", "Examples of play"),
            "full": ("A record of play", "Records of play"),
        }[self.style]
        return f"{many if self.bound else one} made with Duet"


def tale_of(story: Story, style: str) -> Tale:
    parts, matter = parts_of(story, style), front(story, style)
    sample = " ".join(p.text[:200] for p in parts[:100] if isinstance(p, Narration | Prose))
    tale = Tale(
        matter.title,
        matter,
        tuple(parts),
        (),
        language.tag_of(story.header.language, sample[:_SAMPLE] or matter.premise),
        datetime.fromtimestamp(int(story.path.stat().st_mtime), UTC),
        "human" in story.header.seats.values(),
    )
    return _as_a_book(story, tale) if style == "story" else tale


def _as_a_book(story: Story, tale: Tale) -> Tale:
    """A premise that is no blurb moves to the colophon."""
    matter, blurb = tale.matter, introduction.blurb(story)
    moved = () if blurb == matter.premise.strip() else (("Premise", gist(matter.premise, 700)),)
    return replace(
        tale,
        title=_title(story, tale.title),
        matter=replace(matter, premise=blurb, facts=(*moved, *matter.facts)),
        colophon=colophon.sentences(story),
        people=introduction.at_the_start(story),
        everyone=introduction.in_all(story),
    )


def bind(tales: Sequence[Tale], style: str, title: str = "", author: str | None = None) -> Book:
    """With no `author`, the one in the settings signs what a person has played."""
    if author is None and any(tale.has_player for tale in tales):
        author = settings.load().author
    title, first = one_line(title), tales[0].title
    if len(tales) == 1:
        return Book(title or first, one_line(author or ""), style, (_called(tales[0], title),))
    counts, met = Counter(tale.title for tale in tales), Counter[str]()
    distinct = []
    for tale in tales:
        met[tale.title] += 1
        distinct.append(_called(tale, f"{tale.title} {met[tale.title]}" * (counts[tale.title] > 1)))
    usual = first if len(counts) == 1 else f"{first} and Other Stories"
    return Book(title or usual, one_line(author or ""), style, tuple(distinct))


def as_a_series(book: Book, title: str = "") -> Book:
    """Its stories become parts, and the first gives it its name and introduces its people."""
    if not book.bound:
        return book
    first, *later = book.tales
    tales = (first, *(replace(tale, people=()) for tale in later))
    return replace(
        book,
        title=one_line(title) or first.title,
        tales=tuple(_as_part(tale, f"Part {at}") for at, tale in enumerate(tales, 1)),
        characters=introduction.once_each([who for tale in tales for who in tale.everyone]),
    )


def _as_part(tale: Tale, part: str) -> Tale:
    """A sequel with no title of its own has its number already."""
    return tale if tale.title.endswith(part.lower()) else replace(tale, part=part)


def _called(tale: Tale, title: str) -> Tale:
    return replace(tale, title=title or tale.title)


def _title(story: Story, title: str) -> str:
    """A premise that was cut short gives way to the names of those it is about."""
    premise = one_line(story.header.scenario.premise).casefold()
    if not (title.endswith("…") and premise.startswith(title[:-1].casefold())):
        return title
    names = [one_line(who.name) for who in story.game.cast(story.head.state)]
    return f"The Story of {listed(names[:3])}" if names else story.game.title
