"""`duet models`: the built-in models."""

import sys
from threading import Event
from typing import Annotated

import typer

app = typer.Typer(rich_markup_mode=None)

Name = Annotated[str, typer.Argument(metavar="NAME", help="Such as local or local/tiny.")]


@app.callback(invoke_without_command=True)
def models(context: typer.Context) -> None:
    """List, download or remove the built-in models."""
    if context.invoked_subcommand:
        return
    from duet.home import paths
    from duet.llm.builtin import checks, runtime
    from duet.llm.builtin.catalogue import ENTRIES, candidates, in_bytes

    default = candidates("local")[0]
    for entry in ENTRIES:
        state = "downloaded" if entry.is_downloaded else "not downloaded"
        print(f"{entry.name}: {entry.title}, {state}")
        disk, memory = in_bytes(entry.size), in_bytes(entry.memory())
        print(f"  {disk} of disk, {memory} of memory, {entry.licence}\n  {entry.note}")
        if check := checks.kept(entry.path):
            may = "may" if check.judges else "may not"
            print(f"  Checked here: {check.writes:g} words a second; {may} write for a child")
    print(f"\nOn this computer, `local` means {default.name}.")
    print(f"Models are kept in {paths.models()}")
    if not runtime.is_installed():
        print(runtime.MISSING)


@app.command()
def download(name: Name = "local") -> None:
    """Download a model now, to play offline later."""
    from duet.cli.status import StatusLine
    from duet.llm.builtin import catalogue, runtime
    from duet.llm.builtin import download as downloads

    entries = catalogue.candidates(name)
    runtime.require()
    entry = entries[0]
    if notice := downloads.notice(entries):
        print(notice, file=sys.stderr)
    if not entry.is_downloaded:
        entry = downloads.first_available(entries, None, StatusLine(), Event())
    if entry.embedder and (why := downloads.add_embedder(entry.embedder, StatusLine(), Event())):
        print(f"{why} {entry.title} works without it.", file=sys.stderr)
    print(f"{entry.name} is in {entry.path}")


@app.command()
def remove(name: Name) -> None:
    """Delete a downloaded model, and the saved prompt caches. Stories are not touched."""
    from duet.llm.builtin import caches, catalogue
    from duet.llm.builtin import download as downloads

    entry = catalogue.candidates(name)[0]
    was_there = entry.is_downloaded
    downloads.remove(entry)
    if was_there:
        caches.clear()
    print(f"Removed {entry.name}." if was_there else f"{entry.name} is not downloaded.")
