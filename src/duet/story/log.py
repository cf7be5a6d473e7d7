"""One append-only JSONL file a story: reading it, and adding to it safely."""

import codecs
import contextlib
import itertools
import json
import os
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import ValidationError

from duet.core.errors import DuetError
from duet.home.files import APPEND, DiskError, append_whole, read_start, write_whole
from duet.story.records import FORMAT, RECORD, Header, Line, Record

LOG_LIMIT = 64 * 2**20
UNREADABLE = "that line is not a part of a story."
MOST_UNREADABLE = 10_000
"""Past this it is some other file, and reading on would only be slow."""
_JSON = json.JSONEncoder(ensure_ascii=False)
_latest: tuple[object, bytes] = (None, b"")


class Damaged(DuetError):
    """The log is sound only above `line`, which counts from 1."""

    def __init__(self, path: Path, line: int, why: str) -> None:
        self.line, self.why = line, why
        super().__init__(
            f"{path} is damaged at line {line}: {why} It was not changed. "
            "Recovering it copies all that can be saved into a new story.",
            how=f'Run: duet recover "{path}"',
        )


class TooNew(DuetError):
    def __init__(self, path: Path) -> None:
        super().__init__(
            f"{path} was saved by a newer Duet, and was not changed. Update Duet to open it, or "
            "recover what this one can read into a new story.",
            how=f'For that, run: duet recover "{path}"',
        )


class InUse(DuetError):
    def __init__(self, path: Path) -> None:
        super().__init__(
            f"Another Duet has {path.stem} open. Leave the story there first, then try again."
        )


@dataclass(frozen=True, slots=True)
class Contents:
    header: Header
    records: list[tuple[int, Record]]
    """Each with its line number."""
    torn: bytes
    """A last line that a kill cut short."""
    unreadable: list[int]
    """The numbers of the other lines that could not be read."""


def read(path: Path, data: bytes | None = None) -> Contents:
    contents = scan(path, data)
    if contents.unreadable:
        raise Damaged(path, contents.unreadable[0], UNREADABLE)
    return contents


def bytes_of(path: Path) -> bytes:
    if len(data := read_start(path, LOG_LIMIT)) > LOG_LIMIT:
        raise DuetError(
            f"{path} is larger than a story's log can be ({LOG_LIMIT >> 20} MB). "
            "Check that it is the file you meant."
        )
    return data


def scan(path: Path, data: bytes | None = None) -> Contents:
    """Every line that can be read, whatever lies between them."""
    data = bytes_of(path) if data is None else data
    if b"\0" in data[:8] and data[:8].replace(b"\0", b"").lstrip(b"\xff\xfe").startswith(b"{"):
        raise Damaged(path, 1, "it was saved again as UTF-16 or UTF-32, and a log is UTF-8.")
    first, *lines = data.removeprefix(codecs.BOM_UTF8).split(b"\n")
    header, records, torn = _header(path, first), [], b""
    unreadable = []
    for number, line in enumerate(lines, 2):
        try:
            if line.strip():
                records.append((number, RECORD.validate_json(line)))
        except ValidationError:
            if number > len(lines):
                torn = line
                break
            unreadable.append(number)
            if len(unreadable) == MOST_UNREADABLE:
                break
    return Contents(header, records, torn, unreadable)


def header_of(path: Path) -> Header:
    return _header(path, bytes_of(path).removeprefix(codecs.BOM_UTF8).partition(b"\n")[0])


def _header(path: Path, line: bytes) -> Header:
    try:
        fields = json.loads(line)
        if fields["duet"] > FORMAT:
            raise TooNew(path)
        return Header.model_validate(fields)
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise Damaged(path, 1, "it does not begin as a Duet story does.") from error


def encode(line: Line) -> bytes:
    if isinstance(line, Header):
        start = _json(line.model_dump(mode="json", exclude={"scenario"})).removesuffix(b"}")
        return b'%b, "scenario": %b}\n' % (start, _scenario_json(line))
    fields = line.model_dump(mode="json", exclude_defaults=True)
    return _json({"type": getattr(line, "type", ""), **fields}) + b"\n"


def _json(fields: object) -> bytes:
    return _JSON.encode(fields).encode("utf-8", "replace")


def _scenario_json(header: Header) -> bytes:
    """The latest is kept, as every log of a batch begins with the same 200 kB."""
    global _latest
    scenario, encoded = _latest
    if scenario is not header.scenario:
        encoded = _json(header.model_dump(mode="json", include={"scenario"})["scenario"])
        _latest = header.scenario, encoded
    return encoded


