"""Stories to export, and an export as the words that a reader sees."""

import html
import io
import json
import zipfile
from pathlib import Path

from typer.testing import CliRunner

from duet import export, scenarios
from duet.cli.main import app

SCHEMA = json.loads((Path(__file__).parents[2] / "docs/play-by-play.schema.json").read_bytes())
TEXT_FORMATS = ("md", "html", "epub", "json")


def text_of(story, style, format="md"):
    content = export.render(story, style, format)
    if format == "epub":
        book = zipfile.ZipFile(io.BytesIO(content))
        content = b"".join(book.read(name) for name in book.namelist() if ".png" not in name)
    return html.unescape(content.decode()) if format in ("html", "epub") else content.decode()


def every_export(story):
    return (text_of(story, style, format) for style in export.STYLES for format in TEXT_FORMATS)


def run(*arguments):
    return CliRunner().invoke(app, ["export", *map(str, arguments)], catch_exceptions=False)


def own(game):
    return scenarios.load(game, str(Path(__file__).with_name("scenarios") / f"{game}.toml"))


def until(story, play, kind):
    while getattr(story.head.need, "kind", "") != kind:
        play(story=story, steps=1)
    return story.head.need
