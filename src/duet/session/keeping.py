"""Changes to a story in the library that what is kept of it elsewhere has to follow."""

from pathlib import Path

from duet import scenarios
from duet.export.live import LiveTranscript
from duet.games.registry import GAMES
from duet.llm.builtin import caches
from duet.story import library, recover
from duet.story.story import Story

MAY_UNVEIL = (
    "A line that was lost may have been a veil, a limit or an edit, so words that you withdrew "
    "may be back. Look before you play on or share the story."
)


def rename(log: Path, title: str) -> Path:
    return _with_transcript(library.rename(log, title))


def remove(log: Path) -> Path:
    aside = library.remove(log)
    caches.forget_stories()
    return aside


def recovered(log: Path) -> recover.Recovered | None:
    """A new story with all that can be saved of a damaged one. None if that one is sound."""
    bundled = [scenario for game in GAMES for scenario in scenarios.bundled(game).values()]
    if copy := recover.recover(log, bundled):
        _with_transcript(copy.path)
    return copy


def _with_transcript(log: Path) -> Path:
    with Story.open(log) as story:
        LiveTranscript(story).update()
    return log
