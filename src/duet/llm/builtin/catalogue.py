"""The models that Duet can download and run by itself, read from catalogue.toml."""

import tomllib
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
    """How the runtime is set up. All but `slots` and `threads` are for a CPU alone."""

    slots: int = 2
    """Prompts that are cached side by side."""
    threads: int = 0
    """0 to suit the machine."""
    batch: int = 64
    """Tokens read at once. Work that is dropped still runs to the end of its batch."""
    flash_attention: bool = True
    small_keys: bool = False
    """Keep the cache's keys in 8 bits, which not every model allows."""
    mapped: bool = True
    """Map the file. Weights that are repacked for the CPU are then in memory twice."""


@dataclass(frozen=True, slots=True)
class Source:
    repository: str
    file: str
    size: int
    revision: str = "main"
    quantisation: str = ""
    """Set where the file is a checkpoint, to be converted."""


@dataclass(frozen=True, slots=True)
class Entry:
    name: str
    title: str
    note: str
    size: int
    cache_per_token: int
    longest_context: int
    sources: tuple[Source, ...]
    """In order of preference: the maker's ready GGUF comes before converting."""
    abilities: Abilities
    tuning: Tuning
    licence: str = "Apache-2.0"

    @property
    def path(self) -> Path:
        return paths.models() / f"{self.name.removeprefix('local/')}.gguf"

    @property
    def is_downloaded(self) -> bool:
        return self.path.is_file()

    def memory(self, context: int = DEFAULT_CONTEXT) -> int:
        return int(self.size * 1.2) + self.cache_per_token * context * self.tuning.slots


def _entry(name: str, fields: dict[str, Any]) -> Entry:
    parts: dict[str, Any] = {
        "sources": tuple(Source(**source) for source in fields["sources"]),
        "abilities": Abilities(**fields["abilities"]),
        "tuning": Tuning(**fields.get("tuning", {})),
    }
    return Entry(f"local/{name}", **fields | parts)


_DATA = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
_MODELS = {name: _entry(name, fields) for name, fields in _DATA["models"].items()}
ENTRIES = tuple(_MODELS.values())
STRONG, MODEST, TINY = _MODELS["qwen3-4b"], _MODELS["smollm2"], _MODELS["tiny"]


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
    if machine.is_quick() and machine.total_memory() >= 1.8 * STRONG.memory():
        suited: tuple[Entry, ...] = (STRONG, MODEST)
    else:
        suited = (MODEST,)
    # What is already here wins, so that Duet starts offline.
    return tuple(entry for entry in (*suited, STRONG) if entry.is_downloaded)[:1] or suited


def in_bytes(size: float) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"
