"""The models that Duet can download and run by itself, read from catalogue.toml."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from duet.core.errors import UsageError
from duet.core.text import listed, shorten
from duet.home import paths
from duet.llm.builtin import machine
from duet.llm.types import Abilities

DEFAULT_CONTEXT = 4096


@dataclass(frozen=True, slots=True)
class Tuning:
    """How the runtime is set up. From `batch` to `mapped`, for a CPU alone."""

    slots: int = 2
    """Prompts that are cached side by side."""
    side_context: int = 0
    """If set, the slots share one cache, which has this many tokens more than the context."""
    threads: int = 0
    """0 to suit the machine."""
    batch: int = 64
    """Tokens read at once. Work that is dropped still runs to the end of its batch."""
    flash_attention: bool = True
    small_keys: bool = False
    """Keep the cache's keys in 8 bits, which not every model allows."""
    mapped: bool = True
    """Map the file. Weights that are repacked for the CPU are then in memory twice."""
    chat_template: str = ""
    """In place of the one in the file."""
    embedding: bool = False

    def cache_size(self, context: int) -> int:
        return context + self.side_context if self.side_context else context * self.slots


@dataclass(frozen=True, slots=True)
class Source:
    repository: str
    files: Sequence[str]
    size: int
    revision: str = "main"
    sha256: str = ""
    """Of its one file. Left out, the hub's word is taken for it."""
    quantisation: str = ""
    """Set where the files are a checkpoint, to be converted."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Download:
    """One GGUF file, and where to get it."""

    name: str
    title: str
    size: int
    longest_context: int
    sources: tuple[Source, ...]
    """In order of preference: the maker's ready GGUF comes before converting."""
    tuning: Tuning
    licence: str = "Apache-2.0"

    @property
    def path(self) -> Path:
        return paths.models() / f"{self.name.removeprefix('local/')}.gguf"

    @property
    def is_downloaded(self) -> bool:
        return self.path.is_file()


@dataclass(frozen=True, slots=True, kw_only=True)
class EmbedderEntry(Download):
    width: int
    """Numbers in a vector."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Entry(Download):
    note: str
    cache_per_token: int
    abilities: Abilities
    embedder: EmbedderEntry | None
    context: int = DEFAULT_CONTEXT
    """Unless the player gives one."""
    next: str = ""
    """The model to offer where this one will not do."""

    def context_for(self, given: int | None) -> int:
        return min(given or self.context, self.longest_context)

    def memory(self, given: int | None = None) -> int:
        cached = self.tuning.cache_size(self.context_for(given))
        return int(self.size * 1.2) + self.cache_per_token * cached


def _typed(name: str, fields: dict[str, Any]) -> dict[str, Any]:
    return fields | {
        "name": f"local/{name}",
        "sources": tuple(Source(**source) for source in fields["sources"]),
        "tuning": Tuning(**fields.get("tuning", {})),
    }


def _entry(name: str, fields: dict[str, Any]) -> Entry:
    embedder = _EMBEDDERS[fields["embedder"]] if "embedder" in fields else None
    parts = {"abilities": Abilities(**fields["abilities"]), "embedder": embedder}
    return Entry(**_typed(name, fields | parts))


_DATA = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
_EMBEDDERS = {
    name: EmbedderEntry(**_typed(name, each)) for name, each in _DATA["embedders"].items()
}
_MODELS = {name: _entry(name, fields) for name, fields in _DATA["models"].items()}
ENTRIES = tuple(_MODELS.values())
DEFAULTS = {computer: _MODELS[name] for computer, name in _DATA["default"].items()}
MODEST, TINY = _MODELS["smollm2"], _MODELS["tiny"]


def candidates(name: str) -> tuple[Entry, ...]:
    """The entries that `name` may mean, in the order to try them."""
    if name != "local":
        named = tuple(entry for entry in ENTRIES if entry.name in (name, f"local/{name}"))
        if not named:
            known = listed(["local", *(entry.name for entry in ENTRIES)])
            raise UsageError(
                f'There is no built-in model "{shorten(name, 40)}". There are {known}.'
            )
        return named
    suited = [DEFAULTS["quick" if machine.is_quick() else "other"]]
    while lesser := after(suited[-1]):
        if not _has_room_for(suited[-1]) and lesser.memory() < suited[-1].memory():
            suited.pop()
        suited.append(lesser)
    # What is already here wins, so that Duet starts offline and replaces nothing unasked.
    here = (entry for entry in (*suited, *ENTRIES) if entry.is_downloaded and entry is not TINY)
    return tuple(here)[:1] or tuple(suited)


def after(entry: Entry) -> Entry | None:
    return _MODELS.get(entry.next)


def _has_room_for(entry: Entry) -> bool:
    return machine.total_memory() >= 1.8 * entry.memory()


def in_bytes(size: float) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"
