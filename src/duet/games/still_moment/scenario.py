"""Two people and a place, as their file gives them."""

from collections.abc import Iterator
from typing import Annotated, Self

from pydantic import Field

from duet.core.material import PreparedReply
from duet.core.people import character_id
from duet.core.scenario import (
    Character,
    Entry,
    Lines,
    Most,
    Name,
    Part,
    Phrase,
    Phrases,
    Prose,
    Reply,
    Scenario,
    Timely,
    Title,
    awaited,
    check_names,
    distinct,
)
from duet.games.still_moment.dreams import DREAMS, Dream, DreamWords, dream_words
from duet.games.still_moment.recasting import recast

Replies = Annotated[tuple[Reply, ...], Most(300)]


class Stage(Part):
    """One step by which a secret comes out."""

    main = "note"
    dreams: tuple[Dream, ...] = ()
    text: Prose = ""
    answer: Prose = ""
    replies: Replies = ()
    note: Phrase = Field(examples=["The shop is for sale."])


class Secret(Part):
    name: Name = Field(examples=["the sign"])
    asked_by: Phrases = ()
    stages: Annotated[tuple[Stage, ...], Most(5)] = ()


class Opening(Timely):
    """How a character may begin a turn of their own."""

    noun, main = "scene", "text"
    dream: Dream
    text: Prose = Field(examples=["Ada holds out a ticket."])
    replies: Replies = ()


class Results(Part):
    """How a character takes it when the other reaches for a Dream."""

    noun, main = "result", "id"
    id: Dream
    gained: Lines = ()
    missed: Lines = ()


class Endings(Part):
    main = "close"
    close: Prose = ""
    apart: Prose = ""


class Role(Character):
    """A character, with all that is prepared for them to say."""

    noun = "character"
    samples: Lines = ()
    exits: Lines = ()
    deflections: Lines = ()
    endings: Endings = Endings()
    results: Annotated[tuple[Results, ...], Most(len(DREAMS))] = ()
    secrets: Annotated[tuple[Secret, ...], Most(12)] = ()
    scenes: Annotated[tuple[Opening, ...], Most(100)] = ()
    replies: Replies = ()

    def completed(self) -> Self:
        names = [secret.name for secret in self.secrets]
        distinct(names, "secrets")
        waits = awaited(self.scenes, self.replies)
        check_names(waits, names, "secret")
        return self


class Meetings(Scenario):
    characters: Annotated[tuple[Role, ...], Most(12)] = ()
    first_day: Prose = ""
    days: Lines = ()
    final_day: Prose = ""
    last_day: Title = "The last day"
    dreams: Annotated[tuple[DreamWords, ...], Most(len(DREAMS))] = ()

    def completed(self) -> Self:
        if len(self.characters) != 2:
            raise ValueError(
                f"{self.game} needs two characters, and this has {len(self.characters)}. "
                "Give exactly two [[characters]] blocks, or name another `game` at the top."
            )
        distinct((dream.id for dream in self.dreams), "Dreams", "Take one out.")
        titles = (words.title for words in dream_words(self.dreams).values())
        distinct(titles, "Dreams", "Give each its own title.")
        return super().completed()

    @classmethod
    def from_premise(cls, title: str, premise: str) -> Self:
        """Until they are prepared, the two have only names."""
        cast = (Role(id="first", name="Robin"), Role(id="second", name="Sam"))
        limits = ("Nothing sexual.", "No romance unless the player starts it.")
        return cls(
            game="still-moment",
            title=title,
            premise=premise,
            prepare=True,
            limits=limits,
            characters=cast,
        )

    def replies(self) -> Iterator[tuple[str, list[PreparedReply]]]:
        for who in self.characters:
            asked = (
                PreparedReply(s.asked_by, stage.answer)
                for s in who.secrets
                for stage in s.stages[:1]
            )
            yield who.name, [*(PreparedReply(each.to, each.say) for each in who.replies), *asked]

    def as_a_sample(self) -> Self:
        return self.but(prepare=True)

    def with_guest(self, guest: Character, place: int) -> Self:
        """The guest takes the second character's place."""
        first, old = self.characters
        guest = Role(**vars(guest)).but(id=character_id(guest.name, [first.id]))
        rest = recast(self.but(characters=(first,)), old, guest)
        return rest.but(characters=(*rest.characters, guest))

    def entries(self) -> Iterator[Entry]:
        yield f"Last day: {self.last_day}", {}
        for who in self.characters:
            counts = {name: len(getattr(who, name)) for name in ("secrets", "scenes", "replies")}
            if prepared := ", ".join(f"{name} {n}" for name, n in counts.items() if n):
                yield f"Prepared for {who.name}: {prepared}", {}
        for dream in self.dreams:
            texts = {"reach": dream.reach, "gained": dream.gained, "missed": dream.missed}
            yield f"Dream {dream.id}: {dream.title or '(its usual title)'}", texts
