"""Getting a catalogue entry on to the disk, from the first source that will give it."""

import shutil
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import asdict
from pathlib import Path
from threading import Event

import filelock

from duet.core.errors import Cancelled
from duet.core.text import shorten
from duet.home import paths
from duet.llm.builtin import machine
from duet.llm.builtin.catalogue import Entry, Source, in_bytes
from duet.llm.builtin.child import Child
from duet.llm.types import ModelError, Watcher

_REFUSALS = ("NotFound", "Gated", "HTTPError", "Offline", "Connect")


class _Unavailable(Exception):
    pass


def notice(entries: Sequence[Entry]) -> str:
    (entry, source), *others = [(entry, source) for entry in entries for source in entry.sources]
    text = (
        f"Duet will download {entry.title} ({in_bytes(source.size)}, {entry.licence} licence) "
        f"from Hugging Face, once, and keep it in {paths.models()}."
    )
    if others:
        largest = in_bytes(max(source.size for _, source in others))
        text += f" If that file cannot be had, it will try another, of at most {largest}."
    return text


def first_available(
    entries: Sequence[Entry], context: int, watcher: Watcher, cancel: Event
) -> Entry:
    folder = paths.models()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with _wait_for_turn(watcher, cancel):
            return _try_each(entries, context, watcher, cancel)
    except OSError as error:
        raise ModelError(
            f"Could not keep a model in {folder}: {error.strerror or error}. "
            "Name another folder in DUET_MODELS_DIR."
        ) from None
    finally:
        watcher.status("")


def remove(entry: Entry) -> None:
    entry.path.unlink(missing_ok=True)
    shutil.rmtree(_workshop(entry), ignore_errors=True)


def lack_of_memory(entry: Entry, context: int) -> str | None:
    free, needed = machine.free_memory(), entry.memory(context)
    if free >= needed:
        return None
    return (
        f"{entry.title} needs about {in_bytes(needed)} of memory, and {in_bytes(free)} is free. "
        "Close other programs, or give a smaller --context."
    )


def _wait_for_turn(watcher: Watcher, cancel: Event) -> AbstractContextManager[object]:
    lock = filelock.FileLock(paths.models() / "download.lock")
    while not cancel.is_set():
        try:
            return lock.acquire(timeout=0.2)
        except filelock.Timeout:
            watcher.status("Waiting for a download that has already begun…")
    raise Cancelled


def _try_each(entries: Sequence[Entry], context: int, watcher: Watcher, cancel: Event) -> Entry:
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
            except _Unavailable as setback:
                setbacks.append(str(setback))
                watcher.status(str(setback))
            else:
                return entry
    raise ModelError(
        "\n".join(["Duet could not get a built-in model.", *setbacks])
        + "\nCheck your connection and try again, or give --model a .gguf file or a server's model."
    )


def _workshop(entry: Entry) -> Path:
    return entry.path.with_suffix(".partial")


def _fetch(entry: Entry, source: Source, instead: bool, watcher: Watcher, cancel: Event) -> None:
    folder = _workshop(entry)
    for leftover in folder.rglob("*.incomplete"):
        leftover.unlink()
    needed = entry.size if source.quantisation else 0
    if not (folder / source.file).exists():
        needed += source.size
    free = shutil.disk_usage(paths.models()).free
    if free < needed * 1.05:
        raise _Unavailable(
            f"{entry.title} needs {in_bytes(needed * 1.05)} of disk, and {in_bytes(free)} is free "
            f"in {paths.models()}. Free some, or name another folder in DUET_MODELS_DIR."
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
                watcher.status(downloading, min(helper.news.get("fetched", 0) / source.size, 1))
    finally:
        helper.stop()
        # A whole checkpoint is kept for another try at converting it.
        if entry.is_downloaded or not any(folder.glob("*.safetensors")):
            shutil.rmtree(folder, ignore_errors=True)
    if not entry.is_downloaded:
        raise _Unavailable(_why_not(source, helper))


def _why_not(source: Source, helper: Child) -> str:
    if any(word in helper.news.get("kind", "") for word in _REFUSALS):
        return f"Hugging Face refused {source.repository}, or could not be reached."
    cause = helper.news.get("error") or "the download was stopped, perhaps for lack of memory"
    return f"Could not get {source.repository}: {shorten(cause, 160).rstrip('.')}."
