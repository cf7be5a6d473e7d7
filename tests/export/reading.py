"""An export as the words that a reader sees."""

import html
import io
import json
import zipfile
from pathlib import Path

from duet import export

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
