"""The folder of stories: naming, finding, renaming and removing them."""

import contextlib
import itertools
import os
import re
import shutil
import unicodedata
from hashlib import sha256
from pathlib import Path

from duet.core.errors import DuetError, UsageError
from duet.core.text import one_line
from duet.home import paths
from duet.home.files import DiskError, Receipt
from duet.story import index, log
from duet.story.index import Entry, Index
from duet.story.records import Header, Title
from duet.story.story import Story

SUFFIX = ".jsonl"
TITLE_LIMIT = 120
_NAME_BYTES = 54
"""With its number, a name still fits a line of 60 columns."""
_MOST_CANDIDATES = 8
_KEPT_BESIDE = r"(\.\d+)?\.md|\.torn|\.left-out\.txt"
_EXPORTED = r"\.(full|story|teaching|retold)\.(md|html|epub|pdf)|\.json"
_RESERVED_ON_WINDOWS = re.compile(r"con|prn|aux|nul|(com|lpt)\d")


def new_path(title: str, folder: Path | None = None) -> Path:
    """A log's path that nobody else has, nor will be given."""
    folder, slug = folder or paths.stories(), name_for(title)
    names = itertools.chain([slug], (f"{slug}-{number}" for number in itertools.count(2)))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        return next(path for name in names if _claim(path := folder / f"{name}{SUFFIX}"))
    except OSError as error:
        raise DiskError(folder, error) from error


def find(name: str | None) -> Path:
    """A story's log, by its path, its name or title, or a unique part of either."""
    if name is None:
        for path in _logs(paths.stories()):
            return path
        raise DuetError("There are no stories yet.", how="Start one with: duet play")
    for typed in (paths.stories() / f"{name}{SUFFIX}", paths.typed(name)):
        # A transcript's path stands for the log beside it.
        with contextlib.suppress(OSError, ValueError):
            log = typed.with_name(re.sub(r"(\.\d+)?\.md$", SUFFIX, typed.name))
            for path in (typed.with_suffix(SUFFIX) if typed.suffix == ".md" else typed, log, typed):
                if path.is_file():
                    return path.absolute()
    return _match(name, paths.stories(), "story")


def entries(folder: Path | None = None) -> list[Entry]:
    """Every story, the latest first."""
    return _entries(folder or paths.stories())


def removed() -> list[Entry]:
    return _entries(_removed_folder())


def latest_unfinished() -> Entry | None:
    with Index(paths.stories()) as known:
        found = map(known.entry, _logs(paths.stories()))
        return next((entry for entry in found if not entry.finished and not entry.problem), None)


def latest_finished() -> Path:
    """With none, the latest of all."""
    with Index(paths.stories()) as known:
        found = map(known.entry, _logs(paths.stories()))
        return next((entry.log for entry in found if entry.finished), None) or find(None)


def rename(path: Path, title: str) -> Path:
    """Give a story a new title, and its files a name to match."""
    title = one_line(title)
    if not 0 < len(title) <= TITLE_LIMIT:
        raise UsageError(f"A title needs from 1 to {TITLE_LIMIT} characters. Try another.")
    with Story.open(path) as story:
        played = path.stat()
        story.note(Title(text=title))
    with contextlib.suppress(OSError):
        os.utime(path, ns=(played.st_atime_ns, played.st_mtime_ns))  # Renaming is not playing.
    return path if path.stem == name_for(title) else _move(path, title, path.parent)


def remove(path: Path) -> Path:
    """Put a story, its transcripts and its exports aside, where `restore` finds them."""
    if path.suffix != SUFFIX:  # `find` takes any file's path, and this one is never read.
        raise DuetError(
            f"{path} is not a story, so it was left alone.", how="`duet list` shows your stories."
        )
    aside = _move(path, path.stem, _removed_folder())
    with contextlib.suppress(DuetError):
        shutil.rmtree(retellings() / key_of(log.header_of(aside)), ignore_errors=True)
    return aside


def restore(name: str) -> Path:
    path = _match(name, _removed_folder(), "removed story")
    return _move(path, path.stem, paths.stories())


def exports_of(path: Path) -> list[Path]:
    """Those that lie beside a log, under its name."""
    return _beside(path, _EXPORTED)


def retellings() -> Path:
    """Holds a folder for each story, named by `key_of`."""
    return paths.home() / "retellings"


