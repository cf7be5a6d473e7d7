"""A story as Markdown, HTML, EPUB, PDF or JSON, all made from its beats. Cheap to import."""

import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from duet.core.errors import DuetError, UsageError
from duet.core.text import listed, shorten
from duet.home.files import Receipt

if TYPE_CHECKING:
    from duet.export.book import Book
    from duet.story.story import Story

STYLES = ("full", "story", "teaching")
FORMATS = ("md", "html", "epub", "pdf", "json")
"""Each is also its file's suffix."""

BINARY = ("epub", "pdf")
MOST_BOUND = 500

_WRITERS = {"md": "markdown", "html": "html", "epub": "epub", "pdf": "pdf"}


class NotOurs(DuetError):
    def __init__(self, path: Path) -> None:
        super().__init__(
            f"{path} was not written by Duet, or was changed since, so it was left alone. "
            "Move it, or choose another place.",
            how="--force replaces it.",
        )


def check(style: str, format: str, stories: int = 1, bound: bool = False) -> None:
    """Refuses, before any work is done, what could not be written."""
    for what, value, known in (("style", style, STYLES), ("format", format, FORMATS)):
        if value not in known:
            raise UsageError(
                f"There is no {what} {shorten(value, 40)!r}. Choose {listed(known, 'or')}."
            )
    if (bound or stories > 1) and format == "json":
        raise UsageError("JSON holds one story, as it was played. Choose another format.")
    if not 0 < stories <= MOST_BOUND:
        raise UsageError(f"A book holds from 1 to {MOST_BOUND} stories, not {stories:,}.")
    if format in BINARY and (cure := unavailable().get(format)):
        python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
        raise DuetError(cure, how=f"To install it: {python} -m pip install typst pypdf")


def unavailable() -> dict[str, str]:
    """The formats that need an extra which is not installed, each with the line that says so."""
    cure = "A PDF needs the packages typst and pypdf. A web page prints well too."
    return {} if find_spec("typst") and find_spec("pypdf") else {"pdf": cure}


def render(
    story: "Story", style: str, format: str, title: str = "", author: str | None = None
) -> bytes:
    """The current branch. JSON is the same in every style."""
    from duet.export import book, play_by_play

    check(style, format)
    if format == "json":
        return play_by_play.render(story)
    return set_in(format, book.bind([book.tale_of(story, style)], style, title, author))


def set_in(format: str, book: "Book") -> bytes:
    content: bytes = import_module(f"{__name__}.{_WRITERS[format]}").render(book)
    return content


def format_of(path: Path | None) -> str:
    suffix = path.suffix[1:].lower() if path else ""
    return suffix if suffix in FORMATS else "md"


def file_name(name: str, style: str, format: str) -> str:
    return f"{name}.json" if format == "json" else f"{name}.{style}.{format}"


def save(
    story: "Story", style: str, format: str, path: Path | None = None, force: bool = False
) -> Path:
    """Write to `path`, or into it if it is a folder. By default, beside the story's log."""
    from duet.export import copies

    name = file_name(story.name, style, format)
    copy = destination(path or story.path.parent, name, story.path, force=force)
    write(copy, render(story, style, format), force)
    if path:
        copies.remember([story.path], copy)
    return copy


def destination(path: Path, name: str, *logs: Path, force: bool = False) -> Path:
    """`path`, or `name` in it if it is a folder. Never one of `logs`."""
    from duet.export import copies

    if path.is_dir():
        path = path / name if force else copies.place_in(path, name, logs)
    if path.exists() and any(map(path.samefile, logs)):
        raise UsageError(f"{path} is the story's log. Choose another name for the export.")
    return path


def write(path: Path, content: bytes, force: bool = False) -> None:
    """Replace a file, but not a user's own work unless `force` says so."""
    check_writable(path, force or (path.is_file() and path.read_bytes() == content))
    Receipt(path.resolve()).write(content)


def check_writable(path: Path, force: bool = False) -> None:
    if path.exists() and not path.is_file():
        raise UsageError(f"{path} is not an ordinary file. Choose another name.")
    if not (force or Receipt(path.resolve()).is_ours()):
        raise NotOurs(path)
