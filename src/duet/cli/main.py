"""The `duet` command: registers the others, and turns errors into messages."""

import atexit
import contextlib
import gc
import io
import os
import sys
from typing import Annotated

import typer

from duet.cli import (
    character,
    config,
    doctor,
    export,
    generate,
    library,
    models,
    play,
    prompts,
    rules,
    scenario,
    serve,
    setup,
    stats,
    verify,
)
from duet.core.errors import Cancelled, DuetError, UsageError
from duet.core.text import printable
from duet.session.faults import CannotShow, in_a_terminal

app = typer.Typer(
    help="A storytelling game for one person and an AI partner. Run it alone to begin.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(play.play)
app.command()(play.resume)
app.command()(play.sequel)
app.command()(serve.serve)
app.command()(setup.setup)
app.command("list")(library.list_stories)
app.command()(library.rename)
app.command()(library.remove)
app.command()(library.restore)
app.command()(library.recover)
app.command()(generate.generate)
app.command()(export.export)
app.command()(stats.stats)
app.command()(verify.verify)
app.command()(rules.rules)
app.add_typer(models.app, name="models")
app.command()(doctor.doctor)
app.add_typer(config.app, name="config")
app.add_typer(scenario.app, name="scenario")
app.add_typer(character.app, name="character")
app.add_typer(prompts.app, name="prompts")


@app.callback(invoke_without_command=True)
def duet(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print Duet's version.")] = False,
) -> None:
    if version:
        from importlib import metadata

        print(f"duet {metadata.version('duet-stories')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        from duet.ui.terminal import launch

        launch.latest_or_new()


def main() -> None:
    _start_quickly()
    _use_utf8()
    try:
        _run()
    except DuetError as error:
        print(printable(in_a_terminal(error)), file=sys.stderr)
        sys.exit(2 if isinstance(error, UsageError) else 1)
    except (KeyboardInterrupt, Cancelled):
        sys.exit(130)
    except Exception as error:
        if os.environ.get("DUET_TRACEBACK"):
            raise
        print(printable(in_a_terminal(error)), file=sys.stderr)
        sys.exit(1)


def _run() -> None:
    """Output that nobody will get is a failure, unless its reader has simply had enough."""
    if sys.stdout is None:
        raise DuetError("Standard output is closed, so Duet can show nothing. Leave out the >&-.")
    try:
        app(prog_name="duet")
    finally:
        try:
            sys.stdout.flush()
        except OSError as error:
            # Python would otherwise try once more, and complain, as it exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            if not isinstance(error, BrokenPipeError):
                raise CannotShow(error) from error


def _start_quickly() -> None:
    """Together these save a quarter of a launch."""
    gc.set_threshold(200_000)  # Nearly all that a launch makes is kept, so looking finds nothing.
    atexit.register(gc.freeze)
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # It would open every package to look.


def _use_utf8() -> None:
    """A C locale or a Windows code page would otherwise lose accents and other scripts."""
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            with contextlib.suppress(ValueError, OSError):
                stream.reconfigure(encoding="utf-8", errors="replace")
