"""`duet export`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from duet.cli import options
from duet.core.errors import DuetError, UsageError
from duet.core.text import printable

if TYPE_CHECKING:
    from duet.export.book import Book
    from duet.session.models import ModelOptions


def export(
    stories: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="STORY",
            help="A story's name or title, a unique part of it, or the path of its log. Left out, "
            "the latest. Several, or a folder of them, are bound as one book.",
        ),
    ] = None,
    style: Annotated[
        str | None,
        typer.Option(
            metavar="full|story|teaching",
            help="Everything (the default), the story alone, or an example of play.",
        ),
    ] = None,
    format: Annotated[
        str | None,
        typer.Option(
            metavar=options.FORMAT_NAMES, help="Left out: the suffix of FILE, or else md."
        ),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            readable=False,
            help="Left out, text goes to standard output, and an EPUB or PDF beside the story.",
        ),
    ] = None,
    title: Annotated[str, typer.Option(metavar="TEXT", help="The book's title.")] = "",
    author: Annotated[
        str | None, typer.Option(metavar="NAME", help="Its byline. Left out: the setting author.")
    ] = None,
    series: Annotated[
        bool, typer.Option("--series", help="Bind the story with all that it follows, as parts.")
    ] = False,
    polish: Annotated[
        bool, typer.Option("--polish", help="Have a model retell the story in one voice.")
    ] = False,
    model: options.ModelOption = None,
    base_url: options.BaseUrlOption = None,
    context: options.ContextOption = None,
    budget: options.BudgetOption = None,
    force: options.ForceOption = False,
    debug: options.DebugOption = False,
) -> None:
    """Write a story as Markdown, a web page, an e-book, a PDF or JSON."""
    from duet import export as exports
    from duet.export import copies
    from duet.export.book import as_a_series
    from duet.session import binding
    from duet.story.series import whole
    from duet.story.story import Story

    style = (style or ("story" if polish or series else "full")).lower()
    format = (format or exports.format_of(output)).lower()
    exports.check(style, format)
    if polish and (style != "story" or format == "json"):
        raise UsageError("--polish retells the story style, in any format but json.")
    logs = binding.logs_named(stories or ())
    if series:
        logs = list(dict.fromkeys(e.path for log in logs for e in whole(Story.read(log))))
    exports.check(style, format, len(logs))
    path = None
    if str(output) != "-" and (output or format in exports.BINARY):
        stem = logs[0].stem + ("-series" if series else "-and-others") * (len(logs) > 1)
        name = exports.file_name(stem, "retold" if polish else style, format)
        place = output.expanduser() if output else logs[0].parent
        path = exports.destination(place, name, *logs, force=force)

    book = None
    if polish:
        from duet.session.models import ModelOptions

        if path:  # Before anything is paid for.
            exports.check_writable(path, force)
        book = _retold(logs, title, author, ModelOptions(model, base_url, context, budget, debug))
    elif format != "json":
        book = binding.bound(logs, style, title, author)
    if book and series:
        book = as_a_series(book, title)
    content = (
        exports.set_in(format, book) if book else exports.render(Story.read(logs[0]), style, format)
    )

    if path is None:
        sys.stdout.buffer.write(content)
        sys.stdout.buffer.flush()
        return
    exports.write(path, content, force)
    if output or title or author is not None or len(logs) > 1:
        copies.remember(logs, path)
    print(printable(str(path)))
    played = book and style == "story" and any(tale.has_player for tale in book.tales)
    if book and played and author is None and not book.author:
        print(
            'To put your name on it: duet config set author "NAME", and export again.',
            file=sys.stderr,
        )


def _retold(logs: list[Path], title: str, author: str | None, models: "ModelOptions") -> "Book":
    from duet.cli.status import StatusLine, agreed_to
    from duet.llm.budget import describe
    from duet.llm.types import ModelError
    from duet.session import binding, polish
    from duet.story.story import Story

    model, line = polish.choose_model(models, Story.read(logs[0])), StatusLine()
    if not agreed_to([model]):
        raise DuetError("Nothing was retold. For the story as it was played, leave out --polish.")
    print(printable(f"Retelling with {model.description}."), file=sys.stderr)
    polisher = polish.Polisher(model, line)
    try:
        return binding.bound(logs, "story", title, author, polisher.retell)
    except ModelError as error:
        raise DuetError(
            f"{error} No book was written. The parts that are retold are kept for the next run."
        ) from error
    finally:
        model.close()
        line.status("")
        for notice in (*polisher.notices, f"The retelling took {describe(polisher.spent)}."):
            print(printable(notice), file=sys.stderr)
