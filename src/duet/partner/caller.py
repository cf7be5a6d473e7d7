"""Calls to a model: their seeds, their cost, and the replies that were begun ahead."""

from collections.abc import Callable, Collection
from dataclasses import asdict, replace
from queue import SimpleQueue
from threading import Event, Lock

from duet.core.dice import draw
from duet.llm.types import Model, Request, Usage, Watcher
from duet.partner.prefetched_reply import PrefetchedReply
from duet.story.records import Spent
from duet.story.story import Story


class Caller:
    """Safe on any thread, but for `save_spending`, which writes to the story."""

    def __init__(self, story: Story) -> None:
        self.usage = Usage()
        self.faults: SimpleQueue[Exception] = SimpleQueue()
        """Duet's own, met on other threads. The session reports them."""
        self._story = story
        self._unsaved: SimpleQueue[Usage] = SimpleQueue()
        self._lock = Lock()
        self._begun: dict[Request, PrefetchedReply] = {}

    def complete(self, model: Model, request: Request, watcher: Watcher, cancel: Event) -> str:
        with self._lock:
            begun = self._begun.pop(request, None)
        if begun is None:
            self.keep_only(())
        reply = begun.follow(watcher, cancel) if begun else None
        return reply or model.complete(self._seeded(request), watcher, cancel, self.spend)

    def begin(self, model: Model, request: Request, then: Callable[[], None]) -> bool:
        """Start on a reply that may be wanted. False if it is already begun."""
        seeded = self._seeded(request)
        with self._lock:
            if request in self._begun:
                return False
            self._begun[request] = PrefetchedReply(
                lambda watcher, cancel: model.complete(seeded, watcher, cancel, self.spend),
                then,
                self.faults.put,
            )
        return True

    def finished(self, request: Request) -> str | None:
        """The reply to a request that was begun ahead, once it is whole."""
        with self._lock:
            return self._begun[request].reply if request in self._begun else None

    def keep_only(self, wanted: Collection[Request]) -> None:
        """Drop every other reply that was begun ahead."""
        with self._lock:
            for request in self._begun.keys() - wanted:
                self._begun.pop(request).cancel.set()

    @property
    def busy(self) -> bool:
        with self._lock:
            return any(not each.ended.is_set() for each in self._begun.values())

    def spend(self, usage: Usage) -> None:
        self._unsaved.put(usage)

    def save_spending(self) -> None:
        total = Usage()
        while not self._unsaved.empty():
            total += self._unsaved.get()
        if total != Usage():
            self.usage += total
            self._story.note(Spent(**asdict(total)))

    def _seeded(self, request: Request) -> Request:
        calls = self._story.notes.spent.calls + self._unsaved.qsize()
        return replace(request, seed=draw(self._story.header.seed, "call", calls, below=2**31))
