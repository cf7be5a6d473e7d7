"""The one way in to an open story. Its Sitting is handed only to jobs, which run on one thread.

Other threads share just the state under `_gate`, the feed with its own lock, and two Events.
"""

import secrets
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future, ThreadPoolExecutor
from threading import Lock
from typing import TypeVar

from duet.core.errors import DuetError
from duet.session.consent import Consent
from duet.session.faults import in_words
from duet.session.opening import Opening
from duet.story.loop import Stale
from duet.ui.web.sitting import Sitting

T = TypeVar("T")


class Busy(DuetError):
    def __init__(self) -> None:
        super().__init__("Your partner is still at work. Wait a moment, or press Stop.")


class Closed(DuetError):
    def __init__(self) -> None:
        super().__init__("This story has been put away. Reload the page to go on with it.")


class StoryWorker:
    def __init__(self, opening: Opening, consent: Consent) -> None:
        self._sitting = sitting = Sitting(opening, consent)
        story = sitting.session.story
        self.name, self.identity, self.game = story.name, story.header.identity, story.game
        self.feed, self._waiting = sitting.view.feed, sitting.view.waiting
        self._cancel, self._stop_for_good = sitting.session.cancel, sitting.session.stop_for_good
        self._thread, self._nonce = ThreadPoolExecutor(1, "story"), secrets.token_hex(4)
        self._gate = Lock()
        self._ticket = ""
        """Names what the pages show. One action may use it; it is empty while that runs."""
        self._closing = False
        self._thread.submit(self._go_on, sitting)

    def act(self, ticket: str, job: Callable[[Sitting], object]) -> Future[None]:
        """Done when `job` is. Play goes on after that, and the pages hear of it."""
        done: Future[None] = Future()
        done.set_running_or_notify_cancel()  # A dropped connection must not cancel it.

        def run(sitting: Sitting) -> None:
            try:
                sitting.view.show_notices([])
                sitting.attempt(lambda: job(sitting))
            except Exception as error:
                self._go_on(sitting)  # First, so that the question can be answered again at once.
                done.set_exception(error)
            else:
                done.set_result(None)
                self._go_on(sitting)

        with self._gate:
            if self._closing:
                raise Closed
            if not ticket or ticket != self._ticket:
                raise Busy if self._waiting.is_set() else Stale
            self._cancel.clear()  # A Stop that came too late is not for this action.
            self._ticket = ""
            self._thread.submit(run, self._sitting)
        return done

    def look(self, read: Callable[[Sitting], T]) -> Future[T]:
        if self._waiting.is_set():
            raise Busy
        return self._submit(read)

    def events(self, whole: bool) -> AsyncIterator[bytes]:
        if whole:
            self._submit(lambda sitting: sitting.view.draw_whole())
        return self.feed.stream(whole)

    def typing(self, ticket: str, draft: str) -> None:
        with self._gate:
            if ticket and ticket == self._ticket and not self._closing:
                self._thread.submit(Sitting.read_ahead, self._sitting, draft)

    def stop(self) -> None:
        with self._gate:
            if not self._ticket:
                self._cancel.set()

    def close(self, why: str) -> None:
        with self._gate:
            self._closing = True
            self._stop_for_good()
            self._thread.submit(lambda: self._sitting.session.close())
        self.feed.close(why)
        self._thread.shutdown()

    def _submit(self, job: Callable[[Sitting], T]) -> Future[T]:
        with self._gate:
            if self._closing:
                raise Closed
            return self._thread.submit(job, self._sitting)

    def _go_on(self, sitting: Sitting) -> None:
        with self._gate:
            if self._closing:
                return
        try:
            sitting.play_on()
            ticket = f"{self._nonce}.{sitting.session.head}.{sitting.session.story.revision}"
            with self._gate:
                self._ticket = ticket
            sitting.show(ticket)
        except Exception as error:  # No request is waiting to report it.
            self.feed.close(in_words(error))
