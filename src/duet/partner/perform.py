"""Carries out a plan, for every seat that is not a person's. A model's words pass one gate."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from threading import Event
from typing import Any, Protocol

from duet.core.answer import Filled
from duet.core.ask import Ask
from duet.core.errors import Cancelled, IllegalAnswer
from duet.core.text import is_english
from duet.llm.types import (
    ContextOverflow,
    Embedder,
    Message,
    Model,
    ModelError,
    NotInForm,
    Request,
    Watcher,
)
from duet.llm.waiting import Unwatched
from duet.partner import memory, noting, requests, safety, sharing
from duet.partner.caller import Caller
from duet.partner.conversation import Conversation
from duet.partner.forms import Form
from duet.partner.gate import NO_JUDGE, Gate, StatusOnly, Unfit
from duet.partner.judge import Judge
from duet.partner.meaning import Examples
from duet.partner.noting import Noting
from duet.partner.plan import (
    Choose,
    Fill,
    Plan,
    Read,
    Seated,
    Table,
    Wait,
    Write,
    by_the_bot,
    plan,
)
from duet.partner.repetition import is_repeated
from duet.partner.requests import Place
from duet.partner.sharing import Shares
from duet.story.journal import journal_of
from duet.story.loop import NeedsPerson, Played
from duet.story.records import EVERY_SEAT, Summary

TRIES_AT_A_FORM = 3
_OVERFLOWS = 4


class Listener(Watcher, Protocol):
    def writing(self, ask: Ask) -> None:
        """A model is about to write this passage."""

    def notice(self, text: str) -> None:
        """Something that the player should know, outside the story."""


class Nobody(Unwatched):
    def writing(self, ask: Ask) -> None:
        pass

    def notice(self, text: str) -> None:
        pass


class Partner:
    def __init__(
        self,
        table: Table,
        models: Mapping[str, Model],
        listener: Listener | None = None,
        cancel: Event | None = None,
    ) -> None:
        self.table, self.story, self.caller = table, table.story, Caller(table.story)
        self.listener, self.cancel = listener or Nobody(), cancel or Event()
        self.permit: Callable[[], None] = lambda: None
        """Raises unless the player has agreed to the models' download and cost."""
        self.before_call: Callable[[], None] = lambda: None
        self.gate = Gate(self.story, self.caller, table.keep_out)
        self._journal_due = noting.LONG_BEHIND
        self._examples: dict[Embedder, Examples] = {}
        self._conversations = {
            seat: Conversation(self.story, model, table.keep_out) for seat, model in models.items()
        }

    def conversation(self, seat: str = EVERY_SEAT) -> Conversation | None:
        conversations = self._conversations
        return (
            conversations.get(seat)
            or conversations.get(EVERY_SEAT)
            or next(iter(conversations.values()), None)
        )

    def seated(self, seat: str, cancel: Event | None) -> Seated:
        conversation = self.conversation(seat)
        if conversation is None:
            return Seated()
        embedder = conversation.model.embedder() if is_english(self.story.header.language) else None
        examples = self._examples.setdefault(embedder, Examples(embedder)) if embedder else None
        return Seated(conversation.model.abilities, examples, cancel)

    def plan(self, ask: Ask, chosen: Filled | None = None) -> Plan:
        """For the question at the story's head."""
        return plan(self.table, self.seated(ask.seat, self.cancel), ask, self.story.branch, chosen)

    def answer(self, ask: Ask, chosen: Filled | None) -> Played | None:
        conversation, depth = self.conversation(ask.seat), len(self.story.branch) - 1
        ours = chosen is not None or not self.table.stops_at(ask)
        hears = conversation and (
            conversation.small or conversation.model.abilities.prefers_prepared
        )
        if ours and conversation and hears and (ask.passage or ask.needs != "rules"):
            self.permit()
            # Its embedder comes with it, and the plan depends on that.
            conversation.model.prepare(self.listener, self.cancel)
        match self.plan(ask, chosen):
            case Wait():
                return None
            case Choose(filled):
                return Played(filled, "bot")
            case Read(filled, shares):
                return Played(filled | shares.answer(""), "bot")
            case Fill(offered):
                return self._fill(offered, depth)
            case Write(filled, shares):
                if line := self._turned_aside(ask, shares):
                    return Played(filled | line.answer(""), "bot")
                self._keep_up_the_journal()
                try:
                    text = self.write(ask, depth, shares)
                except Unfit as unfit:
                    shares = self._instead(ask, shares, unfit, handed_over=chosen is not None)
                    return Played(filled | shares.answer(""), "bot")
                return Played(filled | shares.answer(text), "bot", self._writer(ask).model.name)

    def write(self, ask: Ask, depth: int, shares: Shares, hint: str = "") -> str:
        """The model's share of the passage after `story.branch[depth]`."""
        conversation = self._writer(ask)

        def draft(hint: str) -> str:
            def request_at(at: Place) -> Request:
                # A retelling heeds the facts and remarks that came after the first telling.
                history = conversation.with_notes(at.history, self.story.branch[depth + 1 :])
                return requests.for_passage(
                    conversation, replace(at, history=history), ask, shares, hint
                )

            self.listener.writing(ask)
            return self._call(conversation, depth, request_at, None)

        text = draft(hint)
        if shares.prepared or not is_repeated(self.story, text):
            return text
        self.listener.withdraw()
        return draft(f"{hint} {conversation.render('common/copied').text}".strip())

    def aside(self, name: str, doing: str, /, **variables: Any) -> str:
        """Words from outside the story, by the prompt `common/NAME`."""
        conversation = self.conversation()
        assert conversation is not None
        return self._call(
            conversation,
            len(self.story.branch) - 1,
            lambda at: requests.for_aside(conversation, at, name, **variables),
            doing,
        )

    def journal_is_behind(self, by: int = 0) -> Noting | None:
        """What there is to note, if it is more than so many passages and a model can."""
        conversation = self.conversation(self.story.game.gm_seat or EVERY_SEAT)
        kept = journal_of(self.story) if conversation and not conversation.small else None
        return Noting(kept, kept.unnoted) if kept and len(kept.unnoted) > by else None

    def write_up_the_journal(self, unless_within: int = 0) -> None:
        notes, forms = self.journal_is_behind(unless_within), list[Form]()
        conversation = self.conversation(self.story.game.gm_seat or EVERY_SEAT)
        if not (notes and conversation):
            return

        def request_at(at: Place) -> Request:
            request, form = requests.for_notes(conversation, at, notes)
            forms.append(form)
            return request

        depth = len(self.story.branch) - 1
        try:
            reply = self._call(conversation, depth, request_at, "Writing up the journal…")
            given = forms[-1].read(reply)
        except IllegalAnswer:
            raise ModelError("The model gave no notes for the journal. Try again.") from None
        notes.keep(self.story, given)

    def check_words(self, text: str) -> None:
        """Raises IllegalAnswer if a person's words break the rule for a child."""
        conversation = self.conversation()
        judge = self._judge(conversation) if conversation and text.strip() else None
        if judge and judge.model.abilities.long_instructions:
            with suppress(ModelError, Cancelled):
                self._read_ages(judge)
        safety.check_words(self.story, text, judge)

    def _judge(self, conversation: Conversation) -> Judge:
        judge = self.gate.judge(conversation.model, self.listener, self.cancel)
        return replace(judge, permit=self.permit)

    def _read_ages(self, judge: Judge) -> None:
        for notice in safety.read_ages(self.story, judge):
            self.listener.notice(notice)

    def _turned_aside(self, ask: Ask, shares: Shares) -> Shares | None:
        """A small model would go along with a dare, so a prepared line answers in its place."""
        story, conversation = self.story, self._writer(ask)
        words, voice = sharing.last_words(story, story.branch)
        directly = story.head.has_passage and ask.passage and voice != ask.passage.voice
        answers = (directly or shares.prepared) and sharing.awaits_an_answer(story, story.branch)
        if not (answers and conversation.small):
            return None
        keep_out = self.table.keep_out
        line = shares if shares.prepared else sharing.deflection(story, ask, story.branch, keep_out)
        if not (line and safety.rule_of(story) and safety.may_write(story, conversation.model)):
            return None
        self.before_call()
        return None if safety.may_answer(self._judge(conversation), words) else line

    def _keep_up_the_journal(self) -> None:
        """The story does not wait on its journal, and a call that fails is not soon made again."""
        told = len(self.story.passages)
        if self.table.people and told >= self._journal_due:
            self._journal_due = told + noting.LONG_BEHIND
            with suppress(ModelError):
                self.write_up_the_journal(unless_within=noting.LONG_BEHIND // 2)

    def _writer(self, ask: Ask) -> Conversation:
        conversation = self.conversation(ask.seat)
        assert conversation is not None
        return conversation

    def _instead(self, ask: Ask, shares: Shares, unfit: Unfit, handed_over: bool) -> Shares:
        """In place of a model's words: the scenario's, or else a person's, or else none."""
        story, table, judged = self.story, self.table, unfit.why != NO_JUDGE
        if shares.prepared:
            return shares
        if judged and (line := sharing.deflection(story, ask, story.branch, table.keep_out)):
            return line
        if table.people and not handed_over:
            raise NeedsPerson(f"{unfit.why} This passage is yours to write.")
        if table.brisk and judged:
            raise unfit
        self.listener.notice(f"{unfit.why} The passage is left empty.")
        return Shares(model_writes=False)

    def _fill(self, ask: Ask, depth: int) -> Played:
        conversation, faults, forms = self._writer(ask), list[Message](), list[Form]()
        doing = ask.question.rstrip(".") + "…" if ask.stops == "never" else "Thinking…"
        notes = noting.of_a_call(conversation, ask)

        def request_at(at: Place) -> Request:
            request, form = requests.for_fields(conversation, at, ask, notes)
            forms.append(form)
            return replace(request, messages=(*request.messages, *faults))

        for _ in range(TRIES_AT_A_FORM):
            had_no_child = safety.rule_of(self.story) is None
            try:
                reply = self._call(conversation, depth, request_at, doing)
            except (NotInForm, Unfit):
                break
            try:
                filled = ask.check(given := forms[-1].read(reply))
                after, _ = self.story.game.apply(self.story.head.state, filled)
                if had_no_child:
                    self._check_if_it_brings_a_child(
                        conversation, after, safety.typed_in(ask, filled)
                    )
            except IllegalAnswer as fault:
                again = conversation.render("common/invalid", fault=str(fault)).text
                faults[:] = Message("assistant", reply[:400]), Message("user", again)
            else:
                if notes:
                    notes.keep(self.story, given)
                return Played(filled, "model", conversation.model.name)
        if self.table.people and ask.stops in ("always", "in a pipe"):
            raise NeedsPerson("The model gave no valid answer, so this one is yours to decide.")
        return Played(by_the_bot(self.table, ask, self.story.branch), "default")

    def _check_if_it_brings_a_child(self, writer: Conversation, after: object, words: str) -> None:
        """The gate let such a form by, since the story had no child until it was written."""
        judge = self._judge(writer)
        if safety.has_child(self.story, judge, after) and not safety.is_fit(judge, words):
            raise IllegalAnswer("It has a child in it, and is not fit for one.")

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
        self.permit()
        self.before_call()
        self._read_ages(self._judge(conversation))
        overflows = 0
        while True:
            try:
                if request := memory.request_that_fits(conversation, depth, build):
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
        try:
            text = self._complete(
                conversation.model, fold.request, "Gathering up the story so far…", sums_up=True
            )
        except Unfit as unfit:
            if unfit.why == NO_JUDGE:
                raise
            # Play cannot go on without a summary, so the last one stands.
            last = conversation.summary_at(depth)[0]
            text = last.text if last else self.story.scenario.premise
            self.listener.notice(f"{unfit.why} It was the summary, which you can write yourself.")
        self.story.note(Summary(through=fold.through, text=text, model=conversation.model.name))

    def _complete(
        self, model: Model, request: Request, doing: str | None, sums_up: bool = False
    ) -> str:
        watcher: Watcher = self.listener
        if doing is not None:
            watcher = StatusOnly(self.listener, doing)
            watcher.status("")
        try:
            return self.gate.reply(model, request, watcher, self.cancel, sums_up)
        finally:
            self.listener.status("")
            self.caller.save_spending()
