"""The options that shape a new story, shared by `play` and `generate`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from duet.games import DEFAULT_GAME, NAMES

GAME_HELP = f"{' or '.join(NAMES)}. Left out: {DEFAULT_GAME}."
GameArgument = Annotated[str | None, typer.Argument(metavar="GAME", help=GAME_HELP)]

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
        help="End the story after N turns (N actions, with a GM), unless it ends sooner.",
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
    typer.Option(
        "--scenario", metavar="NAME|FILE", help="Who and where: a bundled one, or a file."
    ),
]
PremiseOption = Annotated[
    str | None,
    typer.Option("--premise", metavar="TEXT", help="What the story is about, in a line."),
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
        "--companions", metavar="N", min=0, help="More heroes, played by the model (with a GM)."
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


def card_file(path: Path) -> tuple[str, bytes]:
    """A character card's file name and content."""
    from duet.scenarios import card_bytes

    return path.name, card_bytes(Path(os.path.expanduser(path)))  # noqa: PTH111 (Path's may raise.)
