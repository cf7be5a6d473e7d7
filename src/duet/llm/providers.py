"""The servers that Duet knows by name: where each is, its key, and its quirks."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from duet.llm.budget import Price


@dataclass(frozen=True, slots=True)
class Cache:
    """How to ask for a part of a request to be kept for the next."""

    models: Sequence[str] = ("",)
    """How their names begin."""
    mark: Mapping[str, Any] = field(default_factory=dict)
    """Added to the text that such a part ends with."""
    extras: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Provider:
    title: str
    address: str
    key_variable: str
    hosted: bool = False
    """It needs a key, and charges."""
    address_variable: str = ""
    context: int = 8192
    """Assumed until the server or the user says otherwise."""
    context_pages: Sequence[str] = ()
    """Where it tells its context size: a path from the address, or from the root with `/`."""
    limit_field: str = "max_tokens"
    extras: Mapping[str, Any] = field(default_factory=dict)
    """Sent with every request. Most of them turn reasoning off, as someone is waiting."""
    lacks: Sequence[str] = ()
    """Fields that it refuses or ignores."""
    samplers: Sequence[str] = ()
    """The samplers that it takes besides `temperature`, by its own names for them."""
    caches: Sequence[Mapping[str, Any]] = ()
    """Each has the fields of a `Cache`. With none, it caches unasked or not at all."""
    start_hint: str = "Check your internet connection."

    def cache_of(self, model: str) -> Cache:
        caches = (Cache(**fields) for fields in self.caches)
        return next((each for each in caches if model.startswith(tuple(each.models))), Cache())


_DATA = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
PROVIDERS = {name: Provider(**fields) for name, fields in _DATA["providers"].items()}
ANY_SERVER = Provider(**_DATA["any_server"])
DEFAULT_HOSTED_MODEL: str = _DATA["default_model"]
PRICES = {model: Price(**fields) for model, fields in _DATA["prices"].items()}
