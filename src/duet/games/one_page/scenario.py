"""A quest, as its file gives it."""

import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field

from duet.core.scenario import (
    FILE,
    Also,
    Entry,
    Name,
    Paragraph,
    Part,
    Scenario,
    Title,
    at_most,
    distinct,
)
from duet.core.text import listed

MOST_COMPLICATIONS = 12
Kind = Literal["environmental", "physical", "mental", "emotional"]


class Obstacle(Part):
    """A complication, before it is on the board."""

    noun = "complication"
    name: Name = Field(examples=["locked gate"])
    kind: Annotated[Kind, Also("type")] = "environmental"
    cost: Literal[1, 2, 3] = 1


class Scene(Part):
    main = "title"
    title: Title = Field(examples=["The Locked Gate"])
    idea: Paragraph = ""
    goal: Title = ""
    complications: Annotated[tuple[Obstacle, ...], at_most(MOST_COMPLICATIONS)] = ()
    foe: Name = ""
    """Whom the complications that are not environmental belong to, if anyone."""
    fixed: bool = False
    """Played as written. Otherwise the GM sets the scene, and these are its defaults."""

    def completed(self) -> Self:
        distinct((each.name for each in self.complications), "complications")
        fixed = self.fixed or "fixed" not in self.model_fields_set
        return self.but(fixed=fixed and bool(self.complications))


class Quest(Scenario):
    telltale = "scenes"
    scenes: Annotated[tuple[Scene, ...], at_most(12)] = ()

    def completed(self) -> Self:
        quest = super().completed()
        lacking = (name for name in ("scenes", "characters", "sparks") if not getattr(quest, name))
        return quest.but(**{name: getattr(any_quest(), name) for name in lacking})

    @classmethod
    def from_premise(cls, title: str, premise: str) -> Self:
        return cls(game="one-page", title=title, premise=premise).completed()

    def player_name(self, guest: str) -> str:
        """The player has yet to pick a hero, unless there is one only, or one who returns."""
        first, *others = (who for who in self.characters if who.name.casefold() != guest.casefold())
        return first.name if first.past or not others else "the hero"

    def as_a_sample(self) -> Self:
        """A small model is not asked to set a scene that is written out, so one is left open."""
        return self.but(scenes=(self.scenes[0].but(foe=""), *self.scenes[1:]))

    def entries(self) -> Iterator[Entry]:
        for number, scene in enumerate(self.scenes, 1):
            how = "as written" if scene.fixed else "set by the GM"
            costs = listed(f"{c.name} ({c.kind} {c.cost})" for c in scene.complications)
            texts = {"idea": scene.idea, "goal": scene.goal, "foe": scene.foe, "in_the_way": costs}
            yield f"Scene {number}: {scene.title} ({how})", texts


@cache
def any_quest() -> Quest:
    """Heroes, scenes and sparks that suit any premise."""
    text = Path(__file__).with_name("any-quest.toml").read_text("utf-8")
    return Quest.model_validate(tomllib.loads(text), context=FILE)
