"""A reply begun before it is asked for. Nothing of it is shown or kept unless it is."""

from collections.abc import Callable
from threading import Event, Thread

from duet.core.errors import Cancelled, DuetError
from duet.llm.types import NoAnswer, Watcher

_POLL = 0.01
_NO_STATUS = ("", None)


class PrefetchedReply:
    def __init__(
        self,
        write: Callable[[Watcher, Event], str],
        then: Callable[[], None],
        report: Callable[[Exception], None],
    ) -> None:
        """`then` is called if the reply is finished, and `report` with a fault of Duet's own."""
        self.reply: str | None = None
        self.cancel, self.ended = Event(), Event()
        self._so_far = ""
        self._no_answer: NoAnswer | None = None
        self._status: tuple[str, float | None] = _NO_STATUS

        def run() -> None:
            try:
                self.reply = write(self, self.cancel)
                then()
            except NoAnswer as fault:
                self._no_answer = fault
            except (DuetError, Cancelled):
                pass  # The real call will meet the same, and can report it.
            except Exception as fault:
                report(fault)
            finally:
                self.ended.set()

        Thread(target=run, daemon=True).start()

    def words(self, text: str) -> None:
        self._so_far += text

    def withdraw(self) -> None:
        self._so_far = ""

    def status(self, message: str, share: float | None = None) -> None:
        self._status = message, share

    def follow(self, watcher: Watcher, cancel: Event) -> str | None:
        """Show what there is, and the rest as it comes. None if the call failed."""
        shown, waits = "", not self.ended.is_set()
        said: tuple[str, float | None] = _NO_STATUS
        while True:
            if said != self._status:
                said = self._status
                watcher.status(*said)
            ended = self.ended.is_set()
            text = "" if cancel.is_set() else (self.reply or "") if ended else self._so_far
            if not text.startswith(shown):
                watcher.withdraw()
                shown = ""
            if text != shown:
                watcher.words(text[len(shown) :])
                shown = text
            if cancel.is_set() and not shown:
                self.cancel.set()
                raise Cancelled
            if ended and not cancel.is_set():
                if waits and self._no_answer:  # A dead server is not waited for twice.
                    raise self._no_answer
                return self.reply
            self.ended.wait(_POLL)
