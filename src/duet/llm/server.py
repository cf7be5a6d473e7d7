"""A model behind an OpenAI-compatible server."""

import contextlib
from collections.abc import Callable
from dataclasses import replace
from threading import Event

from duet.core.errors import Cancelled
from duet.llm import dialect, failures, waiting
from duet.llm.connection import Connection
from duet.llm.gathered import Gathered
from duet.llm.types import ModelError, Request, Usage, Watcher


class ServerModel(Connection):
    def complete(
        self, request: Request, watcher: Watcher, cancel: Event, spend: Callable[[Usage], None]
    ) -> str:
        from duet.llm.call import Call  # Late, as tenacity is slow to import.

        return Call(self, request, watcher, cancel, spend).run()

    def prepare(self, watcher: Watcher, cancel: Event) -> None:
        self.connect(watcher, cancel)  # Takes the slow import out of the first call.

    def warm(self, request: Request, cancel: Event) -> None:
        if self.free and not cancel.is_set():
            with contextlib.suppress(Cancelled, ModelError, *failures.HANDLED):
                transport = self.connect(waiting.Unwatched(), cancel)
                lessons = self.lessons - {dialect.ALWAYS_REASONS}
                body = self.body(replace(request, max_tokens=1), lessons)
                transport.chat(body, Gathered(), self.patience, cancel, lambda: True)
