"""Choosing a partner: the few ways to have one, trying one out, and keeping it.

The first run, `duet setup` and the page all offer these. No server is contacted until the player
has picked it, and nothing is stored before `remember` or `keep`.
"""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from threading import Event
from typing import Literal, Self

from duet.core.errors import UsageError
from duet.core.text import listed
from duet.home import keys, settings
from duet.llm import address, choose
from duet.llm.builtin import catalogue, download, runtime
from duet.llm.diagnosis import Finding, examine
from duet.llm.providers import DEFAULT_HOSTED_MODEL, PROVIDERS
from duet.llm.server import ServerModel
from duet.llm.types import Watcher
from duet.llm.waiting import Unwatched
from duet.session.models import ModelOptions
from duet.story.records import ModelName

WayId = Literal["built-in", "server", "provider", "address", "none"]
FOR_NEW_STORIES = "It plays in new stories. Older ones keep their own."
FOR_ONE_STORY = "The change is for this story alone, from here on, and is saved with it."
CHECKING = "The check makes two short calls."


@dataclass(frozen=True, slots=True)
class Way:
    id: WayId
    title: str
    expect: str
    providers: dict[str, str] = field(default_factory=dict)
    """Their titles by name, where the player picks one."""
    notice: str = ""
    """What choosing it agrees to."""


def ways() -> tuple[Way, ...]:
    """The usual one first."""
    hosted = {name: each.title for name, each in PROVIDERS.items() if each.hosted}
    here = {name: each.title for name, each in PROVIDERS.items() if not each.hosted}
    found = [
        title for name, title in hosted.items() if keys.has(name, PROVIDERS[name].key_variable)
    ]
    at_hand = f" Duet has your key for {listed(found)}." if found else ""
    return (
        _built_in(),
        Way(
            "server",
            "A server on this computer",
            "Ollama, LM Studio and the like. Free and private, and as good as the model in it.",
            here,
        ),
        Way(
            "provider",
            "A provider's key",
            "OpenAI, Anthropic and others. The best game: the story goes to them, and you pay."
            + at_hand,
            hosted,
        ),
        Way("address", "Another address", "Any server that speaks OpenAI's API, wherever it is."),
        Way("none", "No model", "You write every part, with the scenario's help and the dice."),
    )


def _built_in() -> Way:
    entries, title = catalogue.candidates("local"), "The built-in model"
    if not runtime.is_installed():
        return Way("built-in", title, "It cannot run on this computer.")
    expect = f"{entries[0].title}. Free and private, with nothing to set up."
    if not entries[0].abilities.long_instructions:
        expect += " It writes short, plain English, and does best in the ready-made stories."
    return Way("built-in", title, expect, notice=download.notice(entries) or "")


def is_due(options: ModelOptions) -> bool:
    """True until something has said who the partner is."""
    named = options.model or options.base_url or choose.by_variable() or settings.load().model
    return not (named or catalogue.candidates("local")[0].is_downloaded)


@dataclass(frozen=True, slots=True)
class Picked:
    """What the player has picked so far."""

    way: WayId
    provider: str = ""
    address: str = ""
    model: str = ""
    key: str = field(default="", repr=False)
    """Left out, it is the one that this very server has already."""

    @classmethod
    def like(cls, name: ModelName | None) -> Self:
        """Where one in use is, so that a new key or model takes no more typing."""
        if name and name.base_url:
            return cls("address", address=name.base_url)
        owner = name.name.partition("/")[0] if name else "none"
        if owner in PROVIDERS:
            return cls("provider" if PROVIDERS[owner].hosted else "server", owner)
        return cls("none" if owner == "none" else "built-in")

    @property
    def name(self) -> ModelName:
        if self.way in ("built-in", "none"):
            return ModelName(name="none" if self.way == "none" else "local")
        if not (model := self.model.strip()):
            raise UsageError("Choose one of its models.")
        choose.refuse_an_address(model)
        if self.way == "address":
            return ModelName(name=model, base_url=address.normalise(self.address))
        if self.provider not in PROVIDERS:
            raise UsageError("Choose a server or a provider from the list.")
        return ModelName(name=f"{self.provider}/{model}")


def notice_of(partner: Picked) -> str:
    """What the player agreed to, by choosing it."""
    return next(way.notice for way in ways() if way.id == partner.way)


def models_at(partner: Picked, options: ModelOptions) -> list[str]:
    """What its server offers, the usual one first. Some servers do not say."""
    with closing(_reach(replace(partner, model="any"), options)) as model:
        names = model.connect(Unwatched(), Event()).model_names()
    return sorted(set(names), key=lambda n: (f"{partner.provider}/{n}" != DEFAULT_HOSTED_MODEL, n))


def check(partner: Picked, options: ModelOptions, watcher: Watcher) -> Iterator[Finding]:
    with closing(_reach(partner, options)) as model:
        yield from examine(model, watcher, lambda usage: None)


def remember(partner: Picked, options: ModelOptions) -> ModelName:
    """Keep its key, and know its address from now on."""
    name = partner.name
    if partner.way == "built-in":
        runtime.require()
    elif partner.way != "none":
        with closing(_reach(partner, options)) as model:
            owner = model.endpoint.key_owner
        if partner.key.strip() and owner:
            keys.store(owner, partner.key)
        elif _is_new(name, options):
            keys.store_none_needed(owner)
    return name


def keep(partner: Picked, options: ModelOptions) -> None:
    """It plays in every new story."""
    name = remember(partner, options)
    settings.store_all({"model": name.name, "base_url": name.base_url})


def _reach(partner: Picked, options: ModelOptions) -> ServerModel:
    name = partner.name
    typed = keys.checked(partner.key, "That key") if partner.key.strip() else None
    key = typed or ("" if _is_new(name, options) else None)
    model = options.exactly(name, key)
    if not isinstance(model, ServerModel):
        raise UsageError("Only a server's model can be checked.")
    if typed and model.endpoint.key != typed:
        raise UsageError(
            f"Duet was started with settings of its own for {PROVIDERS[partner.provider].title}, "
            "which outrank this key. Leave the key out to use those, or start Duet without them.",
            how=f"See {model.endpoint.provider.key_variable} in your environment.",
        )
    return model


def _is_new(name: ModelName, options: ModelOptions) -> bool:
    """An address that the player has not used before, so no key that they have is meant for it."""
    if not name.base_url:
        return False
    own = choose.own_address(options.base_url)
    known = {*keys.stored(), own and address.origin(own)}
    return address.origin(name.base_url) not in known
