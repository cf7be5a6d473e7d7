"""Everything that is true of a game at one moment."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from duet.core.game import Setup
from duet.core.journal import JournalEntry
from duet.core.scenario import Reply
from duet.games.still_moment.dreams import DREAMS, NATURE_OF, NATURES, DreamWords
from duet.games.still_moment.scenario import Meetings, Role, Secret, Stage

Phase = Literal[
    "outline", "numbers", "turn", "scene", "reply", "tipping", "roll", "card", "card_die",
    "plan", "replan",
    "resolution", "answer", "exit", "refill", "offer", "one_more", "epilogue", "over",
    "other_dream", "other_numbers",
]  # fmt: skip

SEATS = ("a", "b")
TURNS_TO_RIGHT_ITSELF = 4
CARDS_AT_THE_END = 3
TURNS_IN_A_DAY = 3


class Held(NamedTuple):
    dream: str
    holder: int
    """0 or 1: a character's place in the scenario."""
    passage: int
    """The number of the passage in which it was reached for."""


@dataclass(frozen=True)
class Attempt:
    """The turn in progress."""

    dream: str
    passage: int
    exchanges: int = 0
    highest: int = 0
    cards_tried: int = 0
    card: Held | None = None
    """The card being rolled for, or the one that rescued the roll."""
    abandoned: bool = False
    positive: bool = False
    invited: tuple[str, tuple[Reply, ...]] = ("", ())
    """Who last spoke a prepared line that invites an answer, and their replies to those."""
    confided: bool = False
    """A secret has come a stage further out, which happens once a turn at most."""


@dataclass(frozen=True)
class State:
    setup: Setup
    scenario: Meetings
    words: Mapping[str, DreamWords]
    phase: Phase = "numbers"
    seat: int = 0
    """The acting player."""
    playing: tuple[int, int] = (0, 1)
    """The character that each player has in hand."""
    usual: tuple[int, int] = (0, 1)
    """The same, as player A last chose."""
    kept: bool = False
    house: bool = True
    confided: tuple[tuple[str, str], ...] = ()
    """A character's id and a secret's name, for each stage that has come out."""
    gains: int = 0
    journal: tuple[JournalEntry, ...] = ()
    numbers: tuple[tuple[int, ...], ...] = ()
    row: tuple[str, ...] = DREAMS
    held: tuple[Held, ...] = ()
    removed: tuple[str, ...] = ()
    turn: int = 1
    day: int = 1
    new_day: bool = True
    day_began: int = 1
    """The turn on which it did."""
    attempt: Attempt | None = None
    flipped_on: int | None = None
    last_turn: int | None = None
    wound_up: bool = False
    """The players have asked to end, as against having planned to."""
    row_has_emptied: bool = False
    last_day: bool = False
    epilogues: int = 0
    passages: int = 0

    @property
    def actor(self) -> Role:
        return self.scenario.characters[self.playing[self.seat]]

    @property
    def other(self) -> Role:
        return self.scenario.characters[1 - self.playing[self.seat]]

    @property
    def trying(self) -> Attempt:
        assert self.attempt is not None
        return self.attempt

    @property
    def in_play(self) -> int:
        return len(self.row) + len(self.held)

    @property
    def abandonment_wait(self) -> int:
        """Turns until the card can be flipped again."""
        if self.flipped_on is None:
            return 0
        return max(0, self.flipped_on + TURNS_TO_RIGHT_ITSELF - self.turn)

    def has(self, option: str) -> bool:
        return option not in self.setup.without

    def next_stage(self, who: Role, secret: Secret) -> Stage | None:
        return next(iter(secret.stages[self.confided.count((who.id, secret.name)) :]), None)

    def hand(self, character: int) -> tuple[Held, ...]:
        return tuple(card for card in self.held if card.holder == character)

    def title(self, dream: str) -> str:
        return self.words[dream].title

    def number(self, dream: str) -> int:
        """The acting player's number for a Dream's Nature."""
        return self.numbers[self.seat][NATURES.index(NATURE_OF[dream])]

    def row_in_order(self) -> list[str]:
        """The acting player's best chances first."""
        return sorted(self.row, key=lambda dream: (-self.number(dream), DREAMS.index(dream)))
