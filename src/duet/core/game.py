"""What a game is: a pure state machine that does not know which seats are people."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from inspect import getfile
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar

from duet.core.answer import Answer, Filled
from duet.core.ask import Ask
from duet.core.beat import PROSE, Beat, Byline
from duet.core.board import Board
from duet.core.dice import Roll
from duet.core.errors import IllegalAnswer, UsageError
from duet.core.journal import JournalEntry
from duet.core.material import Words
from duet.core.scenario import Character, Scenario
from duet.core.study import Study
from duet.core.text import listed

S = TypeVar("S")


@dataclass(frozen=True, slots=True)
class Over:
    """The story has been told to its end."""


Need = Ask | Roll | Over


@dataclass(frozen=True, slots=True)
class Setup:
    seed: int
    scenario: Scenario
    seats: tuple[str, ...]
    options: Mapping[str, str] = field(default_factory=dict)
    turns: int | None = None
    without: frozenset[str] = frozenset()
    """The game's options that are off because the story is older than they are."""
    real_dice: bool = False


@dataclass(frozen=True, slots=True)
class Lesson:
    """One rule in a line or two, and where it comes from."""

    title: str
    text: str
    source: str = "rule"
    """`rule` as printed, a `ruling` on a point left open, or a `house` addition."""
    main: bool = False
    """A session that teaches the game has to show it."""
    after: tuple[str, ...] = ()
    """The lessons that a learner should meet first."""


class Game(ABC, Generic[S]):
    id: ClassVar[str]
    title: ClassVar[str]
    credit: ClassVar[str]
    blurb: ClassVar[str]
    """What playing it is like, in a line."""
    rules_version: ClassVar[int]
    scenario_model: ClassVar[type[Scenario]]
    default_scenario: ClassVar[str]
    prompts: ClassVar[Path | None] = None
    """Its folder of prompts, if that is not among Duet's own."""
    options: ClassVar[Mapping[str, str]]
    """Each option's name, and the values that it takes, in words."""
    lessons: ClassVar[Mapping[str, Lesson]]
    gm_seat: ClassVar[str | None] = None
    """The seat that runs the game, where there is one."""
    player_seats: ClassVar[tuple[str, ...]]
    least_players: ClassVar[int]
    study: ClassVar[Study[Any]] = Study()

    @property
    def folder(self) -> Path:
        """Holds `scenarios/` and `starter.toml`, and for the page `board.css` and `emblems.svg`."""
        return Path(getfile(type(self))).parent

    @abstractmethod
    def start(self, setup: Setup) -> S:
        """The first state, or UsageError for a setup that cannot be played."""

    @abstractmethod
    def need(self, state: S) -> Need: ...

    @abstractmethod
    def board(self, state: S) -> Board: ...

    @abstractmethod
    def cast(self, state: S) -> tuple[Character, ...]:
        """The characters in the story so far."""

    @abstractmethod
    def house_rules(self, setup: Setup) -> tuple[str, ...]:
        """The house rules in use, for a transcript's header."""

    @abstractmethod
    def wind_up(self, state: S) -> tuple[S, list[Beat]]:
        """The players agree to end the story. A turn that has begun is finished first."""

    @abstractmethod
    def _move(self, state: S, answer: Answer) -> tuple[S, list[Beat]]:
        """Play an answer that already fits the question."""

    def apply(self, state: S, answer: Filled, need: Need | None = None) -> tuple[S, list[Beat]]:
        """The one place that refuses an illegal answer. `need` saves working it out again."""
        need = need or self.need(state)
        answer = check(need, answer)
        after, beats = self._move(state, Answer(answer))
        if isinstance(need, Ask) and need.passage and need.wants_passage(answer):
            byline = Byline(need.seat, need.passage.kind, need.passage.voice)
            beats.insert(0, Beat(PROSE, text=answer["text"], byline=byline))
        return after, beats

    def apply_unchecked(self, state: S, answer: Filled) -> tuple[S, list[Beat]]:
        """For a simulation, whose answers are the bot's and whose passages are empty."""
        return self._move(state, Answer(answer))

    def seats(self, players: int = 0) -> tuple[str, ...]:
        players = max(players, self.least_players)
        if players > len(self.player_seats):
            raise UsageError(f"{self.title} seats at most {len(self.player_seats)} players.")
        return ((self.gm_seat,) if self.gm_seat else ()) + self.player_seats[:players]

    def scenario(self, state: S) -> Scenario | None:
        """The scenario, where play prepares more of it."""
        return None

    def journal(self, state: S) -> tuple[JournalEntry, ...]:
        return ()

    def grown(self, states: Sequence[S]) -> list[tuple[Character, str]]:
        """The cast as a whole story has left them, each with a new skill if the game has any."""
        return [(who, "") for who in self.cast(states[-1])]

    def drawn(self, state: S) -> Iterable[str]:
        """Names for the parts of its scenario that a story's seed has picked, from among others."""
        return ()

    def ideas(self, state: S) -> tuple[str, ...]:
        """Moves that the scenario has an answer to, and that give no secret away."""
        return ()

    def interpret(self, state: S, ask: Ask, words: Words) -> Filled:
        """The fields of a `judgement` that the meaning of a player's words settles."""
        return {}

    def interventions(self, state: S) -> tuple[Ask, ...]:
        """The forms that a GM may fill in now, out of turn."""
        return ()

    def intervene(self, state: S, kind: str, answer: Answer) -> tuple[S, list[Beat]]:
        """Play an answer that already fits one of those."""
        raise NotImplementedError

    def seat_name(self, seat: str) -> str:
        return "GM" if seat == self.gm_seat else f"Player {seat.removeprefix('p').upper()}"

    def options_with_guest(self, scenario: Scenario) -> dict[str, str]:
        """The options that leave a card's character to the partner, when one person plays."""
        return {}

    def option(self, setup: Setup, name: str, values: tuple[str, ...]) -> str:
        """An option's value. The first of `values` is the default."""
        for key in setup.options.keys() - self.options.keys():
            raise UsageError(f"{self.title} has no option {key!r}. It has {listed(self.options)}.")
        value = setup.options.get(name, values[0])
        if value not in values:
            raise UsageError(f"The option {name} takes {listed(values, 'or')}, not {value!r}.")
        return value


def check(need: Need, answer: Filled) -> Filled:
    if isinstance(need, Over):
        raise IllegalAnswer("The story is over.")
    if isinstance(need, Ask):
        return need.check(answer)
    faces = answer.get("faces")
    if (
        not isinstance(faces, list)
        or len(faces) != need.count
        or not all(type(face) is int and 1 <= face <= need.sides for face in faces)
    ):
        numbers = "one number" if need.count == 1 else f"{need.count} numbers, each"
        raise IllegalAnswer(f"That roll needs {numbers} from 1 to {need.sides}.")
    return {"faces": faces}
