"""Where answers come from: a line editor on a terminal, and otherwise one answer a line."""

import contextlib
import io
import re
import sys
from typing import TYPE_CHECKING

from duet.core.ask import PASSAGE_LIMIT
from duet.core.errors import DuetError, IllegalAnswer
from duet.core.text import one_line
from duet.home.textfile import decode_text
from duet.ui.terminal.input_request import InputRequest
from duet.ui.terminal.interrupts import Interrupts, Leave
from duet.ui.terminal.output import Output

if TYPE_CHECKING:
    from duet.ui.terminal.line_editor import LineEditor

ARROW = "› "
_LONGEST_LINE = PASSAGE_LIMIT + 100
_LONGEST_SKIP = 1000 * _LONGEST_LINE


class Keyboard:
    def __init__(self, output: Output, interrupts: Interrupts) -> None:
        self._output, self._interrupts = output, interrupts
        self._editor: LineEditor | None = None
        self.echoed_at = output.mark()
        if isinstance(sys.stdin, io.TextIOWrapper):
            with contextlib.suppress(ValueError, OSError):
                # A line may end as on any system, and keeps its bytes if they are not UTF-8.
                sys.stdin.reconfigure(newline=None, errors="surrogateescape")

    def read(self, prompt: InputRequest) -> str:
        """One answer, which stays on the screen. Raises Leave at the end of input."""
        self._output.status("")
        with self._interrupts.prompting():
            line = self._edit(prompt) if self._output.smart else self._read_line(prompt)
        if self._interrupts.leaving:
            raise Leave
        return line

    def forget(self) -> None:
        """The Up key brings back nothing that was typed so far."""
        self._editor = None

    def confirm(self, question: str, yes: str) -> bool:
        self._output.say(f"{question} [Y/n]", "bold")
        while True:
            word = self.read(InputRequest(yes)).strip().casefold().rstrip(".!")
            if word in ("/quit", "/exit", "quit", "q"):
                raise Leave
            if word in ("", "y", "yes", "n", "no"):
                return not word.startswith("n")
            self._output.say("Answer y or n, or /quit to leave.", "yellow")

    def _edit(self, prompt: InputRequest) -> str:
        from duet.ui.terminal.line_editor import LineEditor

        self._editor = self._editor or LineEditor(self._output.coloured)
        self.echoed_at = self._output.mark()
        try:
            line = self._editor.read(ARROW, prompt)
        except (EOFError, KeyboardInterrupt, OSError, Leave):
            self._output.say(self._editor.draft, "dim", "Not sent: ", "  ")
            raise Leave from None
        # The editor breaks lines in mid-word, so its own copy is erased and this one stays.
        if line.strip():
            self._output.say(line.strip(), "cyan", ARROW)
        else:
            self._output.say(f"Enter: {prompt.default}", "dim", ARROW)
        return line

    def _read_line(self, prompt: InputRequest) -> str:
        output = self._output
        output.say(f"[Enter: {one_line(prompt.default)}]", first="  ", rest="   ")
        if output.at_terminal:
            output.write(ARROW)
        prompt.on_change("")
        try:
            line = sys.stdin.readline(_LONGEST_LINE) if sys.stdin else ""
        except OSError:
            line = ""
        if not line:
            raise Leave
        if len(line) == _LONGEST_LINE and not line.endswith("\n"):
            _skip_the_rest()
            raise IllegalAnswer(
                f"That line has more than {PASSAGE_LIMIT:,} characters. Send it in parts."
            )
        line = _decoded(line).removeprefix("\ufeff").rstrip("\r\n")
        if output.at_terminal:
            output.count(f"{line}\n")
        else:
            output.say(line.strip() or "(Enter)", first=ARROW)
        return line


def _decoded(line: str) -> str:
    if line.startswith(("\udcff\udcfe", "\udcfe\udcff")):
        raise DuetError("The input is in UTF-16, and Duet reads it as UTF-8. Save it as UTF-8.")
    try:
        is_utf8 = not re.search("[\udc80-\udcff]", line)
        return (
            line if is_utf8 else decode_text(line.encode("utf-8", "surrogateescape"), "That line")
        )
    except DuetError as fault:
        raise IllegalAnswer(str(fault)) from None


def _skip_the_rest() -> None:
    for _ in range(_LONGEST_SKIP // _LONGEST_LINE):
        rest = sys.stdin.readline(_LONGEST_LINE)
        if not rest or rest.endswith("\n"):
            return
    raise DuetError("The input is one endless line. Give Duet text, with one answer a line.")
