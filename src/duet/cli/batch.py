"""What `duet generate` says while it runs: paths on standard output, all else on standard error."""

import sys
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import typer

from duet.cli.status import StatusLine
from duet.core.errors import Cancelled, DuetError
from duet.core.text import counted, printable
from duet.export import NotOurs
from duet.llm.types import Model
from duet.session.batch import cores, progress, search
from duet.session.batch.runner import Runner, Tally
from duet.session.batch.self_play import Batch
from duet.session.plan import Plan, make_header
from duet.story.records import Header

_SECONDS_BETWEEN_LINES = 10
_AGAIN = "Every step is saved: run the same command again to go on."


class ProgressReport:
    def __init__(self, count: int) -> None:
        self._count = count
        self._line, self._shown = StatusLine(), ""
        self._began = self._logged = time.monotonic()

    def tick(self, tally: Tally) -> None:
        now = time.monotonic()
        line = progress.line(tally, self._count, now - self._began)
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

    def sum_up(self, tally: Tally) -> None:
        self.say(progress.summary(tally, self._count, time.monotonic() - self._began))

    def _clear(self) -> None:
        self._shown = ""
        self._line.status("")


def run_batch(batch: Batch, plan: Plan, count: int, jobs: int | None) -> bool:
    """True if every session was written."""
    first, notices = make_header(plan, batch.models)
    models = list(dict.fromkeys(batch.models.values()))
    processes = not models and count >= cores.WORTH_IT
    batch = replace(batch, jobs=jobs or 1)
    if processes:
        batch = replace(batch, jobs=min(jobs or count, cores.available()))
    elif batch.jobs > 1 and not all(model.abilities.parallel_stories for model in models):
        # Sessions would push each other out of its one prompt cache.
        batch = replace(batch, jobs=1)
        notices.append("The built-in model plays one session at a time. --jobs needs a server.")
    notices += (f"Playing with {model.description}." for model in models)
    if not models:
        notices.append("No model: the sessions have dice and choices, without prose.")
    for notice in notices:
        print(printable(notice), file=sys.stderr)
    _ask_first(models)

    report = ProgressReport(count)
    runner = Runner(batch, report)
    try:
        runner.run(islice(_headers(first, count, report), count), processes and batch.jobs > 1)
    except KeyboardInterrupt:
        report.sum_up(runner.tally)
        report.say(f"Stopped. {_AGAIN}")
        raise Cancelled from None
    tally = runner.tally
    report.sum_up(tally)
    try:
        if index := runner.write_index():
            report.say(f"The index is {index}")
    except NotOurs as error:
        report.say(f"No index was written. {error}")
    if tally.stopped and tally.seen < count:
        report.say(tally.stopped)
    if tally.unfinished:
        report.say(_AGAIN)
    return tally.played + tally.kept == count


def _headers(first: Header, count: int, report: ProgressReport) -> Iterator[Header]:
    if not first.scripted:
        yield from (first.model_copy(update={"seed": first.seed + n}) for n in range(count))
        return
    for found in search.teaching_games(first):
        turns = counted(found.turns or 0, "turn")
        report.say(f"Found seed {found.seed}: its dice show the main rules in {turns}.")
        yield found


def _ask_first(models: Iterable[Model]) -> None:
    """Before a download, or money that the user did not ask to spend. A script is only told."""
    found = (text for m in models for text in (m.download_notice(), m.spend_notice()) if text)
    for notice in found:
        print(printable(notice), file=sys.stderr)
        at_terminal = sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()
        if at_terminal and not typer.confirm("Go on?", default=True, err=True):
            raise DuetError("Nothing was played. For dice and choices alone, add --model none.")
