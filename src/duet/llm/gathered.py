"""Gathers a streamed reply, trusting nothing about the shape of its events."""

import math
from dataclasses import dataclass
from typing import Any

from duet.llm import tokens


@dataclass(slots=True)
class Gathered:
    text: str = ""
    reasoning: str = ""
    refusal: str = ""
    reasoned_unseen: bool = False
    finish: str = ""
    events: int = 0
    begun: bool = False
    """The server may have started work, and so may charge."""
    share_read: float | None = None
    """How much of the prompt llama.cpp has read, of the part that it did not have cached."""
    tokens_in: int | None = None
    tokens_cached: int = 0
    tokens_stored: int = 0
    tokens_out: int | None = None
    dollars: float | None = None

    @property
    def size(self) -> int:
        return len(self.text) + len(self.reasoning) + len(self.refusal)

    def take(self, event: object) -> bool:
        """Add an event. True if it brought the reply any nearer to its end."""
        before = (self.size, self.finish, self.share_read)
        self.events += 1
        self._take_usage(dig(event, "usage"))
        self._take_progress(dig(event, "prompt_progress"))
        choice = dig(event, "choices", 0)
        delta = dig(choice, "delta") or dig(choice, "message")
        self.text += _text(dig(delta, "content"))
        self.reasoning += _text(dig(delta, "reasoning_content") or dig(delta, "reasoning"))
        self.refusal += _text(dig(delta, "refusal"))
        self.finish = _text(dig(choice, "finish_reason")).lower() or self.finish
        return before != (self.size, self.finish, self.share_read)

    def misplaced_form(self) -> str:
        """LM Studio holds a thinking model to a schema from its first word, inside its thoughts."""
        return self.reasoning if self.reasoning.lstrip().startswith("{") else ""

    def _take_usage(self, usage: object) -> None:
        if read := amount(dig(usage, "prompt_tokens")):
            self.tokens_in = int(read)
            self.tokens_cached, self.tokens_stored = (
                int(min(amount(dig(usage, "prompt_tokens_details", name)) or 0, read))
                for name in ("cached_tokens", "cache_write_tokens")
            )
            # Gemini counts reasoning in the total alone, and charges for it.
            rest = (amount(dig(usage, "total_tokens")) or 0) - read
            written = amount(dig(usage, "completion_tokens")) or 0
            self.tokens_out = int(max(written, rest))
            unseen = amount(dig(usage, "completion_tokens_details", "reasoning_tokens"))
            # Anthropic gives no sign of it, but for a count far above what was written.
            far_above = written > 3 * tokens.estimate(self.text + self.reasoning) + 20
            self.reasoned_unseen = bool(unseen) or rest > written or far_above
        if (cost := amount(dig(usage, "cost"))) is not None:
            self.dollars = cost

    def _take_progress(self, progress: object) -> None:
        total, cached, done = (
            amount(dig(progress, name)) or 0 for name in ("total", "cache", "processed")
        )
        if total > cached:
            self.share_read = (done - cached) / (total - cached)


def dig(data: Any, *steps: str | int) -> Any:
    """`data[step][step]…`, or None."""
    for step in steps:
        if isinstance(step, str) and isinstance(data, dict):
            data = data.get(step)
        elif isinstance(step, int) and isinstance(data, list) and step < len(data):
            data = data[step]
        else:
            return None
    return data


def amount(value: Any) -> float | None:
    """A number that can be a count or a price. OpenRouter gives prices as text."""
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if 0 <= number < math.inf else None


def _text(value: object) -> str:
    if isinstance(value, list):  # Typed parts, of which only `text` is for the reader.
        return "".join(_text(dig(part, "text")) for part in value if dig(part, "type") == "text")
    return value if isinstance(value, str) else ""
