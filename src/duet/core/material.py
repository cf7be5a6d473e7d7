"""What a scenario has ready for a passage, and how a player's words are matched to it."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol


@dataclass(frozen=True, slots=True)
class Line:
    text: str
    id: str = ""
    """What the game knows it by, where telling it changes the game. See `Answer.told`."""


Alternatives = tuple[Line, ...]
"""The first that the story has not yet used is taken."""


def any_of(texts: Iterable[str]) -> Alternatives:
    return tuple(map(Line, texts))


@dataclass(frozen=True, slots=True)
class PreparedReply:
    moves: tuple[str, ...]
    """Examples of what it answers."""
    text: str
    invited: bool = False
    """It was written for just this moment, and so is likelier to fit."""
    reveals: bool = False
    """It tells a secret, so a model that answers for itself is given it as notes."""
    id: str = ""

    @property
    def line(self) -> Line:
        return Line(self.text, self.id)


@dataclass(frozen=True, slots=True)
class Material:
    paragraphs: tuple[tuple[Alternatives, ...], ...] = ()
    use: Literal["read", "instead", "after", "notes"] = "instead"
    """`read`: it is shown as written, whatever the model. `notes`: never. Otherwise a capable model
    has it as notes, and with a small one it stands `instead` of the model's words, or `after` its
    answer to what a person has just written.
    """
    bridged: bool = False
    """A capable model leads into what is `read`, from what has happened."""
    parting: bool = False
    """It is an exit or an ending, so a small model first answers what a person has just written."""
    replies: tuple[PreparedReply, ...] = ()
    """One that fits the player's words takes the place of the first line."""
    answers: str = ""
    """The kind of question at which those words were written. Left out, they are the latest."""
    secrets: tuple[str, ...] = ()
    """For a capable model to hint at, and not to tell."""
    deflections: Alternatives = ()
    """For when all that a model writes is unfit."""

    def ids_of(self, texts: Collection[str]) -> list[str]:
        lines = [line for slots in self.paragraphs for slot in slots for line in slot]
        lines += (reply.line for reply in self.replies if reply.id)
        return [line.id for line in lines if line.id and line.text in texts]


class Words(Protocol):
    """What a player wrote."""

    @property
    def text(self) -> str: ...

    @property
    def enough(self) -> float:
        """The nearness from which a prepared line is shown as the answer to it."""

    def nearness(self, groups: Sequence[Sequence[str]]) -> list[float]:
        """How near in meaning it is to each group of examples. FITS or more is a match."""

    def part(self, text: str) -> "Words":
        """Some of it, to be weighed alone."""


FITS = 1.0
"""Near enough to sort a move by, and to answer it where no model could."""
ANSWERS = 1.4
"""Below this, a model's own words answer a move more often than the nearest reply does."""
PREPARED = "is_prepared"
"""Beside the fields that words settle: true where the scenario was written for just that move."""
