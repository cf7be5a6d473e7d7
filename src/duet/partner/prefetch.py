"""Work done while a person reads and types, so that little is left to do after Enter.

Only a model that is free does any of it.
"""

import contextlib
import re
from threading import Condition, Event, RLock, Thread

from duet.core.ask import Ask
from duet.core.errors import Cancelled, DuetError
from duet.llm.types import Model, Request
from duet.llm.waiting import Unwatched
from duet.partner import memory
from duet.partner.ahead import upcoming_calls
from duet.partner.conversation import Conversation
from duet.partner.meaning import NotStudied
from duet.partner.perform import Partner
from duet.story.records import Summary

_LETTERS_AT_ONCE = 12


class _Orders:
    """All that the player's thread and the worker's share."""

    def __init__(self) -> None:
        self._changed = Condition()
        self._draft, self._wanted, self._working, self._stop = "", False, False, Event()

    def typed(self, draft: str) -> None:
        with self._changed:
            # Each reading has a cost of its own, so it waits for a few words, or a sentence's end.
            more = len(draft) - len(self._draft)
            slight = draft.startswith(self._draft) and more < _LETTERS_AT_ONCE
            if not (self._draft and slight and draft[-1:].isalnum()):
                self._draft = draft
                self.look_again()

    def look_again(self) -> None:
        with self._changed:
            self._wanted = True
            self._changed.notify()

    def stop(self) -> None:
        with self._changed:
            self._stop.set()
            # The draft has been sent, and may yet be undone or veiled.
            self._draft, self._wanted, self._stop = "", False, Event()

    def next(self) -> tuple[str, Event]:
        """Waits for work. Gives the draft, and what is set when that work should stop."""
        with self._changed:
            self._working = False
            self._changed.wait_for(lambda: self._wanted)
            self._wanted, self._working = False, True
            return self._draft, self._stop

    @property
    def done(self) -> bool:
        with self._changed:
            return not (self._wanted or self._working)


class Prefetcher:
    """Whoever changes the story holds `lock` meanwhile."""

    def __init__(self, partner: Partner, lock: RLock) -> None:
        self._partner, self._lock = partner, lock
        self._closed, self._orders = Event(), _Orders()
        self._read: dict[tuple[Model, int], tuple[Request, Event]] = {}
        """What each cache holds, until its Event is set. Only the worker's thread uses it."""
        self._thread = Thread(target=self._run, name="prefetch", daemon=True)
        partner.before_call = self.give_way

    def think(self, draft: str = "") -> None:
        """A person has a question before them, and has typed this much. Never waits."""
        # The last word may be unfinished, and would be read as other tokens.
        self._orders.typed(re.sub(r"\w{1,30}\Z", "", draft).strip())
        with contextlib.suppress(RuntimeError):  # It is already running.
            self._thread.start()

    @property
    def is_idle(self) -> bool:
        return not self._partner.caller.busy and self._orders.done

    def give_way(self) -> None:
        """The model is needed now."""
        self._orders.stop()

    def close(self) -> None:
        self._closed.set()
        self.give_way()
        with self._lock:
            self._partner.caller.keep_only(())
        self._orders.look_again()

    def _run(self) -> None:
        while (order := self._orders.next()) and not self._closed.is_set():
            draft, stop = order
            try:
                try:
                    self._work(draft, stop)
                except NotStudied as unknown:
                    unknown.examples.study(unknown.texts, stop)
                    self._orders.look_again()
            except (DuetError, Cancelled):
                pass  # The real call will meet the same, and can report it.
            except Exception as fault:
                self._partner.caller.faults.put(fault)

    def _work(self, draft: str, stop: Event) -> None:
        partner, conversation = self._partner, self._partner.conversation()
        if conversation is None or conversation.model.download_notice():
            return
        conversation.model.prepare(Unwatched(), self._closed)
        if (
            conversation.model.free
            and conversation.history_is_sent
            and not draft
            and self._fold(conversation, stop)
        ):
            self._orders.look_again()
            return
        with self._lock:
            if stop.is_set():
                return
            upcoming, revision = upcoming_calls(partner, draft), partner.story.revision
            partner.caller.keep_only([call.request for call in upcoming if call.whole])
        for call in upcoming:
            cache = (call.model, call.request.slot)
            with self._lock:
                # After an undo or a veil, what was foreseen holds words that must not be sent.
                if stop.is_set() or revision != partner.story.revision:
                    return
                then = self._orders.look_again
                if call.whole and partner.caller.begin(call.model, call.request, then):
                    self._read.pop(cache, None)
            if not call.whole and self._read.get(cache) != (call.request, stop):
                call.model.warm(call.request, stop)
                self._read[cache] = call.request, stop

    def _fold(self, conversation: Conversation, stop: Event) -> bool:
        """Fold only at the start of a passage, which is the longest pause that a person makes."""
        partner, story, model = self._partner, self._partner.story, conversation.model
        with self._lock:
            need, depth = story.head.need, len(story.branch) - 1
            writing = isinstance(need, Ask) and need.wants_passage(need.defaults())
            if stop.is_set() or not writing or not memory.is_nearly_full(conversation, depth):
                return False
            fold, before = memory.next_fold(conversation, depth), (story.revision, story.summary())
            if fold is None:
                return False
            partner.caller.keep_only(())
        self._read.clear()
        text = partner.gate.reply(model, fold.request, Unwatched(), stop, sums_up=True)
        with self._lock:
            if before == (story.revision, story.summary()) and not self._closed.is_set():
                story.note(Summary(through=fold.through, text=text, model=model.name))
        return True
