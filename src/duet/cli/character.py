"""`duet character`: keep characters of your own, to bring to any story."""

import shlex
from typing import Annotated

import typer

from duet.core.text import printable, shorten

app = typer.Typer(
    help="Keep a character of your own, to play in any story.",
    no_args_is_help=True,
    rich_markup_mode=None,
)
Name = Annotated[str, typer.Argument(metavar="NAME", help="The character's name.")]


@app.command()
def keep(
    name: Name,
    about: Annotated[str | None, typer.Option(metavar="TEXT", help="Who they are.")] = None,
    pronoun: Annotated[
        str | None, typer.Option(metavar="he|she|they", help="Left out, a guess.")
    ] = None,
    age: Annotated[
        str | None, typer.Option(metavar="N", help="Under 18, they are a child.")
    ] = None,
    voice: Annotated[
        str | None, typer.Option(metavar="TEXT", help='How they talk: "slowly".')
    ] = None,
    wants: Annotated[str | None, typer.Option(metavar="TEXT", help='Such as "to go home".')] = None,
    gear: Annotated[
        str | None, typer.Option(metavar="A,B,C", help="What they carry on a quest.")
    ] = None,
) -> None:
    """Keep a new character, or change one. What you leave out stays as it was."""
    from duet.scenarios import own

    sheet = own.Sheet(
        name=name, description=about, pronouns=pronoun, age=age, voice=voice, wants=wants, gear=gear
    )
    path = own.keep(sheet)
    print(printable(f"Kept in {path}. To play them:\n  duet play --as {shlex.quote(path.stem)}"))


@app.command("list")
def list_characters() -> None:
    """List your characters."""
    from duet.scenarios import own

    kept = own.kept()
    for name, card in kept.items():
        about = str(card) if isinstance(card, Exception) else shorten(card.description, 60)
        print(printable(f"{name:<16} {about}".rstrip()))
    print("\nPlay one with `duet play --as NAME`." if kept else _NONE_YET)


@app.command()
def remove(name: Name) -> None:
    """Set a character aside. The stories that they are in keep their own copy."""
    from duet.scenarios import own

    print(printable(f"Set aside as {own.remove(name)}."))


_NONE_YET = 'You have no character yet. Try: duet character keep Ada --about "A tired nurse."'
