"""The copies of a story that Duet has written, and the withdrawn words that they may hold."""

import contextlib
import html
import json
import os
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path

from duet.core.errors import DuetError
from duet.export.live import transcripts
from duet.home import paths
from duet.home.files import Receipt, write_whole
from duet.story import library, log
from duet.story.records import Header
from duet.story.story import Story
from duet.story.veils import holds


def place_in(folder: Path, name: str, logs: Sequence[Path]) -> Path:
    """Stories may share a name. One whose export would replace another's gets a number."""
    stem, copy, number = logs[0].stem, folder / name, 1
    while not folder.samefile(logs[0].parent) and _is_anothers(copy, logs):
        number += 1
        copy = folder / f"{stem}-{number}{name.removeprefix(stem)}"
    return copy


def _is_anothers(copy: Path, logs: Sequence[Path]) -> bool:
    """One that Duet wrote, and is not known to be of these stories."""
    with contextlib.suppress(OSError):
        if _owner(copy).read_text() == _key(logs):
            return False
    return copy.is_file() and Receipt(copy.resolve()).is_ours()


def _owner(copy: Path) -> Path:
    return paths.home() / "written" / f"owner-{sha256(os.fsencode(copy.resolve())).hexdigest()}"


def _key(logs: Sequence[Path]) -> str:
    """A book that grows is still its first story's."""
    return library.key_of(log.header_of(logs[0]))


def remember(logs: Sequence[Path], copy: Path) -> None:
    """Note an export that cannot be found, or made again, from the story's name alone."""
    with contextlib.suppress(OSError, DuetError):
        write_whole(_owner(copy), _key(logs).encode())
    for story in logs:
        with contextlib.suppress(OSError, DuetError):
            register = _register(log.header_of(story))
            register.parent.mkdir(parents=True, exist_ok=True)
            with register.open("a") as file:
                print(json.dumps(str(copy.resolve())), file=file)


def holding(story: Story, words: Sequence[str]) -> list[Path]:
    """Those that have any of the words, or that cannot be searched for them."""
    beside = [*transcripts(story.path)[:-1], *library.exports_of(story.path)]
    beside.append(story.path.with_suffix(".left-out.txt"))
    found = dict.fromkeys([*map(Path.resolve, beside), *remembered(story)])
    return [path for path in found if path.is_file() and _may_hold(path, words)]


def forget_retellings(words: Sequence[str]) -> None:
    """The parts of `--polish` that were kept so as not to be paid for twice."""
    for part in library.retellings().rglob("*"):
        if part.is_file() and _may_hold(part, words):
            with contextlib.suppress(OSError):
                part.unlink()


def _register(header: Header) -> Path:
    return paths.home() / "written" / f"copies-of-{library.key_of(header)}"


def remembered(story: Story) -> list[Path]:
    with contextlib.suppress(OSError, ValueError, TypeError):
        return [Path(json.loads(line)) for line in _register(story.header).read_text().splitlines()]
    return []


def _may_hold(path: Path, words: Sequence[str]) -> bool:
    try:
        text = html.unescape(path.read_text("utf-8"))
    except (OSError, UnicodeError):
        return True
    return any(holds(text, each) for each in words)
