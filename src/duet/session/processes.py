"""Work that waits for nothing is made quicker only by more cores. Cheap to import."""

import gc
import multiprocessing
import os
import signal
from concurrent.futures import ProcessPoolExecutor
from threading import Thread
from typing import Any

_OBJECTS_BETWEEN_COLLECTIONS = 20_000

shared: list[Any] = []
"""In a process of a pool, what the pool was made with."""


def pool(jobs: int, *given: Any) -> ProcessPoolExecutor:
    """Each process is sent `given` once, as `shared`: a scenario is slow to send."""
    return ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _begin, given)


def _begin(*given: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to deal with.
    # A game keeps all that it makes until it ends, so searching that for garbage is wasted.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    Thread(target=_end_with_parent, daemon=True).start()
    shared.extend(given)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
