"""Who and where a story is about. Each game adds its own fields, and every story keeps a copy."""

from collections.abc import Iterable, Iterator, Sized
from dataclasses import dataclass
from typing import Annotated, ClassVar, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationInfo,
    model_validator,
)

from duet.core.errors import UsageError
from duet.core.people import Pronoun, character_id, stated_pronoun
from duet.core.text import one_line

FILE = "a writer's file"
"""The validation context in which limits hold. A story's own copy opens whatever it holds."""


@dataclass(frozen=True, slots=True)
class Also:
    """Another name that a file may give a field."""

    name: str


def at_most(most: int) -> AfterValidator:
    """In a file, a text becomes one line of this many characters, or a list has so many entries."""

    def check(value: Sized, info: ValidationInfo) -> Sized:
        if info.context != FILE:
            return value
        if not isinstance(value, str) and len(value) > most:
            raise ValueError(
                f"`{info.field_name}` has {len(value):,} entries. Keep at most {most:,}."
            )
        if isinstance(value, str) and len(value := one_line(value)) > most:
            raise ValueError(
                f"`{info.field_name}` has a text of {len(value):,} characters. "
                f"Cut it to {most:,} or fewer."
            )
        return value

    return AfterValidator(check)


Name = Annotated[str, at_most(60)]
Title = Annotated[str, at_most(100)]
Phrase = Annotated[str, at_most(300)]
Paragraph = Annotated[str, at_most(2000)]
Phrases = Annotated[tuple[Phrase, ...], at_most(50)]


def distinct(names: Iterable[str], what: str, cure: str = "Rename one.") -> None:
    seen = set()
    for name in names:
        if name.casefold() in seen:
            raise ValueError(f'two {what} are called "{name}". {cure}')
        seen.add(name.casefold())


class Part(BaseModel):
    """One table of a file."""

    model_config = ConfigDict(frozen=True, defer_build=True)
    noun: ClassVar[str] = ""
    """What a message calls it. Left out, the name of its class."""
    main: ClassVar[str] = "name"
    """The field that a bare text fills, or the key that the table is under."""
    not_in_files: ClassVar[tuple[str, ...]] = ()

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


class Character(Part):
    not_in_files = ("id", "past")
    id: str = ""
    name: Name = Field(examples=["Ada"])
    pronoun: Annotated[Pronoun, BeforeValidator(_pronoun), Also("pronouns")] = "they"
    about: Annotated[Paragraph, Also("description")] = ""
    voice: Phrase = ""
    """How they talk."""
    wants: Phrase = ""
    gear: Annotated[tuple[Name, ...], at_most(3)] = ()
    past: str = ""
    """What they remember from an earlier story."""
    topics: Phrases = ()
    """Things on their mind, which give the partner something to bring up."""


class Lore(Part):
    """Enters the prompt when one of its keys comes up, or always if it has none."""

    main = "text"
    keys: Annotated[tuple[Name, ...], at_most(50)] = ()
    text: Paragraph = Field(examples=["The mill burned down last spring."])
    case_sensitive: bool = False


Entry = tuple[str, dict[str, str]]
"""For `duet scenario check`: a heading, and the labelled texts under it."""


class Scenario(Part):
    telltale: ClassVar[str] = ""
    """A file that names no game is for this one, if it has this field."""
    game: str
    title: Title
    premise: Paragraph = Field(examples=["Two strangers miss the last train."])
    place: Phrase = ""
    tone: Phrase = ""
    limits: Phrases = ()
    characters: Annotated[tuple[Character, ...], at_most(12)] = ()
    sparks: Phrases = ()
    """Small happenings that a turn may start from."""
    lore: Annotated[tuple[Lore, ...], at_most(200)] = ()

    def completed(self) -> Self:
        distinct((who.name for who in self.characters), "characters")
        cast: list[Character] = []
        for who in self.characters:
            cast.append(who.but(id=character_id(who.name, [other.id for other in cast])))
        return self.but(characters=tuple(cast))

    @classmethod
    def from_premise(cls, title: str, premise: str) -> Self:
        raise UsageError(
            "This game cannot begin from a typed premise. "
            "Write a scenario: `duet scenario new NAME` starts one."
        )

    def player_name(self, guest: str) -> str:
        """What a card of that name should call the player's character."""
        return self.characters[0].name

    def with_guest(self, guest: Character, place: int) -> Self:
        """With a card's character in the cast, after `place` of the others."""
        cast = [who for who in self.characters if who.name.casefold() != guest.name.casefold()]
        cast.insert(place, guest.but(id=character_id(guest.name, [who.id for who in cast])))
        return self.but(characters=tuple(cast))

    def as_a_sample(self) -> Self:
        """Changed, if need be, so that a game of it uses every prompt."""
        return self

    def entries(self) -> Iterator[Entry]:
        """The game's own fields, for a writer to look over."""
        return iter(())
