"""A web page with no script and no other file. The book and the index share its templates."""

import re
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from duet.core.text import one_line
from duet.export import emphasis
from duet.export.front_matter import front
from duet.export.parts import BoardView, Event, Part, Section
from duet.export.styles import parts_of
from duet.story.story import Story

_COLOURS = 6
_TAGS = (("", ""), ("<em>", "</em>"), ("<strong>", "</strong>"), ("<em><strong>", "</strong></em>"))


def render(story: Story, style: str) -> bytes:
    parts = parts_of(story, style)
    return fill("page.html", parts=parts, **about(story, style, parts))


def fill(template: str, **values: Any) -> bytes:
    return _TEMPLATES.get_template(template).render(values).encode()


def about(story: Story, style: str, parts: Iterable[Part]) -> dict[str, Any]:
    """What every template of a story is given."""
    return {
        "matter": front(story, style),
        "style": style,
        "language": language_tag(story.header.language),
        "colours": _colours(parts),
    }


@cache
def stylesheet(*names: str) -> Markup:
    folder = files(__package__) / "templates"
    return Markup("".join((folder / name).read_text(encoding="utf-8") for name in names))


def language_tag(language: str) -> str:
    """The code that picks a reader's fonts and hyphens: `und` where it is not known."""
    if re.fullmatch("[a-z]{2}(-[A-Z]{2})?|", language):
        return language or "en"
    import langcodes

    try:
        return str(langcodes.find(language))
    except LookupError:
        return "und"


def _colours(parts: Iterable[Part]) -> dict[str, int]:
    """Suits take colours as they first appear, so that any game's cards can be drawn."""
    suits: list[str] = []
    for part in parts:
        if isinstance(part, Event | Section):
            suits += (suit for _, suit in part.cards)
        elif isinstance(part, BoardView):
            suits += (item.suit for group in part.groups for item in group.items if item.suit)
    return {suit: at % _COLOURS for at, suit in enumerate(dict.fromkeys(suits))}


def _paragraphs(text: str) -> list[Markup]:
    return [
        Markup(
            "".join(
                str(escape(run)).join(_TAGS[len(mark)]) for mark, run in emphasis.runs(block)
            ).replace("\n", "<br/>\n")
        )
        for block in emphasis.paragraphs(text)
    ]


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
