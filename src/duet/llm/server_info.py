"""What a server tells about a model, on pages beside its chat route."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from duet.llm.budget import Price
from duet.llm.endpoint import Endpoint
from duet.llm.providers import PROVIDERS, Provider
from duet.llm.reply import amount, dig

_CONTEXT_FIELDS = ("max_model_len", "loaded_context_length", "context_length", "context_window")


@dataclass(frozen=True, slots=True)
class ServerInfo:
    context: int
    price: Price | None = None
    told: bool = False
    provider: Provider | None = None
    """Whose page it was, so that a server given by its address is spoken to in its dialect."""
    until_loaded: bool = False
    """The server can tell the real size only once it has loaded the model."""


def ask(endpoint: Endpoint, fetch: Callable[[str], Any]) -> ServerInfo:
    deadline = time.monotonic() + 4
    for path in endpoint.provider.context_pages:
        if time.monotonic() > deadline:
            break
        page = fetch(path)
        owners = (each for each in PROVIDERS.values() if path in each.context_pages)
        owner = next(owners) if path.startswith("/") else None
        listing = dig(page, "data" if path.endswith("models") else "models")
        entry = _entry(listing, endpoint.model)
        sizes = [dig(entry, name) for name in _CONTEXT_FIELDS]
        sizes += [dig(page, "default_generation_settings", "n_ctx"), dig(page, "value")]
        if size := next(filter(None, map(amount, sizes)), None):
            return ServerInfo(int(size), _price(entry), told=True, provider=owner)
        if path.startswith("/api/") and isinstance(listing, list):
            return ServerInfo(PROVIDERS["ollama"].context, provider=owner, until_loaded=True)
    return ServerInfo(endpoint.provider.context)


def model_names(page: object) -> list[str]:
    listing = dig(page, "data")
    return [str(dig(each, "id")) for each in listing] if isinstance(listing, list) else []


def _entry(listing: object, model: str) -> object:
    for entry in listing if isinstance(listing, list) else ():
        if (dig(entry, "id") or dig(entry, "name")) in (model, f"{model}:latest"):
            return entry
    return None


def _price(entry: object) -> Price | None:
    read, written = (amount(dig(entry, "pricing", name)) for name in ("prompt", "completion"))
    return None if read is None or written is None else Price(read * 1e6, written * 1e6)
