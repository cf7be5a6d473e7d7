"""`duet scenario`: list the bundled scenarios, start one of your own, and check a file."""

from pathlib import Path
from typing import Annotated

import typer

from duet.cli.options import GAME_HELP
from duet.core.errors import DuetError, UsageError
from duet.core.text import printable

app = typer.Typer(
    help="List the scenarios, start one of your own, or check a scenario or a card.",
    no_args_is_help=True,
    rich_markup_mode=None,
)


@app.command("list")
def list_scenarios() -> None:
    """List the bundled scenarios of each game."""
    from duet.games.registry import GAMES
    from duet.scenarios import bundled

    for game in GAMES:
        print(game)
        for name, scenario in bundled(game).items():
            print(f"  {name:<12}{scenario.title}: {scenario.tone}")
    print("\nPlay one with `duet play --scenario NAME`. The first of each game is its default.")


@app.command()
def new(
    file: Annotated[str, typer.Argument(metavar="FILE", help="Where to write; .toml is added.")],
    game: Annotated[str | None, typer.Option(metavar="GAME", help=GAME_HELP)] = None,
    copy: Annotated[
        str | None,
        typer.Option("--from", metavar="NAME", help="Copy a bundled scenario instead."),
    ] = None,
) -> None:
    """Write a commented starter file, ready to play and to change."""
    from duet.games.registry import find_game
    from duet.home.files import write_whole
    from duet.scenarios.library import scenario_text

    if game and copy:
        raise UsageError("Give --game or --from, not both: a copy is for its original's game.")
    if not file.strip():
        raise UsageError("Name the file to write, as in `duet scenario new my-scenario`.")
    starter = find_game(game).folder / "starter.toml"
    text = scenario_text(copy) if copy else starter.read_text("utf-8")
    path = Path(file if file.lower().endswith(".toml") else f"{file}.toml")
    if path.exists():
        raise DuetError(f"{path} is already there, and was left as it is. Choose another name.")
    write_whole(path, text.encode())
    typed = f'"{path}"' if " " in str(path) else path
    print(printable(f"Wrote {path}. Change it in any text editor, then:"))
    print(printable(f"  duet scenario check {typed}\n  duet play --scenario {typed}"))


@app.command()
def check(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A scenario, or a PNG or JSON card.")],
) -> None:
    """Show what Duet reads in a scenario or a character card, or what is wrong with it."""
    from duet.scenarios.report import report

    print(printable("\n".join(report(file))))
