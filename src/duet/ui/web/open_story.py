"""Keeps one story open at most, since the built-in model is too large to load twice."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from threading import Event, RLock, Thread
from typing import Protocol

from duet.core.errors import DuetError
from duet.core.text import shorten
from duet.home import paths, settings
from duet.llm.types import Model
from duet.session.plan import Plan, make_header
from duet.story import library
from duet.story.records import ModelName
from duet.story.story import Story
from duet.ui.web.story_worker import Closed, StoryWorker, unagreed

PATIENCE_SECONDS = 20.0
_HANG_UP_SECONDS = 1.5
PUT_AWAY = "This story has been put away, and is saved."


class Chooser(Protocol):
    def __call__(self, spec: str, kept: dict[str, ModelName] | None = None) -> dict[str, Model]:
        """The models by seat. An empty `spec` is the usual choice, or a resumed story's own."""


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

    def __init__(self, choose: Chooser, patience: float = PATIENCE_SECONDS) -> None:
        self.choose, self._patience = choose, patience
        self._agreed: set[str] = set()
        self._lock, self._stopped = RLock(), Event()
        self._story_worker: StoryWorker | None = None
        self._visits = 0
        Thread(target=self._keep_watch, name="host", daemon=True).start()

    def worker(self, name: str) -> StoryWorker:
        worker = self._story_worker
        if worker is None or worker.name != name:
            raise Closed
        return worker

    def open(self, name: str, spec: str = "") -> None:
        with self._lock:
            self._visits += 1
            if self._story_worker and self._story_worker.name == name:
                self._story_worker.view.feed.expect_a_page()
                return
            story = Story.open(log_of(name))
            with _closed_on_failure(story):
                self._sit(story, self.choose(spec, story.notes.models))

    def begin(self, plan: Plan, spec: str, agreed: Sequence[str]) -> str:
        """Asks before there is a log: a story that names its model resumes without asking."""
        with self._lock:
            models = self.choose(spec)
            if not set(notices := unagreed(models.values(), self._agreed)) <= set(agreed):
                raise Unconfirmed(notices)
            self._agreed.update(notices)
            header, notices = make_header(plan, models)
            story = Story.create(library.new_path(header.title), header)
            with _closed_on_failure(story):
                self._sit(story, models, notices)
            self._visits += 1
            return story.name

    def release(self, name: str) -> Path:
        """A story's log, which is no longer open here."""
        with self._lock:
            if self._story_worker and self._story_worker.name == name:
                self._put_away(PUT_AWAY)
            return log_of(name)

    def leave(self) -> None:
        """The player is in the library. A story that another tab shows stays open."""
        # The story's own page may not have hung up yet.
        visits, deadline = self._visits, time.monotonic() + _HANG_UP_SECONDS
        while time.monotonic() < deadline:
            with self._lock:
                if self._story_worker is None or visits != self._visits:
                    return
                self._put_away_unwatched(0)
            time.sleep(0.05)

    def close(self) -> None:
        self._stopped.set()
        with self._lock:
            self._put_away("Duet has stopped, and the story is saved. To go on, run: duet serve")

    def _sit(self, story: Story, models: Mapping[str, Model], notices: Sequence[str] = ()) -> None:
        if self._stopped.is_set():
            raise Closed
        keep_out = settings.load().keep_out
        self._put_away("Another story is on the table now. This one is saved.")
        self._story_worker = StoryWorker(story, models, keep_out, self._agreed, notices)

    def _put_away(self, why: str) -> None:
        worker, self._story_worker = self._story_worker, None
        if worker:
            worker.close(why)

    def _keep_watch(self) -> None:
        while not self._stopped.wait(self._patience / 10):
            with self._lock:
                self._put_away_unwatched(self._patience)

    def _put_away_unwatched(self, seconds: float) -> None:
        if self._story_worker and self._story_worker.view.feed.unwatched_for > seconds:
            self._put_away(PUT_AWAY)


@contextmanager
def _closed_on_failure(story: Story) -> Iterator[None]:
    try:
        yield
    except BaseException:
        story.close()
        raise
