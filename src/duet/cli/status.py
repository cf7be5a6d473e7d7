"""Progress and questions on standard error, for the commands that use a model outside a story."""

import shutil
import sys
from collections.abc import Collection

import typer

from duet.core.text import printable, shorten
from duet.llm.types import Model
from duet.llm.waiting import Unwatched
from duet.session.consent import Consent, refuse_spending

_BAR = 16


class StatusLine(Unwatched):
    """One line that is rewritten on a terminal; elsewhere, a line for each quarter of the work."""

    def __init__(self) -> None:
        self._last: object = None
        self._width = 0

    def status(self, message: str, share: float | None = None) -> None:
        line = message if share is None else f"{message}: {share:.0%}"
        if sys.stderr.isatty():
            line = shorten(line, shutil.get_terminal_size().columns - 1)
            print(f"\r{' ' * self._width}\r{line}", end="", file=sys.stderr, flush=True)
            self._width = len(line)
        elif message and self._last != (stage := (message, int((share or 0) * 4))):
            print(line, file=sys.stderr)
            self._last = stage


def bar(done: int, count: int) -> str:
    filled = _BAR * done // count
    return f"{'█' * filled}{'░' * (_BAR - filled)} {done:,}/{count:,}"


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 90 * 60 else f"{seconds / 3600:.1f} h"


def agreed_to(models: Collection[Model]) -> bool:
    """Ask before a download or a cost. A script is told of the one, and refused the other."""
    at_terminal = sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()
    if not at_terminal:
        refuse_spending(models)
    for notice in Consent().pending(models):
        print(printable(notice.text), file=sys.stderr)
        if at_terminal and not typer.confirm("Go on?", default=True, err=True):
            return False
    return True
