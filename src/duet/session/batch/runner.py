"""Many sessions at once. Only a few are ever in hand, however many are asked for."""

import re
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from threading import Event
from typing import Protocol

from duet import export
from duet.core.errors import DuetError
from duet.export import index
from duet.home.files import DiskError
from duet.llm.budget import describe
from duet.llm.types import ModelError, OverBudget, Refusal, Usage
from duet.partner.perform import Nobody, Partner
from duet.partner.plan import Table
from duet.session import processes
from duet.session.batch import cores, self_play
from duet.session.batch.self_play import Batch, Written
from duet.session.faults import in_a_terminal
from duet.story.records import Header
from duet.story.story import Story

FAILURES_IN_A_ROW = 5
"""After so many, the fault is the server's or the disk's, and no more sessions are begun."""
_TICK = 0.2


@dataclass(slots=True)
class Totals:
    played: int = 0
    kept: int = 0
    """Finished by an earlier run."""
    failed: int = 0
    unfinished: int = 0
    """The failures that another run can take up."""
    spent: Usage = field(default_factory=Usage)
    """In this run."""
    status: str = ""
    """What the model is busy with, such as a download or a rate limit."""
    stopped: str = ""
    """Why some sessions were not begun."""

    @property
    def seen(self) -> int:
        return self.played + self.kept + self.failed


class Report(Protocol):
    """Called only on the thread that runs the batch."""

    def tick(self, totals: Totals) -> None: ...

    def wrote(self, path: Path, session: Written, totals: Totals) -> None: ...

    def say(self, text: str) -> None: ...


class Runner(Nobody):
    def __init__(self, batch: Batch, report: Report) -> None:
        self.totals, self._notices, self._said = Totals(), dict[str, None](), 0
        self._batch, self._report = batch, report
        self._cancel = Event()
        self._running: dict[Future[Written], Header] = {}
        self._partners: dict[int, Partner] = {}
        self._spent = Usage()
        self._written: dict[str, Written] = {}
        self._in_a_row = 0

    def run(self, first: Header, headers: Iterable[Header]) -> None:
        """`headers` differ from `first` only in their seeds and turns."""
        batch, jobs, apart = self._batch, self._batch.jobs, self._batch.processes
        play = partial(self_play.run, seat=self._seat, cancel=self._cancel)
        in_hand = 2 * jobs if apart else jobs
        with processes.pool(jobs, batch, first) if apart else ThreadPoolExecutor(jobs) as pool:
            try:
                for header in self._until_stopped(iter(headers)):
                    if apart:
                        job = pool.submit(cores.run, header.seed, header.turns)
                    else:
                        job = pool.submit(play, batch, header)
                    self._running[job] = header
                    self._collect(leave=in_hand - 1)
                self._collect(leave=0)
            finally:
                self._cancel.set()  # After Ctrl-C, each worker saves and returns.

    def status(self, message: str, share: float | None = None) -> None:
        self.totals.status = message if share is None else f"{message}: {share:.0%}"

    def notice(self, text: str) -> None:
        self._notices[text] = None

    def write_index(self) -> Path | None:
        """Lists every session in the folder, so that batches and machines add up."""
        sessions = list(self._sessions())
        if not sessions:
            return None
        spent = describe(sum((each.spent for each in sessions), Usage()))
        format = "html" if self._batch.format == "html" else "md"
        path = self._batch.folder / f"index.{format}"
        content = index.render([each.row for each in sessions], spent, format)
        export.write(path, content, self._batch.force)
        return path

    def _until_stopped(self, headers: Iterator[Header]) -> Iterator[Header]:
        try:
            while not self.totals.stopped and (header := next(headers, None)):
                yield header
        except DuetError as error:  # No more seeds were found: finish the sessions in hand.
            self.totals.stopped = in_a_terminal(error)

    def _seat(self, story: Story) -> Partner:
        batch = self._batch
        table = Table(story, keep_out=batch.keep_out, replies=batch.replies)
        partner = Partner(table, batch.models, self, self._cancel)
        self._partners[story.header.seed] = partner
        return partner

    def _collect(self, leave: int) -> None:
        while len(self._running) > leave:
            for job in wait(self._running, _TICK, FIRST_COMPLETED).done:
                self._take(job, self._running.pop(job))
            self._add_up()
            for text in list(self._notices)[self._said :]:  # Each once, from any session.
                self._report.say(text)
                self._said += 1
            self._report.tick(self.totals)

    def _add_up(self) -> None:
        in_hand = (partner.caller.usage for partner in self._partners.copy().values())
        self.totals.spent = sum(in_hand, self._spent)

    def _take(self, job: Future[Written], header: Header) -> None:
        if partner := self._partners.pop(header.seed, None):
            self._spent += partner.caller.usage
            self._add_up()
        try:
            written = job.result()
        except (DuetError, OSError) as error:
            log = self._batch.log_of(header)
            self._fail(log.stem, DiskError(log, error) if isinstance(error, OSError) else error)
            return
        self._in_a_row = 0
        self._written[written.row.name] = written
        self.totals.played += written.played
        self.totals.kept += not written.played
        self._report.wrote(self._batch.folder / written.row.file, written, self.totals)

    def _fail(self, name: str, error: DuetError) -> None:
        self.totals.failed += 1
        self.totals.unfinished += isinstance(error, ModelError | DiskError)
        self._report.say(f"{name} failed: {in_a_terminal(error)}")
        if isinstance(error, OverBudget):
            self.totals.stopped = "The budget allows no more."
        elif isinstance(error, ModelError | DiskError) and not isinstance(error, Refusal):
            self._in_a_row += 1
            if self._in_a_row >= FAILURES_IN_A_ROW + self._batch.jobs - 1:
                self.totals.stopped = f"{self._in_a_row} sessions failed in a row."

    def _sessions(self) -> Iterator[Written]:
        names = (log.stem for log in self._batch.folder.glob("*-*.jsonl"))
        seeds = (re.fullmatch(r"(.+?)-(-?[0-9]+)", name) for name in names)
        for found in sorted(filter(None, seeds), key=lambda name: (name[1], int(name[2]))):
            if written := self._written.get(found[0]) or self._earlier(found[0]):
                yield written

    def _earlier(self, name: str) -> Written | None:
        log = self._batch.folder / f"{name}.jsonl"
        files = (log.with_suffix(f".{format}") for format in (self._batch.format, *export.FORMATS))
        try:
            return self_play.written(Story.read(log), next(filter(Path.exists, files), log).name)
        except DuetError:
            return None  # Not a story. If this batch needed it, that has been reported.
