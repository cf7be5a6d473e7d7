"""The one place that talks HTTP, through the `openai` package. Slow to import."""

import contextlib
import json
import socket
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from queue import Empty, SimpleQueue
from typing import Any

import httpx2
import openai

from duet.core.errors import Cancelled
from duet.core.text import one_line, printable
from duet.llm import address, failures, server_info
from duet.llm.endpoint import Endpoint
from duet.llm.failures import Overlong, Passing, Silent, Unreachable
from duet.llm.gathered import Gathered
from duet.llm.providers import PROVIDERS
from duet.llm.types import KeyRefused, ModelError, NoAnswer
from duet.llm.waiting import POLL, Patience

_MOST_BYTES = 16_000_000
_MOST_IDLE_EVENTS = 5000
_PLAIN_HEADERS = {"host", "accept", "content-type", "content-length", "user-agent"}
_NOT_A_MODEL = "Check the address, which usually ends in /v1."


class _Exchange(threading.Thread):
    """One request, on a thread of its own, so that the caller can leave at any moment."""

    def __init__(self, work: Callable[[], Iterator[object]]) -> None:
        super().__init__(daemon=True)
        self.events: SimpleQueue[object] = SimpleQueue()
        self.status: int | None = None
        self.received = bytearray()
        self._work = work
        self._socket: socket.socket | None = None
        self._abandoned = False

    def run(self) -> None:
        try:
            for event in self._work():
                if self._abandoned:  # Much may be waiting to be read.
                    break
                self.events.put(event)
            self.events.put(StopIteration())
        except BaseException as error:
            self.events.put(error)

    def outcome(self, timeout: float) -> object:
        """Runs it, for its first event or its error. That is `Empty` if time runs out."""
        self.start()
        try:
            return self.events.get(timeout=timeout)
        except Empty as late:
            return late
        finally:
            self.abandon()

    def trace(self, step: str, facts: Mapping[str, Any]) -> None:
        if step.endswith(("connect_tcp.complete", "start_tls.complete")):
            self._socket = facts["return_value"].get_extra_info("socket")
            if self._abandoned:
                self.abandon()

    def abandon(self) -> None:
        """Shutting the socket wakes the reader, and tells the server to stop working."""
        self._abandoned = True
        if self._socket:
            with contextlib.suppress(OSError):
                self._socket.shutdown(socket.SHUT_RDWR)


class _Recorded(httpx2.SyncByteStream):
    def __init__(self, stream: httpx2.SyncByteStream, record: bytearray) -> None:
        self._stream, self._record = stream, record

    def __iter__(self) -> Iterator[bytes]:
        for data in self._stream:
            self._record += data
            if len(self._record) > _MOST_BYTES:
                raise Overlong("The reply did not end.")
            yield data

    def close(self) -> None:
        self._stream.close()


