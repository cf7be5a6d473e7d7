"""Several stories as one book."""

import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path

from duet.core.errors import UsageError
from duet.export import book
from duet.export.book import Book, Tale
from duet.home import paths
from duet.story import library
from duet.story.story import Story


def logs_named(names: Sequence[str]) -> list[Path]:
    """Each story once, in the order given. A folder stands for the stories in it."""
    found = (log for name in names for log in _logs(name)) if names else [library.find(None)]
    return list(dict.fromkeys(found))


def _logs(name: str) -> list[Path]:
    folder = paths.typed(name)
    if not (name.strip() and os.path.isdir(folder)):  # noqa: PTH112
        return [library.find(name)]
    logs = sorted(folder.absolute().glob(f"[!.]*{library.SUFFIX}"), key=_naturally)
    if not logs and folder.name != name:
        raise UsageError(
            f"{folder} holds no story's log.", how="Name a folder that `duet generate` wrote."
        )
    return logs or [library.find(name)]  # A folder may happen to share a story's name.


def _naturally(log: Path) -> list[str | int]:
    """Seed 9 comes before seed 10."""
    return [int(w) if at % 2 else w for at, w in enumerate(re.split("([0-9]+)", log.stem))]


def bound(
    logs: Sequence[Path],
    style: str,
    title: str = "",
    author: str | None = None,
    change: Callable[[Story, Tale], Tale] = lambda story, tale: tale,
) -> Book:
    stories = map(Story.read, logs)  # One at a time: a story's state is far larger than its words.
    tales = [change(story, book.tale_of(story, style)) for story in stories]
    return book.bind(tales, style, title, author)
