"""`duet scenario`: list the bundled scenarios, start one of your own, and check a file."""

from typing import Annotated

import typer

from duet.cli.options import GAME_HELP, StoryArgument
from duet.core.errors import UsageError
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
    from duet.scenarios import covers

    for game in GAMES:
        print(game)
        for name, scenario in covers(game).items():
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
    from duet.scenarios.library import scenario_text

    if game and copy:
        raise UsageError("Give --game or --from, not both: a copy is for its original's game.")
    starter = find_game(game).folder / "starter.toml"
    text = scenario_text(copy) if copy else starter.read_text("utf-8")
    _write(text, file)


@app.command()
def save(
    file: Annotated[str, typer.Argument(metavar="FILE", help="Where to write; .toml is added.")],
    story: StoryArgument = None,
) -> None:
    """Write a story's own scenario, such as one that was prepared from a premise."""
    from duet.scenarios.writing import as_toml
    from duet.story import library
    from duet.story.story import Story

    _write(as_toml(Story.read(library.find(story)).scenario), file)


@app.command("try")
def try_move(
    scenario: Annotated[str, typer.Argument(metavar="NAME|FILE", help="A scenario.")],
    move: Annotated[str, typer.Argument(metavar="MOVE", help="What a player might write.")],
    where: Annotated[
        str, typer.Option("--at", metavar="NAME", help="Only this scene, or this character.")
    ] = "",
    model: Annotated[
        str, typer.Option("--model", metavar="SPEC", help="The built-in model to choose for.")
    ] = "local",
) -> None:
    """Show which prepared reply a move would get, and why."""
    from duet import scenarios
    from duet.cli.status import StatusLine, agreed_to
    from duet.session.models import ModelOptions
    from duet.session.trial import try_move

    read, models = scenarios.load(None, scenario), ModelOptions(model).choose().values()
    if agreed_to(models):
        for line in try_move(read, move, where, next(iter(models), None), StatusLine()):
            print(printable(line))


def _write(text: str, file: str) -> None:
    from duet.scenarios import writing

    path = writing.save(text, file)
    typed = f'"{path}"' if " " in str(path) else path
    for cut in writing.cuts_in(text):
        print(printable(f"Not all fits: {cut}"))
    print(printable(f"Wrote {path}. Change it in any text editor, then:"))
    print(printable(f"  duet scenario check {typed}\n  duet play --scenario {typed}"))


@app.command()
def check(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A scenario, a card or a lorebook.")],
) -> None:
    """Show what Duet reads in a scenario, a card or a lorebook, or what is wrong with it."""
    from duet.scenarios.report import report
    from duet.stats.report import in_a_line

    print(printable("\n".join(report(file, in_a_line))))
