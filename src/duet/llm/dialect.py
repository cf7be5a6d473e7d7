"""Puts a request in the words that one server takes, and learns from its complaints."""

import json
import re
from collections.abc import Mapping, Set
from dataclasses import replace
from typing import Any

from duet.llm.providers import Cache, Provider
from duet.llm.types import Message, Request

Body = dict[str, Any]

# Beside the names of fields that a server refuses, these lessons may be learnt about it:
SYSTEM_ROLE = "system role"
IGNORES_SCHEMA = "ignores the schema"
ALWAYS_REASONS = "always reasons"
CACHE_MARKS = "cache marks"

SCHEMA_IN_WORDS = {"response_format", IGNORES_SCHEMA}
_LIMITS = ("max_tokens", "max_completion_tokens")
_ESSENTIAL = ("model", "messages", "stream", *_LIMITS)
_PLAINEST = {"temperature", "stream_options"}
_LEAST_REASONING = {
    "reasoning_effort": "low",
    "reasoning": {"effort": "low"},
    "thinking": {"type": "adaptive"},
}
_MOST_MARKS = 4
_IN_THIS_FORM = "Answer with one JSON object and nothing else, in this form: "
_FAITHFUL = 0.3
"""A call this cool is a summary or a judgement, which the player's samplers would only spoil."""
_MUST_REASON = r"\b(none|minimal|low|mandatory|required)\b|disabl|budget|only works"
_OF_A_FIELD = "param|field|propert|argument|option|unknown|unrecogni|unexpected|extra|validation"
_COMPLAINTS = {
    "response_format": "response.?format|schema|structured|grammar",
    "reasoning_effort": r"reasoning|think|budget 0",
    "reasoning": "reasoning",
    "stream_options": "stream.?options|include.?usage",
}
_NO_MARKS = "prompt.?cache|cache.?control|breakpoint"
_NO_SYSTEM = "system (role|message|prompt)|role.{0,40}system|developer instruction|must alternate"


def build(
    provider: Provider,
    model: str,
    request: Request,
    lessons: Set[str],
    samplers: Mapping[str, float],
) -> Body:
    lessons = {*lessons, *provider.lacks}
    cache = provider.cache_of(model)
    if lessons & {CACHE_MARKS, *cache.extras}:
        cache = Cache()
    if cache.mark and any(message.lasting for message in request.messages[1:]):
        lessons.add("response_format")  # It would go before the story, and hide the cache of it.
    limit = provider.limit_field
    if limit in lessons:
        limit = _LIMITS[1 - _LIMITS.index(limit)]
    optional: Body = {
        "stream_options": {"include_usage": True},
        "temperature": request.temperature,
        **provider.extras,
        **cache.extras,
    }
    if ALWAYS_REASONS in lessons:
        # Told that it is off, a server stops taking the reasoning out of the text.
        optional.pop("chat_template_kwargs", None)
        optional |= {name: least for name, least in _LEAST_REASONING.items() if name in optional}
    if request.schema is None and request.temperature > _FAITHFUL:
        named = ((sampler_name(provider, name), value) for name, value in samplers.items())
        optional |= {name: value for name, value in named if name}
    if request.seed is not None:
        optional["seed"] = request.seed % 2**31
    if request.schema is not None:
        wanted = {"name": "answer", "strict": True, "schema": dict(request.schema)}
        optional["response_format"] = {"type": "json_schema", "json_schema": wanted}
    return {
        "model": model,
        "messages": _messages(request, lessons, cache.mark),
        "stream": True,
        limit: request.max_tokens,
        **{name: value for name, value in optional.items() if name not in lessons},
    }


def sampler_name(provider: Provider, setting: str) -> str | None:
    """What a server calls one of the settings' samplers, if it takes it."""
    names = (setting, setting.replace("repeat", "repetition"))
    return next((name for name in names if name in ("temperature", *provider.samplers)), None)


def lessons_from(complaint: str, sent: Body) -> set[str]:
    """The parts of `sent` that a server's complaint names."""
    suspects = {name: _COMPLAINTS.get(name, rf"\b{name}\b") for name in _optional(sent)}
    for limit in sent.keys() & _LIMITS:
        suspects[limit] = rf"(?=.*\b{limit}\b).*(support|unknown|unrecogni|extra|permitted)"
    if sent["messages"][0]["role"] == "system":
        suspects[SYSTEM_ROLE] = _NO_SYSTEM
    if any(isinstance(turn["content"], list) for turn in sent["messages"]):
        suspects[CACHE_MARKS] = _NO_MARKS
    named = {name for name, sign in suspects.items() if re.search(sign, complaint[:2000], re.I)}
    switched_off = {
        name for name in named & _LEAST_REASONING.keys() if sent[name] != _LEAST_REASONING[name]
    }
    if switched_off and re.search(_MUST_REASON, complaint[:2000], re.I):
        return named - switched_off | {ALWAYS_REASONS}
    return named


def guesses(said: str, sent: Body) -> set[str]:
    """What to leave out next, after a complaint that names nothing. The rarer fields go first."""
    if len(said.split()) > 4 and not re.search(_OF_A_FIELD, said, re.I):
        return set()  # It is about something else.
    return _optional(sent) - _PLAINEST or _optional(sent)


def _optional(sent: Body) -> set[str]:
    return sent.keys() - _ESSENTIAL


def _messages(request: Request, lessons: Set[str], mark: Mapping[str, Any]) -> list[Body]:
    """Neighbours of one role are joined, as some templates take only turns that alternate."""
    turns: list[Message] = []
    for message in request.messages:
        role = "user" if message.role == "system" and SYSTEM_ROLE in lessons else message.role
        content = message.content.encode("utf-8", "replace").decode()
        if turns and turns[-1].role == role:
            turns[-1] = replace(turns[-1], content=f"{turns[-1].content}\n\n{content}")
        else:
            turns.append(Message(role, content, message.lasting))
    if request.schema is not None and lessons & SCHEMA_IN_WORDS:
        form = f"{_IN_THIS_FORM}{_sketch(request.schema)}"
        turns[-1] = replace(turns[-1], content=f"{turns[-1].content}\n\n{form}")
    # A cache is found only at a mark, so the last request's are made again beside the new one.
    lasting = [at for at, turn in enumerate(turns) if turn.lasting and mark]
    marked = {*lasting[:1], *lasting[1 - _MOST_MARKS :]}
    return [
        {"role": turn.role, "content": _parts(turn, mark if at in marked else {})}
        if at in lasting
        else {"role": turn.role, "content": turn.content}
        for at, turn in enumerate(turns)
    ]


def _parts(turn: Message, mark: Mapping[str, Any]) -> list[Body]:
    """A turn stays in two parts when its mark has moved on, or it would no longer match."""
    first, rest = turn.content[: turn.lasting], turn.content[turn.lasting :]
    parts = [{"type": "text", "text": first, **mark}, {"type": "text", "text": rest}]
    return parts if rest.strip() else parts[:1]


def _sketch(schema: Mapping[str, Any]) -> str:
    """What a schema says, in a fraction of its tokens."""
    if "enum" in schema:
        return "|".join(json.dumps(each, ensure_ascii=False) for each in schema["enum"])
    if "properties" in schema:
        fields = (f'"{name}": {_sketch(each)}' for name, each in schema["properties"].items())
        return f"{{{', '.join(fields)}}}"
    if "items" in schema:
        return f"[{_sketch(schema['items'])}, ...]"
    if schema.get("type") == "boolean":
        return "true|false"
    return json.dumps(f"<{schema.get('description', 'text')}>", ensure_ascii=False)
