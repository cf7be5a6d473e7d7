"""What a game tells a designer, and a teacher, about games that are played with dice alone."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

from duet.core.answer import Filled
from duet.core.ask import Ask
from duet.core.beat import Beat, Json

S = TypeVar("S")

Key = tuple[str, str]
"""A figure's section and its label."""
Observed = dict[Key, tuple[int, int] | int | None]
"""Of one game: so many times out of so many, or a length. None is a length that it lacks."""
Figures = Mapping[Key, Mapping[str, Any]]
"""Over all the games: a `share`, or the `median`, `low` and `high` of a length."""
LENGTH: Key = ("The whole game", "Length")
NO_WORDS: Filled = {"text": "", "cued": True}


@dataclass(frozen=True, slots=True)
class Style(Generic[S]):
    """A way of playing."""

    about: str
    changes: Callable[[S, Ask], Filled] = lambda state, ask: {}
    """What it changes in the seeded bot's answer."""
    at: tuple[str, ...] = ()
    """The kinds of question that it has a say in."""


class Study(Generic[S]):
    """As it stands it suits any game, and gives its length and the main rules that come up."""

    unit: ClassVar[str] = "turn"
    styles: ClassVar[Mapping[str, Style[Any]]] = {"ordinary": Style("The seeded bot's choices.")}
    """The first is the default."""
    rules: ClassVar[tuple[str, ...]] = ()
    """The lessons worth counting, besides the main ones."""

    def routine(self, state: S, asked: tuple[str, ...]) -> Filled | None:
        """The bot's answer, where it is known without the cost of putting the question.

        None for the kinds of question in `asked`.
        """
        return None

    def observe(self, first: S, events: Iterable[tuple[S, Beat]]) -> Observed:
        """Each event comes with the state that it arose from. Every game gives the same keys."""
        return {}

    def summary(self, first: S, figures: Figures) -> dict[str, Json]:
        """The game's own keys in `duet stats --json`."""
        return {}

    def verdict(self, figures: Figures) -> str:
        """A clause for a scenario's writer, to follow its length."""
        return ""

    def ends_well(self, state: S) -> bool:
        """Whether an example that is over has come to rest, and was not broken off."""
        return True
