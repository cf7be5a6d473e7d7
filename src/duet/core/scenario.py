"""Who and where a story is about. Each game adds its own fields, and every story keeps a copy."""

import re
from collections.abc import Collection, Container, Iterable, Iterator, Sequence, Sized
from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetCoreSchemaHandler,
    ValidationInfo,
    model_validator,
)
from pydantic_core import CoreSchema, core_schema

from duet.core.errors import UsageError
from duet.core.journal import EntryKind
from duet.core.lore_keys import Matcher, is_pattern
from duet.core.material import PreparedReply
from duet.core.people import Pronoun, character_id, stated_pronoun
from duet.core.text import gist, listed, normal, one_line

FILE = "a writer's file"
"""The validation context in which limits hold. A story's own copy opens whatever it holds."""


@dataclass(frozen=True, slots=True)
class Also:
    """Another name that a file may give a field."""

    name: str


@dataclass(frozen=True, slots=True)
class Most:
    """In a file, a text has at most so many characters, and a list so many entries."""

    most: int
    paragraphs: bool = False
    """A text keeps its blank lines. Otherwise it becomes one line."""

    def __get_pydantic_core_schema__(
        self, source: object, handler: GetCoreSchemaHandler
    ) -> CoreSchema:
        return core_schema.with_info_after_validator_function(self._check, handler(source))

    def _check(self, value: Sized, info: ValidationInfo) -> Sized:
        if info.context != FILE:
            return value
        name, most = info.field_name, self.most
        if not isinstance(value, str) and len(value) > most:
            raise ValueError(f"`{name}` has {len(value):,} entries. Keep at most {most:,}.")
        if isinstance(value, str):
            blocks = re.split(r"\n\s*\n", value) if self.paragraphs else [value]
            value = "\n\n".join(map(one_line, blocks))
        if len(value) > most:
            raise ValueError(
                f"`{name}` has a text of {len(value):,} characters. Cut it to {most:,} or fewer."
            )
        return value


Name = Annotated[str, Most(60)]
Title = Annotated[str, Most(100)]
Phrase = Annotated[str, Most(300)]
Paragraph = Annotated[str, Most(2000)]
Prose = Annotated[str, Most(2000, paragraphs=True)]
"""Prepared text, which may be shown as written."""
Lines = Annotated[tuple[Prose, ...], Most(50)]
Phrases = Annotated[tuple[Phrase, ...], Most(50)]


def distinct(names: Iterable[str], what: str, cure: str = "Rename one.") -> None:
    seen = set()
    for name in names:
        if normal(name) in seen:
            raise ValueError(f'two {what} are called "{name}". {cure}')
        seen.add(normal(name))


class Part(BaseModel):
    """One table of a file."""

    model_config = ConfigDict(frozen=True, defer_build=True)
    noun: ClassVar[str] = ""
    """What a message calls it. Left out, the name of its class."""
    main: ClassVar[str] = "name"
    """The field that a bare text fills, or the key that the table is under."""
    not_in_files: ClassVar[tuple[str, ...]] = ()
    always_written: ClassVar[tuple[str, ...]] = ()
    """Fields that a file does not take to be at their defaults when it leaves them out."""
    all_or_none: ClassVar[tuple[str, ...]] = ()
    """Lists from which no entry can be spared."""

    @model_validator(mode="after")
    def _completed_in_a_file(self, info: ValidationInfo) -> Self:
        return self.completed() if info.context == FILE else self

    def completed(self) -> Self:
        """With what a file may leave out filled in. Raises ValueError if its fields disagree."""
        return self

    def but(self, **changes: object) -> Self:
        return self.model_copy(update=changes)


def _pronoun(words: object) -> Pronoun:
    if pronoun := stated_pronoun(str(words)):
        return pronoun
    raise ValueError("Duet does not know that `pronoun`. Make it he, she or they.")


