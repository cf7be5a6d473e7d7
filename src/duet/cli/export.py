"""`duet export`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from duet.cli.options import FORMAT_NAMES, ForceOption, StoryArgument, StyleOption


def export(
    story: StoryArgument = None,
    style: StyleOption = "full",
    format: Annotated[
        str | None,
        typer.Option(metavar=FORMAT_NAMES, help="Left out: the suffix of FILE, or else md."),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            readable=False,
            help="Left out, text goes to standard output, and an EPUB beside the story.",
        ),
    ] = None,
    force: ForceOption = False,
) -> None:
    """Write a story as Markdown, a web page, a book or JSON."""
    from duet import export as exports
    from duet.core.text import printable
    from duet.story import library
    from duet.story.story import Story

    style, format = style.lower(), (format or exports.format_of(output)).lower()
    exports.check(style, format)
    told = Story.read(library.find(story))
    if str(output) == "-" or (output is None and format != "epub"):
        sys.stdout.buffer.write(exports.render(told, style, format))
        sys.stdout.buffer.flush()
    else:
        path = exports.save(told, style, format, output and output.expanduser(), force)
        print(printable(str(path)))
