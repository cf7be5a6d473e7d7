"""What `duet generate` says while it runs: paths on standard output, all else on standard error."""

import sys
import time
from collections.abc import Iterator
from pathlib import Path

from duet.cli.status import StatusLine, agreed_to, bar, duration
from duet.core.errors import Cancelled, DuetError
from duet.core.text import counted, listed, printable
from duet.export import NotOurs
from duet.llm.budget import describe, money
from duet.session.batch import planning
from duet.session.batch.runner import Runner, Totals
from duet.session.batch.self_play import Batch, Written
from duet.session.plan import Plan

_SECONDS_BETWEEN_LINES = 10
_AGAIN = "Every step is saved: run the same command again to go on."


class ProgressReport:
    """A bar on a terminal. Elsewhere, a line for each session."""

    def __init__(self, count: int) -> None:
        self._count, self._at_terminal = count, sys.stderr.isatty()
        self._line, self._shown = StatusLine(), ""
        self._began = self._logged = time.monotonic()

    def tick(self, totals: Totals) -> None:
        line, now = totals.status, time.monotonic()
        # A status before any call, such as a download, needs the whole line.
        if self._at_terminal and (totals.spent.calls or not line):
            line = " · ".join(
                filter(None, (bar(totals.seen, self._count), *self._facts(totals), line))
            )
        if line != self._shown and (
            self._at_terminal or now - self._logged > _SECONDS_BETWEEN_LINES
        ):
            self._logged, self._shown = now, line
            self._line.status(line)

    def wrote(self, path: Path, session: Written, totals: Totals) -> None:
        self._clear()
        print(printable(str(path)), flush=True)
        if not self._at_terminal:
            row = session.row
            length = f"{counted(row.turns, 'turn')}, {counted(row.words, 'word')}"
            what = f"{totals.seen}/{self._count} {row.name}: "
            what += length if session.played else "already there"
            self.say(" · ".join((what, *self._facts(totals))))

    def say(self, text: str) -> None:
        self._clear()
        print(printable(text), file=sys.stderr)

    def sum_up(self, totals: Totals) -> None:
        left, took = self._count - totals.seen, duration(time.monotonic() - self._began)
        others = {"already there": totals.kept, "failed": totals.failed, "left to do": left}
        counts = [f"{counted(totals.played, 'session')} written"]
        counts += (f"{number} {what}" for what, number in others.items() if number)
        self.say(f"{listed(counts)}, in {took}: {describe(totals.spent)}.")

    def _facts(self, totals: Totals) -> Iterator[str]:
        spent, left = totals.spent, self._count - totals.seen
        if totals.failed:
            yield f"{totals.failed} failed"
        # Sessions that were only kept say nothing of speed.
        if totals.played and left:
            yield f"about {duration((time.monotonic() - self._began) / totals.played * left)} left"
        if spent.calls:
            yield counted(spent.calls, "call")
            yield (
                money(spent.dollars)
                if spent.dollars
                else f"{spent.tokens_in + spent.tokens_out:,} tokens"
            )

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
        runner.run(first, planning.headers(first, count, report.say))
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
