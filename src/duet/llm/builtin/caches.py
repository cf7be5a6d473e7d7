"""Saved prompt caches, so that a resumed conversation need not be read again. They are large."""

import contextlib
import secrets
import shutil
import time
from collections.abc import Callable
from hashlib import sha256
from pathlib import Path

from duet.home import paths

_KEPT = {".cache": 2, ".examples": 3}


def folder() -> Path:
    path = paths.models().absolute() / "caches"
    with contextlib.suppress(OSError):
        path.mkdir(mode=0o700, parents=True, exist_ok=True)  # They hold the user's words.
    return path


def file_for(key: str, slot: int, model: Path) -> Path:
    """A cache suits only the very weights that made it.

    Slot 0 holds the conversation named by `key`. The others are shared by all conversations.
    """
    found = model.stat()
    identity = ascii((slot or key, model.name, found.st_size, found.st_mtime_ns))
    suffix = "examples" if slot else "cache"
    return folder() / f"{sha256(identity.encode()).hexdigest()[:24]}.{suffix}"


def save(target: Path, largest: int, write: Callable[[str], object]) -> None:
    """`write` takes the name of a file in the folder, and gives None if it fails."""
    for draft in folder().glob("*.part"):
        if draft.stat().st_mtime < time.time() - 3600:
            draft.unlink()
    others = [path for path in folder().glob(f"*{target.suffix}") if path != target]
    for old in sorted(others, key=lambda path: path.stat().st_mtime, reverse=True)[
        _KEPT[target.suffix] - 1 :
    ]:
        old.unlink()
    if shutil.disk_usage(folder()).free < 2 * largest:
        return
    draft = folder() / f"{secrets.token_hex(6)}.part"
    try:
        if write(draft.name) is not None:
            draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def forget_stories() -> None:
    """All of them: a story's is named for a path that may have changed, and the rest hold moves."""
    for cache in (paths.models() / "caches").glob("*"):
        with contextlib.suppress(OSError):
            cache.unlink()


def clear() -> None:
    shutil.rmtree(folder(), ignore_errors=True)
