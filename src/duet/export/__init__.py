"""A story as Markdown, HTML, EPUB or JSON, all made from its beats. Cheap to import."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from duet.core.errors import DuetError, UsageError
from duet.core.text import listed, shorten
from duet.home.files import Receipt

if TYPE_CHECKING:
    from duet.story.story import Story

STYLES = ("full", "story", "teaching")
FORMATS = ("md", "html", "epub", "json")
"""Each is also its file's suffix."""

_WRITERS = {"md": "markdown", "html": "html", "epub": "epub", "json": "play_by_play"}


class NotOurs(DuetError):
    def __init__(self, path: Path) -> None:
        super().__init__(
            f"{path} was not written by Duet, or was changed since, so it was left alone. "
            "Move it, choose another place, or add --force to replace it."
        )


def check(style: str, format: str) -> None:
    for what, value, known in (("style", style, STYLES), ("format", format, FORMATS)):
        if value not in known:
            raise UsageError(
                f"There is no {what} {shorten(value, 40)!r}. Choose {listed(known, 'or')}."
            )


def render(story: "Story", style: str, format: str) -> bytes:
    """The current branch. JSON is the same in every style."""
    check(style, format)
    content: bytes = import_module(f"{__name__}.{_WRITERS[format]}").render(story, style)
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
    content = render(story, style, format)
    path = path or story.path.parent
    if path.is_dir():
        path /= file_name(story.name, style, format)
    if path.exists() and path.samefile(story.path):
        raise UsageError(f"{path} is the story's log. Choose another name for the export.")
    write(path, content, force)
    return path


def write(path: Path, content: bytes, force: bool = False) -> None:
    """Replace a file, but not a user's own work unless `force` says so."""
    receipt = Receipt(path.resolve())
    if path.exists() and not path.is_file():
        raise UsageError(f"{path} is not an ordinary file. Choose another name.")
    if not (force or receipt.is_ours() or path.read_bytes() == content):
        raise NotOurs(path)
    receipt.write(content)