class Transport:
    def __init__(self, endpoint: Endpoint, show: bool) -> None:
        self.endpoint = endpoint
        self._show = show
        self._http = httpx2.Client(
            trust_env=not address.is_loopback(endpoint.url),
            follow_redirects=False,
            # A new connection for each call, so that each call knows its own socket.
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=0),
            event_hooks={"request": [self._before], "response": [self._after]},
        )
        self._client = openai.OpenAI(
            api_key=endpoint.key or "none",
            base_url=endpoint.url,
            max_retries=0,
            timeout=httpx2.Timeout(None, connect=15),
            http_client=self._http,
        )

    def chat(
        self,
        body: Mapping[str, Any],
        reply: Gathered,
        patience: Patience,
        cancel: threading.Event,
        on_progress: Callable[[], bool],
    ) -> None:
        """Fill `reply` from a stream, until it ends or `on_progress` returns False."""

        def stream() -> Iterator[object]:
            with self._client.post(
                "/chat/completions",
                body=body,
                cast_to=object,
                stream=True,
                stream_cls=openai.Stream[object],
            ) as events:
                yield from events

        exchange = _Exchange(stream)
        if self._show:
            shown = json.dumps(body, indent=2, ensure_ascii=False)
            self._debug(f">>> POST {self.endpoint.url}/chat/completions\n{shown}")
        exchange.start()
        try:
            self._follow(exchange, reply, patience, cancel, on_progress)
        except (Cancelled, KeyboardInterrupt):
            reply.begun = reply.begun or exchange.status in (None, 200)
            raise
        finally:
            exchange.abandon()
            reply.begun = reply.begun or exchange.status == 200
            if self._show:
                text = exchange.received.decode("utf-8", "backslashreplace").replace("\n\n", "\n")
                gathered = printable(f"{reply.reasoning}\n{reply.refusal}\n{reply.text}")
                if self.endpoint.redact(gathered) != gathered:  # The events hold it in pieces.
                    text = f"(The key was in the reply, so only its words are shown.) {gathered}"
                self._debug(f"<<< {exchange.status or 'no answer'}\n{text.rstrip()}")

    def page(self, path: str, post: object = None, timeout: float = 5) -> Any:
        """The JSON at a path from the address (or from the root, with `/`); None on any fault."""
        url = self.endpoint.url
        url = url.removesuffix("/v1") + path if path.startswith("/") else f"{url}/{path}"

        def fetch() -> Iterator[object]:
            method = "GET" if post is None else "POST"
            response = self._http.request(method, url, json=post, timeout=timeout)
            yield response.raise_for_status().json()

        found = _Exchange(fetch).outcome(timeout)
        return None if isinstance(found, BaseException) else found

    def model_names(self) -> list[str]:
        """Empty if the server does not say. Raises if it is not there, or refuses the key."""
        exchange = _Exchange(lambda: iter([self._client.get("/models", cast_to=object)]))
        found = exchange.outcome(20)
        if isinstance(found, Empty):
            raise NoAnswer(f"{self.endpoint.url} did not answer in time. Try again.")
        fault = self._ours(found, exchange) if isinstance(found, BaseException) else None
        if isinstance(fault, Unreachable):
            raise NoAnswer(f"{fault} {fault.cure}")
        if isinstance(fault, KeyRefused):
            raise fault
        return [self.endpoint.redact(one_line(name)) for name in server_info.model_names(found)]

    def close(self) -> None:
        self._http.close()

    def _debug(self, text: str) -> None:
        """What `--debug` prints. Headers are left out, as they hold the key."""
        sys.stderr.write(f"\n{printable(self.endpoint.redact(text))}\n")
        sys.stderr.flush()

    def _follow(
        self,
        exchange: _Exchange,
        reply: Gathered,
        patience: Patience,
        cancel: threading.Event,
        on_progress: Callable[[], bool],
    ) -> None:
        title = self.endpoint.provider.title
        last_moment = time.monotonic() + patience.whole_reply
        # Only progress moves this on: keep-alive comments would put off a read timeout for ever.
        deadline = time.monotonic() + patience.first_word
        idle = 0
        while not cancel.is_set():
            if time.monotonic() > min(deadline, last_moment) or idle > _MOST_IDLE_EVENTS:
                if reply.finish:
                    return
                reply.begun = True
                if idle > _MOST_IDLE_EVENTS:
                    raise Overlong("The reply did not end.")
                stalled = reply.size and deadline < last_moment
                raise (Overlong if stalled else Silent)(f"{title} took too long to answer.")
            try:
                event = exchange.events.get(timeout=POLL)
            except Empty:
                continue
            if isinstance(event, StopIteration):
                if not reply.events:
                    self._read_whole(bytes(exchange.received), reply)
                return
            if isinstance(event, BaseException):
                if reply.finish and isinstance(event, openai.APIConnectionError):
                    return  # Only the count of tokens was lost.
                raise self._ours(event, exchange) from None
            idle += 1
            if reply.take(event):
                idle = 0
                allowed = patience.next_word if reply.size else patience.first_word
                deadline = time.monotonic() + (min(allowed, 3) if reply.finish else allowed)
                if not on_progress():
                    return
        raise Cancelled

    def _read_whole(self, content: bytes, reply: Gathered) -> None:
        """A server that does not stream answers with one JSON object."""
        if not content.strip():
            return
        try:
            whole = json.loads(content)
        except (ValueError, RecursionError):
            whole = None
        if isinstance(whole, dict) and whole.get("error"):
            raise failures.sort(self.endpoint, 200, whole, {})
        if not reply.take(whole):
            title = self.endpoint.provider.title
            raise Passing(f"{title} did not answer as a model's server does.", cure=_NOT_A_MODEL)

    def _ours(self, error: BaseException, exchange: _Exchange) -> BaseException:
        provider = self.endpoint.provider
        if isinstance(error, Passing) or not isinstance(error, Exception):
            return error
        if isinstance(error, openai.APIStatusError):
            return failures.sort(
                self.endpoint, error.status_code, error.body or "", error.response.headers
            )
        if isinstance(error, openai.APIConnectionError):
            cause = error.__cause__
            if "CERTIFICATE" in str(cause):
                return ModelError(
                    f"The certificate of {provider.title} is not trusted. Check the address and "
                    "your clock, or name your network's own certificate in SSL_CERT_FILE."
                )
            if isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
                where = self.endpoint.url
                return Unreachable(f"Nothing answers at {where}.", cure=provider.start_hint)
            return Passing(f"The connection to {provider.title} was lost.")
        if isinstance(error, openai.APIError):
            return failures.sort(self.endpoint, 200, error.body or "", {})
        return Passing(f"{provider.title} sent a garbled reply.")

    def _before(self, request: httpx2.Request) -> None:
        # The package adds OpenAI's organisation, project and custom headers from the environment.
        if self.endpoint.url != PROVIDERS["openai"].address:
            for name in set(request.headers) - _PLAIN_HEADERS:
                del request.headers[name]
        request.headers["Authorization"] = f"Bearer {self.endpoint.key or 'none'}"
        if self.endpoint.url == PROVIDERS["anthropic"].address and request.method == "GET":
            # Its list of models is part of its own API, and not of the compatible one.
            request.headers["x-api-key"] = request.headers.pop("Authorization").split()[1]
            request.headers["anthropic-version"] = "2023-06-01"
        request.headers["Accept-Encoding"] = "identity"
        request.extensions["trace"] = _this_exchange().trace

    def _after(self, response: httpx2.Response) -> None:
        exchange = _this_exchange()
        exchange.status = response.status_code
        assert isinstance(response.stream, httpx2.SyncByteStream)
        response.stream = _Recorded(response.stream, exchange.received)


def _this_exchange() -> _Exchange:
    thread = threading.current_thread()
    assert isinstance(thread, _Exchange)
    return thread
