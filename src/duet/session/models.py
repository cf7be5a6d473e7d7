"""Which model plays each seat."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from threading import Event

from duet.core.errors import UsageError
from duet.core.text import listed, shorten
from duet.home import settings
from duet.llm.budget import Budget, chosen_budget
from duet.llm.builtin import catalogue
from duet.llm.builtin.model import BuiltinModel
from duet.llm.choose import choose_model, is_local, own_address, refuse_an_address, stands_alone
from duet.llm.providers import PROVIDERS
from duet.llm.types import Model, Usage, Watcher
from duet.session import checkup
from duet.story.records import EVERY_SEAT, ModelName
from duet.story.story import Story

Models = dict[str, Model]
"""By seat, or under EVERY_SEAT. Empty when there is no model."""


@dataclass(frozen=True)
class ModelOptions:
    """What the command's flags say. They hold for the whole run."""

    model: str | None = None
    base_url: str | None = None
    context: int | None = None
    dollars: float | None = None
    debug: bool = False
    seat_models: Sequence[str] | None = None

    @cached_property
    def budget(self) -> Budget | None:
        return chosen_budget(self.dollars)

    def choose(self, kept: Mapping[str, ModelName] | None = None) -> Models:
        """`kept` is a resumed story's own."""
        before = dict(kept or {})
        if kept is not None:
            before.setdefault(EVERY_SEAT, ModelName(name="none"))
        wanted: dict[str, tuple[str | None, str | None]] = {}
        if not self.model:  # A new --model replaces the models of single seats too.
            wanted = {seat: (None, old.base_url and self.base_url) for seat, old in before.items()}
        wanted[EVERY_SEAT] = (self.model, self.base_url)
        for seat, spec in self._seat_specs().items():
            wanted[seat] = (spec, None if is_local(spec) else self.base_url)
        return _shared(
            (seat, self._make(name, url, before.get(seat, before.get(EVERY_SEAT))))
            for seat, (name, url) in wanted.items()
        )

    def as_chosen(self, kept: Mapping[str, ModelName] | None = None) -> Models:
        """A story's own models, or else the settings', whatever the flags and variables name."""
        if kept is None:
            return _shared([(EVERY_SEAT, self._make(None, None, None, typed=True))])
        own = own_address(self.base_url)
        return _shared(
            (seat, self._make(None, own if own == old.base_url else None, old, typed=True))
            for seat, old in kept.items()
        )

    def exactly(self, name: ModelName, key: str | None = None) -> Model | None:
        """One that the player has just picked. `key` stands in for the one that is kept."""
        return self._make(name.name, name.base_url, None, typed=True, key=key)

    def taking_the_offer(self, models: Mapping[str, Model], offer: checkup.Unsuited) -> Models:
        """Where `local` would still mean the one that will not do, the setting takes the next."""
        name, local = offer.instead.name, catalogue.candidates("local")[0]
        if (
            local.is_downloaded
            and offer.model.name == "local"
            and settings.load().model in (None, "local")
        ):
            settings.store_all({"model": name})
        instead = self.exactly(ModelName(name=name))
        return _shared((seat, instead if m is offer.model else m) for seat, m in models.items())

    def named(
        self,
        typed: str,
        known: Sequence[ModelName] = (),
        url: str | None = None,
        trusted: Collection[ModelName] = (),
    ) -> Model | None:
        """A model that a player names in play, which outranks the flags and the variables.

        A bare name stays with the first of `known` that has a server or a provider. An address
        that a log merely names is not enough: it must be `trusted`, or the player's own.
        """
        typed = typed.strip()
        refuse_an_address(typed)
        if url or stands_alone(typed):
            return self.exactly(ModelName(name=typed, base_url=url))
        served = (old for old in known if old.base_url or old.name.partition("/")[0] in PROVIDERS)
        own = next(served, None)
        if own and not own.base_url:
            return self.exactly(ModelName(name=f"{own.name.partition('/')[0]}/{typed}"))
        if own and own in trusted:
            return self.exactly(ModelName(name=typed, base_url=own.base_url))
        try:
            return self._make(typed, None if own else self.base_url, own)
        except UsageError:
            if not self.base_url:
                raise
            return self._make(typed, self.base_url, None)

    def _make(
        self,
        spec: str | None,
        url: str | None,
        old: ModelName | None,
        typed: bool = False,
        key: str | None = None,
    ) -> Model | None:
        model = choose_model(
            spec,
            url,
            self.context,
            budget=self.budget,
            debug=self.debug,
            kept=(old.name, old.base_url) if old else None,
            typed=typed,
            key=key,
        )
        if isinstance(model, BuiltinModel):
            model.examine = checkup.examine
        return model

    def _seat_specs(self) -> dict[str, str]:
        specs = {}
        for pair in self.seat_models or ():
            seat, _, spec = (part.strip() for part in pair.partition("="))
            if not seat or not spec:
                raise UsageError(
                    f"{shorten(pair, 40)!r} is not a seat and its model.",
                    how="--seat-model takes SEAT=SPEC, such as gm=local.",
                )
            if spec == "none":
                raise UsageError(
                    "One seat cannot go without a model.", how="For all, give --model none."
                )
            specs[seat.lower()] = spec
        return specs


def _shared(made: Iterable[tuple[str, Model | None]]) -> Models:
    """Seats with the same model get one copy of it."""
    models: Models = {}
    for seat, model in made:
        if model:
            same = (other for other in models.values() if name_of(other) == name_of(model))
            models[seat] = next(same, model)
    return models


def name_of(model: Model) -> ModelName:
    return ModelName(name=model.exact_name, base_url=model.base_url)


def names_of(models: Mapping[str, Model]) -> dict[str, ModelName]:
    return {seat: name_of(model) for seat, model in models.items()}


def check_seats(models: Mapping[str, Model], seats: Mapping[str, object]) -> None:
    if unknown := models.keys() - {*seats, EVERY_SEAT}:
        raise UsageError(f"There is no seat {listed(unknown)}. The seats are {listed(seats)}.")


def download(models: Iterable[Model], watcher: Watcher, cancel: Event) -> None:
    """And check, on a first use. Raises `checkup.Unsuited`, with the model to offer instead."""
    for model in models:
        if isinstance(model, BuiltinModel):
            checkup.make_ready(model, watcher, cancel)


def spent_on(story: Story) -> Usage:
    return Usage(**story.notes.spent.model_dump(exclude={"type"}))
