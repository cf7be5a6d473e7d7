"""Work done while a person reads and types, so that little is left to do after Enter.

Only a model that is free does any of it.
"""

import contextlib
import re
from threading import Event, RLock, Thread

from duet.core.ask import Ask
from duet.llm.types import Model, Request
from duet.llm.waiting import Unwatched
from duet.partner import memory
from duet.partner.partner import Partner
from duet.partner.prefetched_reply import PrefetchedReply
from duet.partner.upcoming import upcoming_calls
from duet.story.records import Summary

_LETTERS_AT_ONCE = 12


class Prefetcher:
    """Whoever changes the story holds `lock` meanwhile."""

    def __init__(self, partner: Partner, lock: RLock) -> None:
        self._partner, self._lock = partner, lock
        self._draft = ""
        self._wanted, self._closed = Event(), Event()
        self._warming, self._folding = Event(), Event()
        self._warm: dict[tuple[Model, int], Request] = {}
        self._thread: Thread | None = None
        self._working = False
        partner.before_call = self.give_way

    def think(self, draft: str = "") -> None:
        """A person has a question before them, and has typed this much. Never waits."""
        # The last word may be unfinished, and would be read as other tokens.
        whole = re.sub(r"\w{1,30}\Z", "", draft).strip()
        # Each reading has a cost of its own, so it waits for a few words, or for a sentence's end.
        grown = len(whole) - len(self._draft) if whole.startswith(self._draft) else _LETTERS_AT_ONCE
        if self._draft and grown < _LETTERS_AT_ONCE and whole[-1:].isalnum():
            return
        self._draft = whole
        self._wanted.set()
        if self._thread is None:
            self._thread = Thread(target=self._run, name="ahead", daemon=True)
            self._thread.start()

    @property
    def is_idle(self) -> bool:
        writing = any(
            not prefetched.ended.is_set() for prefetched in list(self._partner.prefetched.values())
        )
        return not (writing or self._wanted.is_set() or self._working)

    def give_way(self) -> None:
        """The model is needed now."""
        self._draft = ""  # It has been sent, and may yet be undone or veiled.
        self._wanted.clear()
        self._warming.set()
        self._folding.set()
        self._warm.clear()

    def close(self) -> None:
        self._closed.set()
        self.give_way()
        with self._lock:
            self._partner.keep_prefetched(())
        self._wanted.set()

    def _run(self) -> None:
        while self._wanted.wait() and not self._closed.is_set():
            # A fault here will meet the real call too, which can report it.
            with contextlib.suppress(Exception):
                self._working = True
                self._work()
            self._working = False

    def _work(self) -> None:
        with self._lock:
            if not self._wanted.is_set() or self._closed.is_set():
                return
            self._wanted.clear()
            self._warming, self._folding = Event(), Event()
            conversation = self._partner.conversation()
        if conversation is None or conversation.model.download_notice():
            return
        conversation.model.prepare(Unwatched(), self._closed)
        if conversation.model.free and self._fold():
            self._wanted.set()
            return
        partner = self._partner
        with self._lock:
            if self._warming.is_set():
                return
            upcoming, revision = upcoming_calls(partner, self._draft), partner.story.revision
            partner.keep_prefetched([each.request for each in upcoming if each.whole])
            for each in upcoming:
                if each.whole and each.request not in partner.prefetched:
                    self._warm.pop((each.model, each.request.slot), None)
                    partner.prefetched[each.request] = PrefetchedReply(
                        each.model, partner.seeded(each.request), partner.spend, self._wanted.set
                    )
        for each in upcoming:
            # After an undo or a veil, what was foreseen holds words that must not be sent.
            if self._warming.is_set() or revision != partner.story.revision:
                return
            key = (each.model, each.request.slot)
            if not each.whole and self._warm.get(key) != each.request:
                each.model.warm(each.request, self._warming)
                if not self._warming.is_set():
                    self._warm[key] = each.request

    def _fold(self) -> bool:
        """Fold only at the start of a passage, which is the longest pause that a person makes."""
        partner, story = self._partner, self._partner.story
        with self._lock:
            conversation, need, depth = (
                partner.conversation(),
                story.head.need,
                len(story.branch) - 1,
            )
            writing = isinstance(need, Ask) and need.wants_passage(need.defaults())
            if (
                not conversation
                or not writing
                or self._draft
                or not memory.is_nearly_full(conversation, depth)
            ):
                return False
            fold, before = memory.next_fold(conversation, depth), (story.revision, story.summary())
            if fold is None:
                return False
            partner.keep_prefetched(())
        self._warm.clear()
        text = conversation.model.complete(fold.request, Unwatched(), self._folding, partner.spend)
        with self._lock:
            if before == (story.revision, story.summary()) and not self._closed.is_set():
                story.note(Summary(through=fold.through, text=text, model=conversation.model.name))
        return True
