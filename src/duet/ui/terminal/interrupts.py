"""Ctrl-C, a closed window and a request to stop all end in an orderly way."""

import contextlib
import signal
import sys
from collections.abc import Iterator
from threading import Event


class Leave(SystemExit):
    """The player is leaving. As an exit, it passes through event loops and retries."""


class Interrupts:
    """Work in hand is asked to stop, so that no write is cut short. A prompt is left at once."""

    def __init__(self) -> None:
        self.cancel = Event()
        self.leaving = False
        self._prompting = False

    def leave(self) -> None:
        self.leaving = True
        self.cancel.set()

    @contextlib.contextmanager
    def caught(self) -> Iterator[None]:
        names = (name for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name))
        numbers = [getattr(signal, name) for name in names]
        # One that is ignored, as under nohup, stays so.
        wanted = [number for number in numbers if signal.getsignal(number) != signal.SIG_IGN]
        before = {number: signal.signal(number, self._handle) for number in wanted}
        try:
            yield
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)

    @contextlib.contextmanager
    def prompting(self) -> Iterator[None]:
        self._prompting = True
        try:
            self.cancel.clear()
            if self.leaving:
                raise Leave
            yield
        finally:
            self._prompting = False

    def _handle(self, number: int, frame: object) -> None:
        insists = self.leaving and number == signal.SIGINT
        if self._prompting or insists:
            self.leaving, self._prompting = True, False
            _leave_safely()
            return
        if number != signal.SIGINT or self.cancel.is_set():
            self.leaving = True
        self.cancel.set()


def _leave_safely() -> None:
    """A signal may land in a finaliser, which swallows exceptions. The editor's loop does not."""

    def leave() -> None:
        raise Leave

    try:
        sys.modules["asyncio"].get_running_loop().call_soon_threadsafe(leave)
    except (KeyError, AttributeError, RuntimeError):
        leave()


@contextlib.contextmanager
def echoing(on: bool, terminal: bool) -> Iterator[None]:
    """Off, keys pressed during a reply wait for the next prompt, and stay out of its lines."""
    if sys.platform == "win32" or not terminal:
        yield
        return
    import termios

    before = termios.tcgetattr(sys.stdin)
    modes = before[3] | termios.ECHO if on else before[3] & ~termios.ECHO
    termios.tcsetattr(sys.stdin, termios.TCSANOW, [*before[:3], modes, *before[4:]])
    try:
        yield
    finally:
        with contextlib.suppress(termios.error):
            termios.tcsetattr(sys.stdin, termios.TCSANOW, before)
