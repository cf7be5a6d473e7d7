"""Sorts what a server says went wrong into what can pass, what can be mended and what cannot."""

import json
import re
import time
from collections.abc import Mapping, Sequence
from email.utils import parsedate_to_datetime

from duet.core.text import shorten
from duet.llm.endpoint import Endpoint
from duet.llm.gathered import dig
from duet.llm.types import KeyRefused, ModelError, Refusal, UnknownModel


class Passing(Exception):
    """Another try may work."""

    def __init__(self, cause: str, wait: float | None = None, cure: str = "") -> None:
        super().__init__(cause)
        self.wait = wait
        self.cure = cure or "Try again in a while, or choose another model."


class RateLimited(Passing):
    pass


class Unreachable(Passing):
    pass


class Overlong(Passing):
    """A reply that stalled or would not end. Each try of it costs dearly."""


class Silent(Passing):
    """The server took the request, and used up all the time that is allowed."""


class Rejected(Exception):
    """The server will not take the request as it is put.

    `complaint` is its whole answer, and `said` the part that is meant for a person.
    """

    def __init__(self, message: str, complaint: str, said: str) -> None:
        super().__init__(message)
        self.complaint, self.said = complaint, said


class TooLong(Exception):
    def __init__(self, context: int | None) -> None:
        self.context = context


HANDLED = (Passing, Rejected, TooLong)


def _any_of(*phrases: str) -> re.Pattern[str]:
    return re.compile("|".join(phrases), re.IGNORECASE)


_NO_CREDIT = _any_of("insufficient[_ ](quota|credit|balance|fund)", "credit balance", "hard_limit")
_BAD_KEY = _any_of("(invalid|incorrect|valid)[_ ](x-)?api[_ -]key", "api[_ ]key[_ ](not|invalid)")
_FILTERED = _any_of("content[_ ](policy|filter|management)", "moderation", "flagged")
_NO_MODEL = _any_of(
    "model_not_found",
    "(invalid|unknown|not a valid) model",
    r"model\b.{0,120}(not found|does not exist)",
    "no models? loaded",
)
_TOO_LONG = _any_of(
    "context[_ ](length|size|window|limit)",
    "exceeds? the context",
    "(prompt|input) is too long",
    "exceeds the maximum number of tokens",
    "maximum model length",
    "n_keep.{0,30}n_ctx",
    "request too large",
)
_CONTEXT_TOLD = re.compile(
    r'(?:n_ctx"?:? \(?|\(TPM\): Limit |'
    r"context (?:length|size|window)(?: is| of)?(?: only)? \(?|tokens > |"
    r"tokens allowed \(|model length of )(\d{3,8})"
)
_USED_UP = _any_of("per[- _]?(day|month)", "daily", "monthly", "weekly", r"limit: 0\b")
_QUOTA = re.compile(r'"quotaId": "([^"]+)')
"""Gemini names the quota only here, and suggests a wait of seconds even for a day's."""
_WAIT_TOLD = re.compile(r"(?:retry|try again) in (\d{1,5}(?:\.\d+)?) ?s", re.IGNORECASE)
# llama.cpp reports a chat template's complaint as a fault of its own.
_TEMPLATE = _any_of("system role", "roles must alternate")


def sort(endpoint: Endpoint, status: int, body: object, headers: Mapping[str, str]) -> Exception:
    """The exception for an error response, or for an error inside a stream (status 200)."""
    title = endpoint.provider.title
    complaint = body if isinstance(body, str) else json.dumps(body, ensure_ascii=False)
    complaint = endpoint.redact(complaint)[:8000]
    error = _innermost(body)
    if status == 200:
        code = error.get("code")
        status = code if isinstance(code, int) and 400 <= code < 600 else 500
    # OpenRouter's own message says only that a provider failed.
    message = endpoint.redact(str(dig(error, "metadata", "raw") or error.get("message") or ""))
    said = _quoted(message)

    # A server's complaint about a key often quotes a part of it, so it is not repeated.
    if status == 401 or _BAD_KEY.search(complaint):
        return _key_refused(endpoint)
    if status == 402 and (wait := _retry_after(headers)) is not None:
        return _rate_limit(title, message, wait)  # The credit is held for calls in progress.
    if status == 402 or _NO_CREDIT.search(complaint):
        return ModelError(
            f"Your account at {title} has no credit left. Add some, or choose another model."
        )
    if status == 429 and not re.search("request too large", complaint, re.IGNORECASE):
        return _rate_limit(title, message, _retry_after(headers), _QUOTA.findall(complaint))
    if status == 413 or _TOO_LONG.search(complaint):
        told = _CONTEXT_TOLD.search(complaint)
        return TooLong(int(told[1]) if told else None)
    if status in (408, 409, 425) or (status >= 500 and not _TEMPLATE.search(complaint)):
        cure = f"{said.strip()} Try again in a while, or choose another model.".strip()
        return Passing(f"{title} had a fault (HTTP {status}).", _retry_after(headers), cure)
    if _FILTERED.search(complaint):
        return refusal(message)
    if _NO_MODEL.search(complaint):
        return UnknownModel(
            f'{title} has no model "{endpoint.model}".{said} Choose one that it has.',
            how=f"Or fetch it with `ollama pull {endpoint.model}`."
            if endpoint.key_owner == "ollama"
            else "`duet doctor` lists them.",
        )
    if status == 403:
        return ModelError(f"{title} denied access.{said} Check that your key may use this model.")
    if status in (404, 405) or status < 400:
        return UnknownModel(
            f"{endpoint.url} has no such model or page (HTTP {status}).{said} "
            "Check the model's name, and the address, which usually ends in /v1."
        )
    return Rejected(
        f"{title} would not take the request (HTTP {status}).{said} Choose another model.",
        complaint,
        message,
    )


def _rate_limit(
    title: str, message: str, wait: float | None, quotas: Sequence[str] = ()
) -> Exception:
    cause = f"{title} is limiting requests.{_quoted(message, 400)}"
    if any(map(_USED_UP.search, quotas)) or (wait is None and _USED_UP.search(message)):
        return ModelError(f"{cause} A short wait will not help: try later, or another model.")
    if wait is None and (told := _WAIT_TOLD.search(message)):
        wait = float(told[1])
    return RateLimited(cause, wait)


def refusal(words: str) -> Refusal:
    return Refusal(
        f"The model declined to write this.{_quoted(words)} Try again, write the passage yourself, "
        "or choose another model."
    )


def _quoted(words: str, most: int = 240) -> str:
    return f' It said: "{shorten(words, most)}"' if words.strip() else ""


def _innermost(body: object) -> Mapping[str, object]:
    """The object that holds `message`, out of the lists and wrappers that servers put round it."""
    if isinstance(body, list) and body:
        return _innermost(body[0])
    if isinstance(body, dict):
        inner = body.get("error") or body.get("detail")
        return _innermost(inner) if inner else body
    return {"message": body} if isinstance(body, str) and "<" not in body[:20] else {}


def _key_refused(endpoint: Endpoint) -> KeyRefused:
    provider = endpoint.provider
    cause = "refused the key" if endpoint.key else "needs a key"
    return KeyRefused(
        f"{provider.title} {cause}. Give it a valid one.",
        how=f"Set {provider.key_variable}"
        + (f", or run `duet config key {endpoint.key_owner}`." if endpoint.key_owner else "."),
    )


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", headers.get(name, "")):
            return float(headers[name]) * unit
    try:
        return max(0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    except (KeyError, ValueError, OverflowError):
        return None
