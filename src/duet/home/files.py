"""Reading files within a limit. Writing them whole, and never over a user's own work."""

import contextlib
import os
import secrets
from hashlib import sha256
from pathlib import Path

from duet.core.errors import DuetError
from duet.home import paths

APPEND = os.O_WRONLY | os.O_APPEND | getattr(os, "O_BINARY", 0)


class DiskError(DuetError):
    def __init__(self, path: Path, error: OSError) -> None:
        super().__init__(
            f"Could not write {path}: {error.strerror or error}. "
            "Free some space or check that the folder can be written to, then try again."
        )


def write_whole(path: Path, content: bytes, mode: int = 0o666) -> None:
    """Replace `path` in one move, so that a kill leaves the old file or the new one."""
    draft = path.with_name(f".{secrets.token_hex(6)}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
                file.write(content)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise DiskError(path, error) from error


def read_start(path: Path, limit: int) -> bytes:
    """A file's bytes, and no more than one past `limit`."""
    try:
        if path.exists() and not path.is_file():  # Opening a pipe would wait for ever.
            kind = "a folder" if path.is_dir() else "a device or a pipe"
            raise DuetError(f"{path} is {kind}. Give the path of a file.")
        with path.open("rb") as file:
            return file.read(limit + 1)
    except FileNotFoundError:
        raise DuetError(f"There is no file {path}. Check the path.") from None
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise DuetError(f"Could not read {path}: {cause}. Check that you can open it.") from None


def append_whole(descriptor: int, content: bytes, size: int, sync: bool = False) -> None:
    """After a full disk or Ctrl-C, the file is cut back to the `size` that it had."""
    try:
        while content:
            content = content[os.write(descriptor, content) :]
        if sync:
            os.fsync(descriptor)
    except BaseException:
        with contextlib.suppress(OSError):
            os.ftruncate(descriptor, size)
        raise


class Receipt:
    """Remembers what Duet wrote to a file, to tell later whether someone else has changed it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._record = paths.home() / "written" / sha256(os.fsencode(path.resolve())).hexdigest()

    def is_ours(self) -> bool:
        """True if the file is absent, or exactly as Duet left it."""
        if not self.path.exists():
            return True
        try:
            found = sha256(self.path.read_bytes()).hexdigest().encode()
            if self._record.exists() and found in self._record.read_bytes():
                return True
            # Duet's folder may have been moved or copied, and its receipts name the old paths.
            moved = self.path.resolve().is_relative_to(paths.home().resolve())
            return moved and any(found in r.read_bytes() for r in self._record.parent.iterdir())
        except OSError:
            return False

    def expect(self, *digests: str) -> None:
        """Name the old and the new content before a write, as a kill may leave either."""
        try:
            if not self._record.exists():
                self._record.parent.mkdir(parents=True, exist_ok=True)
            # Overwritten in place at a fixed length: truncating first would leave a gap for a kill.
            descriptor = os.open(self._record, os.O_WRONLY | os.O_CREAT, 0o666)
            try:
                os.write(descriptor, " ".join(digests).ljust(129).encode())
            finally:
                os.close(descriptor)
        except OSError as error:
            raise DiskError(self._record, error) from error

    def write(self, content: bytes) -> None:
        digests = [sha256(content).hexdigest()]
        if self.path.is_file() and self.is_ours():
            digests.append(sha256(self.path.read_bytes()).hexdigest())
        self.expect(*digests)
        write_whole(self.path, content)
