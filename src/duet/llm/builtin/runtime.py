"""Starts and stops the process that runs a model."""

import importlib.util
import os
import secrets
import signal
from dataclasses import asdict
from pathlib import Path
from threading import Event, Lock

from duet.core.errors import Cancelled
from duet.core.text import shorten
from duet.llm.builtin import caches, machine
from duet.llm.builtin.catalogue import Tuning
from duet.llm.builtin.child import Child
from duet.llm.types import ModelError
from duet.llm.waiting import POLL

_USE_A_SERVER = "Choose another partner: a server such as Ollama, a provider, or no model."
MISSING = (
    "The built-in model's runtime, xllamacpp, is not installed: it has no build for some systems. "
    + _USE_A_SERVER
)
_ILLEGAL_INSTRUCTION = (-signal.SIGILL, 0xC000001D)  # As POSIX and Windows report it.


def require() -> None:
    """Before anything is downloaded for it."""
    if not is_installed():
        raise ModelError(MISSING)


def is_installed() -> bool:
    return importlib.util.find_spec("xllamacpp") is not None


class Runtime:
    def __init__(self, try_gpu: bool = True) -> None:
        self.key = secrets.token_urlsafe(24)
        self._helper: Child | None = None
        self._try_gpu = try_gpu
        self.is_closed = False
        self._lock = Lock()

    @property
    def is_started(self) -> bool:
        return self._helper is not None and self._helper.exit_code is None

    @property
    def address(self) -> str | None:
        helper = self._helper
        return helper.news.get("address") if helper and helper.exit_code is None else None

    @property
    def gpu(self) -> str:
        """The one in use, if any."""
        return str(self._helper.news.get("gpu", "")) if self._helper else ""

    def start(self, path: Path, context: int, tuning: Tuning) -> Child:
        """Begin to load, unless it is loading or loaded. One that has died is started again."""
        with self._lock:
            if self.is_closed:
                raise Cancelled
            if self._helper is None or not self.is_started:
                room = machine.threads()
                orders = {
                    "path": str(path),
                    "key": self.key,
                    "cache_size": tuning.cache_size(context),
                    **asdict(tuning),
                    # Beyond a few, half of the threads are usually twins or slow ones.
                    "threads": tuning.threads or max(min(room, 4), min(room // 2, 16)),
                    "caches": f"{caches.folder()}{os.sep}",
                    "gpu": self._try_gpu,
                }
                self._helper = Child("duet.llm.builtin.serve", orders)
            return self._helper

    def load(self, path: Path, context: int, tuning: Tuning, cancel: Event) -> str:
        """The server's address. Cancelling leaves it loading, for the next call."""
        helper = self.start(path, context, tuning)
        while "address" not in helper.news:
            if helper.ended.wait(POLL) and self._helper is helper:
                if not helper.news.get("gpu"):
                    raise _why_not(path, helper)
                self._try_gpu = False
            if cancel.is_set() or self._helper is None:
                raise Cancelled
            if helper.ended.is_set():
                helper = self.start(path, context, tuning)
        return str(helper.news["address"])

    def close(self) -> None:
        """Stop the process, for good."""
        with self._lock:
            self.is_closed = True
            helper, self._helper = self._helper, None
        if helper:
            helper.stop()


def _why_not(path: Path, helper: Child) -> ModelError:
    said = " ".join([*helper.last_words, helper.news.get("error", "")])
    if "libgomp" in said:
        return ModelError(
            "The built-in model needs the system library libgomp. Install it, then try again.",
            how="Run `sudo apt install libgomp1` or `sudo dnf install libgomp`.",
        )
    if "DLL load failed" in said or helper.exit_code == 0xC0000135:
        return ModelError(
            "The built-in model needs Microsoft's Visual C++ runtime. Install it, then try again.",
            how="Run `winget install Microsoft.VCRedist.2015+.x64`.",
        )
    if helper.exit_code in _ILLEGAL_INSTRUCTION:
        return ModelError(f"This processor is too old for the built-in model. {_USE_A_SERVER}")
    if helper.news.get("kind") in ("ImportError", "ModuleNotFoundError"):
        cause = shorten(said, 200)
        return ModelError(f"The model runtime would not start: {cause}. {_USE_A_SERVER}")
    if helper.exit_code == -9 or "alloc" in said:
        return ModelError(
            f"There is not enough memory to load {path.name}. "
            "Close other programs, or choose a smaller model.",
            how="A smaller --context needs less, too.",
        )
    cause = f" ({shorten(helper.last_words[0], 160)})" if helper.last_words else ""
    return ModelError(
        f"Could not load {path}{cause}. It may be damaged, or too new a kind of model. "
        "Delete it and download it again."
    )
