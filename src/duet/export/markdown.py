"""Markdown for GitHub and Obsidian. Only the engine's words are ever quoted or listed."""

import json
import re
from collections.abc import Iterable
from functools import lru_cache

from duet.core.board import Group, Item
from duet.core.text import one_line
from duet.export import emphasis
from duet.export.front_matter import front
from duet.export.parts import (
    Aside,
    BoardView,
    Chapter,
    Event,
    Listing,
    Part,
    Pause,
    Prose,
    Remark,
    Rule,
    Section,
)
from duet.export.styles import parts_of
from duet.story.story import Story

# CommonMark's marks, with GitHub's tables and sums, and Obsidian's tags, comments and highlights.
_MARK = re.compile(r"[\\`*_\[~|$#^<]|&(?=#?\w+;)|(?<==)=|(?<=%)%|(?<=\{)[{%]")
_OPENS_BLOCK = re.compile(r"^(?:\d+(?=[.)](?:\s|$))|(?=[-+=>:]))", re.MULTILINE)
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff]")
_SIX_SIDES = "⚀⚁⚂⚃⚄⚅"


def render(story: Story, style: str) -> bytes:
    return head(story, style) + body(parts_of(story, style))


def head(story: Story, style: str) -> bytes:
    top = front(story, style)
    matter = {
        "title": top.title,
        "game": story.header.game,
        "seed": story.header.seed,
        "style": style,
        "house_rules": top.house_rules,
        "seats": [f"{seat}: {writer}" for seat, writer in top.writers.items()],
    }
    blocks = (
        "\n".join(("---", *(f"{key}: {_yaml(value)}" for key, value in matter.items()), "---")),
        f"# {plain(top.title)}",
        *map(_paragraph, emphasis.paragraphs(top.premise)),
        "\n".join(f"- **{label}:** {plain(value)}" for label, value in top.facts),
        f"*{plain(top.credit)}*",
    )
    return ("\n\n".join(blocks) + "\n").encode()


def body(parts: Iterable[Part]) -> bytes:
    return "".join(f"\n{block}\n" for block in map(_block, parts) if block).encode()


@lru_cache(maxsize=512)  # The same names and labels come round every turn.
def plain(text: str) -> str:
    """One line in which nothing is markup."""
    return _escaped(one_line(text))


def _escaped(text: str) -> str:
    return _MARK.sub(lambda mark: "&lt;" if mark[0] == "<" else f"\\{mark[0]}", text)


def _yaml(value: object) -> str:
    """JSON is YAML. The escapes keep it harmless where front matter is shown as Markdown."""
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_yaml, value))}]"
    text = json.dumps(value, ensure_ascii=False)
    return re.sub(r"[<\[\]`]", lambda mark: f"\\u{ord(mark[0]):04x}", text)


def _paragraph(text: str) -> str:
    marked = "".join(f"{mark}{_escaped(run)}{mark}" for mark, run in emphasis.runs(text))
    return _opening_no_block(marked).replace("\n", "  \n")


def _opening_no_block(text: str) -> str:
    return _OPENS_BLOCK.sub(lambda opening: f"{opening[0]}\\", text)


def _block(part: Part) -> str:
    match part:
        case Event():
            dice = "".join(f"{_SIX_SIDES[face - 1]} " for face in part.faces if part.sides == 6)
            return "> " + _opening_no_block(dice + plain(part.text))
        case Prose():
            byline = f" ({plain(part.byline)})" if part.byline else ""
            return _spoken(f"**{plain(part.voice)}**{byline}" if part.voice else "", part.text)
        case BoardView():
            return "\n".join((f"> The table: {plain(part.status)}", *map(_group, part.groups)))
        case Section():
            return f"### {plain(part.text)}"
        case Chapter():
            return f"## {plain(part.text)}"
        case Aside():
            return _spoken(f"**{part.speaker}** (out of character)", part.text)
        case Listing():
            entries = (f"> - {_opening_no_block(plain(entry))}" for entry in part.entries)
            return "\n".join((f"> **{part.title}**", *entries))
        case Rule():
            return f"> **{part.label} · {plain(part.title)}.** *{plain(part.text)}*"
        case Remark():
            return f"> *{plain(part.text)}*"
        case Pause():
            return "* * *"


def _spoken(label: str, text: str) -> str:
    words = "\n\n".join(map(_paragraph, emphasis.paragraphs(text)))
    if not label or not words:
        return words
    # A paragraph takes its direction from its first letter, which must not be the label's.
    return label + ("\n\n" if _RIGHT_TO_LEFT.search(words[:40]) else "  \n") + words


@lru_cache(maxsize=128)
def _group(group: Group) -> str:
    things = " · ".join(filter(None, (*map(_item, group.items), group.note)))
    return f"> - **{plain(group.label)}:** {plain(things)}"


def _item(item: Item) -> str:
    pips = f" {item.pips[0]}/{item.pips[1]}" if item.pips else ""
    notes = ", ".join(filter(None, (item.note, item.state)))
    return f"{item.label}{pips} ({notes})" if notes else f"{item.label}{pips}"
