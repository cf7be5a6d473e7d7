"""A reply begun before it is asked for. Nothing of it is shown or kept unless it is."""

from collections.abc import Callable
from threading import Event, Thread

from duet.core.errors import Cancelled
from duet.llm.types import Model, Request, Usage, Watcher

_POLL = 0.01
_NO_STATUS = ("", None)


class PrefetchedReply:
    def __init__(
        self,
        model: Model,
        request: Request,
        spend: Callable[[Usage], None],
        then: Callable[[], None],
    ) -> None:
        """`then` is called if the reply is finished."""
        self.model = model
        self.reply: str | None = None
        self.cancel, self.ended = Event(), Event()
        self._so_far = ""
        self._status: tuple[str, float | None] = _NO_STATUS
        Thread(target=self._write, args=(request, spend, then), daemon=True).start()

    def words(self, text: str) -> None:
        self._so_far += text

    def withdraw(self) -> None:
        self._so_far = ""

    def status(self, message: str, share: float | None = None) -> None:
        self._status = message, share

    def follow(self, watcher: Watcher, cancel: Event) -> str | None:
        """Show what there is, and the rest as it comes. None if the call failed."""
        shown = ""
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
                return self.reply
            self.ended.wait(_POLL)

    def _write(
        self, request: Request, spend: Callable[[Usage], None], then: Callable[[], None]
    ) -> None:
        try:
            self.reply = self.model.complete(request, self, self.cancel, spend)
            then()
        except Exception:  # The real call will meet the same fault, and can report it.
            self.reply = None
        finally:
            self.ended.set()
