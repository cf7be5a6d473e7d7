"""What Duet knows of a model on a server, and learns from its replies."""

import json
import math
from collections.abc import Mapping, Sequence, Set
from dataclasses import replace
from threading import Event, RLock
from typing import TYPE_CHECKING, Literal

from duet.home.settings import LEAST_CONTEXT
from duet.llm import address, dialect, server_info, tokens, waiting
from duet.llm.budget import Budget, Price
from duet.llm.endpoint import Endpoint
from duet.llm.gathered import Gathered
from duet.llm.providers import Provider
from duet.llm.types import Message, Model, ModelError, OverBudget, Request, Watcher

if TYPE_CHECKING:
    from duet.llm.transport import Transport

_ROOM_TO_REASON = 4096


class Connection(Model):
    """All of `server.ServerModel` that a `call.Call` relies on."""

    def __init__(
        self,
        name: str,
        endpoint: Endpoint,
        *,
        base_url: str | None = None,
        context: int | None = None,
        price: Price | None = None,
        budget: Budget | None = None,
        debug: bool = False,
        samplers: Mapping[str, float] | None = None,
        spend_notice: str | None = None,
    ) -> None:
        self.name = name
        self.base_url = base_url
        self.endpoint = endpoint
        self.free = endpoint.free and address.is_loopback(endpoint.url)
        self.description = f"{endpoint.model}, at {endpoint.provider.title}"
        self.patience = waiting.HOSTED if endpoint.provider.hosted else waiting.SELF_RUN
        self.budget = None if endpoint.free else budget
        self.backoff = waiting.Backoff()
        self.lessons: frozenset[str] = frozenset()
        self.suspects: frozenset[str] = frozenset()
        """Fields that were once left out on a guess, which helped."""
        self.samplers = dict(samplers or {})
        self.has_answered = False
        self.reasons: Literal["", "apart", "in its text"] = ""
        """How the latest reply showed reasoning, if it did."""
        self._given_context = context
        self._ceiling: int | None = None
        self._price = Price(0, 0) if endpoint.free else price
        self._debug = debug
        self._spend_notice = spend_notice
        self._undercount = 1.0
        self._info: server_info.ServerInfo | None = None
        self._transport: Transport | None = None
        self._lock = RLock()

    def context(self) -> int:
        if self.endpoint.provider is server_info.OLLAMA:
            self._ask()  # Even where the size is given: it also tells if the model must reason.
        size = self._given_context or self._ask().context
        return min(size, self._ceiling or size)

    def context_is_known(self) -> bool:
        """False if the size is only assumed. A hosted provider's is a safe least."""
        return bool(self._given_context or self.endpoint.provider.hosted or self._ask().told)

    def count(self, messages: Sequence[Message]) -> int:
        return math.ceil(self._count(messages) * self._undercount)

    def spend_notice(self) -> str | None:
        return self._spend_notice

    def close(self) -> None:
        if transport := self._transport:
            self._transport = None
            transport.close()

    def connect(self, watcher: Watcher, cancel: Event) -> "Transport":
        from duet.llm.transport import Transport

        with self._lock:
            if self._transport is None or self._transport.endpoint != self.endpoint:
                try:
                    self._transport = Transport(self.endpoint, self._debug)
                except (ValueError, ImportError, OSError):
                    raise ModelError(
                        "Duet cannot use this computer's network settings. Check HTTPS_PROXY, "
                        "ALL_PROXY and SSL_CERT_FILE, or unset them."
                    ) from None
            return self._transport

    def body(self, request: Request, lessons: Set[str]) -> dialect.Body:
        request = replace(request, max_tokens=self.reply_limit(request, lessons))
        return dialect.build(self.provider(), self.endpoint.model, request, lessons, self.samplers)

    def provider(self) -> Provider:
        """Whose dialect it speaks. A server given by its address may be known by its pages."""
        given, known = self.endpoint.provider, self._info
        return known.provider if known and known.provider and not given.hosted else given

    def reply_limit(self, request: Request, lessons: Set[str]) -> int:
        if dialect.ALWAYS_REASONS not in lessons:
            return request.max_tokens
        room = self.context() - self.count(request.messages) - request.max_tokens
        return request.max_tokens + max(0, min(room, _ROOM_TO_REASON))

    def learn(self, lessons: Set[str]) -> None:
        with self._lock:
            self.lessons |= lessons

    def suspect(self, guesses: Set[str]) -> None:
        """One success without them may be luck. A second is a lesson."""
        with self._lock:
            self.lessons |= self.suspects & guesses
            self.suspects |= guesses

    def price(self) -> Price | None:
        return self._price or (self._info.price if self._info else None)

    def worst_cost(self, request: Request, lessons: Set[str]) -> float:
        price = self._price or self._ask().price
        if price is None:
            raise OverBudget(
                f"Duet cannot keep to a budget, as it does not know the price of {self.name}. "
                "Give its dollars for a million tokens in the settings, or play without a budget.",
                how="Run `duet config set price_in N` and `duet config set price_out N`.",
            )
        read = self.most_read(request)
        return price.of(read, self.reply_limit(request, lessons), stored=read)

    def most_read(self, request: Request) -> int:
        """The prompt's tokens, with those of its schema."""
        schema = tokens.estimate(json.dumps(dict(request.schema))) if request.schema else 0
        return self.count(request.messages) + schema

    def answered(self, request: Request, reply: Gathered) -> None:
        """Learn from a whole reply."""
        self.has_answered = True
        if reply.tokens_in and request.schema is None:
            found = reply.tokens_in / self._count(request.messages)
            self._undercount = max(self._undercount, min(found * 1.03, 3) if found > 1 else 1)
        if self._info and self._info.until_loaded:
            self._info = None
            self._info = replace(self._ask(), until_loaded=False)

    def overflowed(self, request: Request, told: int | None) -> None:
        """Lower the context until this request no longer seems to fit."""
        needed = self.count(request.messages) + request.max_tokens
        self._ceiling = told if told and told < needed else max(needed * 3 // 4, LEAST_CONTEXT // 2)

    def _count(self, messages: Sequence[Message]) -> int:
        each = (self._tokens(message.content) + tokens.MESSAGE_OVERHEAD for message in messages)
        return tokens.PROMPT_OVERHEAD + sum(each)

    def _tokens(self, text: str) -> int:
        return tokens.estimate(text)

    def _ask(self) -> server_info.ServerInfo:
        with self._lock:
            if self._info is None:
                transport = self.connect(waiting.Unwatched(), Event())
                self._info = server_info.ask(self.endpoint, transport.page)
                if self._info.always_reasons:
                    self.learn({dialect.ALWAYS_REASONS})
            return self._info
