"""`duet prompts`: list the prompt templates, copy them to change, and see what is sent."""

from typing import Annotated

import typer

from duet.core.errors import UsageError
from duet.core.text import counted, listed, printable

app = typer.Typer(help="List the prompts, copy them to change, or show one.", rich_markup_mode=None)


@app.callback(invoke_without_command=True)
def list_prompts(context: typer.Context) -> None:
    if context.invoked_subcommand:
        return
    from duet.home import paths
    from duet.partner import templates
    from duet.partner.preview import check_templates

    folder, own, changed = paths.user_prompts(), templates.overridden(), templates.changed()
    for name in sorted({*templates.names(), *own}):
        mark = "yours" if name in changed else "yours, unchanged" if name in own else ""
        print(f"{name:<28}{mark}".rstrip())
    used = [templates.source_of(name) for name in own]
    for path in sorted(folder.rglob("[!.]*")):
        if path.is_file() and not any(path.samefile(each) for each in used):
            print(printable(f"Not used, as no prompt has that file name: {path}"))
    print(printable(f"\n`duet prompts copy NAME` puts one in {folder}, for you to change."))
    check_templates()


@app.command()
def copy(
    name: Annotated[
        str | None, typer.Argument(metavar="NAME", help="A prompt or a folder. Left out: all.")
    ] = None,
) -> None:
    """Copy prompts to your folder, where they override Duet's. Yours are never overwritten."""
    from duet.home import paths
    from duet.home.files import write_whole
    from duet.partner import templates

    copied = 0
    for each in templates.names() if name is None else _matches(name):
        path = paths.user_prompts() / f"{each}.md"
        if path.exists() or path.is_symlink():
            print(printable(f"Already there, and left as it is: {path}"))
        else:
            write_whole(path, templates.bundled(each).read_bytes())
            print(printable(f"Copied {path}"))
            copied += 1
    if copied:
        print(
            f"{counted(copied, 'prompt')} to change in any text editor. "
            "Delete a file to use Duet's own again."
        )


@app.command()
def show(
    name: Annotated[str, typer.Argument(metavar="NAME", help="Such as common/summary.")],
    story: Annotated[
        str | None,
        typer.Option("--story", metavar="STORY", help="Use this story in place of a sample."),
    ] = None,
    small: Annotated[
        bool, typer.Option("--small", help="As a small built-in model gets it.")
    ] = False,
) -> None:
    """Show the whole request that a prompt is sent in. No model is called."""
    import json

    from duet.partner.preview import preview
    from duet.story import library

    first, *others = _matches(name)
    if others:
        raise UsageError(f"Which one? Choose {listed([first, *others], 'or')}.")
    request = preview(first, library.find(story) if story else None, small)
    parts: list[tuple[str, str]] = [(message.role, message.content) for message in request.messages]
    if request.grammar:
        parts.append(("grammar", request.grammar.strip()))
    elif request.schema:
        parts.append(("schema", json.dumps(request.schema, indent=2, ensure_ascii=False)))
    for heading, text in parts:
        print(printable(f"--- {heading}\n{text}\n"))
    print(f"--- at most {request.max_tokens} tokens, at temperature {request.temperature:g}")


def _matches(typed: str) -> list[str]:
    """The prompts with that whole name, that last part, or in that folder."""
    from duet.partner import templates

    wanted = typed.strip().lower().replace("\\", "/").removesuffix(".md").strip("/")
    found = [name for name in templates.names() if wanted in (name, *name.split("/"))]
    if not found:
        raise UsageError(f"There is no prompt {typed!r}. `duet prompts` lists them.")
    return found
