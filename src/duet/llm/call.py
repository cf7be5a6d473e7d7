"""Sees one request through: tries, adapts, cleans and accounts for it."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from threading import Event

import tenacity

from duet.core.errors import Cancelled
from duet.core.text import printable
from duet.llm import dialect, failures, tokens, waiting
from duet.llm.connection import Connection
from duet.llm.failures import Overlong, Passing, RateLimited, Rejected, Silent, TooLong, Unreachable
from duet.llm.gathered import Gathered
from duet.llm.prose import clean, markup
from duet.llm.types import (
    ContextOverflow,
    Message,
    ModelError,
    NoAnswer,
    NotInForm,
    Refusal,
    Request,
    Usage,
    Watcher,
)

_BROKEN = ("error", "abort", "cancel", "timeout", "network", "insufficient", "other")
_CAPPED = ("length", "max_tokens", "model_length")
_FILTERED = ("content_filter", "refusal", "safety", "prohibited_content")
_MOST_LETTERS_A_TOKEN = 16
_MOST_REASONING = 100_000
"""Letters. Not every server counts reasoning against the limit that it is given."""
_QUIET_SECONDS = 1.5
_ROOM_TO_ANSWER = 40
_THINKS = (
    "The model spent its whole reply thinking. "
    "A build that does not think, often called `instruct`, suits Duet better."
)


class _Unusable(Exception):
    """A whole reply, with nothing in it that can be kept."""

    def __init__(self, cause: str, lesson: str = "") -> None:
        super().__init__(cause)
        self.lesson = lesson


class Call:
    def __init__(
        self,
        model: Connection,
        request: Request,
        watcher: Watcher,
        cancel: Event,
        spend: Callable[[Usage], None],
    ) -> None:
        self._model, self._request = model, request
        self._watcher, self._cancel, self._spend = watcher, cancel, spend
        self._sent: dialect.Body = {}
        self._guesses: set[str] = set()
        self._last_fault = Passing("")
        self._status = ""
        self._asked_again = False
        self._disowned = False
        """The model said that none of its reply was story."""

    def run(self) -> str:
        while True:
            known = self._model.lessons | self._guesses
            try:
                text = self._with_retries()
            except Rejected as rejection:
                self._adapt(rejection, known)
            except TooLong as error:
                self._model.overflowed(self._request, error.context)
                raise ContextOverflow(
                    "The story is too long for the model's context. "
                    "Give the model a larger one, or choose another model."
                ) from None
            except _Unusable as fault:
                if fault.lesson and fault.lesson not in known:
                    self._model.learn({fault.lesson})
                elif self._asked_again:
                    kind = ModelError if self._request.schema is None else NotInForm
                    raise kind(f"{fault} Try again, or choose another model.") from None
                else:
                    self._asked_again = True
                self._change_seed()
            else:
                self._model.suspect(self._guesses)
                return text

    def _adapt(self, rejection: Rejected, known: frozenset[str]) -> None:
        if named := dialect.lessons_from(rejection.complaint, self._sent) - known:
            self._model.learn(named)
        elif unnamed := dialect.guesses(rejection.said, self._sent) - known:
            self._guesses |= unnamed
        else:
            raise ModelError(str(rejection)) from None

    def _change_seed(self) -> None:
        if self._request.seed is not None:
            self._request = replace(self._request, seed=self._request.seed + 7919)

    def _with_retries(self) -> str:
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(Passing),
            wait=self._pause,
            stop=self._is_hopeless,
            sleep=self._sleep,
            reraise=True,
        )
        try:
            return retrying(self._attempt)
        except Passing as fault:
            advice = fault.cure
            if fault.wait and fault.wait > self._model.patience.longest_pause:
                advice = f"It asks for a wait of about {fault.wait / 60:.0f} minutes. {advice}"
            if isinstance(fault, Unreachable | Silent):
                self._model.has_answered = False  # The next call need not wait as long.
                raise NoAnswer(f"{fault} {advice}") from None
            raise ModelError(f"{fault} {advice}") from None

    def _pause(self, state: tenacity.RetryCallState) -> float:
        fault = state.outcome.exception() if state.outcome else None
        assert isinstance(fault, Passing)
        self._last_fault = fault
        return (
            self._model.patience.pause(state.attempt_number) if fault.wait is None else fault.wait
        )

    def _is_hopeless(self, state: tenacity.RetryCallState) -> bool:
        patience, fault = self._model.patience, self._last_fault
        tries = patience.rate_limited_tries if isinstance(fault, RateLimited) else patience.tries
        if isinstance(fault, Unreachable) and not self._model.has_answered:
            tries = 2  # More likely a wrong address, or a server that was never started.
        elif isinstance(fault, Overlong | Silent):
            tries = min(tries, patience.silent_tries if isinstance(fault, Silent) else 2)
        return state.attempt_number >= tries or state.upcoming_sleep > patience.longest_pause

    def _sleep(self, seconds: float) -> None:
        if isinstance(self._last_fault, RateLimited):
            self._model.backoff.close_for(seconds, str(self._last_fault))
        else:
            waiting.count_down(seconds, str(self._last_fault), self._watcher, self._cancel)

    def _attempt(self) -> str:
        model, request = self._model, self._request
        if self._cancel.is_set():
            raise Cancelled
        transport = model.connect(self._watcher, self._cancel)
        model.backoff.wait(self._watcher, self._cancel)
        lessons = model.lessons | self._guesses
        self._sent = model.body(request, lessons)
        most_letters = (model.reply_limit(request, lessons) + 256) * _MOST_LETTERS_A_TOKEN
        reply = Gathered()
        prose = clean.Prose(request, self._watcher)
        started = time.monotonic()

        def on_progress() -> bool:
            if len(reply.text) > most_letters or reply.size > most_letters + _MOST_REASONING:
                raise Overlong("The reply did not end.")
            if not reply.text and time.monotonic() - started > _QUIET_SECONDS:
                doing = "Thinking" if reply.reasoning else "Reading the story"
                self._say(f"{doing}…", None if reply.reasoning else reply.share_read)
            elif reply.text and request.schema is None:
                self._say("")
                prose.show(model.endpoint.redact_so_far(printable(reply.text)))
                # Elsewhere the end may yet turn out to lie in reasoning that has no opening tag.
                if prose.has_ended and not model.abilities.reasoning:
                    reply.finish = "stop"
                    return False
            return True

        worst = 0.0
        if model.budget:
            worst = model.worst_cost(request, lessons)
            model.budget.hold(worst, self._cancel)
        try:
            try:
                transport.chat(self._sent, reply, model.patience, self._cancel, on_progress)
            finally:
                self._account(reply, worst)
                self._say("")
            return self._judge(reply, prose, lessons)
        except BaseException:
            prose.withdraw()
            raise

    def _judge(self, reply: Gathered, prose: clean.Prose, lessons: frozenset[str]) -> str:
        title = self._model.endpoint.provider.title
        if reply.refusal or reply.finish.startswith(_FILTERED):
            raise failures.refusal(self._model.endpoint.redact(reply.refusal))
        if not reply.finish or reply.finish.startswith(_BROKEN):
            raise Passing(f"The reply from {title} broke off.")
        self._model.answered(self._request, reply)
        capped = reply.finish in _CAPPED
        raw = self._model.endpoint.redact(printable(reply.text))
        form = None
        if self._request.schema is not None:
            form = clean.json_object(raw if raw.strip() or capped else reply.misplaced_form())
        if form and not capped:
            cleaned = clean.Cleaned(form)
        else:
            cleaned = prose.whole(raw, capped, partial(self._ask, raw))
        self._weigh_reasoning(reply, raw, cleaned, lessons)
        if form:
            return self._model.endpoint.redact(form)
        if not raw.strip():
            self._change_seed()
            raise Passing(f"{title} sent an empty reply.")
        if cleaned.is_refusal and (self._disowned or self._asked_again):
            raise failures.refusal(cleaned.text)
        if self._request.schema is not None:
            lesson = "" if capped or self._model.abilities.grammar else dialect.IGNORES_SCHEMA
            raise _Unusable("The model did not answer in the form that was asked for.", lesson)
        if cleaned.is_refusal:  # Or a weak model has only slipped into saying "I".
            raise _Unusable("The model spoke for itself.")
        if cleaned.trails_off and not self._asked_again:
            self._request = replace(self._request, max_tokens=self._more_room())
            raise _Unusable("The reply was cut off.")
        if not cleaned.text:
            raise _Unusable("The model wrote nothing that could be used.")
        prose.finish(cleaned.text)
        return cleaned.text

    def _ask(self, written: str, question: str) -> str:
        """What the model says of its own reply. A small model is no judge of that."""
        model, first = self._model, self._request
        if first.as_itself or first.schema is not None or not model.abilities.long_instructions:
            return ""
        # After the same messages, so that a server's cache of them stays good.
        asked = (*first.messages, Message("assistant", written), Message("user", question))
        if model.count(asked) + _ROOM_TO_ANSWER > model.context():
            asked = asked[-1:]
        request = Request(asked, _ROOM_TO_ANSWER, 0, slot=first.slot, as_itself=True)
        try:
            answer = Call(model, request, waiting.Unwatched(), self._cancel, self._spend).run()
        except Refusal:
            answer = "0"
        self._disowned = answer.strip("*. ") == "0"
        return answer

    def _weigh_reasoning(
        self, reply: Gathered, raw: str, cleaned: clean.Cleaned, lessons: frozenset[str]
    ) -> None:
        """A model that reasons when told not to needs room for it, and a server that expects it."""
        model, inline = self._model, markup.has_reasoning(raw)
        apart = bool(reply.reasoning or reply.reasoned_unseen or inline)
        model.reasons = "in its text" if cleaned.reasoned else "apart" if apart else ""
        if not model.abilities.reasoning:
            return
        starved = reply.finish in _CAPPED and (model.reasons or not raw.strip())
        if starved and not (dialect.ALWAYS_REASONS in lessons and cleaned.text):
            raise _Unusable(_THINKS, dialect.ALWAYS_REASONS)
        if inline or cleaned.reasoned:
            model.learn({dialect.ALWAYS_REASONS})

    def _more_room(self) -> int:
        asked = self._request.max_tokens
        left = self._model.context() - self._model.count(self._request.messages)
        return max(asked, min(2 * asked, left))

    def _account(self, reply: Gathered, worst: float) -> None:
        usage = Usage()
        if reply.begun:
            read = reply.tokens_in or self._model.most_read(self._request)
            # A call that broke off reports nothing, and may have been stored whole.
            stored = reply.tokens_stored if reply.tokens_in else read
            written = reply.tokens_out
            if written is None:
                written = tokens.estimate(reply.text + reply.reasoning)
            dollars, price = reply.dollars, self._model.price()
            if dollars is None and price:
                dollars = price.of(read, written, reply.tokens_cached, stored)
            usage = Usage(1, read, written, dollars, reply.tokens_cached)
        if self._model.budget:
            self._model.budget.settle(worst, usage.dollars or 0)
        if usage.calls:
            self._spend(usage)

    def _say(self, status: str, share: float | None = None) -> None:
        if status != self._status or share is not None:
            self._watcher.status(status, share)
        self._status = status
