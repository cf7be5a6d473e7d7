"""What happened. Screens, transcripts and prompts are all made from beats."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

PROSE = "prose"
TEXT = "text"
"""The scenario's own words, shown as written."""
SCENARIO = "scenario"
"""The author of those."""
TABLE_TALK = "table-talk"
"""The kind of a passage that answers a question about the game. Neither belongs to the story."""
Json = str | int | bool | None | Sequence["Json"] | Mapping[str, "Json"]
Ending = Literal["rules", "agreed"]


@dataclass(frozen=True, slots=True)
class Byline:
    """Whose passage it is. A game gives the first three, and `duet.story.reading` the rest."""

    seat: str
    kind: str
    voice: str
    author: str = ""
    model: str = ""
    edited: bool = False
    step: int = 0
    continues: bool = False
    """It is the scenario's part of a passage that someone else began."""


@dataclass(frozen=True, slots=True)
class Beat:
    type: str
    data: Mapping[str, Json] = field(default_factory=dict)
    """With `type`, this is the event in the JSON play-by-play. Nothing else reads it."""
    text: str = ""
    """The engine's own words for it; in a prose beat, the passage."""
    rules: tuple[str, ...] = ()
    """The rules that it shows at work, as keys of the game's `lessons`."""
    heading: Literal["", "chapter", "section"] = ""
    faces: tuple[int, ...] = ()
    sides: int = 6
    cards: tuple[tuple[str, str], ...] = ()
    """Cards to draw beside it, each a title and a suit."""
    recalls: int | None = None
    """The number of the passage that it calls back to."""
    byline: Byline | None = None
    """Set on a passage. Games number these from 0, empty ones included, and keep the numbers."""
    succeeded: bool | None = None
    """Set where it gives the result of a roll."""
    ending: Ending | None = None
    restates: bool = False
    """It repeats what its step's passage told, so a veil withdraws it too."""
    brief: str | None = None
    """Set where a screen gives it as a few words of one line, with the rest of its move."""
    waits: bool = False
    """It would give away the passage that comes next, so a screen shows it after that."""


def chapter(title: str) -> Beat:
    return Beat("chapter", {"title": title}, title, heading="chapter")


def read_out(kind: str, text: str) -> list[Beat]:
    """The scenario's words, where they stand in for nobody's passage."""
    return [Beat(TEXT, {"kind": kind}, text, byline=Byline("", kind, "", SCENARIO))] if text else []


def the_end(reason: Ending, text: str, rule: str) -> list[Beat]:
    return [chapter("Epilogue"), Beat("end", {"reason": reason}, text, (rule,), ending=reason)]
