"""Everything that is true of a quest at one moment."""

from dataclasses import dataclass
from typing import Literal

from duet.core.beat import Beat
from duet.core.frozen import replace
from duet.core.game import Setup
from duet.core.journal import JournalEntry
from duet.core.text import normal
from duet.games.one_page.pieces import ENVIRONMENTAL, Action, Complication, Edge, Ended, Hero
from duet.games.one_page.rules import Rules
from duet.games.one_page.scenario import (
    A_TURN,
    ENDINGS,
    Clue,
    Obstacle,
    Quest,
    Scene,
    Turn,
    carrying,
)

Phase = Literal[
    "outline", "attributes", "hero", "character", "prepare", "setup", "title", "scene", "deed",
    "call", "talk", "banter", "turn", "confirm", "roll", "reroll", "reroll_die", "harm",
    "complication", "price", "spend", "describe", "resolution", "drop", "watch", "aftermath",
    "interlude", "onward", "epilogue", "over", "plan", "replan",
]  # fmt: skip

GM = "gm"
_PLAIN_SCENE = (
    Obstacle(name="hard going"),
    Obstacle(name="someone in the way", kind="physical"),
    Obstacle(name="creeping doubt", kind="emotional"),
)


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
    closed_by_gm: bool = False
    demanded: tuple[int, Action] | None = None
    """A roll that the GM has called for, and whose it is."""
    achieved: tuple[str, ...] = ()
    """The goals that were reached, and what was overcome in a scene that was then left."""
    strayed: bool = False
    """The story has left the path that the scenario expects."""
    journal: tuple[JournalEntry, ...] = ()
    failures: int = 0
    unrolled: int = 0
    """Moves since the last roll."""
    foe_paid: int = 0
    """What was paid toward a foe's complications that a turn of events has since replaced."""
    settled: bool = False
    """The roll at the scene's head has been made."""
    price: str = ""
    """What that roll costs."""
    prices: tuple[str, ...] = ()
    """What has been lost for good."""
    earned: tuple[Edge, ...] = ()
    own: bool = False
    """The scene is in a person's words, and nothing that was prepared for it holds."""
    between: bool = False
    """The scene is over, and the heroes have not yet gone on."""
    heading: str = ""
    """Where they chose to go."""
    endings: tuple[Ended, ...] = ()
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
            s.eases
            for s, result in zip(self.route, self.results, strict=False)
            if result == "won" and (not (s.prize and self.rules.spoils) or s.prize in self.carried)
        }
        return tuple(each for each in self.scene.complications if each.name in names)[
            : len(self.scene.complications) - 1
        ]

    @property
    def past(self) -> set[str]:
        """The names of this scene's known clues, its turn, and its complications that are gone.

        With them are what the heroes carry and, between scenes, how the last one ended.
        """
        there = {c.name for c in self.standing if not (self.between and self.closing == "won")}
        turned = (A_TURN, self.turn.goal) if self.turn else ()
        return {
            *self.found,
            *turned,
            *map(carrying, self.carried),
            *([ENDINGS[self.closing]] if self.between else ()),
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
    def barring(self) -> tuple[Complication, ...]:
        return tuple(c for c in self.complications if c.stands and not c.trouble)

    @property
    def foes(self) -> tuple[Complication, ...]:
        return tuple(c for c in self.complications if c.foe and c.stands)

    @property
    def carried(self) -> set[str]:
        return {item for hero in self.heroes for item in hero.character.gear}

    @property
    def edges(self) -> tuple[str, ...]:
        """Those that could be brought to bear now."""
        if not (self.earned and self.foes):
            return ()
        earlier = (each for each in self.earned if each.scene < len(self.results))
        return tuple(e.words for e in earlier if not e.is_gear or e.words in self.carried)

    @property
    def most_failures(self) -> int:
        return 2 + len(self.heroes)

    @property
    def at_head(self) -> bool:
        """The next roll settles the scene."""
        return self.rules.head and self.failures >= self.most_failures and not self.result

    @property
    def usual_price(self) -> str:
        carried = self.hero.character.gear
        return self.scene.price or (carried[-1] if carried[1:] else "a scar")

    @property
    def owes(self) -> str:
        """What the scene's ending costs. Heroes who were all taken out have paid already."""
        fell = all(hero.out for hero in self.heroes)
        due = self.settled or (self.result == "lost" and not fell)
        return (
            self.price or self.usual_price if due and self.rules.head and not self.between else ""
        )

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
        if not self.barring:
            return "won"
        return "lost" if all(hero.out for hero in self.heroes) else ""

    def complication(self, complication_id: str) -> Complication | None:
        return next((c for c in self.complications if c.id == complication_id), None)

    def aimed_at(self, action: Action) -> list[Complication]:
        return [c for each in action.targets if (c := self.complication(each))]

    def can_pass(self, c: Complication) -> bool:
        if self.rules.stakes:
            return c.cost == 1 and not c.foe
        return self.rules.house and c.kind == ENVIRONMENTAL

    def has_had(self, name: str) -> bool:
        return any(c.name.casefold() == name.casefold() for c in self.complications)

    def has_paid(self, item: str) -> bool:
        earlier = self.quest.sequel.prices if self.quest.sequel else ()
        return normal(item) in map(normal, (*self.prices, *earlier))

    def earning(self, words: str, is_gear: bool = False) -> "State":
        if any(each.words == words for each in self.earned):
            return self
        return replace(self, earned=(*self.earned, Edge(words, len(self.results), is_gear)))

    def with_scene(self, scene: Scene) -> "State":
        at = len(self.results)
        return replace(self, route=(*self.route[:at], scene, *self.route[at + 1 :]))

    def noting(self, *entries: JournalEntry) -> "State":
        return replace(
            self, journal=(*self.journal, *(e for e in entries if e not in self.journal))
        )

    def adding(self, obstacle: Obstacle, trouble: bool = False) -> "State":
        new = Complication(
            f"c{self.made + 1}",
            obstacle.name,
            obstacle.kind,
            obstacle.cost,
            prepared=obstacle,
            foe=obstacle.foe and self.rules.stakes,
            trouble=trouble and self.rules.stakes,
        )
        return replace(self, complications=(*self.complications, new), made=self.made + 1)

    def with_hero(self, hero: Hero) -> "State":
        heroes = tuple(hero if other.seat == hero.seat else other for other in self.heroes)
        return replace(self, heroes=heroes)

    def with_complication(self, changed: Complication) -> "State":
        all_ = tuple(changed if c.id == changed.id else c for c in self.complications)
        return replace(self, complications=all_)


Step = tuple[State, list[Beat]]
