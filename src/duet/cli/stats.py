"""`duet stats`."""

import shutil
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from duet.cli import options
from duet.core.errors import UsageError
from duet.core.text import listed, printable, shorten

FORMATS = ("text", "json", "csv", "html")
MOST_GAMES = 10_000_000
_SECONDS_BETWEEN_LINES = 10


def stats(
    game: options.GameArgument = None,
    games: Annotated[
        int,
        typer.Option(
            metavar="N", min=1, max=MOST_GAMES, help="Games, with seeds from --seed (or 1) up."
        ),
    ] = 2000,
    seed: options.SeedOption = None,
    scenario: options.ScenarioOption = None,
    option: options.GameOptions = None,
    turns: options.TurnsOption = None,
    companions: Annotated[
        int, typer.Option(metavar="N", min=0, help="More heroes (with a GM).")
    ] = 0,
    play: Annotated[
        str | None,
        typer.Option(
            metavar="STYLE", help="A style of play, such as ordinary, careless or careful."
        ),
    ] = None,
    versus: Annotated[
        list[str] | None,
        typer.Option(
            "--vs",
            metavar="KEY=VALUE",
            help="Compare with another scenario, play, turns, companions or option. May repeat.",
        ),
    ] = None,
    format: Annotated[
        str | None,
        typer.Option(metavar="|".join(FORMATS), help="Left out: the suffix of FILE, or else text."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="The same as --format json.")] = False,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", readable=False, help="Write to a file."),
    ] = None,
    jobs: Annotated[
        int | None, typer.Option(metavar="N", min=1, max=256, help="Cores to use. Left out, all.")
    ] = None,
    force: options.ForceOption = False,
) -> None:
    """Play thousands of games with dice alone, and show how long they run and how they end."""
    from duet import export
    from duet.cli.status import StatusLine
    from duet.llm.builtin import machine
    from duet.session.plan import Plan, parse_options
    from duet.stats import files, report, text, variants

    path = None if output is None or str(output) == "-" else output.expanduser()
    format = _format(format, as_json, path)
    if path:
        export.check_writable(path, force)
    plan = Plan(game, 1, turns, parse_options(option), scenario, companions=companions)
    chosen = [variants.variant(plan, play)]
    chosen += [variants.rival(chosen[0], plan, versus)] if versus else []
    first, line = 1 if seed is None else seed, StatusLine()
    try:
        seeds, progress = range(first, first + games), _progress(games, line.status)
        found = report.run(chosen, seeds, jobs or machine.cores(), progress)
    finally:
        line.status("")
    if format == "text":
        content = text.render(found, shutil.get_terminal_size().columns)
    else:
        content = {"json": files.as_json, "csv": files.as_csv, "html": files.as_html}[format](found)
    if path:
        # Excel reads a CSV file as UTF-8 only if it is marked.
        export.write(path, content.encode("utf-8-sig" if format == "csv" else "utf-8"), force)
    print(printable(f"{path}\n" if path else content), end="")


def _format(named: str | None, as_json: bool, path: Path | None) -> str:
    suffix = path.suffix[1:].lower() if path else ""
    format = (named or ("json" if as_json else suffix if suffix in FORMATS else "text")).lower()
    if format not in FORMATS:
        raise UsageError(
            f"There is no format {shorten(format, 40)!r}. Choose {listed(FORMATS, 'or')}."
        )
    if as_json and format != "json":
        raise UsageError(f"Give --json or --format {format}, not both.")
    return format


def _progress(games: int, show: Callable[[str], None]) -> Callable[[int], None]:
    from duet.cli.status import bar, duration

    began = shown = time.monotonic()

    def progress(done: int) -> None:
        nonlocal shown
        now = time.monotonic()
        if done < games and (sys.stderr.isatty() or now - shown > _SECONDS_BETWEEN_LINES):
            shown, left = now, duration((now - began) / done * (games - done))
            show(f"{bar(done, games)} · about {left} left")

    return progress
