"""The player of every seat that is not a person's: a model where it helps, else the bot."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import asdict, replace
from functools import partial
from threading import Event
from typing import Any, Protocol

from duet.core.answer import Filled
from duet.core.ask import Ask, Field, Pick
from duet.core.dice import draw
from duet.core.errors import IllegalAnswer
from duet.core.text import is_english
from duet.llm.types import (
    ContextOverflow,
    Embedder,
    Message,
    Model,
    ModelError,
    NotInForm,
    Request,
    Usage,
    Watcher,
)
from duet.llm.waiting import Unwatched
from duet.partner import bot, memory, requests, safety, sharing, templates
from duet.partner.conversation import Conversation
from duet.partner.forms import Form
from duet.partner.meaning import Examples, Move
from duet.partner.prefetched_reply import PrefetchedReply
from duet.partner.repetition import is_repeated
from duet.partner.requests import Place
from duet.partner.sharing import Shares
from duet.story.loop import NeedsPerson, Reply
from duet.story.records import EVERY_SEAT, Spent, Summary
from duet.story.story import Node, Story

TRIES_AT_A_FORM = 3
UNKNOWN = "\ue000"
"""In work ahead, it stands where a person's words are still to come."""
UNFIT = (
    "What the model wrote was not fit for a story with a child in it, so none of it was shown. "
    "Try again, or write the passage yourself."
)
_TRIES_AT_A_FIT_PASSAGE = 3
_OVERFLOWS = 4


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
        replies: bool = True,
        brisk: bool = False,
    ) -> None:
        self.replies, self.brisk, self.unfit_drafts = replies, brisk, 0
        self._examples: dict[Embedder, Examples] = {}
        self.story, self.people, self._keep_out = story, people, keep_out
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

    def answer(self, ask: Ask, chosen: Filled | None) -> Reply:
        conversation, branch = self.conversation(ask.seat), self.story.branch
        if conversation and conversation.small and (ask.passage or ask.needs != "rules"):
            conversation.model.prepare(self.listener, self.cancel)
        if chosen is None and (call := self.by_meaning(ask, branch, self.cancel)):
            return Reply(call, "bot")
        if chosen is None and conversation and self.takes_a_model(ask, conversation.model):
            return self._fill_in(conversation, self.as_offered(ask, branch), len(branch) - 1)
        answer = self.by_the_bot(ask, branch) if chosen is None else chosen
        if not ask.wants_passage(answer):
            return Reply(answer, "bot")
        shares = self.shares(ask, branch, self.cancel)
        if conversation and conversation.small and not shares.prepared:
            shares = sharing.turned_aside(self.story, ask) or shares
        text = self.write(ask, len(branch) - 1, shares) if shares.model_writes else ""
        if shares.model_writes and not text and not shares.prepared:
            if (deflection := sharing.deflection(self.story, ask)) is None:
                raise ModelError(UNFIT)
            shares = deflection
        model = conversation.model.name if conversation and text else ""
        return Reply(answer | shares.answer(text), "bot", model)

    def shares(self, ask: Ask, before: Sequence[Node], cancel: Event | None) -> Shares:
        conversation = self.conversation(ask.seat)
        hear = partial(self._hear, conversation, cancel)
        shares = sharing.share(
            self.story, ask, before, conversation, hear, self.replies, self._keep_out
        )
        if conversation or ask.seat == self.story.game.gm_seat:
            return shares
        # With no model, the scenario stands in for a missing player only on a screen.
        vacant = self.brisk and self.story.header.seats[ask.seat] == "partner"
        return shares if vacant and shares.prepared else Shares(model_writes=False)

    def by_meaning(self, ask: Ask, before: Sequence[Node], cancel: Event | None) -> Filled | None:
        """A small model's judgement is worse than the nearest example's, and far slower."""
        conversation = self.conversation(ask.seat)
        if ask.needs != "judgement" or self.examples(conversation) is None:
            return None
        if templates.ignores_material(f"{self.story.game.id}/{ask.kind}"):
            return None
        return ask.defaults() | self.interpreted(ask, before, cancel)

    def interpreted(self, ask: Ask, before: Sequence[Node], cancel: Event | None) -> Filled:
        """What the words that are being judged settle, of the Ask's fields."""
        judged = ask.needs == "judgement"
        words, writer = sharing.last_words(self.story, before) if judged else ("", "")
        move = self._hear(self.conversation(ask.seat), cancel, words, writer)
        found = self.story.game.interpret(before[-1].state, ask, move) if words else {}
        return {field.name: found[field.name] for field in ask.fields if field.name in found}

    def examples(self, conversation: Conversation | None) -> Examples | None:
        """None where there is no model for meanings, or it does not know the story's language."""
        english = is_english(self.story.header.language)
        embedder = (
            conversation.model.embedder()
            if conversation and conversation.small and english
            else None
        )
        return self._examples.setdefault(embedder, Examples(embedder)) if embedder else None

    def _hear(
        self, conversation: Conversation | None, cancel: Event | None, text: str, writer: str
    ) -> Move:
        cast = self.story.game.cast(self.story.head.state)
        return Move(text.replace(UNKNOWN, ""), self.examples(conversation), cancel, writer, cast)

    def by_the_bot(self, ask: Ask, before: Sequence[Node]) -> Filled:
        answer, last = bot.choose(ask, self.story.header.seed, bool(self.people)), before[-1]
        answers = last.has_passage and last.step.by == "human" and not last.step.model
        return answer | dict(ask.to_a_person) if answers and answer == ask.defaults() else answer

    def as_offered(self, ask: Ask, before: Sequence[Node]) -> Ask:
        """The Ask, with the defaults that a person expects, or that their words suggest."""
        suggested = (
            self.interpreted(ask, before, None)
            if not self.examples(self.conversation(ask.seat))
            else {}
        )

        def offered(field: Field) -> Field:
            if not isinstance(field, Pick):
                return field
            if field.courteous and self.people:
                return replace(field, choices=(field.choice(field.default),))
            return replace(field, default=suggested.get(field.name, field.default))

        return replace(ask, fields=tuple(map(offered, ask.fields)))

    def takes_a_model(self, ask: Ask, model: Model) -> bool:
        """Whether a model fills an Ask's fields. A small one has no taste worth a call."""
        if ask.needs == "taste":
            return model.abilities.long_instructions and not self.story.header.scripted
        return ask.needs != "rules"

    def write(self, ask: Ask, depth: int, shares: Shares, hint: str = "") -> str:
        """The model's share of the passage after `story.branch[depth]`. Empty if none was fit."""
        conversation = self.conversation(ask.seat)
        assert conversation is not None
        held = safety.is_read_first(self.story, conversation.small)

        def draft(hint: str) -> str:
            def request_at(at: Place) -> Request:
                # A retelling heeds the facts and remarks that came after the first telling.
                thread = conversation.with_notes(at.thread, self.story.branch[depth + 1 :])
                return requests.for_passage(
                    conversation, replace(at, thread=thread), ask, shares, hint
                )

            self.listener.writing(ask)
            return self._call(conversation, depth, request_at, "" if held else None)

        text = draft(hint)
        if not shares.prepared and is_repeated(self.story, text):
            self.listener.withdraw()
            text = draft(f"{hint} {conversation.render('common/copied').text}".strip())
        for tries_left in reversed(range(_TRIES_AT_A_FIT_PASSAGE)):
            if not safety.breaks_the_rule(self.story, text, conversation.small):
                break
            self.unfit_drafts += 1
            if not held:
                self.listener.withdraw()
            text = draft(hint) if tries_left else ""
        if held and text:
            self.listener.words(text)
        return text

    def aside(self, name: str, doing: str, /, **variables: Any) -> str:
        """Words from outside the story, by the prompt `common/NAME`."""
        conversation = self.conversation()
        assert conversation is not None
        depth = len(self.story.branch) - 1
        reply = self._call(
            conversation,
            depth,
            lambda at: requests.for_aside(conversation, at, name, **variables),
            doing,
        )
        if safety.breaks_the_rule(self.story, reply):
            raise ModelError(UNFIT)
        return reply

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

    def _fill_in(self, conversation: Conversation, ask: Ask, depth: int) -> Reply:
        faults: list[Message] = []
        forms: list[Form] = []

        def request_at(at: Place) -> Request:
            request, form = requests.for_fields(conversation, at, ask)
            forms.append(form)
            return replace(request, messages=(*request.messages, *faults))

        for _ in range(TRIES_AT_A_FORM):
            try:
                reply = self._call(
                    conversation,
                    depth,
                    request_at,
                    ask.question.rstrip(".") + "…" if ask.stops == "never" else "Thinking…",
                )
            except NotInForm:
                break
            try:
                answer = ask.check(forms[-1].read(reply))
                safety.check_words(self.story, reply)
                self.story.game.apply(self.story.head.state, answer)
            except IllegalAnswer as fault:
                again = conversation.render("common/invalid", fault=str(fault)).text
                faults[:] = Message("assistant", reply[:400]), Message("user", again)
            else:
                return Reply(answer, "model", conversation.model.name)
        if self.people and ask.stops in ("always", "in a pipe"):
            raise NeedsPerson
        return Reply(self.by_the_bot(ask, self.story.branch), "default")

    def _call(
        self,
        conversation: Conversation,
        depth: int,
        build: Callable[[Place], Request],
        doing: str | None,
    ) -> str:
        """One reply, which is streamed unless `doing` gives a status to show in its place.

        Older play is folded first, for as long as the request does not fit.
        """
        self.before_call()
        if conversation.small:
            apart = build(memory.recent_place(conversation, depth))
            if apart.slot != requests.STORY_SLOT and memory.fits(conversation, apart):
                return self._complete(conversation.model, apart, doing)
            conversation.history_is_sent = True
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

    def _complete(self, model: Model, request: Request, doing: str | None) -> str:
        prefetched = self.prefetched.pop(request, None)
        if prefetched is None:
            self.keep_prefetched(())
        watcher: Watcher = self.listener
        if doing is not None:
            watcher = _StatusOnly(self.listener, doing)
            watcher.status("")
        elif rule := safety.rule_of(self.story):
            watcher = safety.Curtain(self.listener, rule)
        try:
            reply = prefetched.follow(watcher, self.cancel) if prefetched else None
            return reply or model.complete(self.seeded(request), watcher, self.cancel, self.spend)
        finally:
            self.listener.status("")
            self.save_spending()
