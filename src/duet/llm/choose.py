"""Which model to use: flags, then variables, one kept from before, the settings, a found key."""

import os
import re
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

from duet.core.errors import UsageError
from duet.core.text import listed, shorten
from duet.home import keys, settings
from duet.llm import address
from duet.llm.budget import Budget, Price, chosen_budget
from duet.llm.builtin.model import BuiltinModel
from duet.llm.endpoint import Endpoint
from duet.llm.providers import ANY_SERVER, DEFAULT_HOSTED_MODEL, PRICES, PROVIDERS
from duet.llm.server import ServerModel
from duet.llm.types import KeyRefused, Model

_SPENDING = (
    "{0} with {1.model}, at {1.provider.title}, at your expense. "
    "The built-in model plays on this computer, for nothing."
)


def choose_model(
    spec: str | None = None,
    base_url: str | None = None,
    context: int | None = None,
    *,
    budget: Budget | None = None,
    debug: bool = False,
    kept: tuple[str, str | None] | None = None,
    typed: bool = False,
    key: str | None = None,
) -> Model | None:
    """The model, or None for `none`. `kept` is the name and address of one used before.

    What a player has `typed` or picked on a screen outranks `DUET_MODEL` and `DUET_BASE_URL`.
    `key` stands in for a kept one, and an empty one means none.
    """
    saved = settings.load()
    flag = (spec or "").strip()
    is_local_flag = flag == "none" or is_local(flag)
    if not typed:
        spec = flag or _variable("DUET_MODEL")
        base_url = base_url or (None if is_local_flag else _variable("DUET_BASE_URL"))
    is_named, is_for_this_run = bool(spec or base_url), bool(base_url) and not typed
    spec, base_url = _name_and_server(spec, base_url, kept, saved)
    found_key = not spec and bool(_variable("OPENAI_API_KEY"))
    spec = spec or (DEFAULT_HOSTED_MODEL if found_key else "local")
    if spec == "none":
        return None
    context = _context(context, saved)
    if not base_url and _is_built_in(spec):
        return BuiltinModel(spec, context, debug=debug, samplers=saved.samplers)

    endpoint = (
        _any_server(spec, base_url, key, is_for_this_run) if base_url else _provider(spec, key)
    )
    price = PRICES.get(endpoint.model)
    if saved.price_in is not None and saved.price_out is not None:
        price = Price(saved.price_in, saved.price_out)
    notice = None
    if found_key:
        notice = _SPENDING.format("Duet found OPENAI_API_KEY, and would play", endpoint)
    elif not is_named and spec != saved.model and _may_charge(endpoint, base_url):
        notice = _SPENDING.format("This story would go on", endpoint)
    return ServerModel(
        spec,
        endpoint,
        base_url=base_url,
        context=context,
        price=price,
        budget=budget or chosen_budget(None),
        debug=debug,
        samplers=saved.samplers,
        spend_notice=notice,
    )


def _may_charge(endpoint: Endpoint, base_url: str | None) -> bool:
    if base_url:
        return bool(endpoint.key) and not address.is_loopback(base_url)
    return not endpoint.free


def _name_and_server(
    spec: str | None, url: str | None, kept: tuple[str, str | None] | None, saved: settings.Settings
) -> tuple[str | None, str | None]:
    below = [*([kept] if kept else []), (saved.model, saved.base_url)]
    if url:
        names = (name for name, own in below if name and (own or not stands_alone(name)))
        return _named(spec or next(names, None)), address.normalise(url)
    if spec and stands_alone(spec):
        return spec, None
    name, url = next((pair for pair in below if pair[1]), below[0]) if spec else below[0]
    spec = spec or name
    if not url or spec == "none":
        return spec, None
    url = address.normalise(url)
    if not address.is_loopback(url) and not _is_configured(url, saved):
        raise UsageError(
            f"This story was played on the server {url}, which is not in your settings. "
            "To send it your story and your key, choose it yourself. Or choose another model.",
            how="Name it with --base-url and --model, or add --model local.",
        )
    return _named(spec), url


def _is_configured(url: str, saved: settings.Settings) -> bool:
    own = saved.base_url and address.normalise(saved.base_url)
    return url == own or address.origin(url) in keys.stored()


