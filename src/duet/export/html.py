"""A web page with no script and no other file. The book and the index share its templates."""

from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from duet.core.text import one_line
from duet.export import emphasis
from duet.export.book import Book
from duet.export.parts import suit_colours


def render(book: Book) -> bytes:
    return fill("page.html", **about(book))


def fill(template: str, **values: Any) -> bytes:
    return _TEMPLATES.get_template(template).render(values).encode()


def about(book: Book) -> dict[str, Any]:
    """What every template of a book is given."""
    colours = suit_colours(part for tale in book.tales for part in tale.parts)
    return {"book": book, "style": book.style, "language": book.language, "colours": colours}


@cache
def stylesheet(*names: str) -> Markup:
    folder = files(__package__) / "templates"
    return Markup("".join((folder / name).read_text(encoding="utf-8") for name in names))


def _paragraphs(text: str) -> list[Markup]:
    return [
        Markup("".join(map(_piece, emphasis.pieces(block))).replace("\n", "<br/>\n"))
        for block in emphasis.paragraphs(text)
    ]


def _piece(piece: str | emphasis.Mark) -> str:
    if isinstance(piece, str):
        return str(escape(piece))
    return f"<{piece.tag}>" if piece.opens else f"</{piece.tag}>"


def _shown(value: object) -> object:
    """Names and titles may hold characters that XML forbids."""
    return value if isinstance(value, Markup) or not isinstance(value, str) else one_line(value)


_TEMPLATES = Environment(
    loader=PackageLoader("duet.export"),
    autoescape=True,
    undefined=StrictUndefined,
    finalize=_shown,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
    auto_reload=False,
)
_TEMPLATES.filters |= {"paragraphs": _paragraphs, "kind": lambda part: type(part).__name__}
_TEMPLATES.globals["stylesheet"] = stylesheet
