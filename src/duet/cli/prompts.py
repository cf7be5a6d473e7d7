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
    from duet.partner import prompt_files
    from duet.partner.preview import check_templates

    folder, own, changed = paths.user_prompts(), prompt_files.overridden(), prompt_files.changed()
    for name in sorted(prompt_files.bundled()):
        mark = "yours" if name in changed else "yours, unchanged" if name in own else ""
        print(f"{name:<36}{mark}".rstrip())
    for path in prompt_files.unused():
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
    from duet.home.files import write_whole
    from duet.partner import prompt_files

    copied = 0
    for each in _matches(name or ""):
        path = prompt_files.own_path(each)
        if path.exists() or path.is_symlink():
            print(printable(f"Already there, and left as it is: {path}"))
        else:
            write_whole(path, prompt_files.bundled()[each].read_bytes())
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

    found = [each for each in _matches(name) if not each.endswith("/directions")]
    if not found:
        raise UsageError("Directions are not sent. Show one of the prompts that they are for.")
    other_size = "/capable/" if small else "/small/"
    first, *others = [each for each in found if other_size not in each] or found
    if others:
        raise UsageError(f"Which one? Choose {listed([first, *others], 'or')}.")
    request = preview(first, library.find(story) if story else None, small or "/small/" in first)
    parts: list[tuple[str, str]] = [(message.role, message.content) for message in request.messages]
    if request.grammar:
        parts.append(("grammar", request.grammar.strip()))
    elif request.schema:
        parts.append(("schema", json.dumps(request.schema, indent=2, ensure_ascii=False)))
    for heading, text in parts:
        print(printable(f"--- {heading}\n{text}\n"))
    print(f"--- at most {request.max_tokens} tokens, at temperature {request.temperature:g}")


def _matches(typed: str) -> list[str]:
    """The prompts whose names have all those parts, so `common/idea` means both sizes."""
    from duet.partner import prompt_files

    wanted = typed.strip().lower().replace("\\", "/").removesuffix(".md").removesuffix(".toml")
    parts = set(filter(None, wanted.split("/")))
    found = sorted(name for name in prompt_files.bundled() if parts <= set(name.split("/")))
    if not found:
        raise UsageError(f"There is no prompt {typed!r}. `duet prompts` lists them.")
    return found
