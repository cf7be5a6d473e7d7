"""Two people and a place, as their file gives them."""

from collections.abc import Collection, Iterator, Sequence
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
from duet.core.text import is_english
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
    all_or_none = ("stages",)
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
    cast_size = 2
    ways_on = (
        "A year has gone by, and the two find each other in the old place again.",
        "Months later, one of the two sends word, and asks to meet.",
        "Long afterwards, the two meet by chance, far from where they first did.",
    )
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

    def with_guests(self, first: Character | None, others: Sequence[Character], place: int) -> Self:
        pairs = list(zip(self.characters, (first, next(iter(others), None)), strict=True))
        staying = tuple(old for old, new in pairs if new is None)
        rest = recast(self.but(characters=staying), [(old, new) for old, new in pairs if new])
        cast = [Role(**vars(new)) if new else rest.characters[0] for _, new in pairs]
        if self.language and is_english(self.language):
            cast = [who.but(deflections=who.deflections or _deflections(who)) for who in cast]
        one = cast[0].but(id=character_id(cast[0].name))
        return rest.but(characters=(one, cast[1].but(id=character_id(cast[1].name, [one.id]))))

    def with_returning(self, cast: Sequence[Character]) -> Self:
        return self.but(characters=tuple(Role(**vars(who)) for who in cast))

    @classmethod
    def for_a_card(cls, taken: Collection[str]) -> Self:
        blank, names = cls.from_premise("", ""), {name.casefold() for name in taken}
        free = [name for name in ("Robin", "Alex", "Kit", "Sam") if name.casefold() not in names]
        cast = (who.but(name=name) for who, name in zip(blank.characters, free, strict=False))
        return blank.but(prepare=False, characters=tuple(cast))

    def with_opening(self, text: str) -> Self:
        return self.but(first_day=text)

    def entries(self) -> Iterator[Entry]:
        yield f"Last day: {self.last_day}", {}
        for who in self.characters:
            counts = {name: len(getattr(who, name)) for name in ("secrets", "scenes", "replies")}
            if prepared := ", ".join(f"{name} {n}" for name, n in counts.items() if n):
                yield f"Prepared for {who.name}: {prepared}", {}
        for dream in self.dreams:
            texts = {"reach": dream.reach, "gained": dream.gained, "missed": dream.missed}
            yield f"Dream {dream.id}: {dream.title or '(its usual title)'}", texts


def _deflections(who: Character) -> tuple[str, ...]:
    return (
        f'{who.name} lets that go by. "Tell me something else. What did you see on the way here?"',
        f'{who.name} looks about for another subject. "What is the best thing about this place?"',
        f'"No," says {who.name}, and leaves it there. "What shall we do instead?"',
    )
