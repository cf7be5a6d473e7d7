"""`duet serve`: the table in a browser."""

import contextlib
import os
import sys
from collections.abc import Iterator
from typing import Annotated

import typer

from duet.cli.options import BaseUrlOption, BudgetOption, ContextOption, DebugOption, ModelOption

_DOOR = (
    '<!doctype html><meta charset="utf-8"><meta http-equiv="refresh" content="0; url={0}">'
    '<title>Duet</title><a href="{0}">Open Duet</a>'
)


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
    with contextlib.suppress(KeyboardInterrupt), contextlib.ExitStack() as afterwards:
        print("Duet's table is ready. Open this link, and keep it to yourself:", file=sys.stderr)
        print(server.link, flush=True)
        print("Leave this window open while you play. Ctrl-C stops Duet.", file=sys.stderr)
        if not no_open and _has_screen():
            afterwards.enter_context(_in_browser(server.link))
        server.serve_until_stopped()


def _has_screen() -> bool:
    """With none, a text browser would take over the terminal."""
    screens = {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"}
    return sys.platform != "linux" or bool(screens & os.environ.keys())


@contextlib.contextmanager
def _in_browser(link: str) -> Iterator[None]:
    """Any user can list a browser's arguments, so it gets a private file that leads to the link."""
    import threading
    import webbrowser
    from urllib.parse import urlsplit

    from duet.home import paths
    from duet.home.files import write_whole

    door = paths.home() / f"table-{urlsplit(link).port}.html"
    write_whole(door, _DOOR.format(link).encode(), mode=0o600)
    try:
        threading.Thread(target=webbrowser.open, args=(door.as_uri(),), daemon=True).start()
        yield
    finally:
        door.unlink(missing_ok=True)
