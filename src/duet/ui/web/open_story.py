"""Keeps one story open at most, since the built-in model is too large to load twice."""

import time
from collections.abc import Sequence
from pathlib import Path
from threading import Event, RLock, Thread

from duet.core.errors import DuetError
from duet.core.text import shorten
from duet.home import paths
from duet.session.consent import Consent
from duet.session.models import ModelOptions
from duet.session.opening import Opening
from duet.session.plan import Plan
from duet.story import library
from duet.ui.web.story_worker import Closed, StoryWorker

PATIENCE_SECONDS = 20.0
_HANG_UP_SECONDS = 1.5
PUT_AWAY = "This story has been put away, and is saved."


class NoSuchStory(DuetError):
    def __init__(self, name: str) -> None:
        super().__init__(f"There is no story called “{shorten(name, 60)}”. See the library.")


class Unconfirmed(DuetError):
    """Send the request again with `notices` as agreed."""

    def __init__(self, notices: list[str]) -> None:
        super().__init__(" ".join(notices))
        self.notices = notices


def log_of(name: str) -> Path:
    """Unlike `library.find`, this takes no path, so a page reaches only the library."""
    for path in paths.stories().glob(f"[!.]*{library.SUFFIX}"):
        if path.stem == name:
            return path
    raise NoSuchStory(name)


class OpenStory:
    """A story that no page has watched for `patience` seconds is closed, to free it."""

    def __init__(self, options: ModelOptions, patience: float = PATIENCE_SECONDS) -> None:
        self.options, self._patience = options, patience
        self._consent = Consent()
        self._lock, self._stopped = RLock(), Event()
        self._worker: StoryWorker | None = None
        self._visits = 0
        Thread(target=self._keep_watch, name="open story", daemon=True).start()

    def worker(self, name: str) -> StoryWorker:
        worker = self._worker
        if worker is None or worker.name != name:
            raise Closed
        return worker

    def open(self, name: str, spec: str = "") -> None:
        with self._lock:
            self._visits += 1
            if self._worker and self._worker.name == name:
                self._worker.view.feed.expect_a_page()
                return
            with Opening() as opening:
                opening.resume(log_of(name), self.options, spec)
                self._start(opening)

    def begin(self, plan: Plan, spec: str, agreed: Sequence[str]) -> str:
        """Asks before there is a log: a story that names its model resumes without asking."""
        with self._lock, Opening() as opening:
            opening.begin(plan, self.options, spec)
            notices = [notice.text for notice in self._consent.pending(opening.models.values())]
            if not set(notices) <= set(agreed):
                raise Unconfirmed(notices)
            self._consent.agree(notices)
            self._visits += 1
            return self._start(opening).name

    def release(self, name: str) -> Path:
        """A story's log, which is no longer open here."""
        with self._lock:
            if self._worker and self._worker.name == name:
                self._put_away(PUT_AWAY)
            return log_of(name)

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
            self._put_away("Duet has stopped, and the story is saved. To go on, run: duet serve")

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
        if self._worker and self._worker.view.feed.unwatched_for > seconds:
            self._put_away(PUT_AWAY)
