"""The models that Duet can download and run by itself, strongest first."""

from dataclasses import dataclass
from pathlib import Path

from duet.core.errors import UsageError
from duet.core.text import listed, shorten
from duet.home import paths
from duet.llm.builtin import machine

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


SMOLLM_TUNING = Tuning(slots=3, batch=16, flash_attention=False, small_keys=True, mapped=False)
"""Chosen with `benchmarks/runtime.py`."""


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
    small: bool = True
    """It needs the engine's guidance, and writes only English."""
    licence: str = "Apache-2.0"
    tuning: Tuning = SMOLLM_TUNING

    @property
    def path(self) -> Path:
        return paths.models() / f"{self.name.removeprefix('local/')}.gguf"

    @property
    def is_downloaded(self) -> bool:
        return self.path.is_file()

    def memory(self, context: int = DEFAULT_CONTEXT) -> int:
        return int(self.size * 1.2) + self.cache_per_token * context * self.tuning.slots


STRONG = Entry(
    "local/qwen3-4b",
    "Qwen3 4B",
    "Many languages; needs 8 cores or Apple silicon",
    size=2_500_000_000,
    cache_per_token=147_456,
    longest_context=32_768,
    sources=(Source("Qwen/Qwen3-4B-GGUF", "Qwen3-4B-Q4_K_M.gguf", 2_500_000_000),),
    small=False,
    tuning=Tuning(),
)
MODEST = Entry(
    "local/smollm2",
    "SmolLM2 1.7B",
    "Plain English prose; runs on 2 cores",
    size=1_060_000_000,
    cache_per_token=150_528,
    longest_context=8192,
    sources=(
        Source(
            "HuggingFaceTB/SmolLM2-1.7B-Instruct-GGUF",
            "smollm2-1.7b-instruct-q4_k_m.gguf",
            1_060_000_000,
        ),
        Source(
            "HuggingFaceTB/SmolLM2-1.7B-Instruct",
            "model.safetensors",
            3_422_777_952,
            "31b70e2e869a7173562077fd711b654946d38674",
            "Q4_0",
        ),
    ),
)
TINY = Entry(
    "local/tiny",
    "SmolLM2 135M",
    "For tests; its prose is nonsense",
    size=144_810_496,
    cache_per_token=17_640,
    longest_context=8192,
    sources=(
        Source(
            "HuggingFaceTB/SmolLM2-135M-Instruct",
            "model.safetensors",
            269_060_552,
            "12fd25f77366fa6b3b4b768ec3050bf629380bac",
            "Q8_0",
        ),
    ),
)
ENTRIES = (STRONG, MODEST, TINY)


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
    if machine.is_quick() and (machine.total_memory() or 0) >= 1.8 * STRONG.memory():
        suited: tuple[Entry, ...] = (STRONG, MODEST)
    else:
        suited = (MODEST,)
    # What is already here wins, so that Duet starts offline.
    return tuple(entry for entry in (*suited, STRONG) if entry.is_downloaded)[:1] or suited


def in_bytes(size: float) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"
