"""What a list shows of each story, remembered so that only changed logs are replayed."""

import contextlib
import json
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self

from duet.core.errors import DuetError
from duet.core.text import gist, one_line
from duet.home.files import write_whole
from duet.story.story import Story


@dataclass(frozen=True, slots=True)
class Entry:
    log: Path
    last_played: datetime
    title: str
    game: str = ""
    finished: bool = False
    progress: str = ""
    """Such as `Day 2 · Turn 5`."""
    excerpt: str = ""
    """A line of the latest passage that a person wrote, or else of the latest of all."""
    identity: str = ""
    scenario: str = ""
    """The title of the one that it began from."""
    follows_id: str = ""
    follows_name: str = ""
    """The story before it, by its name at the time. `series.follows` has the name now."""
    series: str = ""
    """In a sequel, the identity of the first story."""
    evening: int = 1
    problem: str = ""
    """Why the story does not open, and what to do about it."""

    @property
    def name(self) -> str:
        return self.log.stem


_ROW = (str, str, bool, *[str] * 7, int)


class Index:
    """Only a cache: it may be missing, spoiled or unwritable, and nothing is lost."""

    def __init__(self, folder: Path) -> None:
        self._path, self._changed = folder / ".index.json", False
        self._known: dict[str, Any] = {}
        with contextlib.suppress(OSError, ValueError, TypeError, RecursionError):
            self._known = dict(json.loads(self._path.read_bytes()))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._changed:
            with contextlib.suppress(DuetError, OSError):
                present = {path.name for path in self._path.parent.iterdir()}
                kept = {name: row for name, row in self._known.items() if name in present}
                write_whole(self._path, json.dumps(kept).encode())

    def drop(self, path: Path) -> None:
        self._changed |= self._known.pop(path.name, None) is not None

    def entry(self, path: Path) -> Entry:
        played = datetime.fromtimestamp(0, UTC)
        try:
            found = path.stat()
            played = datetime.fromtimestamp(found.st_mtime, UTC)
            stamp = f"{found.st_size} {found.st_mtime_ns} {found.st_ctime_ns}"
            match self._known.get(path.name):
                case [seen, *known] if seen == stamp and tuple(map(type, known)) == _ROW:
                    return Entry(path, played, *known)
            story = Story.read(path)
        except (DuetError, OSError) as error:
            return Entry(path, played, path.stem, problem=str(error))
        progress = story.game.board(story.head.state).progress
        told = (_excerpt(story), story.header.identity, story.header.scenario.title)
        row = (
            one_line(story.title),
            story.game.id,
            story.finished,
            progress,
            *told,
            *_place(story),
        )
        self._known[path.name], self._changed = [stamp, *row], True
        return Entry(path, played, *row)


def forget(log: Path) -> None:
    """Take a story's line, which quotes it, out of its folder's index."""
    with Index(log.parent) as index:
        index.drop(log)


def _place(story: Story) -> tuple[str, str, str, int]:
    if not story.header.follows:
        return "", "", "", 1
    before = story.header.follows.evenings
    return before[-1].id, before[-1].name, before[0].id, len(before) + 1


def _excerpt(story: Story) -> str:
    told = [story.notes.telling(node.step) for node in reversed(story.passages)]
    own = (each.text for each in told if each.text and not each.model)
    return gist(next(own, "") or next((each.whole for each in told if each.whole), ""), 140)
