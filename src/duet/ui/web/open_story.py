"""Keeps one story open at most, since the built-in model is too large to load twice."""

import contextlib
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from threading import Event, RLock, Thread

from duet.core.errors import DuetError
from duet.core.text import printable, shorten
from duet.home import paths
from duet.session import setup
from duet.session.consent import Consent
from duet.session.models import ModelOptions, names_of
from duet.session.opening import Opening, for_a_new_story
from duet.session.plan import Plan
from duet.story import library, log
from duet.story.records import EVERY_SEAT
from duet.story.story import Story
from duet.ui.web.story_worker import Closed, StoryWorker

PATIENCE_SECONDS = 20.0
_HANG_UP_SECONDS = 1.5
PUT_AWAY = "This story has been put away, and is saved."


class NoSuchStory(DuetError):
    def __init__(self, name: str) -> None:
        super().__init__(
            f"The story “{shorten(name, 60)}” is not in the library. "
            "If it was removed, you can bring it back there."
        )


class Unconfirmed(DuetError):
    """Send the request again with `notices` as agreed."""

    def __init__(self, notices: list[str]) -> None:
        super().__init__(" ".join(notices))
        self.notices = notices


def log_of(name: str, identity: str = "") -> Path:
    """Unlike `library.find`, this takes no path, so a page reaches only the library.

    With `identity`, it is that story whatever it is called now, and never another of its name.
    """
    logs = paths.stories().glob(f"[!.]*{library.SUFFIX}")
    for path in sorted(logs, key=lambda path: path.stem != name):
        if _identity(path, name, identity) == identity if identity else path.stem == name:
            return path
    raise NoSuchStory(name)


def log_of_key(key: str) -> Path:
    """From a form's value, as `views.key_of` gives it."""
    name, _, identity = key.partition("/")
    return log_of(name, identity)


def _identity(path: Path, name: str, expected: str) -> str:
    """A log that has been damaged since is taken for the one that it is named as."""
    with contextlib.suppress(DuetError):
        return log.header_of(path).identity
    return expected if path.stem == name else ""


class OpenStory:
    """A story that no page has watched for `patience` seconds is closed, to free it."""

    def __init__(self, options: ModelOptions, patience: float = PATIENCE_SECONDS) -> None:
        self.options, self._patience = options, patience
        self._consent = Consent()
        self._lock, self._stopped = RLock(), Event()
        self._worker: StoryWorker | None = None
        self._visits = 0
        self._set_up = False
        """A partner has been kept on the page, and outranks the flags."""
        Thread(target=self._keep_watch, name="open story", daemon=True).start()

    def worker(self, name: str, identity: str = "") -> StoryWorker:
        worker = self._worker
        if worker is None or worker.name != name or identity not in ("", worker.identity):
            raise Closed
        return worker

    def open(self, name: str, identity: str = "") -> StoryWorker:
        with self._lock:
            self._visits += 1
            with contextlib.suppress(Closed):
                return self._expected(self.worker(name, identity))
            path = log_of(name, identity)
            with contextlib.suppress(Closed):
                return self._expected(self.worker(path.stem))
            with Opening() as opening:
                opening.resume(path, self.options, as_chosen=True)
                return self._start(opening)

    def begin(
        self, plan: Plan, spec: str, agreed: Sequence[str], doubts: Sequence[str] = ()
    ) -> StoryWorker:
        """Asks before there is a log: a story that names its model resumes without asking."""
        with self._lock, Opening() as opening:
            opening.begin(plan, self.options, spec.strip(), self._set_up, as_chosen=True)
            notices = [notice.text for notice in self._consent.pending(opening.models.values())]
            asked = [*doubts, *opening.doubts, *notices]
            if not set(asked) <= set(agreed):
                raise Unconfirmed(asked)
            self._consent.agree(notices)
            self._visits += 1
            return self._start(opening)

    def needs_a_partner(self) -> bool:
        return setup.is_due(self.options)

    def partner(self, spec: str = "") -> str:
        """Who would play in a new story, or why nobody can."""
        try:
            if not spec.strip() and self.needs_a_partner():
                return "You choose your partner as you begin."
            model = for_a_new_story(self.options, spec.strip(), self._set_up).get(EVERY_SEAT)
        except DuetError as error:
            return printable(str(error))
        return f"Your partner: {model.description}" if model else "No model: you write every part."

    def picked(self, name: str = "", identity: str = "") -> setup.Picked:
        """Where the chooser opens: at a story's partner, or else at that of new stories."""
        if name:
            return setup.Picked.like(
                Story.read(log_of(name, identity)).notes.models.get(EVERY_SEAT)
            )
        with contextlib.suppress(DuetError):
            if not self.needs_a_partner():
                models = for_a_new_story(self.options, "", self._set_up)
                return setup.Picked.like(names_of(models).get(EVERY_SEAT))
        return setup.Picked("built-in")

    def keep_partner(self, picked: setup.Picked) -> None:
        with self._lock:
            setup.keep(picked, self.options)
            self._consent.agree([setup.notice_of(picked)])
            self._set_up = True

    def reseat(self, name: str, identity: str, picked: setup.Picked) -> StoryWorker:
        """Open a story with another partner. It may be one that would not open with its own."""
        with self._lock, Opening() as opening:
            wanted = setup.remember(picked, self.options)
            self._consent.agree([setup.notice_of(picked)])
            self._visits += 1
            opening.resume(self.release(name, identity), self.options, wanted)
            opening.notices = [setup.FOR_ONE_STORY]
            return self._start(opening)

    def follow_settings(self, new_budget: bool) -> None:
        """A story reads them as it opens."""
        with self._lock:
            self._put_away("The settings have changed. The story is saved.")
            if new_budget:
                before, self.options = self.options.budget, replace(self.options, dollars=None)
                if before and self.options.budget:
                    self.options.budget.spent = before.spent

    def release(self, name: str, identity: str = "") -> Path:
        """A story's log, which is no longer open here."""
        with self._lock:
            path = log_of(name, identity)
            if self._worker and self._worker.name == path.stem:
                self._put_away(PUT_AWAY)
            return path

    def leave(self) -> None:
        """The player is in the library. A story that another tab shows stays open."""
        # The story's own page may not have hung up yet.
        visits, deadline = self._visits, time.monotonic() + _HANG_UP_SECONDS
        while time.monotonic() < deadline:
            with self._lock:
                if self._worker is None or visits != self._visits:
                    return
                self._put_away_unwatched(0)
            time.sleep(0.05)

    def close(self) -> None:
        self._stopped.set()
        with self._lock:
            self._put_away("Duet has stopped, and the story is saved. Start Duet again to go on.")

    def _expected(self, worker: StoryWorker) -> StoryWorker:
        worker.feed.expect_a_page()
        return worker

    def _start(self, opening: Opening) -> StoryWorker:
        if self._stopped.is_set():
            raise Closed
        self._put_away("Another story is on the table now. This one is saved.")
        self._worker = StoryWorker(opening, self._consent)
        return self._worker

    def _put_away(self, why: str) -> None:
        worker, self._worker = self._worker, None
        if worker:
            worker.close(why)

    def _keep_watch(self) -> None:
        while not self._stopped.wait(self._patience / 10):
            with self._lock:
                self._put_away_unwatched(self._patience)

    def _put_away_unwatched(self, seconds: float) -> None:
        if self._worker and self._worker.feed.unwatched_for > seconds:
            self._put_away(PUT_AWAY)