def key_of(header: Header) -> str:
    """Names what is kept of a story elsewhere, whatever it is called and whatever its log says."""
    return sha256(header.identity.encode(errors="replace")).hexdigest()[:16]


def _removed_folder() -> Path:
    return paths.home() / "removed"


def _slug(text: str) -> str:
    """Letters, marks and digits of any script, in lower case, with hyphens between words."""
    text = re.sub("['’]", "", unicodedata.normalize("NFKC", text[:1000]).lower())
    words = "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in text).split()
    return "-".join(words)


def name_for(title: str) -> str:
    name = _slug(title) or "story"
    if len(name.encode()) > _NAME_BYTES:
        name = name.encode()[:_NAME_BYTES].decode(errors="ignore").rsplit("-", 1)[0]
    return f"{name}-story" if _RESERVED_ON_WINDOWS.fullmatch(name) else name


def _claim(path: Path) -> bool:
    """Making the lock's file is the claim: only one of two Duets can be the one to make it."""
    if path.exists() or _beside(path, f"{_KEPT_BESIDE}|{_EXPORTED}"):
        return False
    try:
        log.lock_path(path).touch(exist_ok=False)
    except FileExistsError:
        return False
    return not path.exists()


def _beside(path: Path, endings: str) -> list[Path]:
    named = re.compile(f"{re.escape(path.stem)}(?:{endings})")
    names = os.listdir(path.parent)  # noqa: PTH208  (A Path for each would be slow in a big folder.)
    return [path.with_name(name) for name in sorted(filter(named.fullmatch, names))]


def _files_of(path: Path) -> list[Path]:
    """All that goes with a log, which comes last. `NAME.json` may be a user's own card."""
    exports = (
        file for file in exports_of(path) if file.suffix != ".json" or Receipt(file).is_ours()
    )
    return [*_beside(path, _KEPT_BESIDE), *exports, *[path] * path.exists()]


def _move(path: Path, title: str, folder: Path) -> Path:
    with contextlib.ExitStack() as held:
        held.callback(log.Log(path).close)
        target = new_path(title, folder)
        held.callback(log.Log(target).close)
        for file in _files_of(path):
            tail = SUFFIX if file == path else file.name.removeprefix(path.stem)
            moved = target.with_name(target.stem + tail)
            try:
                if file != path and Receipt(file).is_ours():
                    Receipt(moved).expect(sha256(file.read_bytes()).hexdigest())
                shutil.move(file, moved)
            except OSError as error:
                raise DiskError(moved, error) from error
    index.forget(path)
    return target


def _logs(folder: Path) -> list[Path]:
    """The latest first."""
    played = {}
    for path in folder.glob(f"[!.]*{SUFFIX}"):
        with contextlib.suppress(OSError):  # Another Duet may have just moved it.
            if path.is_file():
                played[path] = path.stat().st_mtime_ns
    return sorted(played, key=lambda path: (played[path], path), reverse=True)


def _entries(folder: Path) -> list[Entry]:
    with Index(folder) as known:
        return [known.entry(path) for path in _logs(folder)]


def _match(name: str, folder: Path, kind: str) -> Path:
    known, wanted = _entries(folder), _slug(name.removesuffix(SUFFIX))
    if not known:
        raise DuetError(
            f"There is no {kind} called {name!r}, nor any other, in {folder}.",
            how="`duet list` shows your stories.",
        )
    for found in (
        [entry for entry in known if entry.name == name],
        [entry for entry in known if _slug(entry.name) == wanted],
        [entry for entry in known if _slug(entry.title) == wanted],
        [entry for entry in known if wanted in f"{_slug(entry.name)} {_slug(entry.title)}"],
    ):
        if wanted and len(found) == 1:
            return found[0].log
        if wanted and found:
            raise DuetError(f"More than one {kind} fits {name!r}. Name one:{_candidates(found)}")
    raise DuetError(f"There is no {kind} called {name!r}. Name one of these:{_candidates(known)}")


def _candidates(found: list[Entry]) -> str:
    lines = [f"{entry.name}  ({entry.title})" for entry in found[:_MOST_CANDIDATES]]
    if more := len(found) - len(lines):
        lines.append(f"and {more} more")
    return "".join(f"\n  {line}" for line in lines)
