"""The player of every seat that is not a person's: a model where it helps, else the bot."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from threading import Event
from typing import Any, Protocol

from duet.core.ask import Answer, Ask, Pick
from duet.core.dice import draw
from duet.core.errors import IllegalAnswer
from duet.llm.types import ContextOverflow, Message, Model, NotInForm, Request, Usage, Watcher
from duet.llm.waiting import Unwatched
from duet.partner import bot, memory, requests
from duet.partner.conversation import Conversation
from duet.partner.forms import Form
from duet.partner.prefetched_reply import PrefetchedReply
from duet.partner.requests import Place
from duet.story import reading
from duet.story.loop import NeedsPerson, Reply
from duet.story.records import EVERY_SEAT, Spent, Summary
from duet.story.story import Story

TRIES_AT_A_FORM = 3
_OVERFLOWS = 4
_PASSAGES_COMPARED = 60


class Listener(Watcher, Protocol):
    def writing(self, ask: Ask) -> None:
        """A model is about to write this passage."""


class Nobody(Unwatched):
    def writing(self, ask: Ask) -> None:
        pass


class _StatusOnly(Unwatched):
    """For a call whose words are not a part of the story."""

    def __init__(self, listener: Listener, doing: str) -> None:
        self._listener, self._doing = listener, doing

    def status(self, message: str, share: float | None = None) -> None:
        self._listener.status(message or self._doing, share)


class Partner:
    def __init__(
        self,
        story: Story,
        models: Mapping[str, Model],
        people: Collection[str] = (),
        keep_out: Sequence[str] = (),
        listener: Listener | None = None,
        cancel: Event | None = None,
    ) -> None:
        self.story, self.people = story, people
        self.listener, self.cancel = listener or Nobody(), cancel or Event()
        self.usage = Usage()
        self.before_call: Callable[[], None] = lambda: None
        self.prefetched: dict[Request, PrefetchedReply] = {}
        self._conversations = {seat: Conversation(story, m, keep_out) for seat, m in models.items()}
        self.faults: list[Exception] = []
        """Duet's own, met on other threads. The session reports them."""
        self._unsaved: list[Usage] = []

    def conversation(self, seat: str = EVERY_SEAT) -> Conversation | None:
        conversations = self._conversations
        return (
            conversations.get(seat)
            or conversations.get(EVERY_SEAT)
            or next(iter(conversations.values()), None)
        )

    def answer(self, ask: Ask, chosen: Answer | None) -> Reply:
        conversation, depth = self.conversation(ask.seat), len(self.story.branch) - 1
        if chosen is None and conversation and self.takes_a_model(ask, conversation.model):
            return self._fill_in(conversation, ask, depth)
        answer = self.by_the_bot(ask) if chosen is None else chosen
        if not ask.wants_passage(answer):
            return Reply(answer, "bot")
        text = self.write(ask, depth) if conversation else ""
        return Reply(
            {**answer, "text": text, "cued": True},
            "bot",
            conversation.model.name if conversation else "",
        )

    def by_the_bot(self, ask: Ask) -> Answer:
        return bot.choose(ask, self.story.header.seed, bool(self.people))

    def as_offered(self, ask: Ask) -> Ask:
        return _courteous(ask) if self.people else ask

    def takes_a_model(self, ask: Ask, model: Model) -> bool:
        """Whether a model fills an Ask's fields. A small one has no taste worth a call."""
        if ask.needs == "taste":
            return model.abilities.long_instructions and not self.story.header.scripted
        return ask.needs != "rules"

    def write(self, ask: Ask, depth: int, hint: str = "") -> str:
        """The passage for an Ask that follows `story.branch[depth]`."""
        conversation = self.conversation(ask.seat)
        assert conversation is not None

        def attempt(hint: str) -> str:
            def request_at(at: Place) -> Request:
                # A retelling heeds the facts and remarks that came after the first telling.
                thread = conversation.with_notes(at.thread, self.story.branch[depth + 1 :])
                return requests.for_passage(conversation, replace(at, thread=thread), ask, hint)

            return self._call(conversation, depth, request_at, ask)

        text = attempt(hint)
        if any(is_copy(text, earlier) for earlier in self._earlier_words()):
            self.listener.withdraw()
            text = attempt(f"{hint} {conversation.render('common/copied').text}".strip())
        return text

    def aside(self, name: str, doing: str, /, **variables: Any) -> str:
        """Words from outside the story, by the prompt `common/NAME`."""
        conversation = self.conversation()
        assert conversation is not None
        depth = len(self.story.branch) - 1
        return self._call(
            conversation,
            depth,
            lambda at: requests.for_aside(conversation, at, name, **variables),
            doing,
        )

    def seeded(self, request: Request) -> Request:
        calls = self.story.notes.spent.calls + len(self._unsaved)
        return replace(request, seed=draw(self.story.header.seed, "call", calls, below=2**31))

    def prefetch(self, model: Model, request: Request, then: Callable[[], None]) -> None:
        seeded = self.seeded(request)
        self.prefetched[request] = PrefetchedReply(
            lambda watcher, cancel: model.complete(seeded, watcher, cancel, self.spend),
            then,
            self.faults.append,
        )

    def keep_prefetched(self, wanted: Collection[Request]) -> None:
        """Drop every other reply that was begun ahead."""
        for request in self.prefetched.keys() - wanted:
            self.prefetched.pop(request).cancel.set()

    def spend(self, usage: Usage) -> None:
        """Safe on any thread. `save_spending` puts it in the log."""
        self._unsaved.append(usage)

    def save_spending(self) -> None:
        total = Usage()
        while self._unsaved:
            total += self._unsaved.pop()
        if total != Usage():
            self.usage += total
            self.story.note(Spent(**asdict(total)))

    def _earlier_words(self) -> Iterator[str]:
        for node in self.story.passages[-_PASSAGES_COMPARED:]:
            yield reading.text_of(self.story, node)
            yield from self.story.notes.veiled(node.step)

    def _fill_in(self, conversation: Conversation, ask: Ask, depth: int) -> Reply:
        ask = self.as_offered(ask)
        faults: list[Message] = []
        forms: list[Form] = []

        def request_at(at: Place) -> Request:
            request, form = requests.for_fields(conversation, at, ask)
            forms.append(form)
            return replace(request, messages=(*request.messages, *faults))

        for _ in range(TRIES_AT_A_FORM):
            try:
                reply = self._call(conversation, depth, request_at, "Thinking…")
            except NotInForm:
                break
            try:
                answer = ask.check(forms[-1].read(reply))
                self.story.game.apply(self.story.head.state, answer)
            except IllegalAnswer as fault:
                again = conversation.render("common/invalid", fault=str(fault)).text
                faults[:] = Message("assistant", reply[:400]), Message("user", again)
            else:
                return Reply(answer, "model", conversation.model.name)
        if self.people:
            raise NeedsPerson
        return Reply(self.by_the_bot(ask), "default")

    def _call(
        self,
        conversation: Conversation,
        depth: int,
        build: Callable[[Place], Request],
        doing: Ask | str,
    ) -> str:
        """One reply. Older play is folded first, for as long as the request does not fit."""
        self.before_call()
        overflows = 0
        while True:
            at = memory.place_at(conversation, depth)
            request = build(at) if at else None
            try:
                if request and memory.fits(conversation, request):
                    return self._complete(conversation.model, request, doing)
                self._fold(conversation, depth)
            except ContextOverflow:
                overflows += 1
                if overflows > _OVERFLOWS:
                    raise

    def _fold(self, conversation: Conversation, depth: int) -> None:
        fold = memory.next_fold(conversation, depth)
        if fold is None:
            raise memory.TooSmall(conversation)
        text = self._complete(conversation.model, fold.request, "Gathering up the story so far…")
        self.story.note(Summary(through=fold.through, text=text, model=conversation.model.name))

    def _complete(self, model: Model, request: Request, doing: Ask | str) -> str:
        prefetched = self.prefetched.pop(request, None)
        if prefetched is None:
            self.keep_prefetched(())
        watcher: Watcher = self.listener
        if isinstance(doing, Ask):
            self.listener.writing(doing)
        else:
            watcher = _StatusOnly(self.listener, doing)
            watcher.status("")
        try:
            reply = prefetched.follow(watcher, self.cancel) if prefetched else None
            return reply or model.complete(self.seeded(request), watcher, self.cancel, self.spend)
        finally:
            self.listener.status("")
            self.save_spending()


def _courteous(ask: Ask) -> Ask:
    """The Ask, with only the default left open wherever a person expects it."""
    fields = tuple(
        replace(field, choices=(field.choice(field.default),))
        if isinstance(field, Pick) and field.courteous
        else field
        for field in ask.fields
    )
    return replace(ask, fields=fields)


def is_copy(text: str, earlier: str) -> bool:
    """True if nearly every run of four words in `text` is in `earlier` too."""
    words, old = (re.findall(r"\w+", each[:4000].casefold()) for each in (text, earlier))
    runs = set(zip(words, words[1:], words[2:], words[3:], strict=False))
    if not runs:
        return bool(words) and words == old
    return len(runs & set(zip(old, old[1:], old[2:], old[3:], strict=False))) >= 0.7 * len(runs)
