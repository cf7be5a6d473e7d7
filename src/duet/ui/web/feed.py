"""What every page on a story shows now, and each change to it, as server-sent events."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Mapping
from threading import Lock

from sse_starlette import JSONServerSentEvent

LATEST_STEPS = 160
"""A long story opens at its last steps, until the reader asks for the whole."""
_END = b""


def event(name: str, data: object) -> bytes:
    return JSONServerSentEvent(data, event=name, retry=1000).encode()


class Feed:
    """Written by the story's thread. A page that joins late is first brought up to date."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._pages: list[Callable[[bytes], object]] = []
        self._left_at = time.monotonic()
        self._steps: list[str] = []
        """The HTML of each step on the branch."""
        self._parts: dict[str, object] = {}
        self._words: list[str] = []
        self._farewell = b""

    @property
    def unwatched_for(self) -> float:
        return 0 if self._pages else time.monotonic() - self._left_at

    def expect_a_page(self) -> None:
        self._left_at = time.monotonic()

    def show(self, part: str, data: object) -> None:
        with self._lock:
            if part == "live":
                self._words.clear()
            elif self._parts.get(part) == data:
                return
            self._parts[part] = data
            self._send(event(part, data))

    def words(self, text: str) -> None:
        with self._lock:
            self._words.append(text)
            self._send(event("words", text))

    def steps(self, first: int, steps: list[str]) -> None:
        """The story from step number `first` of the branch to its end."""
        with self._lock:
            old = self._steps
            changed = {
                at: html for at, html in enumerate(steps, first) if old[at : at + 1] != [html]
            }
            if not old:
                self._steps = steps
                self._send(self._first_steps(whole=False))
            elif changed or len(old) != first + len(steps):
                old[first:] = steps
                self._send(self._steps_event(changed))

    def close(self, why: str) -> None:
        with self._lock:
            self._farewell = event("closed", why)
            self._send(self._farewell)
            self._send(_END)

    async def stream(self, whole: bool) -> AsyncIterator[bytes]:
        queue: asyncio.Queue[bytes] = asyncio.Queue()
        loop = asyncio.get_running_loop()

        def send(text: bytes) -> None:
            loop.call_soon_threadsafe(queue.put_nowait, text)

        with self._lock:
            self._pages.append(send)
            for text in (self._farewell, _END) if self._farewell else (self._so_far(whole),):
                queue.put_nowait(text)
        try:
            while text := await queue.get():
                yield text
        finally:
            with self._lock:
                self._pages.remove(send)
                self._left_at = time.monotonic()

    def _so_far(self, whole: bool) -> bytes:
        events = [self._first_steps(whole)]
        events += [event(part, data) for part, data in self._parts.items()]
        events += [event("words", "".join(self._words))] if self._words else []
        return b"".join(events)

    def _first_steps(self, whole: bool) -> bytes:
        first = 0 if whole else max(len(self._steps) - LATEST_STEPS, 0)
        return self._steps_event(dict(enumerate(self._steps[first:], first)), first=first)

    def _steps_event(self, changed: Mapping[int, str], **more: int) -> bytes:
        return event("steps", {"length": len(self._steps), "changed": changed, **more})

    def _send(self, text: bytes) -> None:
        for send in self._pages:
            send(text)