def own_address(flag: str | None) -> str | None:
    """The server that a flag, a variable or the settings name."""
    url = flag or _variable("DUET_BASE_URL") or settings.load().base_url
    return address.normalise(url) if url else None


def by_variable() -> str | None:
    """The variable that names a model or its server, if one does."""
    return next(filter(_variable, ("DUET_MODEL", "DUET_BASE_URL")), None)


def refuse_an_address(name: str) -> None:
    if re.match(r"\w+://|(localhost|[\d.]{7,}|\[.+\]):\d+|[\w.-]+(:\d+)?/v1/?$", name):
        raise UsageError(
            "That is a server's address, where a model's name is wanted. "
            "To use that server, choose it as another address, and then one of its models.",
            how="In play, that is /model NAME ADDRESS. For new stories, run: duet setup",
        )


def _named(spec: str | None) -> str:
    if not spec:
        raise UsageError("A server's address needs its model too.", how="Add --model NAME.")
    return spec


def is_local(spec: str) -> bool:
    return spec.partition("/")[0] == "local"


def _is_built_in(spec: str) -> bool:
    return is_local(spec) or Path(spec).suffix.lower() == ".gguf"


def stands_alone(spec: str) -> bool:
    """True if it names a model without the help of an address."""
    return spec == "none" or _is_built_in(spec) or spec.partition("/")[0] in PROVIDERS


def _variable(name: str) -> str | None:
    return os.environ.get(name, "").strip() or None


def _context(flag: int | None, saved: settings.Settings) -> int | None:
    typed = _variable("DUET_CONTEXT") if flag is None else flag
    try:
        return saved.context if typed is None else settings.tokens(typed)
    except ValueError as error:
        source = "DUET_CONTEXT" if flag is None else "--context"
        raise UsageError(f"{source} must be {error}.") from None


def _any_server(model: str, url: str, key: str | None, is_for_this_run: bool) -> Endpoint:
    """A provider's usual address brings its quirks, but never its key.

    `DUET_API_KEY` names no server, so it comes first only for the address that is given with it.
    """
    owner = address.origin(url)
    where = owner.replace("//localhost", "//127.0.0.1")
    known = (each for each in PROVIDERS.values() if address.origin(each.address) == where)
    provider = replace(
        next(known, ANY_SERVER),
        title=urlsplit(url).netloc,
        key_variable=ANY_SERVER.key_variable,
        start_hint=ANY_SERVER.start_hint,
    )
    if not provider.hosted:  # Anything may listen on a local port.
        provider = replace(provider, context_pages=ANY_SERVER.context_pages)
    if key is None:
        key = keys.find(owner, provider.key_variable, kept_first=not is_for_this_run)
    return Endpoint(provider, url, model, key or None, owner)


def _provider(spec: str, given: str | None) -> Endpoint:
    name, _, model = spec.partition("/")
    if name not in PROVIDERS or not model:
        raise UsageError(
            f'"{shorten(spec, 60)}" does not name a model. Give local, none, a .gguf file, or '
            f"PROVIDER/NAME, where PROVIDER is {listed(PROVIDERS, 'or')}.",
            how="For any other server, add --base-url.",
        )
    provider = PROVIDERS[name]
    url = provider.address
    if moved := provider.address_variable and _variable(provider.address_variable):
        read = address.of_ollama if name == "ollama" else address.normalise
        url = read(moved, urlsplit(url).port)
        if provider.hosted and url != provider.address:  # Another server, in this one's place.
            provider = replace(
                ANY_SERVER, title=urlsplit(url).netloc, key_variable=provider.key_variable
            )
            key = _variable(provider.key_variable)
            key = key and keys.checked(key, provider.key_variable)
            return Endpoint(provider, url, model, key)
    is_outranked = not given or _variable(provider.key_variable)
    key = keys.find(name, provider.key_variable) if is_outranked else given
    if provider.hosted and not key:
        raise KeyRefused(
            f"{provider.title} needs a key. Give it one, or choose another model.",
            how=f"Set {provider.key_variable}, or run `duet config key {name}`.",
        )
    # Ollama passes the models that it tags `cloud` on to its paid service.
    in_the_cloud = model.endswith("cloud") or address.origin(url) == address.OLLAMA_CLOUD
    free = not provider.hosted and not in_the_cloud
    return Endpoint(provider, url, model, key, name, free)
