"""What happened. Screens, transcripts and prompts are all made from beats."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from duet.core.ask import Ask

PROSE = "prose"


@dataclass(frozen=True, slots=True)
class Beat:
    type: str
    data: Mapping[str, Any] = field(default_factory=dict)
    """With `type`, this is the event in the JSON play-by-play."""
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


def prose(ask: Ask, text: str) -> Beat:
    """A passage. Games number these from 0, empty ones included, and keep only the numbers."""
    assert ask.passage is not None
    data = {"seat": ask.seat, "kind": ask.passage.kind, "voice": ask.passage.voice}
    return Beat(PROSE, data, text)


def chapter(title: str, **data: Any) -> Beat:
    return Beat("chapter", {"title": title, **data}, title, heading="chapter")
