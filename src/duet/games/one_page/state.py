"""Everything that is true of a quest at one moment."""

from dataclasses import dataclass
from typing import Literal, get_args

from duet.core.beat import Beat, Json
from duet.core.frozen import replace
from duet.core.game import Setup
from duet.core.journal import JournalEntry
from duet.core.scenario import Character
from duet.games.one_page.rules import Rules
from duet.games.one_page.scenario import A_TURN, Attribute, Clue, Kind, Obstacle, Quest, Scene, Turn

Phase = Literal[
    "outline", "attributes", "hero", "character", "prepare", "setup", "scene", "deed", "call",
    "talk", "banter", "turn", "confirm", "roll", "reroll", "reroll_die", "harm", "complication",
    "spend", "describe", "resolution", "watch", "aftermath", "epilogue", "over",
]  # fmt: skip

GM = "gm"
ATTRIBUTES: tuple[str, ...] = get_args(Attribute)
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

    @property
    def owed(self) -> int:
        return self.cost - self.paid

    @property
    def stands(self) -> bool:
        return self.paid < self.cost and not self.passed

    def event(self) -> dict[str, Json]:
        return {"id": self.id, "name": self.name, "kind": self.kind, "cost": self.owed}


@dataclass(frozen=True)
class Action:
    """The deed in progress, from the GM's call to its telling."""

    attribute: str
    target: str = NONE
    gear: str = NONE
    """The name of the item or skill that fits."""
    cued: bool = False
    intent: str = "action"
    """Or `talk`, `question`, `turn`, or the seat of the hero who is spoken to."""
    clue: str = NONE
    turn: str = NONE
    """The prepared turn of events that it leads to."""
    faces: tuple[int, ...] = ()
    """Empty when kept bonuses are spent without a roll."""
    rerolled: bool = False
    named: str = ""
    """The harm or the complication that it caused."""
    passed: str = ""
    paid: tuple[str, ...] = ()
    """The complications that bonuses went to."""
    luck: tuple[str, ...] = ()
    """The names of those bonuses."""


@dataclass(frozen=True)
class State:
    setup: Setup
    quest: Quest
    rules: Rules
    route: tuple[Scene, ...]
    """This story's scenes, as they are played."""
    phase: Phase = "attributes"
    rolled: tuple[int, ...] = ()
    """The attribute dice of the character being made."""
    chosen: str = ""
    """Who was chosen in place of a returning hero, and has yet to roll."""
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
    made: int = 0
    """How many complications this scene has had."""
    turn: Turn | None = None
    """The scene's latest turn of events."""
    found: tuple[str, ...] = ()
    """The names of this scene's clues that are known."""
    closing: str = ""
    """How the scene ends, once that is settled and before it has been told."""
    demanded: tuple[int, Action] | None = None
    """A roll that the GM has called for, and whose it is."""
    achieved: tuple[str, ...] = ()
    """The goals that were reached, and what was overcome in a scene that was then left."""
    strayed: bool = False
    """The story has left the path that the scenario expects."""
    journal: tuple[JournalEntry, ...] = ()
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
        return self.route[min(len(self.results), len(self.route) - 1)]

    @property
    def in_finale(self) -> bool:
        return len(self.results) + 1 >= len(self.route)

    @property
    def eased(self) -> tuple[Obstacle, ...]:
        """The finale's complications that earlier victories have dealt with."""
        if not (self.in_finale and self.rules.advantage):
            return ()
        names = {
            s.eases for s, result in zip(self.route, self.results, strict=False) if result == "won"
        }
        return tuple(each for each in self.scene.complications if each.name in names)[
            : len(self.scene.complications) - 1
        ]

    @property
    def past(self) -> set[str]:
        """The names of this scene's known clues, its turn, and its complications that are gone."""
        there = {c.name for c in self.standing}
        turned = (A_TURN, self.turn.goal) if self.turn else ()
        return {
            *self.found,
            *turned,
            *(c.name for c in self.scene.complications if c.name not in there),
        }

    @property
    def findable(self) -> tuple[Clue, ...]:
        past = self.past
        return tuple(c for c in self.scene.clues if c.name not in past and c.is_due(past))

    @property
    def open_turns(self) -> tuple[Turn, ...]:
        """The prepared turns of events that the scene may yet take."""
        past, turns = self.past, self.scene.turns if self.rules.turn else ()
        return tuple(turn for turn in turns if turn != self.turn and turn.is_due(past))

    @property
    def standing(self) -> tuple[Complication, ...]:
        return tuple(c for c in self.complications if c.stands)

    @property
    def planned(self) -> tuple[Obstacle, ...]:
        eased = self.eased
        return tuple(c for c in self.scene.complications if c not in eased) or _PLAIN_SCENE

    @property
    def budget(self) -> int:
        return sum(obstacle.cost for obstacle in self.planned)

    @property
    def result(self) -> str:
        """`won` or `lost` once a scene is decided. In the epilogue, how the quest went."""
        if self.phase == "epilogue":
            return self.results[-1] if len(self.results) == len(self.route) else "unfinished"
        if self.closing:
            return self.closing
        if not self.standing:
            return "won"
        return "lost" if all(hero.out for hero in self.heroes) else ""

    def complication(self, complication_id: str) -> Complication | None:
        return next((c for c in self.complications if c.id == complication_id), None)

    def still_possible(self, action: Action) -> Action:
        """Without a target that has gone since it was called, or gear that has."""
        stands = any(c.id == action.target for c in self.standing)
        carried = action.gear in self.hero.character.gear
        return replace(
            action, target=action.target if stands else NONE, gear=action.gear if carried else NONE
        )

    def with_scene(self, scene: Scene) -> "State":
        at = len(self.results)
        return replace(self, route=(*self.route[:at], scene, *self.route[at + 1 :]))

    def noting(self, *entries: JournalEntry) -> "State":
        return replace(
            self, journal=(*self.journal, *(e for e in entries if e not in self.journal))
        )

    def adding(self, obstacle: Obstacle) -> "State":
        new = Complication(
            f"c{self.made + 1}", obstacle.name, obstacle.kind, obstacle.cost, prepared=obstacle
        )
        return replace(self, complications=(*self.complications, new), made=self.made + 1)

    def with_hero(self, hero: Hero) -> "State":
        heroes = tuple(hero if other.seat == hero.seat else other for other in self.heroes)
        return replace(self, heroes=heroes)

    def with_complication(self, changed: Complication) -> "State":
        all_ = tuple(changed if c.id == changed.id else c for c in self.complications)
        return replace(self, complications=all_)


Step = tuple[State, list[Beat]]
