"""A game's rules as plain text, with rulings and house rules kept apart from them."""

import textwrap
from collections.abc import Iterable
from typing import Any

from duet.core.game import Game

HEADINGS = {
    "rule": "The rules",
    "ruling": "Rulings, on points that the rules leave open",
    "house": "House rules, which are Duet's own",
}
_WIDEST = 88


def rules_text(game: Game[Any], width: int) -> str:
    width = max(24, min(width, _WIDEST))
    parts = [f"{textwrap.fill(game.title, width)}\n{textwrap.fill(game.blurb, width)}"]
    for source, heading in HEADINGS.items():
        lessons = (lesson for lesson in game.lessons.values() if lesson.source == source)
        parts.append(_section(heading, (f"{one.title}. {one.text}" for one in lessons), width))
    options = (f"{name}: {values}." for name, values in game.options.items())
    parts.append(_section("Options, as --option NAME=VALUE", options, width))
    parts.append(textwrap.fill(game.credit, width))
    return "\n\n".join(filter(None, parts))


def _section(heading: str, items: Iterable[str], width: int) -> str:
    lines = [
        textwrap.fill(item, width, initial_indent="- ", subsequent_indent="  ") for item in items
    ]
    rule = "-" * min(len(heading), width)
    return "\n".join((textwrap.fill(heading, width), rule, *lines)) if lines else ""
