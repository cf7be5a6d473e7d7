"""Who answers a question, and how. Play and work ahead both ask here, and nothing is changed."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from threading import Event

from duet.core.answer import Filled
from duet.core.ask import Ask, Field, Pick, Text
from duet.core.material import ANSWERS, FITS, PREPARED
from duet.llm.types import Abilities
from duet.partner import bot, sharing
from duet.partner.meaning import Examples, Move
from duet.partner.sharing import Shares
from duet.story.story import Node, Story

UNKNOWN = "\ue000"
"""In work ahead, it stands where a person's words are still to come."""


@dataclass(frozen=True, slots=True)
class Wait:
    """A person answers."""


@dataclass(frozen=True, slots=True)
class Choose:
    """The bot, or the nearest example, settles the fields. There is no passage."""

    filled: Filled


@dataclass(frozen=True, slots=True)
class Fill:
    """A model settles the fields."""

    ask: Ask


@dataclass(frozen=True, slots=True)
class Read:
    """The passage is the scenario's words alone, or is left empty."""

    filled: Filled
    shares: Shares


@dataclass(frozen=True, slots=True)
class Write:
    """A model writes the passage, or the words that the scenario's follow."""

    filled: Filled
    shares: Shares


Plan = Wait | Choose | Fill | Read | Write


@dataclass(frozen=True, slots=True)
class Table:
    """Who is playing, and their settings."""

    story: Story
    people: Collection[str] = ()
    keep_out: Sequence[str] = ()
    replies: bool = True
    """Prepared replies may be used."""
    brisk: bool = False
    """Play is on a screen, as against a script's through a pipe."""

    def stops_at(self, ask: Ask) -> bool:
        stops = ask.stops in ("always", "on a screen" if self.brisk else "in a pipe")
        theirs = ask.seat in self.people or (ask.for_table and bool(self.people))
        return stops and theirs and not any(seat in self.people for seat in ask.unless)

    def stands_in_for(self, seat: str) -> bool:
        """Whether, with no model, the scenario takes the seat. A script answers for every seat."""
        return self.brisk and self.story.header.seats.get(seat) == "partner"


@dataclass(frozen=True, slots=True)
class Seated:
    """What the model in a seat can do. `abilities` is None where there is no model."""

    abilities: Abilities | None = None
    examples: Examples | None = None
    """For matching words by meaning."""
    cancel: Event | None = None
    """Left out, a plan raises NotStudied where it would wait for the examples."""

    @property
    def capable(self) -> bool:
        return self.abilities is not None and self.abilities.long_instructions


def plan(
    table: Table, seated: Seated, ask: Ask, before: Sequence[Node], chosen: Filled | None = None
) -> Plan:
    """For an Ask after the steps in `before`. `chosen` has its fields, if a person handed over."""
    theirs = chosen is None and table.stops_at(ask)
    if theirs and not _falls_to_the_scenario(table, seated, ask):
        return Wait()
    if chosen is None:
        found = _found(table, seated, ask, before)
        # A small model's judgement is worse than the nearest example's, and far slower.
        by_example = seated.examples and (found.get(PREPARED) or not seated.capable)
        if theirs or (ask.needs == "judgement" and by_example):
            chosen = ask.defaults() | _of_its_fields(ask, found)
        elif _takes_a_model(table, seated, ask):
            return Fill(_as_offered(table, seated, ask, found))
        else:
            chosen = by_the_bot(table, ask, before)
    if not ask.wants_passage(chosen):
        return Choose(chosen)
    shares = _shares(table, seated, ask, before)
    if theirs and not shares.prepared:
        return Wait()
    return Write(chosen, shares) if shares.model_writes else Read(chosen, shares)


def interpreted(table: Table, seated: Seated, ask: Ask, before: Sequence[Node]) -> Filled:
    """What the words that are being judged settle, of the Ask's fields."""
    return _of_its_fields(ask, _found(table, seated, ask, before))


def _found(table: Table, seated: Seated, ask: Ask, before: Sequence[Node]) -> Filled:
    story = table.story
    words, writer = sharing.last_words(story, before) if ask.needs == "judgement" else ("", "")
    if not words:
        return {}
    return story.game.interpret(before[-1].state, ask, _hear(story, seated, words, writer))


def _of_its_fields(ask: Ask, found: Filled) -> Filled:
    return {field.name: found[field.name] for field in ask.fields if field.name in found}


def by_the_bot(table: Table, ask: Ask, before: Sequence[Node]) -> Filled:
    filled, last = bot.choose(ask, table.story.header.seed, bool(table.people)), before[-1]
    answers = last.has_passage and last.step.by == "human" and not last.step.model
    return filled | dict(ask.to_a_person) if answers and filled == ask.defaults() else filled


def _falls_to_the_scenario(table: Table, seated: Seated, ask: Ask) -> bool:
    """With no model, a solo player is the GM only where the scenario has nothing prepared."""
    vacant = seated.abilities is None and table.stands_in_for(ask.seat)
    return vacant and ask.seat == table.story.game.gm_seat and ask.needs != "invention"


def _takes_a_model(table: Table, seated: Seated, ask: Ask) -> bool:
    if ask.needs == "taste":  # A small model has none that is worth a call.
        return seated.capable and not table.story.header.scripted
    return seated.abilities is not None and ask.needs != "rules"


def _as_offered(table: Table, seated: Seated, ask: Ask, suggested: Filled) -> Ask:
    """The Ask, with the defaults that a person expects, or that their words suggest."""

    def offered(field: Field) -> Field:
        if not isinstance(field, Pick):
            return field
        if field.courteous and table.people:
            return replace(field, choices=(field.choice(field.default),))
        return replace(field, default=suggested.get(field.name, field.default))

    wanted = (f for f in ask.fields if not (seated.capable and isinstance(f, Text) and f.brief))
    return replace(ask, fields=tuple(map(offered, wanted)))


def _shares(table: Table, seated: Seated, ask: Ask, before: Sequence[Node]) -> Shares:
    story, hear = table.story, partial(_hear, table.story, seated)
    shares = sharing.share(
        story, ask, before, seated.abilities, hear, table.replies, table.keep_out
    )
    if seated.abilities is None:
        heard = ask.seat == story.game.gm_seat or (
            table.stands_in_for(ask.seat) and shares.prepared
        )
        return replace(shares, model_writes=False) if heard else Shares(model_writes=False)
    return shares


def _hear(story: Story, seated: Seated, text: str, writer: str) -> Move:
    cast = story.game.cast(story.head.state)
    # A model that is only given a line as its notes can make up for a loose match.
    shown_as_it_is = seated.abilities and (seated.abilities.prefers_prepared or not seated.capable)
    enough = ANSWERS if shown_as_it_is else FITS
    return Move(text.replace(UNKNOWN, ""), seated.examples, seated.cancel, writer, cast, enough)
