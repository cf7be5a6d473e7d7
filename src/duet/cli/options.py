"""The options that choose a model, shared by every command that uses one."""

from typing import Annotated

import typer

ModelOption = Annotated[
    str | None,
    typer.Option(
        "--model",
        metavar="SPEC",
        help="local, local/tiny, a .gguf file, PROVIDER/NAME, or none. Or set DUET_MODEL.",
    ),
]
BaseUrlOption = Annotated[
    str | None,
    typer.Option(
        "--base-url",
        metavar="URL",
        help="Any OpenAI-compatible server; its key is DUET_API_KEY. Or set DUET_BASE_URL.",
    ),
]
ContextOption = Annotated[
    int | None,
    typer.Option(
        "--context",
        metavar="N",
        help="The model's context in tokens, where its server does not tell. Or set DUET_CONTEXT.",
    ),
]
BudgetOption = Annotated[
    float | None,
    typer.Option(
        "--budget",
        metavar="DOLLARS",
        help="Stop, with the story saved, before this run could cost more.",
    ),
]
DebugOption = Annotated[
    bool,
    typer.Option("--debug", help="Show all that is sent to the model and received from it."),
]
