"""What `duet generate` says while it runs: paths on standard output, all else on standard error."""

import sys
import time
from pathlib import Path

from duet.cli.status import StatusLine, agreed_to
from duet.core.errors import Cancelled, DuetError
from duet.core.text import printable
from duet.export import NotOurs
from duet.session.batch import planning, progress
from duet.session.batch.runner import Runner, Totals
from duet.session.batch.self_play import Batch
from duet.session.plan import Plan

_SECONDS_BETWEEN_LINES = 10
_AGAIN = "Every step is saved: run the same command again to go on."


class ProgressReport:
    def __init__(self, count: int) -> None:
        self._count = count
        self._line, self._shown = StatusLine(), ""
        self._began = self._logged = time.monotonic()

    def tick(self, totals: Totals) -> None:
        now = time.monotonic()
        line = progress.line(totals, self._count, now - self._began)
        if line != self._shown and (
            sys.stderr.isatty() or now - self._logged > _SECONDS_BETWEEN_LINES
        ):
            self._logged, self._shown = now, line
            self._line.status(line)

    def wrote(self, path: Path) -> None:
        self._clear()
        print(printable(str(path)), flush=True)

    def failed(self, name: str, error: DuetError) -> None:
        self.say(f"{name} failed: {error}")

    def say(self, text: str) -> None:
        self._clear()
        print(printable(text), file=sys.stderr)

    def sum_up(self, totals: Totals) -> None:
        self.say(progress.summary(totals, self._count, time.monotonic() - self._began))

    def _clear(self) -> None:
        self._shown = ""
        self._line.status("")


def run_batch(batch: Batch, plan: Plan, count: int, jobs: int | None) -> bool:
    """True if every session was written."""
    batch, first, notices = planning.prepare(batch, plan, count, jobs)
    for notice in notices:
        print(printable(notice), file=sys.stderr)
    if not agreed_to(batch.models.values()):
        raise DuetError("Nothing was played. For dice and choices alone, add --model none.")

    report = ProgressReport(count)
    runner = Runner(batch, report)
    try:
        runner.run(planning.headers(first, count, report.say))
    except KeyboardInterrupt:
        report.sum_up(runner.totals)
        report.say(f"Stopped. {_AGAIN}")
        raise Cancelled from None
    totals = runner.totals
    report.sum_up(totals)
    try:
        if index := runner.write_index():
            report.say(f"The index is {index}")
    except NotOurs as error:
        report.say(f"No index was written. {error}")
    if totals.stopped and totals.seen < count:
        report.say(totals.stopped)
    if totals.unfinished:
        report.say(_AGAIN)
    return totals.played + totals.kept == count
