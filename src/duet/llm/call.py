"""Sees one request through: tries, adapts, cleans and accounts for it."""

import time
from collections.abc import Callable
from dataclasses import replace
from threading import Event

import tenacity

from duet.core.errors import Cancelled
from duet.llm import clean, dialect, failures, markup, tokens, waiting
from duet.llm.connection import Connection
from duet.llm.failures import Passing, RateLimited, Rejected, TooLong, Unreachable
from duet.llm.reply import Reply
from duet.llm.types import ContextOverflow, ModelError, NoAnswer, NotInForm, Request, Usage, Watcher

_BROKEN = ("error", "abort", "cancel", "timeout", "network", "insufficient", "other")
_CAPPED = ("length", "max_tokens", "model_length")
_FILTERED = ("content_filter", "refusal", "safety", "prohibited_content")
_MOST_LETTERS_A_TOKEN = 16
_QUIET_SECONDS = 1.5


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

    def run(self) -> str:
        asked_again = False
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
                    "Give the model a larger one, or choose another --model."
                ) from None
            except _Unusable as fault:
                if fault.lesson and fault.lesson not in known:
                    self._model.learn({fault.lesson})
                elif asked_again:
                    kind = ModelError if self._request.schema is None else NotInForm
                    raise kind(f"{fault} Try again, or choose another model.") from None
                else:
                    asked_again = True
                self._change_seed()
            else:
                self._model.learn(self._guesses)
                return text

    def _adapt(self, rejection: Rejected, known: frozenset[str]) -> None:
        if named := dialect.lessons_from(rejection.complaint, self._sent) - known:
            self._model.learn(named)
        elif unnamed := dialect.optional_fields(self._sent) - known:
            self._guesses |= unnamed  # The plainest request; remembered only if it works.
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
            kind = NoAnswer if isinstance(fault, Unreachable) else ModelError
            raise kind(f"{fault} {advice}") from None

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
        return state.attempt_number >= tries or state.upcoming_sleep > patience.longest_pause

    def _sleep(self, seconds: float) -> None:
        if isinstance(self._last_fault, RateLimited):
            self._model.gate.close_for(seconds)
        else:
            waiting.count_down(seconds, str(self._last_fault), self._watcher, self._cancel)

    def _attempt(self) -> str:
        model, request = self._model, self._request
        if self._cancel.is_set():
            raise Cancelled
        transport = model.connect(self._watcher, self._cancel)
        limiting = f"{model.endpoint.provider.title} is limiting requests."
        model.gate.wait(limiting, self._watcher, self._cancel)
        lessons = model.lessons | self._guesses
        self._sent = model.body(request, lessons)
        most_letters = (model.reply_limit(request, lessons) + 256) * _MOST_LETTERS_A_TOKEN
        reply = Reply()
        prose = clean.Prose(request.speaker, request.other_speakers, self._watcher)
        started = time.monotonic()

        def on_progress() -> bool:
            if len(reply.text) > most_letters:
                raise Passing("The reply did not end.")
            if not reply.text and time.monotonic() - started > _QUIET_SECONDS:
                doing = "Thinking" if reply.reasoning else "Reading the story"
                self._say(f"{doing}…", None if reply.reasoning else reply.share_read)
            elif reply.text and request.schema is None:
                self._say("")
                prose.show(reply.text)
                # Elsewhere the label may yet turn out to lie in reasoning that has no opening tag.
                if prose.is_cut and not model.abilities.reasoning:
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

    def _judge(self, reply: Reply, prose: clean.Prose, lessons: frozenset[str]) -> str:
        title = self._model.endpoint.provider.title
        if reply.refusal or reply.finish.startswith(_FILTERED):
            raise failures.refusal(self._model.endpoint.redact(reply.refusal))
        if not reply.finish or reply.finish.startswith(_BROKEN):
            raise Passing(f"The reply from {title} broke off.")
        self._model.answered(self._request, reply)
        capped = reply.finish in _CAPPED
        raw = self._model.endpoint.redact(reply.text)
        reasoned = reply.reasoning or reply.reasoned_unseen or markup.has_reasoning(raw)
        if capped and (reasoned or not raw.strip()) and self._model.abilities.reasoning:
            if dialect.ALWAYS_REASONS not in lessons or not raw.strip():
                raise _Unusable("The model spent its whole reply thinking.", dialect.ALWAYS_REASONS)
        elif not raw.strip():
            self._change_seed()
            raise Passing(f"{title} sent an empty reply.")

        if self._request.schema is not None and (found := clean.json_object(raw)):
            return found
        text = prose.whole(raw, capped)
        if clean.is_refusal(text):
            raise failures.refusal(text)
        if self._request.schema is not None:
            lesson = "" if capped or self._model.abilities.grammar else dialect.IGNORES_SCHEMA
            raise _Unusable("The model did not answer in the form that was asked for.", lesson)
        if not text:
            raise _Unusable("The model wrote nothing that could be used.")
        prose.finish(text)
        return text

    def _account(self, reply: Reply, worst: float) -> None:
        usage = Usage()
        if reply.begun:
            read = reply.tokens_in or self._model.count(self._request.messages)
            written = reply.tokens_out
            if written is None:
                written = tokens.estimate(reply.text + reply.reasoning)
            dollars, price = reply.dollars, self._model.price()
            if dollars is None and price:
                dollars = price.of(read, written)
            usage = Usage(1, read, written, dollars)
        if self._model.budget:
            self._model.budget.settle(worst, usage.dollars or 0)
        if usage.calls:
            self._spend(usage)

    def _say(self, status: str, share: float | None = None) -> None:
        if status != self._status or share is not None:
            self._watcher.status(status, share)
        self._status = status
