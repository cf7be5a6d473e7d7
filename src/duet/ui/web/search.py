"""Finding stories by any of their words."""

import unicodedata
from datetime import datetime
from functools import lru_cache
from pathlib import Path

from duet.core.errors import DuetError
from duet.core.text import normal
from duet.games.registry import GAMES
from duet.story import reading
from duet.story.index import Entry
from duet.story.story import Story


def when(entry: Entry) -> str:
    return entry.last_played.astimezone().strftime("%d %b %Y, %H:%M").lstrip("0")


def fits(entry: Entry, typed: str) -> bool:
    game = GAMES[entry.game].title if entry.game else ""
    state = "Finished" if entry.finished else entry.progress
    cover = _plain(f"{entry.title} {game} {state} {when(entry)}")
    return all(
        word in cover or word in _words(entry.log, entry.last_played, entry.identity)
        for word in _plain(typed).split()
    )


@lru_cache(maxsize=1000)
def _words(log: Path, changed: datetime, identity: str) -> str:
    """Each once. They are read as the story is shown, so nothing veiled is found."""
    try:
        story = Story.read(log)
    except (DuetError, OSError):
        return ""
    told = (beat.text for beat in reading.beats(story) if beat.byline or beat.heading)
    return " ".join(set(_plain(" ".join((story.header.scenario.premise, *told))).split()))


def _plain(text: str) -> str:
    letters = unicodedata.normalize("NFKD", normal(text))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