Guest = Literal["", "card", "own"]
"""Where a character who is not the scenario's came from: a card, or the player's own."""


class Character(Part):
    not_in_files: ClassVar[tuple[str, ...]] = ("id", "past", "rolls", "guest")
    id: str = ""
    name: Name = Field(examples=["Ada"])
    pronoun: Annotated[Pronoun, BeforeValidator(_pronoun), Also("pronouns")] = "they"
    about: Annotated[Paragraph, Also("description")] = ""
    voice: Phrase = ""
    """How they talk."""
    wants: Phrase = ""
    gear: Annotated[tuple[Name, ...], Most(3)] = ()
    past: str = ""
    """What they remember from an earlier story."""
    rolls: tuple[int, ...] = ()
    """The dice that made them in that story."""
    child: bool = False
    age: Phrase = ""
    guest: Guest = ""
    topics: Phrases = ()
    """Things on their mind, which give the partner something to bring up."""


class Timely(Part):
    """Something that suits only a part of the story."""

    after: Name = ""
    until: Annotated[tuple[Name, ...], Most(12)] = ()
    """Any one of these ends its time."""

    def is_due(self, past: Container[str]) -> bool:
        """`past` holds the names of all that has been found, told or overcome."""
        begun = not self.after or self.after in past
        return begun and not (self.until and any(name in past for name in self.until))


def awaited(*parts: Iterable[Timely]) -> list[str]:
    return [name for some in parts for each in some for name in (each.after, *each.until)]


class Reply(Timely):
    """An answer to a kind of move."""

    main = "say"
    to: Phrases = Field(examples=["Who are you?"])
    say: Prose = Field(examples=["Nobody that you know."])


def check_names(named: Iterable[str], known: Collection[str], what: str) -> None:
    for name in filter(None, named):
        if name not in known:
            raise ValueError(
                f'there is no {what} called "{name}" here. Name {listed(known, "or")}.'
            )


class Lore(Part):
    """Enters the prompt when one of its keys comes up, or always if it has none."""

    main = "text"
    not_in_files: ClassVar[tuple[str, ...]] = ("needs",)
    keys: Phrases = ()
    text: Paragraph = Field(examples=["The mill burned down last spring."])
    case_sensitive: bool = False
    whole_words: bool = True
    also: Phrases = ()
    """More keys, of which `logic` says how many must come up with the first."""
    logic: Literal["any", "all", "not-all"] = "any"
    needs: tuple[Phrases, ...] = ()
    """Lists of keys, from each of which one must come up too."""
    unless: Phrases = ()
    chance: int = 100
    order: int = 100
    priority: int | None = None
    scan: int | None = None
    """In how many of the last passages its keys are looked for."""
    delay: int = 0
    """How many passages must have been told."""
    groups: Phrases = ()
    """Of a group's entries one is sent: one that is `preferred`, or else one drawn by `weight`."""
    weight: int = 100
    preferred: bool = False
    leads: bool = False
    """Its text may bring up other entries: those that are marked `follows`."""
    follows: bool = True

    @property
    def rank(self) -> tuple[int, int]:
        """Where not all fits, the highest is kept."""
        return self.order if self.priority is None else self.priority, self.order

    @property
    def is_standing(self) -> bool:
        return not (self.keys or self.delay or self.groups) and self.chance >= 100

    def completed(self) -> Self:
        for key in (*self.keys, *self.also, *self.unless):
            if is_pattern(key) and not Matcher().can_run(key):
                raise ValueError(f"the pattern {key} is faulty or too slow. Mend it, or use words.")
        return self


class Known(Part):
    kind: EntryKind
    name: str
    text: str


