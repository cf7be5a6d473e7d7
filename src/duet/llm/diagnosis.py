"""What `duet doctor` tries on a model: two short calls, along the same path as any other."""

import json
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from threading import Event
from typing import Literal

from duet.core.text import listed, shorten
from duet.llm import dialect, server_info, waiting
from duet.llm.builtin.model import BuiltinModel
from duet.llm.server import ServerModel
from duet.llm.types import (
    KeyRefused,
    Message,
    ModelError,
    NoAnswer,
    Request,
    UnknownModel,
    Usage,
    Watcher,
)

_PROSE = Request(
    (Message("user", "Describe a pond at dawn, in three short sentences."),), 120, as_itself=True
)
FORM = Request(
    (Message("user", "Is ice hot or cold?"),),
    max_tokens=60,
    temperature=0,
    slot=1,
    schema={
        "type": "object",
        "properties": {"ice": {"type": "string", "enum": ["hot", "cold"]}},
        "required": ["ice"],
        "additionalProperties": False,
    },
)
READING_SPEED = 4  # Words a second.
_ENOUGH_CONTEXT = 2048


@dataclass(frozen=True, slots=True)
class Finding:
    check: str
    verdict: Literal["ok", "note", "FAIL"]
    detail: str
    how: str = ""
    """What to type, for a terminal alone."""


class _Stopwatch(waiting.Unwatched):
    def __init__(self, progress: Watcher) -> None:
        self.started = time.perf_counter()
        self.arrivals: list[float] = []
        self._progress = progress

    def words(self, text: str) -> None:
        self.arrivals.append(time.perf_counter())

    def status(self, message: str, share: float | None = None) -> None:
        self._progress.status(message, share)


def examine(
    model: ServerModel, progress: Watcher, spend: Callable[[Usage], None]
) -> Iterator[Finding]:
    try:
        model.prepare(progress, Event())
    except ModelError as error:
        yield Finding("Reach", "FAIL", str(error), error.how)
        return
    model.context()  # A server's pages may tell how to speak to it.
    watch = _Stopwatch(progress)
    try:
        text = model.complete(_PROSE, watch, Event(), spend)
        if model.reasons == "in its text":  # Duet now asks for it to be kept apart.
            watch = _Stopwatch(progress)
            text = model.complete(_PROSE, watch, Event(), spend)
    except ModelError as error:
        yield _failure(model, error)
        return
    built_in = isinstance(model, BuiltinModel)
    yield Finding("Reach", "ok", "Loaded." if built_in else f"{model.endpoint.url} answers.")
    yield Finding(
        "Key", "ok", "Accepted." if model.endpoint.key and not built_in else "Needs none."
    )
    if len(watch.arrivals) > 1:
        yield Finding("Streaming", "ok", f'It wrote: "{shorten(text, 50)}"')
    else:
        yield Finding("Streaming", "note", "The reply came all at once. Is a proxy buffering it?")
    if model.reasons:
        yield _thinking(model)
    yield _structure(model, progress, spend)
    yield _context(model)
    yield _speed(watch, text)
    if isinstance(model, BuiltinModel):
        yield Finding("Runs on", "ok", model.gpu or "The processor: this build found no GPU.")
    provider = model.provider()
    if unsent := [name for name in model.samplers if not dialect.sampler_name(provider, name)]:
        yield Finding("Samplers", "note", f"{provider.title} does not take {listed(unsent)}.")
    if model.lessons:
        yield Finding("Adapted", "note", f"Duet works round: {listed(sorted(model.lessons))}.")


def _failure(model: ServerModel, error: ModelError) -> Finding:
    if isinstance(error, UnknownModel):
        names = server_info.model_names(model.connect(waiting.Unwatched(), Event()).page("models"))
        offered = f" It offers: {shorten(', '.join(names), 400)}" if names else ""
        return Finding("Model", "FAIL", f"{error}{offered}", "" if names else error.how)
    if model.reasons:
        return Finding("Thinking", "FAIL", str(error), error.how)
    check = {KeyRefused: "Key", NoAnswer: "Reach"}.get(type(error), "Reply")
    return Finding(check, "FAIL", str(error), error.how)


def _thinking(model: ServerModel) -> Finding:
    cure = "Choose a build that does not think: it is often called `instruct`."
    if model.reasons == "in its text":
        return Finding("Thinking", "FAIL", f"It mixes its reasoning with the story. {cure}")
    return Finding("Thinking", "note", f"It thinks before each reply, and you will wait. {cure}")


def _structure(model: ServerModel, progress: Watcher, spend: Callable[[Usage], None]) -> Finding:
    try:
        answer = json.loads(model.complete(FORM, progress, Event(), spend))
    except ModelError as error:
        return Finding("Structure", "FAIL", str(error), error.how)
    if answer.get("ice") not in ("hot", "cold"):
        return Finding("Structure", "FAIL", "Its JSON did not fit the schema. Try a larger model.")
    if {*model.lessons, *model.endpoint.provider.lacks} & dialect.SCHEMA_IN_WORDS:
        return Finding("Structure", "ok", "The server takes no schema, but the model follows one.")
    return Finding("Structure", "ok", "It keeps to a JSON schema.")


def _context(model: ServerModel) -> Finding:
    size = model.context()
    if size < _ENOUGH_CONTEXT:
        return Finding("Context", "FAIL", f"{size:,} tokens is too few. Give it 4,096 or more.")
    if model.context_is_known():
        return Finding("Context", "ok", f"{size:,} tokens.")
    return Finding(
        "Context", "note", f"{size:,} tokens is assumed.", how="--context gives the real size."
    )


def _speed(watch: _Stopwatch, text: str) -> Finding:
    wait = watch.arrivals[0] - watch.started
    writing = watch.arrivals[-1] - watch.arrivals[0]
    detail = f"First word in {wait:.1f} s"
    if writing > 0.05:
        rate = len(text.split()) / writing
        detail += f", then {rate:.0f} words a second"
        if rate < READING_SPEED:
            return Finding("Speed", "note", f"{detail}. A smaller model would keep up with you.")
    return Finding("Speed", "ok" if wait < 10 else "note", f"{detail}.")
