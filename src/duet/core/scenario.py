"""Who and where a story is about. Every story keeps its own copy."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

ComplicationKind = Literal["environmental", "physical", "mental", "emotional"]


class Part(BaseModel):
    model_config = ConfigDict(frozen=True)


class Character(Part):
    id: str
    name: str
    pronoun: Literal["he", "she", "they"] = "they"
    about: str = ""
    voice: str = ""
    """How they talk."""
    wants: str = ""
    gear: tuple[str, ...] = ()
    past: str = ""
    """What they remember from an earlier story."""
    topics: tuple[str, ...] = ()
    """Things on their mind, which give the partner something to bring up."""


class DreamWords(Part):
    """A Dream, reworded. In the last three, ACTOR and OTHER stand for the two names."""

    id: str
    title: str
    reach: str = ""
    gained: str = ""
    missed: str = ""


class Obstacle(Part):
    name: str
    kind: ComplicationKind
    cost: int = Field(default=1, ge=1, le=3)


class Scene(Part):
    title: str
    idea: str = ""
    goal: str = ""
    complications: tuple[Obstacle, ...] = ()
    foe: str = ""
    """Whom the complications that are not environmental belong to, if anyone."""
    fixed: bool = False
    """Played as written. Otherwise the GM sets the scene, and these are its defaults."""


class Lore(Part):
    """Enters the prompt when one of its keys comes up, or always if it has none."""

    keys: tuple[str, ...] = ()
    text: str
    case_sensitive: bool = False


class Scenario(Part):
    game: str
    title: str
    premise: str
    place: str = ""
    tone: str = ""
    limits: tuple[str, ...] = ()
    characters: tuple[Character, ...] = ()
    sparks: tuple[str, ...] = ()
    """Small happenings that a turn may start from."""
    lore: tuple[Lore, ...] = ()
    last_day: str = "The last day"
    dreams: tuple[DreamWords, ...] = ()
    scenes: tuple[Scene, ...] = ()
