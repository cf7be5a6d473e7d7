"""A quest, as its file gives it."""

import tomllib
from collections.abc import Container, Iterator
from functools import cache
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field

from duet.core.dice import draw_from
from duet.core.material import PreparedReply
from duet.core.scenario import (
    FILE,
    Also,
    Character,
    Entry,
    Lines,
    Most,
    Name,
    Paragraph,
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
from duet.core.text import listed

MOST_COMPLICATIONS = 12
A_TURN = "a turn"
"""What `after` and `until` call any turn of events."""
ENDINGS = {"won": "won", "lost": "lost", "withdrew": "left"}
"""What a file calls each way in which a scene ends."""
_LIMITS = ("Nothing sexual.", "Danger, but no gore.")
_COUNTED = ("opening", "clues", "replies", "attempts", "hazards", "harms", "turns")
Attribute = Literal["physical", "mental", "emotional", "social"]
Kind = Literal["environmental", "physical", "mental", "emotional"]


def carrying(item: str) -> str:
    return f"carrying {item}"


class Equipped(Timely):
    needs: Name = ""
    """An item that one of the heroes must have."""

    def is_due(self, past: Container[str]) -> bool:
        return super().is_due(past) and (not self.needs or carrying(self.needs) in past)


class Response(Equipped, Reply):
    noun = "reply"
    lasts: bool = False
    """It is still true once the scene is won."""


class ByMeans(Part):
    """Lines for after a deed of one attribute, or of any."""

    main = "any"
    any: Lines = ()
    physical: Lines = ()
    mental: Lines = ()
    emotional: Lines = ()
    social: Lines = ()

    def after(self, attribute: str) -> tuple[str, ...]:
        return (*getattr(self, attribute), *self.any)


class Obstacle(Timely):
    """A complication, before it is on the board."""

    noun = "complication"
    name: Name = Field(examples=["locked gate"])
    kind: Annotated[Kind, Also("type")] = "environmental"
    cost: Literal[1, 2, 3] = 1
    foe: bool = False
    """It is a foe's, and so cannot be passed."""
    tried_by: Phrases = ()
    luck: Name = ""
    appears: Prose = ""
    bites: ByMeans = ByMeans()
    gives: ByMeans = ByMeans()
    falls: Prose = ""
    eased: Prose = ""


Obstacles = Annotated[tuple[Obstacle, ...], Most(MOST_COMPLICATIONS)]


class Person(Character):
    not_in_files = (*Character.not_in_files, "gear", "topics")
    knows: Phrases = ()
    hides: Phrase = ""
    """Only a capable model is told it."""
    mute: bool = False
    """A beast, say, for whom a small model must write no speech."""


class Harm(Timely):
    attribute: Attribute = "physical"
    name: Name = Field(examples=["scalded wrist"])
    text: Prose = ""


class Attempt(Equipped):
    """A kind of deed, and how the world answers it."""

    when: Phrases = Field(examples=["I offer him money"])
    attribute: Attribute = "physical"
    target: Name = Field(examples=["locked gate"])
    also: Name = ""
    wins: bool = False
    """It stakes the goal, whenever the rules allow."""
    easy: bool = False
    works: Prose = ""
    fails: Prose = ""


Attempts = Annotated[tuple[Attempt, ...], Most(200)]


def _aims(attempts: Attempts) -> Iterator[str]:
    return (name for each in attempts for name in (each.target, each.also))


class Clue(Timely):
    name: Name = Field(examples=["one ticket"])
    found_by: Phrases = ()
    text: Prose = ""
    note: Phrase = Field(examples=["Crane has booked one ticket, not two."])
    gives: Name = ""


class Turn(Timely):
    """A turn of events."""

    main = "goal"
    when: Phrases = ()
    goal: Title = Field(examples=["Find the way round"])
    opening: Prose = ""
    won: Prose = ""
    lost: Prose = ""
    left: Prose = ""
    complications: Obstacles = ()
    attempts: Attempts = ()

    def completed(self) -> Self:
        names = [each.name for each in self.complications]
        distinct(names, "complications")
        check_names(_aims(self.attempts), names, "complication")
        return self


class Endings(Part):
    main = "won"
    won: Prose = ""
    lost: Prose = ""
    unfinished: Prose = ""


class Scene(Part):
    main, always_written = "title", ("fixed",)
    title: Title = Field(examples=["The Locked Gate"])
    idea: Paragraph = ""
    goal: Title = ""
    complications: Obstacles = ()
    foe: Name = ""
    """Whom the complications that are not environmental belong to, if anyone."""
    fixed: bool = False
    """Played as written. Otherwise the GM sets the scene, and these are its defaults."""
    instead_of: Title = ""
    prepare: bool = False
    """A model makes up its people, clue and complications when play reaches it."""
    opening: Lines = ()
    until_won: Phrase = ""
    won: Prose = ""
    lost: Prose = ""
    left: Prose = ""
    afterwards: Prose = ""
    price: Title = ""
    """What it costs for good, if it comes to a head or is lost."""
    paid: Prose = ""
    prize: Name = ""
    eases: Name = ""
    taken_out: ByMeans = ByMeans()
    harms: Annotated[tuple[Harm, ...], Most(50)] = ()
    people: Annotated[tuple[Person, ...], Most(12)] = ()
    hazards: Obstacles = ()
    attempts: Attempts = ()
    clues: Annotated[tuple[Clue, ...], Most(12)] = ()
    replies: Annotated[tuple[Response, ...], Most(200)] = ()
    later: Annotated[tuple[Response, ...], Most(200)] = ()
    """Replies for when the scene is over."""
    onward: Phrases = ()
    """Moves that go on to the next scene."""
    turns: Annotated[tuple[Turn, ...], Most(12)] = ()

    def replies_due(self, past: Container[str], over: bool) -> list[Response]:
        kept = (each for each in self.replies if not over or (each.lasts and "won" in past))
        return [each for each in (*(self.later if over else ()), *kept) if each.is_due(past)]

    def completed(self) -> Self:
        names = [each.name for each in self.complications]
        distinct(names, "complications")
        distinct((clue.name for clue in self.clues), "clues")
        check_names(_aims(self.attempts), names, "complication")
        waits = awaited(
            self.clues, self.replies, self.harms, self.hazards, self.attempts, self.turns
        )
        marks = [*names, *(clue.name for clue in self.clues), *(t.goal for t in self.turns), A_TURN]
        check_names(waits, marks, "clue, complication or turn")
        check_names(awaited(self.later), [*marks, *ENDINGS.values()], "clue, turn or ending")
        fixed = self.fixed or "fixed" not in self.model_fields_set
        return self.but(fixed=fixed and bool(self.complications))


class Quest(Scenario):
    telltale = "scenes"
    truth: Prose = ""
    unfolds: bool = False
    """A model prepares each scene from where the heroes go, and decides which is the last."""
    foe: Name = ""
    dilemma: Paragraph = ""
    """The hard choice that the finale asks for."""
    cast: Annotated[tuple[Person, ...], Most(12)] = ()
    """People who may be met in any scene that is prepared in play."""
    leads: Phrases = ()
    endings: Endings = Endings()
    scenes: Annotated[tuple[Scene, ...], Most(24)] = ()

    def people(self) -> Iterator[Character]:
        yield from self.cast
        yield from (who for scene in self.scenes for who in scene.people)

    def route(self, seed: int) -> tuple[Scene, ...]:
        """The scenes of one story: the seed picks among each scene and those `instead_of` it."""
        return tuple(
            draw_from(
                [scene, *(s for s in self.scenes if s.instead_of == scene.title)], seed, "route", at
            )
            for at, scene in enumerate(s for s in self.scenes if not s.instead_of)
        )

    def replies(self) -> Iterator[tuple[str, list[PreparedReply]]]:
        for scene in self.scenes:
            attempts = (*scene.attempts, *(each for turn in scene.turns for each in turn.attempts))
            yield (
                scene.title,
                [
                    *(PreparedReply(each.to, each.say) for each in (*scene.replies, *scene.later)),
                    *(PreparedReply(each.found_by, each.text or each.note) for each in scene.clues),
                    *(PreparedReply(each.when, each.works) for each in attempts),
                    *(PreparedReply(each.when, each.opening) for each in scene.turns),
                ],
            )

    def completed(self) -> Self:
        quest = super().completed()
        usual = [scene for scene in self.scenes if not scene.instead_of]
        check_names((scene.instead_of for scene in self.scenes), [s.title for s in usual], "scene")
        last = [each.name for scene in usual[-1:] for each in scene.complications]
        check_names((scene.eases for scene in self.scenes), last, "complication of the finale")
        if self.prepare and not self.scenes:
            scenes = tuple(scene.but(prepare=True) for scene in any_quest().scenes)
            quest = quest.but(unfolds=True, scenes=scenes)
        lacking = (name for name in ("scenes", "characters", "sparks") if not getattr(quest, name))
        return quest.but(**{name: getattr(any_quest(), name) for name in lacking})

    @classmethod
    def from_premise(cls, title: str, premise: str) -> Self:
        quest = cls(game="one-page", title=title, premise=premise, prepare=True).completed()
        return quest.but(limits=_LIMITS)

    def player_name(self, guest: str) -> str:
        """The player has yet to pick a hero, unless there is one only, or one who returns."""
        first, *others = (who for who in self.characters if who.name.casefold() != guest.casefold())
        return first.name if first.past or not others else "the hero"

    def as_a_sample(self) -> Self:
        """Only a scene with nothing prepared has a model do every job, so the first has nothing."""
        first = Scene(title="(A sample scene)", idea="(A sample place.)", prepare=True)
        return self.but(
            prepare=True, scenes=(first, *(s for s in self.scenes[1:] if not s.instead_of))
        )

    def entries(self) -> Iterator[Entry]:
        for number, scene in enumerate(self.scenes, 1):
            how = "as written" if scene.fixed else "set by the GM"
            costs = listed(f"{c.name} ({c.kind} {c.cost})" for c in scene.complications)
            texts = {"idea": scene.idea, "goal": scene.goal, "foe": scene.foe, "in_the_way": costs}
            counts = {name: len(getattr(scene, name)) for name in _COUNTED}
            texts["instead_of"] = scene.instead_of
            texts["people"] = listed(who.name for who in scene.people)
            texts["prepared"] = ", ".join(f"{name} {n}" for name, n in counts.items() if n)
            yield f"Scene {number}: {scene.title} ({how})", texts


@cache
def any_quest() -> Quest:
    """Heroes, scenes and sparks that suit any premise."""
    text = Path(__file__).with_name("any-quest.toml").read_text("utf-8")
    return Quest.model_validate(tomllib.loads(text), context=FILE)
