"""Progress on standard error, for the commands that use a model outside a story."""

import shutil
import sys

from duet.core.text import shorten
from duet.llm.waiting import Unwatched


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
