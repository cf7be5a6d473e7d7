"""Standard output: styled where it can be, and counted so that it can erase."""

import contextlib
import itertools
import os
import re
import shutil
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from threading import Event, RLock, Thread

from rich.cells import cell_len, set_cell_size

from duet.core.text import one_line, printable
from duet.ui.terminal.wrapping import width_of, wrapped

_CODES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "magenta": 35, "cyan": 36}
_WIDEST = 100
_SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"


@dataclass(frozen=True, slots=True)
class Mark:
    row: int
    after_gap: bool
    columns: int


class Output:
    def __init__(self, debug: bool = False) -> None:
        self.at_terminal = bool(sys.stdin and sys.stdin.isatty() and sys.stdout.isatty())
        """A person is there to answer."""
        self.smart = (
            self.at_terminal
            and os.environ.get("TERM", "") not in ("dumb", "unknown")
            and _takes_escapes()
        )
        self.coloured = self.smart and not os.environ.get("NO_COLOR")
        self.on_close: Callable[[], None] = lambda: None
        """Called when nobody is reading any more."""
        self.fault: OSError | None = None
        """Why nothing more could be written, unless its reader simply left."""
        # What --debug prints is not counted here, so it could be neither erased nor drawn around.
        self.redraws = self.smart and not debug
        # A pipe or a file has no window that could be resized.
        self._fixed_columns = 0 if sys.stdout.isatty() else shutil.get_terminal_size().columns
        self._row, self._column, self._after_gap = 0, 0, True
        self._lock = RLock()
        self._status, self._spinning = "", Event()
        self._last_reported: object = None

    @property
    def width(self) -> int:
        return max(20, min(self._columns() - 1, _WIDEST))

    def _columns(self) -> int:
        return self._fixed_columns or shutil.get_terminal_size().columns

    def paint(self, text: str, style: str = "") -> str:
        """Anyone's text, made safe. `style` is words such as `bold cyan`."""
        text = printable(text)
        if not (self.coloured and style and text):
            return text
        return f"\x1b[{';'.join(str(_CODES[word]) for word in style.split())}m{text}\x1b[0m"

    def say(self, text: str, style: str = "", first: str = "", rest: str | None = None) -> None:
        if lines := wrapped(text, self.width, first, rest).split("\n")[:-1]:
            self.write("".join([f"{self.paint(line, style)}\n" for line in lines]))

    def flow(self, lead: str, cells: Sequence[str], between: str = "  ") -> None:
        """Painted cells after a painted lead, as many to a line as fit."""
        margin, line, empty, width = " " * width_of(lead), lead, True, self.width
        for cell in cells:
            if not empty:
                if width_of(line + between + cell) <= width:
                    line += between + cell
                    continue
                self.write(f"{line}\n")
                line = margin
            if width_of(line + cell) > width:
                line += wrapped(cell, width, margin, f"{margin}  ")[len(margin) :].rstrip("\n")
            else:
                line += cell
            empty = False
        self.write(f"{line.rstrip()}\n")

    def gap(self) -> None:
        """One blank line, however often it is asked for."""
        if self._column:
            self.write("\n")
        if not self._after_gap:
            self.write("\n")

    def write(self, painted: str) -> None:
        with self._lock:
            self._clear_status()
            self._send(painted)
            self.count(painted)

    def count(self, painted: str) -> None:
        """Take note of text that is on the screen."""
        *lines, last = printable(painted).split("\n")
        columns = self._columns() if self.redraws else sys.maxsize
        for line in lines:
            cells = self._column + cell_len(line)
            self._row += 1 + max(cells - 1, 0) // columns
            self._column, self._after_gap = 0, not cells
        if last:
            self._column += cell_len(last)

    def mark(self) -> Mark:
        return Mark(self._row, self._after_gap, self._columns())

    def erase(self, mark: Mark, in_part: bool = False) -> bool:
        """Take back all since `mark`, if it is still in view, or `in_part` as much as is."""
        with self._lock:
            size = shutil.get_terminal_size()
            up = self._row + max(self._column - 1, 0) // size.columns - mark.row
            whole = 0 <= up < size.lines and mark.columns == size.columns
            if not self.redraws or not (whole or in_part):
                return False
            up = up if whole else size.lines
            self._clear_status()
            self._send(f"\r\x1b[{up}A\x1b[J" if up else "\r\x1b[J")
            self._row, self._column = self._row - up, 0
            self._after_gap = mark.after_gap or not whole
            return whole

    def status(self, message: str, share: float | None = None) -> None:
        """A passing line with a spinner. Whatever is written next takes its place."""
        line = one_line(message if share is None else f"{message} {share:.0%}")
        with self._lock:
            if not line or (self.redraws and self._column):
                self._clear_status()
            elif not self.redraws:
                if not message.endswith("…"):
                    self._report(line, share)
            else:
                if not self._status:
                    self._spinning = Event()
                    Thread(target=self._spin, args=(self._spinning,), daemon=True).start()
                self._status = line

    def _clear_status(self) -> None:
        self._last_reported = None
        if self._status:
            self._status = ""
            self._spinning.set()
            self._send("\r\x1b[K")

    def _spin(self, done: Event) -> None:
        for frame in itertools.cycle(_SPINNER):
            done.wait(0.12)
            with self._lock:
                if done.is_set():
                    return
                line = set_cell_size(f"  {frame} {self._status}", self.width).rstrip()
                self._send(f"\r{self.paint(line, 'dim')}\x1b[K")

    def _report(self, line: str, share: float | None) -> None:
        """With no line to redraw: each countdown once, and a download by quarters."""
        stage = (re.sub(r"[\d.,]", "", line), int((share or 0) * 4))
        if stage != self._last_reported:
            tell_stderr(line)
        self._last_reported = stage

    def _send(self, text: str) -> None:
        try:
            sys.stdout.write(text)
            sys.stdout.flush()
        except OSError as error:
            if not (isinstance(error, BrokenPipeError) or self.at_terminal):
                self.fault = error
            # Python would otherwise try once more, and complain, as it exits.
            with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
                os.dup2(nowhere.fileno(), sys.stdout.fileno())
            self.on_close()


def tell_stderr(text: str) -> None:
    with contextlib.suppress(OSError):
        print(printable(text), file=sys.stderr, flush=True)


def _takes_escapes() -> bool:
    """A Windows console has to be asked."""
    if sys.platform == "win32":
        import ctypes

        kernel, mode = ctypes.windll.kernel32, ctypes.c_ulong()
        console = ctypes.c_void_p(kernel.GetStdHandle(-11))
        known = kernel.GetConsoleMode(console, ctypes.byref(mode))
        return bool(known and kernel.SetConsoleMode(console, mode.value | 4))
    return True
