"""How long to wait for a server, and between tries."""

import math
import random
import time
from dataclasses import dataclass
from threading import Event, Lock, RLock

from duet.core.errors import Cancelled
from duet.llm.types import Watcher

POLL = 0.05


@dataclass(frozen=True, slots=True)
class Patience:
    """Seconds, but for the counts of tries."""

    first_word: float = 120
    next_word: float = 60
    whole_reply: float = 600
    tries: int = 5
    rate_limited_tries: int = 10
    silent_tries: int = 2
    first_pause: float = 0.5
    longest_pause: float = 120

    def pause(self, tries: int) -> float:
        return min(self.first_pause * 2.5 ** (tries - 1), 30) * random.uniform(1, 1.25)


HOSTED = Patience()
# A model on someone's own computer may take minutes to load, and to read a long prompt.
SELF_RUN = Patience(first_word=600, next_word=120, whole_reply=1800, silent_tries=1)


class Backoff:
    """Closed by a rate limit, for every thread that shares a model."""

    def __init__(self) -> None:
        self._opens, self._reason = 0.0, ""
        self._lock = Lock()

    def close_for(self, seconds: float, reason: str) -> None:
        with self._lock:
            self._opens, self._reason = max(self._opens, time.monotonic() + seconds), reason

    def wait(self, watcher: Watcher, cancel: Event) -> None:
        while (left := self._opens - time.monotonic()) > 0:
            count_down(left, self._reason, watcher, cancel)


def count_down(seconds: float, reason: str, watcher: Watcher, cancel: Event) -> None:
    end = time.monotonic() + seconds
    try:
        while (left := end - time.monotonic()) > 0:
            watcher.status(f"Trying again in {math.ceil(left)} s. {reason}")
            if cancel.wait(left % 1 or 1):
                raise Cancelled
    finally:
        watcher.status("")


def acquire(lock: "Lock | RLock", cancel: Event) -> None:
    while not lock.acquire(timeout=POLL):
        if cancel.is_set():
            raise Cancelled


class Unwatched:
    """A Watcher for work that nobody sees."""

    def words(self, text: str) -> None:
        pass

    def withdraw(self) -> None:
        pass

    def status(self, message: str, share: float | None = None) -> None:
        pass
