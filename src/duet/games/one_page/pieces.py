"""What a quest is played with: heroes, complications, the die's table, and the deed in hand."""

from dataclasses import dataclass
from typing import get_args

from duet.core.beat import Json
from duet.core.scenario import Character
from duet.games.one_page.scenario import Attribute, Kind, Obstacle

ATTRIBUTES: tuple[str, ...] = get_args(Attribute)
ENVIRONMENTAL = "environmental"
KINDS: tuple[str, ...] = get_args(Kind)
NONE = "none"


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


@dataclass(frozen=True)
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


@dataclass(frozen=True)
class Complication:
    id: str
    name: str
    kind: str
    cost: int
    paid: int = 0
    passed: bool = False
    shaken: bool = False
    prepared: Obstacle | None = None
    foe: bool = False
    trouble: bool = False
    """A failure brought it. It colours the scene, and need not be cleared."""
    behind: bool = False

    @property
    def owed(self) -> int:
        return self.cost - self.paid

    @property
    def stands(self) -> bool:
        return self.paid < self.cost and not (self.passed or self.behind)

    def event(self) -> dict[str, Json]:
        return {
            "id": self.id,
            "name": self.name,
            "kind": self.kind,
            "cost": self.owed,
            "foe": self.foe,
        }


@dataclass(frozen=True)
class Action:
    """The deed in progress, from the GM's call to its telling."""

    attribute: str
    target: str = NONE
    gear: str = NONE
    """The name of the item or skill that fits."""
    cued: bool = False
    intent: str = "action"
    """Or `talk`, `question`, `turn`, `easy`, `leave`, `lost`, or the seat of a hero spoken to."""
    also: str = NONE
    for_goal: bool = False
    edge: str = ""
    behind: tuple[str, ...] = ()
    harm: str = ""
    trouble: str = ""
    price: str = ""
    where: str = ""
    gains: str = ""
    loses: str = NONE
    clue: str = NONE
    turn: str = NONE
    """The prepared turn of events that it leads to."""
    faces: tuple[int, ...] = ()
    """Empty for what is easy, and when kept bonuses are spent."""
    rerolled: bool = False
    named: str = ""
    """The harm or the complication that it caused."""
    passed: str = ""
    paid: tuple[str, ...] = ()
    """The complications that bonuses went to."""
    luck: tuple[str, ...] = ()
    """The scenario's names for those bonuses."""
    spent: int = 0

    @property
    def targets(self) -> tuple[str, ...]:
        return tuple(each for each in dict.fromkeys((self.target, self.also)) if each != NONE)


@dataclass(frozen=True, slots=True)
class Edge:
    """A discovery, an ally or a thing, which may be brought to bear on a later scene's foe."""

    words: str
    scene: int
    is_gear: bool


@dataclass(frozen=True, slots=True)
class Ended:
    title: str
    goal: str
    result: str
    how: str
    """In the engine's words."""
