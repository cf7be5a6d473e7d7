"""One open story. Everything that touches it runs, in order, on its own thread."""

import contextlib
import secrets
from collections.abc import AsyncIterator, Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from threading import Lock
from typing import TypeVar

from duet.core.ask import Ask
from duet.core.errors import Cancelled, DuetError
from duet.core.game import Over
from duet.llm.types import Model, ModelError
from duet.session.consent import Consent
from duet.session.faults import in_words
from duet.session.models import download
from duet.session.opening import Opening
from duet.story.loop import Stale
from duet.ui.web.page_view import PageView

T = TypeVar("T")
Job = Callable[[], object]


class Busy(DuetError):
    def __init__(self) -> None:
        super().__init__("Your partner is still at work. Wait a moment, or press Stop.")


class Closed(DuetError):
    def __init__(self) -> None:
        super().__init__("This story has been put away. Reload the page to go on with it.")


@dataclass(frozen=True, slots=True)
class Halt:
    """Play waits here until the player says how to go on."""

    head: int
    failure: str
    """Empty if the player stopped it."""
    again: Job | None = None
    revision: int = 0
    """`again` is offered only while the story is as it was then."""


class StoryWorker:
    def __init__(self, opening: Opening, consent: Consent) -> None:
        self.view = PageView()
        self.session = self.view.session = opening.start(self.view)
        self.name, self._consent = self.session.story.name, consent
        self._worker = ThreadPoolExecutor(1, "story")
        self._gate, self._nonce = Lock(), secrets.token_hex(4)
        self._ticket = ""
        """Names what the pages show. One action may use it; it is empty while that runs."""
        self._closing = False
        self._wants_a_model = False
        """A finished story asks for no consent until then."""
        self.chose_models = False
        self._halt: Halt | None = None
        self._asked: tuple[int, Ask] | None = None
        self.view.show_notices(self.session.notices)
        self._worker.submit(self._go_on)

    def act(self, ticket: str, job: Job) -> Future[None]:
        """Done when `job` is. Play goes on after that, and the pages hear of it."""
        done: Future[None] = Future()
        done.set_running_or_notify_cancel()  # A dropped connection must not cancel it.
        with self._gate:
            if not ticket or ticket != self._ticket:
                raise Busy if self.view.waiting else Stale
            self.session.cancel.clear()  # A Stop that came too late is not for this action.
            self._submit(lambda: self._run(job, done))
            self._ticket = ""
        return done

    def look(self, read: Callable[[], T]) -> Future[T]:
        if self.view.waiting:
            raise Busy
        return self._submit(read)

    def events(self, whole: bool) -> AsyncIterator[bytes]:
        if whole:
            self._submit(self.view.draw_whole)
        return self.view.feed.stream(whole)

    def typing(self, ticket: str, draft: str) -> None:
        def read_ahead() -> None:
            if ticket == self._ticket and self._question() and not self.unagreed():
                self.session.idle(draft)

        self._submit(read_ahead)

    def stop(self) -> None:
        with self._gate:
            if not self._ticket:
                self.session.cancel.set()

    def close(self, why: str) -> None:
        with self._gate:
            self._closing = True
            self.session.stop_for_good()
            self._worker.submit(self.session.close)
        self.view.feed.close(why)
        self._worker.shutdown()

    def try_again(self) -> None:
        halt, self._halt = self._halt, None
        if halt and halt.again:
            self.attempt(halt.again)

    def attempt(self, job: Job) -> None:
        """If a model fails or is stopped, the page offers to do just this again."""
        try:
            job()
        except (Cancelled, ModelError) as error:
            self._halt_at(error, job)

    def take_over(self) -> None:
        if not self.session.story.finished:
            self._asked = self.session.head, self._question() or self.session.take_over()
        self._halt = None

    def agree(self) -> None:
        self._consent.agree(self.unagreed())

    def unagreed(self) -> list[str]:
        return [notice.text for notice in self._consent.pending(self.session.models.values())]

    def check_agreed(self) -> None:
        if notices := self.unagreed():
            self._wants_a_model = True
            raise DuetError(f"{notices[0]} Agree to that first, or choose another model.")

    def use_models(self, models: Mapping[str, Model]) -> None:
        self.session.use_models(models)
        self._halt = self._asked = None
        self.chose_models = True

    def _submit(self, job: Callable[[], T]) -> Future[T]:
        with contextlib.suppress(RuntimeError):  # It closed in the meantime.
            if not self._closing:
                return self._worker.submit(job)
        raise Closed

    def _question(self) -> Ask | None:
        return self._asked[1] if self._asked and self._asked[0] == self.session.head else None

    def _run(self, job: Job, done: Future[None]) -> None:
        try:
            self.view.show_notices([])
            self.attempt(job)
        except Exception as error:
            self._go_on()  # First, so that the question can be answered again at once.
            done.set_exception(error)
            return
        done.set_result(None)
        self._go_on()

    def _halt_at(self, error: Exception, again: Job | None = None) -> None:
        head, story = self.session.head, self.session.story
        if not isinstance(error, Cancelled):
            self._halt = Halt(head, in_words(error), again, story.revision)
        elif not (self._question() or story.finished):
            self._halt = Halt(head, "", again, story.revision)

    def _go_on(self) -> None:
        if self._closing:
            return
        halt, revision = self._halt, self.session.story.revision
        if halt and (halt.head != self.session.head or (halt.again and halt.revision != revision)):
            self._halt = None
        try:
            self.view.catch_up()
            if not (self._halt or self.session.story.finished or self.unagreed()):
                self._advance()
        except Exception as error:
            self._halt_at(error)
        try:
            self.view.catch_up()
            self._show()
        except Exception as error:  # No request is waiting to report it.
            self.view.feed.close(in_words(error))

    def _advance(self) -> None:
        session = self.session
        if self._question():
            return
        with session.working():
            download(session.models.values(), self.view, session.cancel)
        need = session.advance()
        self._asked = None if isinstance(need, Over) else (session.head, need)

    def _show(self) -> None:
        session, ask = self.session, self._question()
        ticket = f"{self._nonce}.{session.head}.{session.story.revision}"
        with self._gate:
            self._ticket = ticket
        if self._halt:
            writable = isinstance(session.story.head.need, Ask)
            back = "Back to the question" if ask else "Write it myself" if writable else ""
            back = "Leave it as it is" if session.story.finished else back
            self.view.offer("halted", ticket, self._halt.failure, back)
        elif session.story.finished and not (self._wants_a_model and self.unagreed()):
            self.view.offer("finished", ticket)
        elif notices := self.unagreed():
            self.view.offer("consent", ticket, notices)
        elif ask:
            self.view.ask(ask, ticket)
            session.idle()
