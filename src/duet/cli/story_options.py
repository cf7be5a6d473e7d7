"""The options that shape a new story, shared by `play` and `generate`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from duet.core.errors import UsageError
from duet.core.text import shorten

if TYPE_CHECKING:
    from duet.llm.budget import Budget
    from duet.llm.types import Model
    from duet.story.records import ModelName

SeedOption = Annotated[
    int | None,
    typer.Option(
        "--seed", metavar="N", help="Fixes the dice, and every choice made without a model."
    ),
]
TurnsOption = Annotated[
    int | None,
    typer.Option(
        "--turns",
        metavar="N",
        min=1,
        help="End the story after N turns (N actions, in one-page), unless it ends sooner.",
    ),
]
GameOptions = Annotated[
    list[str] | None,
    typer.Option(
        "--option", metavar="KEY=VALUE", help="A game option; `duet rules` lists them. May repeat."
    ),
]
ScenarioOption = Annotated[
    str | None,
    typer.Option("--scenario", metavar="NAME|FILE", help="The setting: a bundled one, or a file."),
]
PremiseOption = Annotated[
    str | None,
    typer.Option("--premise", metavar="TEXT", help="A quest, in a line of your own (one-page)."),
]
CardOption = Annotated[
    Path | None,
    typer.Option("--card", metavar="FILE", help="A character card for the partner to play."),
]
LanguageOption = Annotated[
    str | None,
    typer.Option("--language", metavar="NAME", help="The story's language, such as French."),
]
CompanionsOption = Annotated[
    int,
    typer.Option(
        "--companions", metavar="N", min=0, help="More heroes, played by the model (one-page)."
    ),
]
SeatModels = Annotated[
    list[str] | None,
    typer.Option(
        "--seat-model",
        metavar="SEAT=SPEC",
        help="Another model for one seat, such as gm=ollama/qwen3:4b. May repeat.",
    ),
]


def chosen_language(flag: str | None) -> str:
    """`--language`, or else the language in the settings."""
    from duet.home import settings

    return (settings.load().language or "") if flag is None else flag


def card_file(path: Path) -> tuple[str, bytes]:
    """A character card's file name and content."""
    from duet.scenarios import card_bytes

    return path.name, card_bytes(Path(os.path.expanduser(path)))  # noqa: PTH111 (Path's may raise.)


def choose_models(
    model: str | None,
    base_url: str | None,
    context: int | None,
    budget: "float | Budget | None",
    debug: bool,
    seat_models: list[str] | None = None,
    kept: "dict[str, ModelName] | None" = None,
) -> "dict[str, Model]":
    """The models by seat, or under EVERY_SEAT, on one budget. Seats that name the same share it.

    `kept` is a resumed story's models, where empty means that it was played with none.
    """
    from duet.llm.budget import Budget, chosen_budget
    from duet.llm.choose import choose_model
    from duet.story.records import EVERY_SEAT

    shared_budget = budget if isinstance(budget, Budget) else chosen_budget(budget)
    named = _seat_specs(seat_models)
    before = {seat: (old.name, old.base_url) for seat, old in (kept or {}).items()}
    if kept is not None:
        before.setdefault(EVERY_SEAT, ("none", None))
    wanted: dict[str, tuple[str | None, str | None]] = {}
    if not model:  # A new --model replaces the models of single seats too.
        wanted = {seat: (None, url and base_url) for seat, (_, url) in before.items()}
    wanted[EVERY_SEAT] = (model, base_url)
    wanted |= {s: (spec, None if _is_local(spec) else base_url) for s, spec in named.items()}

    models: dict[str, Model] = {}
    for seat, (spec, url) in wanted.items():
        old = before.get(seat, before.get(EVERY_SEAT))
        made = choose_model(spec, url, context, budget=shared_budget, debug=debug, kept=old)
        if made is not None:
            same = (
                m for m in models.values() if (m.name, m.base_url) == (made.name, made.base_url)
            )
            models[seat] = next(same, made)
    return models


def _is_local(spec: str) -> bool:
    return spec.partition("/")[0] == "local"


def _seat_specs(pairs: list[str] | None) -> dict[str, str]:
    specs = {}
    for pair in pairs or ():
        seat, _, spec = (part.strip() for part in pair.partition("="))
        if not seat or not spec:
            raise UsageError(
                f"--seat-model takes SEAT=SPEC, such as gm=local, not {shorten(pair, 40)!r}."
            )
        if spec == "none":
            raise UsageError("One seat cannot go without a model. For all, give --model none.")
        specs[seat.lower()] = spec
    return specs
