"""Everything that is true of a quest at one moment."""

from dataclasses import dataclass, replace
from typing import Literal, get_args

from duet.core.beat import Beat, Json
from duet.core.game import Setup
from duet.core.scenario import Character
from duet.games.one_page.scenario import Kind, Obstacle, Quest, Scene

Phase = Literal[
    "attributes", "hero", "character", "setup", "scene", "deed", "call", "talk", "confirm", "roll",
    "reroll", "reroll_die", "harm", "complication", "spend", "describe", "resolution", "epilogue",
    "over",
]  # fmt: skip

GM = "gm"
ATTRIBUTES = ("physical", "mental", "emotional", "social")
ENVIRONMENTAL = "environmental"
KINDS: tuple[str, ...] = get_args(Kind)
NONE = "none"
_PLAIN_SCENE = (
    Obstacle(name="hard going"),
    Obstacle(name="someone in the way", kind="physical"),
    Obstacle(name="creeping doubt", kind="emotional"),
)


def dice_for(face: int) -> int:
    return 3 if face <= 3 else 4 if face <= 5 else 5


def band(result: int) -> tuple[str, str]:
    """The key of the rule for a face, and what it means."""
    if result <= 2:
        return "harm", "failure, and a harm"
    if result <= 4:
        return "complication", "failure, and a new complication"
    if result <= 7:
        return "success", "success"
    return ("bonus", "success, and a bonus") if result <= 9 else ("ten", "success, and two bonuses")


def bonuses_for(result: int) -> int:
    return 2 if result == 10 else 1 if result >= 8 else 0


@dataclass(frozen=True, slots=True)
class Hero:
    seat: str
    character: Character
    dice: tuple[int, ...]
    """By attribute, when unharmed."""
    harms: tuple[tuple[str, str], ...] = ()
    """Each an attribute and a name."""
    bonuses: int = 0

    @property
    def name(self) -> str:
        return self.character.name

    def left(self, attribute: str) -> int:
        lost = [harmed for harmed, _ in self.harms].count(attribute)
        return self.dice[ATTRIBUTES.index(attribute)] - lost

    @property
    def out(self) -> bool:
        return len(self.harms) >= 3 and any(self.left(a) <= 0 for a in ATTRIBUTES)


@dataclass(frozen=True, slots=True)
class Complication:
    id: str
    name: str
    kind: str
    cost: int
    paid: int = 0
    passed: bool = False

    @property
    def stands(self) -> bool:
        return self.paid < self.cost and not self.passed

    def event(self) -> dict[str, Json]:
        return {"id": self.id, "name": self.name, "kind": self.kind, "cost": self.cost}


@dataclass(frozen=True, slots=True)
class Action:
    """The deed in progress, from the GM's call to its telling."""

    attribute: str
    target: str = NONE
    gear: str = NONE
    """The name of the item or skill that fits."""
    cued: bool = False
    question: bool = False
    faces: tuple[int, ...] = ()
    """Empty when kept bonuses are spent without a roll."""
    rerolled: bool = False
    named: str = ""
    """The harm or the complication that it caused."""
    passed: str = ""
    paid: tuple[str, ...] = ()
    """The complications that bonuses went to."""


@dataclass(frozen=True, slots=True)
class State:
    setup: Setup
    quest: Quest
    pool: bool
    phase: Phase = "attributes"
    rolled: tuple[int, ...] = ()
    """The attribute dice of the character being made."""
    heroes: tuple[Hero, ...] = ()
    results: tuple[str, ...] = ()
    """How each scene so far ended."""
    goal: str = ""
    complications: tuple[Complication, ...] = ()
    acting: int = 0
    actions: int = 0
    action: Action | None = None
    talked: bool = False
    """The last deed was taken as talk, and the player may still ask to roll for it."""
    deed: int | None = None
    """The number of the latest deed's passage."""
    ending: bool = False
    passages: int = 0

    @property
    def players(self) -> tuple[str, ...]:
        return tuple(seat for seat in self.setup.seats if seat != GM)

    @property
    def hero(self) -> Hero:
        return self.heroes[self.acting]

    @property
    def doing(self) -> Action:
        assert self.action is not None
        return self.action

    @property
    def scene(self) -> Scene:
        scenes = self.quest.scenes
        return scenes[min(len(self.results), len(scenes) - 1)]

    @property
    def standing(self) -> tuple[Complication, ...]:
        return tuple(c for c in self.complications if c.stands)

    @property
    def planned(self) -> tuple[Obstacle, ...]:
        return self.scene.complications or _PLAIN_SCENE

    @property
    def budget(self) -> int:
        return sum(obstacle.cost for obstacle in self.planned)

    @property
    def result(self) -> str:
        """`won` or `lost` once a scene is decided. In the epilogue, how the quest went."""
        if self.phase == "epilogue":
            return self.results[-1] if len(self.results) == len(self.quest.scenes) else "unfinished"
        if not self.standing:
            return "won"
        return "lost" if all(hero.out for hero in self.heroes) else ""

    def complication(self, complication_id: str) -> Complication | None:
        return next((c for c in self.complications if c.id == complication_id), None)

    def with_hero(self, hero: Hero) -> "State":
        heroes = tuple(hero if other.seat == hero.seat else other for other in self.heroes)
        return replace(self, heroes=heroes)

    def with_complication(self, changed: Complication) -> "State":
        all_ = tuple(changed if c.id == changed.id else c for c in self.complications)
        return replace(self, complications=all_)


Step = tuple[State, list[Beat]]
