"""`duet serve`: the table in a browser."""

import contextlib
import os
import sys
from typing import Annotated

import typer

from duet.cli.options import BaseUrlOption, BudgetOption, ContextOption, DebugOption, ModelOption


def serve(
    port: Annotated[
        int | None,
        typer.Option(metavar="N", min=0, max=65535, help="Left out: 8642, or else any free one."),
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
    from duet.session.models import ModelOptions
    from duet.ui.web.open_story import OpenStory
    from duet.ui.web.server import Server

    check_templates()
    options = ModelOptions(model, base_url, context, budget, debug)
    if model or base_url:
        options.choose()  # A mistyped flag is reported here, where it was typed.
    server = Server(OpenStory(options), port)
    with contextlib.suppress(KeyboardInterrupt):
        print("Duet's table is ready. Open this link, and keep it to yourself:", file=sys.stderr)
        print(server.link, flush=True)
        print("Leave this window open while you play. Ctrl-C stops Duet.", file=sys.stderr)
        if not no_open:
            _open_browser(server.link)
        server.serve_until_stopped()


def _open_browser(link: str) -> None:
    import threading
    import webbrowser

    # With no screen, a text browser would take over the terminal.
    if sys.platform != "linux" or os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"}:
        threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()
