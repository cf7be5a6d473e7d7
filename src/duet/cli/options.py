"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from duet.games import DEFAULT_GAME, NAMES

_STORY = "A story's name or title, a unique part of it, or the path of its log."
StoryArgument = Annotated[
    str | None, typer.Argument(metavar="STORY", help=f"{_STORY} Left out, the latest.")
]
NamedStory = Annotated[str, typer.Argument(metavar="STORY", help=_STORY)]
GAME_HELP = f"{' or '.join(NAMES)}. Left out: {DEFAULT_GAME}."
GameArgument = Annotated[str | None, typer.Argument(metavar="GAME", help=GAME_HELP)]

SeedOption = Annotated[
    int | None,
    typer.Option(metavar="N", help="Fixes the dice, and every choice made without a model."),
]
TurnsOption = Annotated[
    int | None,
    typer.Option(
        metavar="N",
        min=1,
        help="End the story after N turns (N actions, with a GM), unless it ends sooner.",
    ),
]
GameOptions = Annotated[
    list[str] | None,
    typer.Option(metavar="KEY=VALUE", help="A game option; `duet rules` lists them. May repeat."),
]
ScenarioOption = Annotated[
    str | None,
    typer.Option(metavar="NAME|FILE", help="Who and where: a bundled one, or a file."),
]
PremiseOption = Annotated[
    str | None,
    typer.Option(metavar="TEXT", help="What the story is about, in a line."),
]
CardOption = Annotated[
    list[Path] | None,
    typer.Option(metavar="FILE", help="A character card for the partner to play. May repeat."),
]
CardScenarioOption = Annotated[
    bool | None,
    typer.Option(
        "--card-scenario/--no-card-scenario",
        help="Begin from the card's own scenario and greeting, or do not.",
        show_default=False,
    ),
]
GreetingOption = Annotated[
    int, typer.Option(metavar="N", min=1, help="Which of the card's greetings to use.")
]
LoreOption = Annotated[
    list[Path] | None, typer.Option(metavar="FILE", help="A lorebook. May repeat.")
]
OwnOption = Annotated[
    str | None,
    typer.Option("--as", metavar="NAME|FILE", help="Your own character: a kept one, or a card."),
]
LanguageOption = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="The story's language, such as French."),
]
CompanionsOption = Annotated[
    int,
    typer.Option(metavar="N", min=0, help="More heroes, played by the model (with a GM)."),
]
SeatModels = Annotated[
    list[str] | None,
    typer.Option(
        metavar="SEAT=SPEC",
        help="Another model for one seat, such as gm=ollama/qwen3:4b-instruct. May repeat.",
    ),
]

ModelOption = Annotated[
    str | None,
    typer.Option(
        metavar="SPEC",
        help="local, local/tiny, a .gguf file, PROVIDER/NAME, or none. Or set DUET_MODEL.",
    ),
]
BaseUrlOption = Annotated[
    str | None,
    typer.Option(
        metavar="URL",
        help="Any OpenAI-compatible server; its key is DUET_API_KEY. Or set DUET_BASE_URL.",
    ),
]
ContextOption = Annotated[
    int | None,
    typer.Option(
        metavar="N",
        help="The model's context in tokens, where its server does not tell. Or set DUET_CONTEXT.",
    ),
]
BudgetOption = Annotated[
    float | None,
    typer.Option(
        metavar="DOLLARS", help="Stop, with the story saved, before this run could cost more."
    ),
]
DebugOption = Annotated[
    bool,
    typer.Option("--debug", help="Show all that is sent to the model and received from it."),
]

StyleOption = Annotated[
    str,
    typer.Option(
        metavar="full|story|teaching",
        help="Everything, the prose alone, or an example of play with the rules explained.",
    ),
]
ForceOption = Annotated[
    bool,
    typer.Option("--force", help="Replace a file that Duet did not write, or that was changed."),
]

FORMAT_NAMES = "md|html|epub|pdf|json"
