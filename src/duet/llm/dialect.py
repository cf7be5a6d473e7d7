"""Puts a request in the words that one server takes, and learns from its complaints."""

import json
import re
from collections.abc import Set
from typing import Any

from duet.llm.providers import Provider
from duet.llm.types import Request

Body = dict[str, Any]

# Beside the names of fields that a server refuses, these lessons may be learnt about it:
SYSTEM_ROLE = "system role"
IGNORES_SCHEMA = "ignores the schema"
ALWAYS_REASONS = "always reasons"

SCHEMA_IN_WORDS = {"response_format", IGNORES_SCHEMA}
_LIMITS = ("max_tokens", "max_completion_tokens")
_ESSENTIAL = ("model", "messages", "stream", *_LIMITS)
_COMPLAINTS = {
    "response_format": "response.?format|schema|structured|grammar",
    "reasoning_effort": r"reasoning|think|budget 0",
    "reasoning": "reasoning",
    "stream_options": "stream.?options|include.?usage",
}
_NO_SYSTEM = "system (role|message|prompt)|role.{0,40}system|developer instruction|must alternate"


def build(provider: Provider, model: str, request: Request, lessons: Set[str]) -> Body:
    lessons = {*lessons, *provider.lacks}
    limit = provider.limit_field
    if limit in lessons:
        limit = _LIMITS[1 - _LIMITS.index(limit)]
    optional: Body = {
        "stream_options": {"include_usage": True},
        "temperature": request.temperature,
        **provider.extras,
    }
    if request.seed is not None:
        optional["seed"] = request.seed % 2**31
    if request.schema is not None:
        wanted = {"name": "answer", "strict": True, "schema": dict(request.schema)}
        optional["response_format"] = {"type": "json_schema", "json_schema": wanted}
    return {
        "model": model,
        "messages": _messages(request, lessons),
        "stream": True,
        limit: request.max_tokens,
        **{name: value for name, value in optional.items() if name not in lessons},
    }


def lessons_from(complaint: str, sent: Body) -> set[str]:
    """The parts of `sent` that a server's complaint names."""
    suspects = {name: _COMPLAINTS.get(name, rf"\b{name}\b") for name in optional_fields(sent)}
    for limit in sent.keys() & _LIMITS:
        suspects[limit] = rf"(?=.*\b{limit}\b).*(support|unknown|unrecogni|extra|permitted)"
    if sent["messages"][0]["role"] == "system":
        suspects[SYSTEM_ROLE] = _NO_SYSTEM
    return {name for name, sign in suspects.items() if re.search(sign, complaint[:2000], re.I)}


def optional_fields(sent: Body) -> set[str]:
    return sent.keys() - _ESSENTIAL


def _messages(request: Request, lessons: Set[str]) -> list[dict[str, str]]:
    """Neighbours of one role are joined, as some templates take only turns that alternate."""
    turns: list[dict[str, str]] = []
    for message in request.messages:
        role = "user" if message.role == "system" and SYSTEM_ROLE in lessons else message.role
        content = message.content.encode("utf-8", "replace").decode()
        if turns and turns[-1]["role"] == role:
            turns[-1]["content"] += f"\n\n{content}"
        else:
            turns.append({"role": role, "content": content})
    if request.schema is not None and lessons & SCHEMA_IN_WORDS:
        turns[-1]["content"] += schema_in_words(request)
    return turns


def schema_in_words(request: Request) -> str:
    schema = json.dumps(dict(request.schema or {}), ensure_ascii=False)
    return f"\n\nAnswer with one JSON object and nothing else. It must fit this schema: {schema}"
