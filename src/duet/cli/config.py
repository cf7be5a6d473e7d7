"""`duet config`: the settings, and the keys."""

import getpass
import json
import os
import sys
from typing import Annotated

import typer

from duet.core.errors import UsageError
from duet.core.text import listed, printable
from duet.home import keys, settings

app = typer.Typer(rich_markup_mode=None)

Name = Annotated[str, typer.Argument(metavar="NAME", help=f"{listed(settings.READERS, 'or')}.")]


@app.callback(invoke_without_command=True)
def config(context: typer.Context) -> None:
    """Show or change your settings and keys."""
    if context.invoked_subcommand:
        return
    from duet.llm.providers import ANY_SERVER, PROVIDERS

    saved = settings.load()
    print(f"# {settings.path()}")
    for name in settings.READERS:
        value = getattr(saved, name)
        shown = printable(json.dumps(value, ensure_ascii=False))
        print(f"# {name} is not set" if value in (None, ()) else f"{name} = {shown}")
    variables = [provider.key_variable for provider in (*PROVIDERS.values(), ANY_SERVER)]
    if found := [variable for variable in variables if os.environ.get(variable)]:
        print(f"# Keys in the environment: {listed(found)}")
    if stored := keys.stored():
        print(printable(f"# Keys in {keys.path()}: {listed(stored)}"))


@app.command()
def get(name: Name) -> None:
    """Print one setting, or nothing if it is not set."""
    value = settings.get(name)
    if isinstance(value, bool):
        print(json.dumps(value))
    elif value not in (None, ()):
        print(printable(", ".join(value) if isinstance(value, tuple) else str(value)))


@app.command("set", context_settings={"ignore_unknown_options": True})  # For -0.5.
def set_(name: Name, value: Annotated[str, typer.Argument(metavar="VALUE")]) -> None:
    """Change one setting. Separate the phrases of keep_out with commas."""
    from duet.llm import address

    if settings.known(name) == "base_url" and value:
        value = address.normalise(value)
    settings.store(name, value)
    print(f"Saved in {settings.path()}", file=sys.stderr)


@app.command()
def unset(name: Name) -> None:
    """Remove one setting."""
    settings.store(name, None)


@app.command()
def key(
    owner: Annotated[
        str, typer.Argument(metavar="PROVIDER|URL", help="Such as openai, or a server's address.")
    ],
    remove: Annotated[bool, typer.Option("--remove", help="Forget the key.")] = False,
) -> None:
    """Keep an API key in a file that only you can read.

    The key is asked for, or read from standard input, so that it stays out of your shell's history.
    """
    from duet.llm import address
    from duet.llm.providers import PROVIDERS

    if owner.lower() in PROVIDERS:
        owner = owner.lower()
    elif "://" in owner:
        owner = address.origin(address.normalise(owner))
    else:  # Not quoted, as it may be the key itself.
        raise UsageError(
            f"Say whose key it is: {', '.join(PROVIDERS)}, or a server's full address."
        )
    if remove:
        keys.store(owner, None)
        print(f"No key is kept for {owner} now.", file=sys.stderr)
        return
    if sys.stdin.isatty():
        keys.store(owner, getpass.getpass(f"Paste the key for {owner} (it will not show): "))
    else:
        keys.store(owner, sys.stdin.readline().lstrip("\ufeff"))
    print(f"The key for {owner} is kept in {keys.path()}", file=sys.stderr)
