"""The `duet` command: registers the others, and turns errors into messages."""

import contextlib
import io
import os
import sys

import typer

from duet.cli import (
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
    verify,
)
from duet.core.errors import Cancelled, DuetError, UsageError
from duet.core.text import printable

app = typer.Typer(
    help="A storytelling game for one person and an AI partner. Run it alone to begin.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(play.play)
app.command()(play.resume)
app.command()(serve.serve)
app.command("list")(library.list_stories)
app.command()(library.rename)
app.command()(library.remove)
app.command()(library.restore)
app.command()(library.recover)
app.command()(generate.generate)
app.command()(export.export)
app.command()(verify.verify)
app.command()(rules.rules)
app.add_typer(models.app, name="models")
app.command()(doctor.doctor)
app.add_typer(config.app, name="config")
app.add_typer(scenario.app, name="scenario")
app.add_typer(prompts.app, name="prompts")


@app.callback(invoke_without_command=True)
def front_door(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        play.front_door()


def main() -> None:
    _use_utf8()
    try:
        app(prog_name="duet")
    except DuetError as error:
        print(printable(str(error)), file=sys.stderr)
        sys.exit(2 if isinstance(error, UsageError) else 1)
    except (KeyboardInterrupt, Cancelled):
        sys.exit(130)
    except Exception as error:
        if os.environ.get("DUET_TRACEBACK"):
            raise
        print(_unexpected(error), file=sys.stderr)
        sys.exit(1)


def _unexpected(error: Exception) -> str:
    if isinstance(error, OSError):
        where = f" ({error.filename})" if error.filename else ""
        return printable(f"Duet had to stop: {error.strerror or error}{where}. Fix that and retry.")
    return (
        f"Duet met a fault of its own ({type(error).__name__}). Every finished step is saved, and "
        "`duet resume` goes on. To report it, run the command again with DUET_TRACEBACK=1."
    )


def _use_utf8() -> None:
    """A C locale or a Windows code page would otherwise lose accents and other scripts."""
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            with contextlib.suppress(ValueError, OSError):
                stream.reconfigure(encoding="utf-8", errors="replace")
