"""Getting a catalogue entry on to the disk, from the first source that will give it."""

import contextlib
import os
import shutil
import time
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from threading import Event

import filelock

from duet.core.errors import Cancelled
from duet.core.text import listed, shorten
from duet.home import paths
from duet.llm.builtin import machine
from duet.llm.builtin.catalogue import ENTRIES, Download, EmbedderEntry, Entry, Source, in_bytes
from duet.llm.builtin.child import Child
from duet.llm.types import ModelError, Watcher

_REFUSALS = ("NotFound", "Gated", "HTTPError", "Offline", "Connect")
_SECONDS_BEFORE_ANOTHER_TRY = 7 * 24 * 3600


class _Unavailable(Exception):
    pass


class _CutOff(_Unavailable):
    """No reason to try another source: this one can be taken up again."""


def notice(entries: Sequence[Entry]) -> str | None:
    """What `first_available` and `add_embedder` would download, if anything."""
    first = entries[0]
    wanted: list[Download] = [] if first.is_downloaded else [first]
    if first.embedder and is_due(first.embedder):
        wanted.append(first.embedder)
    if not wanted:
        return None
    names = " and ".join(map(_described, wanted))
    text = (
        f"Duet will download {names} from Hugging Face, once, "
        f"and keep {'them' if len(wanted) > 1 else 'it'} in {paths.models()}."
    )
    if any(map(_is_begun, wanted)):
        text += " It goes on from where the last download stopped."
    others = [source.size for entry in entries for source in entry.sources][1:]
    if others and not first.is_downloaded:
        text += (
            f" If that file of {first.title} cannot be had, "
            f"it will try another, of at most {in_bytes(max(others))}."
        )
    return text


def first_available(
    entries: Sequence[Entry], context: int | None, watcher: Watcher, cancel: Event
) -> Entry:
    try:
        with _turn(watcher, cancel):
            return _try_each(entries, context, watcher, cancel)
    except OSError as error:
        raise ModelError(
            f"Could not keep a model in {paths.models()}: {error.strerror or error}. "
            "Make that folder writable, or choose another model.",
            how="DUET_MODELS_DIR names another folder.",
        ) from None


def is_due(embedder: EmbedderEntry) -> bool:
    """True if it is missing, and no download of it has failed lately."""
    with contextlib.suppress(OSError):
        if time.time() - _failure_mark(embedder).stat().st_mtime < _SECONDS_BEFORE_ANOTHER_TRY:
            return False
    # Where nothing can be written, neither can the mark of a failure.
    writable = not paths.models().exists() or os.access(paths.models(), os.W_OK)
    return writable and not embedder.is_downloaded


def add_embedder(embedder: EmbedderEntry, watcher: Watcher, cancel: Event) -> str | None:
    """Says why it could not be had, instead of raising: a language model works without it."""
    try:
        with _turn(watcher, cancel):
            if not embedder.is_downloaded:
                _fetch(embedder, embedder.sources[0], False, watcher, cancel)
            _failure_mark(embedder).unlink(missing_ok=True)
    except (_Unavailable, OSError) as setback:
        with contextlib.suppress(OSError):
            _failure_mark(embedder).touch()
        return str(setback)
    return None


def remove(entry: Entry) -> None:
    """Its embedder goes too, unless another downloaded model uses it."""
    _delete(entry)
    in_use = [other.embedder for other in ENTRIES if other.is_downloaded]
    if entry.embedder and entry.embedder not in in_use:
        _delete(entry.embedder)


def lack_of_memory(entry: Entry, context: int | None) -> str | None:
    free, needed = machine.free_memory(), entry.memory(context)
    if free >= needed:
        return None
    return (
        f"{entry.title} needs about {in_bytes(needed)} of memory, and {in_bytes(free)} is free. "
        "Close other programs, or choose a smaller model or context."
    )


def _described(entry: Download) -> str:
    purpose = "to match texts by meaning; " if isinstance(entry, EmbedderEntry) else ""
    return f"{entry.title} ({purpose}{in_bytes(entry.sources[0].size)}, {entry.licence} licence)"


