"""What a server tells about a model, on pages beside its chat route."""

import re
import time
from dataclasses import dataclass, replace
from typing import Any, Protocol
from urllib.parse import quote

from duet.llm import address
from duet.llm.budget import Price
from duet.llm.endpoint import Endpoint
from duet.llm.gathered import amount, dig
from duet.llm.providers import PROVIDERS, Provider

OLLAMA = PROVIDERS["ollama"]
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
    always_reasons: bool = False


class Fetch(Protocol):
    def __call__(self, path: str, post: object = None) -> Any: ...


def ask(endpoint: Endpoint, fetch: Fetch) -> ServerInfo:
    deadline = time.monotonic() + 4
    for path in endpoint.provider.context_pages:
        if time.monotonic() > deadline:
            break
        page = fetch(path.format(model=quote(endpoint.model, safe="")))
        listing = dig(page, "data" if path.endswith("models") else "models")
        entry = _entry(listing, endpoint.model)
        owners = (each for each in PROVIDERS.values() if path in each.context_pages)
        owner = next(owners) if path.startswith("/") else _self_run(dig(entry, "owned_by"))
        sizes = [*(dig(entry, name) for name in _CONTEXT_FIELDS), dig(entry, "meta", "n_ctx")]
        sizes += [dig(page, "default_generation_settings", "n_ctx"), dig(page, "value")]
        size = next(filter(None, map(amount, sizes)), None)
        is_cloud = endpoint.provider is OLLAMA and not endpoint.free
        if owner is OLLAMA and (isinstance(listing, list) or is_cloud):
            return _of_ollama(endpoint, fetch("/api/show", {"model": endpoint.model}), size)
        if size:
            return ServerInfo(int(size), _price(entry), told=True, provider=owner)
        if path.startswith("/api/") and isinstance(listing, list):
            return ServerInfo(OLLAMA.context, provider=owner, until_loaded=True)
    # A server that is known by name, and did not tell, may not have been started yet.
    late = endpoint.provider in PROVIDERS.values() and not endpoint.provider.hosted
    return ServerInfo(endpoint.provider.context, until_loaded=late)


def _of_ollama(endpoint: Endpoint, shown: object, loaded: float | None) -> ServerInfo:
    """A model's own size counts only in the cloud. Elsewhere the server sets a smaller one."""
    facts = dig(shown, "model_info")
    facts = facts if isinstance(facts, dict) else {}
    hosted_there = address.origin(endpoint.url) == address.OLLAMA_CLOUD
    if not loaded and (
        hosted_there or dig(shown, "remote_host") or endpoint.model.endswith("cloud")
    ):
        sizes = (amount(size) for name, size in facts.items() if name.endswith(".context_length"))
        loaded = next(filter(None, sizes), None)
    levels = dig(shown, "thinking", "values")
    if isinstance(levels, list) and levels:
        always = False not in levels
    else:  # Older servers tell it only by the name that its maker gave the build.
        always = "thinking" in str(facts.get("general.finetune")).lower()
    own = re.search(r"^top_p +([01](?:\.\d+)?) *$", str(dig(shown, "parameters")), re.MULTILINE)
    extras = {**OLLAMA.extras, **({"top_p": float(own[1])} if own else {})}
    return ServerInfo(
        int(loaded or OLLAMA.context),
        told=bool(loaded),
        provider=replace(OLLAMA, extras=extras),
        until_loaded=not loaded,
        always_reasons=always,
    )


def _self_run(name: object) -> Provider | None:
    """Some servers list their models under their own name."""
    provider = PROVIDERS.get(str(name))
    return None if provider is None or provider.hosted else provider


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
    if read is None or written is None:
        return None
    cache = (amount(dig(entry, "pricing", f"input_cache_{use}")) for use in ("read", "write"))
    return Price(read * 1e6, written * 1e6, *(each and each * 1e6 for each in cache))