class Sequel(Part):
    """What a game needs of the story before. The rest is in the log's header."""

    stage: Literal["previously", "way_on", "open"] = "previously"
    previously: str
    ways: tuple[str, ...] = ()
    """Premises to choose from. There are none where the player has chosen already."""
    returning: int
    """How many of the first characters return."""
    skills: tuple[str, ...] = ()
    """A new one for each of those, unless a model names a better."""
    prices: tuple[str, ...] = ()
    known: tuple[Known, ...] = ()
    """What a model adds to the journal as it looks back."""
    facts: tuple[str, ...] = ()
    """And the small facts that it finds, each with other words by which it may be asked after."""


Entry = tuple[str, dict[str, str]]
"""For `duet scenario check`: a heading, and the labelled texts under it."""


class Scenario(Part):
    telltale: ClassVar[str] = ""
    """A file that names no game is for this one, if it has this field."""
    cast_size: ClassVar[int | None] = None
    """Where a game has just so many characters, a guest takes the place of one."""
    not_in_files: ClassVar[tuple[str, ...]] = ("sequel",)
    ways_on: ClassVar[tuple[str, ...]] = (
        "Some time later, it turns out that something was left unfinished.",
        "A stranger has heard what happened, and comes with a trouble of their own.",
        "A letter comes from far away, with an offer that is too good to be true.",
    )
    """For a sequel, where the story left too few threads."""
    game: str
    title: Title
    premise: Paragraph = Field(examples=["Two strangers miss the last train."])
    language: Name = ""
    """Its prepared text is shown only in a story of this language. Left out, in any."""
    prepare: bool = False
    """A model makes up the rest from the premise, as play begins."""
    place: Phrase = ""
    tone: Phrase = ""
    limits: Phrases = ()
    characters: Annotated[tuple[Character, ...], Most(12)] = ()
    sparks: Phrases = ()
    """Small happenings that a turn may start from."""
    lore: Annotated[tuple[Lore, ...], Most(5000)] = ()
    sequel: Sequel | None = None

    def completed(self) -> Self:
        distinct((who.name for who in self.characters), "characters")
        cast: list[Character] = []
        for who in self.characters:
            cast.append(who.but(id=character_id(who.name, [other.id for other in cast])))
        return self.but(characters=tuple(cast))

    def people(self) -> Iterator[Character]:
        """Everyone but the cast whom the story may meet."""
        return iter(())

    def replies(self) -> Iterator[tuple[str, list[PreparedReply]]]:
        """Every set of prepared replies, under a heading, for a writer to try moves on."""
        return iter(())

    @classmethod
    def from_premise(cls, title: str, premise: str) -> Self:
        raise UsageError(
            "This game cannot begin from a typed premise. Choose a scenario.",
            how="`duet scenario new NAME` starts one of your own.",
        )

    def player_name(self, guest: str) -> str:
        """What a card of that name should call the player's character."""
        return self.characters[0].name

    def with_guests(self, first: Character | None, others: Sequence[Character], place: int) -> Self:
        """With `first` at the head of the cast, and the others after `place` characters."""
        guests = [*filter(None, [first]), *others]
        names = {normal(who.name) for who in guests}
        cast = [who for who in self.characters if normal(who.name) not in names]
        for at, guest in enumerate(guests, place - bool(first)):
            seated = guest.but(id=character_id(guest.name, [who.id for who in cast]))
            cast.insert(0 if guest is first else at, seated)
        return self.but(characters=tuple(cast))

    def with_returning(self, cast: Sequence[Character]) -> Self:
        """With nobody but these, who come from the story before."""
        return self.but(characters=tuple(cast))

    @classmethod
    def for_a_card(cls, taken: Collection[str]) -> Self:
        """With no premise, which the card will give. No character has a name that is `taken`."""
        return cls.from_premise("", "")

    def with_opening(self, text: str) -> Self:
        """With a card's greeting as the story's first words."""
        return self.but(premise=f"{self.premise} {gist(text, 600)}".strip())

    def as_a_sample(self) -> Self:
        """Changed, if need be, so that a game of it uses every prompt."""
        return self

    def entries(self) -> Iterator[Entry]:
        """The game's own fields, for a writer to look over."""
        return iter(())