@contextlib.contextmanager
def _turn(watcher: Watcher, cancel: Event) -> Iterator[None]:
    paths.models().mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(paths.models() / "download.lock")
    try:
        while not lock.is_locked:
            if cancel.is_set():
                raise Cancelled
            try:
                lock.acquire(timeout=0.2)
            except filelock.Timeout:
                watcher.status("Waiting for a download that has already begun…")
        yield
    finally:
        lock.release()
        watcher.status("")


def _try_each(
    entries: Sequence[Entry], context: int | None, watcher: Watcher, cancel: Event
) -> Entry:
    setbacks: list[str] = []
    for entry in entries:
        if entry.is_downloaded:
            return entry
    for entry in entries:
        if lack := lack_of_memory(entry, context):
            setbacks.append(lack)
            continue
        for source in entry.sources:
            try:
                _fetch(entry, source, bool(setbacks), watcher, cancel)
            except _CutOff as setback:
                raise ModelError(
                    f"{setback} Check your connection and try again: "
                    "it goes on from where it stopped."
                ) from None
            except _Unavailable as setback:
                setbacks.append(str(setback))
                watcher.status(str(setback))
            else:
                return entry
    raise ModelError(
        "\n".join([f"Duet could not get {listed([e.title for e in entries], 'or')}.", *setbacks])
        + "\nCheck your connection and try again, or choose another model."
    )


def _delete(entry: Download) -> None:
    entry.path.unlink(missing_ok=True)
    _failure_mark(entry).unlink(missing_ok=True)
    shutil.rmtree(_workshop(entry), ignore_errors=True)


def _failure_mark(entry: Download) -> Path:
    return entry.path.with_suffix(".failed")


def _workshop(entry: Download) -> Path:
    return entry.path.with_suffix(".partial")


def _fetch(entry: Download, source: Source, instead: bool, watcher: Watcher, cancel: Event) -> None:
    folder = _workshop(entry)
    here = _fetched(entry, source)
    needed = source.size - here + (entry.size if source.quantisation else 0)
    free = shutil.disk_usage(paths.models()).free
    if free < needed * 1.05:
        raise _Unavailable(
            f"{entry.title} needs {in_bytes(needed * 1.05)} of disk, and {in_bytes(free)} is free "
            f"in {paths.models()}. Free some, then try again."
        )
    downloading = f"Downloading {entry.title} ({in_bytes(source.size)})"
    if instead:
        downloading = f"The first choice could not be had. {downloading}"
    orders = asdict(source) | {"folder": str(folder), "target": str(entry.path)}
    helper = Child("duet.llm.builtin.fetch", orders)
    try:
        while not helper.ended.wait(0.2):
            if cancel.is_set():
                raise Cancelled
            if "converted" in helper.news:
                watcher.status(f"Converting {entry.title}", helper.news["converted"])
            else:
                here = max(here, _fetched(entry, source))
                watcher.status(downloading, min(here / source.size, 1))
    finally:
        helper.stop()
        if entry.is_downloaded or not _is_begun(entry):
            shutil.rmtree(folder, ignore_errors=True)
    if not entry.is_downloaded:
        kind = helper.news.get("kind", "")
        refused = any(word in kind for word in ("NotFound", "Gated"))
        if kind == "CutOff" or (_fetched(entry, source) and not refused):
            raise _CutOff(_why_not(source, helper))
        raise _Unavailable(_why_not(source, helper))


def _fetched(entry: Download, source: Source) -> int:
    """The bytes of a source that are on the disk, in whole files and in begun ones."""
    total = 0
    for name in source.files:
        for path in _workshop(entry).glob(f"{name}*"):
            with contextlib.suppress(OSError):  # It has just been finished, and renamed.
                total += path.stat().st_size
    return total


def _is_begun(entry: Download) -> bool:
    return any(_fetched(entry, source) for source in entry.sources)


def _why_not(source: Source, helper: Child) -> str:
    if any(word in helper.news.get("kind", "") for word in _REFUSALS):
        return f"Hugging Face refused {source.repository}, or could not be reached."
    if helper.news.get("error") == "CutOff":
        return "The download was cut off."
    cause = helper.news.get("error") or "the download was stopped, perhaps for lack of memory"
    return f"Could not get {source.repository}: {shorten(cause, 160).rstrip('.')}."
