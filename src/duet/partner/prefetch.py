"""Work done while a person reads and types, so that little is left to do after Enter.

Only a model that is free does any of it.
"""

import re
from threading import Condition, Event, RLock, Thread

from duet.core.ask import Ask
from duet.core.errors import Cancelled, DuetError
from duet.llm.types import Model, Request
from duet.llm.waiting import Unwatched
from duet.partner import memory
from duet.partner.conversation import Conversation
from duet.partner.meaning import NotStudied
from duet.partner.partner import Partner
from duet.partner.upcoming import upcoming_calls
from duet.story.records import Summary

_LETTERS_AT_ONCE = 12


class Prefetcher:
    """Whoever changes the story holds `lock` meanwhile."""

    def __init__(self, partner: Partner, lock: RLock) -> None:
        self._partner, self._lock = partner, lock
        self._closed = Event()
        self._orders = Condition()
        """Guards the four fields below. The rest belong to the worker's thread."""
        self._draft, self._wanted, self._working = "", False, False
        self._stop = Event()
        self._read: dict[tuple[Model, int], tuple[Request, Event]] = {}
        """What each cache holds, until its Event is set."""
        self._thread = Thread(target=self._run, name="prefetch", daemon=True)
        partner.before_call = self.give_way

    def think(self, draft: str = "") -> None:
        """A person has a question before them, and has typed this much. Never waits."""
        # The last word may be unfinished, and would be read as other tokens.
        whole = re.sub(r"\w{1,30}\Z", "", draft).strip()
        with self._orders:
            # Each reading has a cost of its own, so it waits for a few words, or a sentence's end.
            grown = (
                whole.startswith(self._draft) and len(whole) - len(self._draft) < _LETTERS_AT_ONCE
            )
            if self._draft and grown and whole[-1:].isalnum():
                return
            self._draft = whole
            self._look_again()
            if self._thread.ident is None:
                self._thread.start()

    @property
    def is_idle(self) -> bool:
        writing = any(not each.ended.is_set() for each in list(self._partner.prefetched.values()))
        with self._orders:
            return not (writing or self._wanted or self._working)

    def give_way(self) -> None:
        """The model is needed now."""
        with self._orders:
            self._stop.set()
            # The draft has been sent, and may yet be undone or veiled.
            self._draft, self._wanted, self._stop = "", False, Event()

    def close(self) -> None:
        self._closed.set()
        self.give_way()
        with self._lock:
            self._partner.keep_prefetched(())
        self._look_again()

    def _look_again(self) -> None:
        with self._orders:
            self._wanted = True
            self._orders.notify()

    def _run(self) -> None:
        while True:
            with self._orders:
                self._working = False
                self._orders.wait_for(lambda: self._wanted)
                self._wanted = False
                if self._closed.is_set():
                    return
                draft, stop, self._working = self._draft, self._stop, True
            try:
                try:
                    self._work(draft, stop)
                except NotStudied as unknown:
                    unknown.examples.study(unknown.texts, stop)
                    self._look_again()
            except (DuetError, Cancelled):
                pass  # The real call will meet the same, and can report it.
            except Exception as fault:
                self._partner.faults.append(fault)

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
            self._look_again()
            return
        with self._lock:
            if stop.is_set():
                return
            upcoming, revision = upcoming_calls(partner, draft), partner.story.revision
            partner.keep_prefetched([call.request for call in upcoming if call.whole])
            for call in upcoming:
                if call.whole and call.request not in partner.prefetched:
                    self._read.pop((call.model, call.request.slot), None)
                    partner.prefetch(call.model, call.request, self._look_again)
        for call in upcoming:
            # After an undo or a veil, what was foreseen holds words that must not be sent.
            if stop.is_set() or revision != partner.story.revision:
                return
            cache = (call.model, call.request.slot)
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
            partner.keep_prefetched(())
        self._read.clear()
        text = model.complete(fold.request, Unwatched(), stop, partner.spend)
        with self._lock:
            if before == (story.revision, story.summary()) and not self._closed.is_set():
                story.note(Summary(through=fold.through, text=text, model=model.name))
        return True
