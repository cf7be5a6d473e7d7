"""`duet serve`: the table in a browser."""

import contextlib
import os
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from duet.cli.options import BaseUrlOption, BudgetOption, ContextOption, DebugOption, ModelOption
from duet.cli.story_options import choose_models

if TYPE_CHECKING:
    from duet.llm.types import Model
    from duet.story.records import ModelName
    from duet.ui.web.open_story import Chooser


def serve(
    port: Annotated[
        int | None,
        typer.Option(
            "--port", metavar="N", min=0, max=65535, help="Left out: 8642, or else any free one."
        ),
    ] = None,
    no_open: Annotated[
        bool, typer.Option("--no-open", help="Print the link without opening a browser.")
    ] = False,
    model: ModelOption = None,
    base_url: BaseUrlOption = None,
    context: ContextOption = None,
    budget: BudgetOption = None,
    debug: DebugOption = False,
) -> None:
    """Play in a web browser, with the cards and dice on the table."""
    from duet.partner.preview import check_templates
    from duet.ui.web.open_story import OpenStory
    from duet.ui.web.server import Server

    check_templates()
    choose = chooser(model, base_url, context, budget, debug)
    if model or base_url:
        choose("")  # A mistyped flag is reported here, where it was typed.
    server = Server(OpenStory(choose), port)
    with contextlib.suppress(KeyboardInterrupt):
        print("Duet's table is ready. Open this link, and keep it to yourself:", file=sys.stderr)
        print(server.link, flush=True)
        print("Leave this window open while you play. Ctrl-C stops Duet.", file=sys.stderr)
        if not no_open:
            _open_browser(server.link)
        server.serve_until_stopped()


def chooser(
    model: str | None,
    base_url: str | None,
    context: int | None = None,
    budget: float | None = None,
    debug: bool = False,
) -> "Chooser":
    """A page may name a model. Its server's address comes only from flags and settings."""
    from duet.llm.budget import chosen_budget

    whole_run = chosen_budget(budget)

    def choose(spec: str, kept: "dict[str, ModelName] | None" = None) -> "dict[str, Model]":
        spec = spec.strip()
        url = None if spec.partition("/")[0] in ("local", "none") else base_url
        return choose_models(spec or model, url, context, whole_run, debug, kept=kept)

    return choose


def _open_browser(link: str) -> None:
    import threading
    import webbrowser

    # With no screen, a text browser would take over the terminal.
    if sys.platform != "linux" or os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"}:
        threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()
