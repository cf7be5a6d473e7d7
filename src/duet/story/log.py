"""One append-only JSONL file a story: reading it, and adding to it safely."""

import codecs
import contextlib
import json
import os
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import ValidationError

from duet.core.errors import DuetError
from duet.home.files import DiskError, write_whole
from duet.story.records import FORMAT, RECORD, Header, Line, Record

LOG_LIMIT = 64 * 2**20
UNREADABLE = "that line is not a part of a story."
_MOST_UNREADABLE = 10_000
"""Past this it is some other file, and reading on would only be slow."""
_JSON = json.JSONEncoder(ensure_ascii=False)


class Damaged(DuetError):
    """The log is sound only above `line`, which counts from 1."""

    def __init__(self, path: Path, line: int, why: str) -> None:
        self.line, self.why = line, why
        cure = (
            f'To copy the sound part into a new story, run: duet recover "{path}"'
            if line > 1
            else "Its Markdown transcript, if it has one, still holds the story."
        )
        super().__init__(f"{path} is damaged at line {line}: {why} It was not changed. {cure}")


class TooNew(DuetError):
    def __init__(self, path: Path) -> None:
        super().__init__(
            f"{path} was saved by a newer Duet, and was not changed. Update Duet to open it, or "
            f'copy what this one can read into a new story with: duet recover "{path}"'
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
    size: int
    """The bytes that hold them."""
    torn: bytes
    """A last line that a kill cut short."""
    unreadable: list[int]
    """The numbers of the other lines that could not be read."""


def read(path: Path) -> Contents:
    contents = scan(path)
    if contents.unreadable:
        raise Damaged(path, contents.unreadable[0], UNREADABLE)
    return contents


def scan(path: Path, newer_too: bool = False) -> Contents:
    """Every line that can be read, whatever lies between them."""
    try:
        with path.open("rb") as file:
            if os.fstat(file.fileno()).st_size > LOG_LIMIT:
                raise DuetError(
                    f"{path} is larger than a story's log can be ({LOG_LIMIT >> 20} MB). "
                    "Check that it is the file you meant."
                )
            data = file.read(LOG_LIMIT)
    except OSError as error:
        raise DuetError(f"Could not read {path}: {error.strerror}. Check the path.") from error
    first, *lines = data.removeprefix(codecs.BOM_UTF8).split(b"\n")
    header, records, torn = _header(path, first, newer_too), [], b""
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
            if len(unreadable) == _MOST_UNREADABLE:
                break
    return Contents(header, records, len(data) - len(torn), torn, unreadable)


def _header(path: Path, line: bytes, newer_too: bool) -> Header:
    try:
        fields = json.loads(line)
        if fields["duet"] > FORMAT and not newer_too:
            raise TooNew(path)
        return Header.model_validate(fields)
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise Damaged(path, 1, "it does not begin as a Duet story does.") from error


def encode(line: Line) -> bytes:
    fields = line.model_dump(mode="json", exclude_defaults=not isinstance(line, Header))
    if not isinstance(line, Header):
        fields = {"type": getattr(line, "type", ""), **fields}
    return _JSON.encode(fields).encode("utf-8", "replace") + b"\n"


def lock_path(path: Path) -> Path:
    return path.with_name(f".{path.stem}.lock")


class Log:
    """The right to add to one log. Only one Duet holds it at a time."""

    def __init__(self, path: Path) -> None:
        self.path, self._descriptor, self._size = path, -1, 0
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
        self._size = len(line)
        return Contents(header, [], self._size, b"", [])

    def take_up(self) -> Contents:
        """Read the log. Nothing is changed until `mend`."""
        contents = read(self.path)
        self._size = contents.size
        return contents

    def mend(self, torn: bytes) -> None:
        """Get ready to append, with any torn last line set aside in a file of its own."""
        try:
            flags = os.O_RDWR | os.O_APPEND | getattr(os, "O_BINARY", 0)
            self._descriptor = os.open(self.path, flags)
            if torn:
                with self.path.with_suffix(".torn").open("ab") as file:
                    file.write(torn + b"\n")
                os.ftruncate(self._descriptor, self._size)
            os.lseek(self._descriptor, -1, os.SEEK_END)
            if os.read(self._descriptor, 1) != b"\n":
                self._size += os.write(self._descriptor, b"\n")
        except OSError as error:
            raise DiskError(self.path, error) from error

    def append(self, record: Record, precious: bool) -> None:
        """A kill loses nothing that this returned from. `precious` also outlasts a power cut."""
        line = encode(record)
        if self._size + len(line) > LOG_LIMIT:
            raise DuetError(
                f"This story has reached the limit for one log ({LOG_LIMIT >> 20} MB). "
                "It is saved, and can be read and exported. Start a new one to play on."
            )
        try:
            if self._half_written:
                os.ftruncate(self._descriptor, self._size)
            rest, self._half_written = line, True
            while rest:
                rest = rest[os.write(self._descriptor, rest) :]
            if precious:
                os.fsync(self._descriptor)
        except BaseException as error:
            # After a full disk or Ctrl-C the story has not moved, so the log must not have either.
            with contextlib.suppress(OSError):
                os.ftruncate(self._descriptor, self._size)
            if isinstance(error, OSError):
                raise DiskError(self.path, error) from error
            raise
        self._size, self._half_written = self._size + len(line), False

    def close(self) -> None:
        if self._descriptor >= 0:
            os.close(self._descriptor)
            self._descriptor = -1
        if self._lock.is_locked:
            with contextlib.suppress(OSError):
                Path(self._lock.lock_file).unlink()
            self._lock.release()