def lock_path(path: Path) -> Path:
    return path.with_name(f".{path.stem}.lock")


class Log:
    """The right to add to one log. Only one Duet holds it at a time.

    A sync tool or an editor heeds no lock, so the file is checked before every write.
    """

    def __init__(self, path: Path) -> None:
        self.path, self._descriptor = path, -1
        self.notices: list[str] = []
        """What the player should hear of the file. Whoever tells them removes it."""
        self._saved = bytearray()
        self._stamp = (0, 0, 0)
        self._half_written = False
        self._lock = FileLock(lock_path(Path(os.path.realpath(path))), thread_local=False)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._lock.acquire(blocking=False)
        except Timeout as error:
            raise InUse(path) from error
        except OSError as error:
            raise DiskError(path, error) from error

    def begin(self, header: Header) -> Contents:
        """It is not read back, as the scenario in a header is slow to parse."""
        if self.path.exists():
            raise DuetError(f"{self.path} already holds a story. Choose another name.")
        write_whole(self.path, line := encode(header))
        self._saved = bytearray(line)
        return Contents(header, [], b"", [])

    def take_up(self) -> Contents:
        """Read the log. Nothing is changed until `mend`."""
        data = bytes_of(self.path)
        contents = read(self.path, data)
        self._saved = bytearray(data.removesuffix(contents.torn))
        return contents

    def mend(self, torn: bytes) -> None:
        """Get ready to append, with any torn last line set aside in a file of its own."""
        try:
            self._reopen()
            if torn:
                with self.path.with_suffix(".torn").open("ab") as file:
                    file.write(torn + b"\n")
                os.ftruncate(self._descriptor, len(self._saved))
            self._stamp = stamp(os.fstat(self._descriptor))
        except OSError as error:
            raise DiskError(self.path, error) from error

    def append(self, record: Record, precious: bool) -> None:
        """A kill loses nothing that this returned from. `precious` also outlasts a power cut."""
        line = encode(record) if self._saved.endswith(b"\n") else b"\n" + encode(record)
        if len(self._saved) + len(line) > LOG_LIMIT:
            raise DuetError(
                f"This story has reached the limit for one log ({LOG_LIMIT >> 20} MB). "
                "It is saved, and can be read and exported. Start a new one to play on."
            )
        self.keep_hold()
        try:
            if self._half_written:
                os.ftruncate(self._descriptor, len(self._saved))
            self._half_written = True
            append_whole(self._descriptor, line, len(self._saved), sync=precious)
        except OSError as error:
            raise DiskError(self.path, error) from error
        finally:
            self._stamp = stamp(os.fstat(self._descriptor))
        self._saved += line
        self._half_written = False

    def keep_hold(self) -> None:
        """If another program has replaced, changed or removed the file, put the story back."""
        with contextlib.suppress(OSError):
            if stamp(self.path.stat()) == self._stamp:
                return
        try:
            found = self.path.read_bytes() if self.path.exists() else b""
            if not _plain(self._saved).startswith(_plain(found)):
                self._set_aside(found)
            elif not found:
                self.notices.append(
                    f"Another program removed or emptied {self.path.name}, so it was saved again."
                )
            if found != self._saved:
                write_whole(self.path.resolve(), bytes(self._saved))
            self._reopen()
            self._stamp = stamp(os.fstat(self._descriptor))
        except OSError as error:
            raise DiskError(self.path, error) from error

    def close(self) -> None:
        self._let_go()
        if self._lock.is_locked:
            with contextlib.suppress(OSError):
                Path(self._lock.lock_file).unlink()
            self._lock.release()

    def _set_aside(self, found: bytes) -> None:
        copies = (self.path.with_stem(f"{self.path.stem}-copy-{n}") for n in itertools.count(1))
        copy = next(path for path in copies if not os.path.lexists(path))
        write_whole(copy, found)
        self.notices.append(
            f"Another program changed {self.path.name} while you played. Your story is saved "
            f"as you see it, and the changed one is kept beside it, as {copy.stem}."
        )

    def _reopen(self) -> None:
        descriptor = os.open(self.path, APPEND)
        self._let_go()
        self._descriptor = descriptor

    def _let_go(self) -> None:
        if self._descriptor >= 0:
            os.close(self._descriptor)
            self._descriptor = -1


def stamp(status: os.stat_result) -> tuple[int, int, int]:
    """Differs if the file has been written to, or another has taken its place."""
    return status.st_size, status.st_mtime_ns, status.st_ino


def _plain(data: bytes | bytearray) -> bytes:
    """Without what an editor adds in saving."""
    return bytes(data).removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")
