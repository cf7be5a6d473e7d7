"""Two people and a place, as their file gives them."""

from collections.abc import Iterator
from typing import Annotated, Self

from duet.core.people import character_id
from duet.core.scenario import Character, Entry, Scenario, Title, at_most, distinct
from duet.games.still_moment.dreams import DREAMS, DreamWords, dream_words
from duet.games.still_moment.recasting import recast


class Meetings(Scenario):
    last_day: Title = "The last day"
    dreams: Annotated[tuple[DreamWords, ...], at_most(len(DREAMS))] = ()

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

    def with_guest(self, guest: Character, place: int) -> Self:
        """The guest takes the second character's place."""
        first, old = self.characters
        guest = guest.but(id=character_id(guest.name, [first.id]))
        rest = recast(self.but(characters=(first,)), old, guest)
        return rest.but(characters=(*rest.characters, guest))

    def entries(self) -> Iterator[Entry]:
        yield f"Last day: {self.last_day}", {}
        for dream in self.dreams:
            texts = {"reach": dream.reach, "gained": dream.gained, "missed": dream.missed}
            yield f"Dream {dream.id}: {dream.title or '(its usual title)'}", texts
