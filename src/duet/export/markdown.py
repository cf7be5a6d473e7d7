"""Markdown for GitHub and Obsidian. Only the engine's words are ever quoted or listed."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import lru_cache

from duet.core.board import Group, Item
from duet.core.text import one_line
from duet.export import emphasis
from duet.export.book import Book
from duet.export.front_matter import Front, front
from duet.export.introduction import Person
from duet.export.parts import (
    Aside,
    BoardView,
    Chapter,
    Event,
    Listing,
    Narration,
    Part,
    Pause,
    Prose,
    Remark,
    Rule,
    Section,
)
from duet.story.story import Story

# CommonMark's marks, with GitHub's tables and sums, and Obsidian's tags, comments and highlights.
_MARK = re.compile(r"[\\`*_\[~|$#^<]|&(?=#?\w+;)|(?<==)=|(?<=%)%|(?<=\{)[{%]")
_OPENS_BLOCK = re.compile(r"^(?:\d+(?=[.)](?:\s|$))|(?=[-+=>:]))", re.MULTILINE)
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff]")
_SIX_SIDES = "⚀⚁⚂⚃⚄⚅"


def render(book: Book) -> bytes:
    if book.style != "story" and not book.bound:
        (tale,) = book.tales
        return _head(replace(tale.matter, title=book.title), book.style) + body(tale.parts)
    matter = {"title": book.title, "author": book.author, "lang": book.language}
    blocks = [_front_matter(matter), f"# {plain(book.title)}", _paragraph(book.author)]
    if book.bound or book.tales[0].retold_by:
        blocks.append(f"*{book.kind}*")
    under = "#" * book.bound
    for tale in book.tales:
        blocks += [f"## {plain(tale.heading)}"] * book.bound
        blocks += map(_paragraph, emphasis.paragraphs(tale.matter.premise))
        blocks.append(_people(tale.people))
        blocks += _facts(tale.matter) if book.style != "story" else ()
        blocks += (under * isinstance(p, Chapter | Section) + _block(p) for p in tale.parts)
    blocks += ("## Characters", _people(book.characters)) if book.characters else ()
    if book.style == "story":
        blocks.append("## Colophon")
        for tale in book.tales:
            blocks += [f"### {plain(tale.title)}"] * book.bound
            blocks += plain(" ".join(tale.colophon)), *_facts(tale.matter)
    return ("\n\n".join(filter(None, blocks)) + "\n").encode()


def _people(people: Iterable[Person]) -> str:
    return "\n".join(f"- **{plain(who.name)}.** {plain(who.line)}".strip() for who in people)


def head(story: Story, style: str) -> bytes:
    return _head(front(story, style), style)


def _head(top: Front, style: str) -> bytes:
    matter = {
        "title": top.title,
        "game": top.game,
        "seed": top.seed,
        "style": style,
        "house_rules": top.house_rules,
        "seats": [f"{seat}: {writer}" for seat, writer in top.writers.items()],
    }
    premise = map(_paragraph, emphasis.paragraphs(top.premise))
    blocks = (_front_matter(matter), f"# {plain(top.title)}", *premise, *_facts(top))
    return ("\n\n".join(blocks) + "\n").encode()


def _front_matter(matter: Mapping[str, object]) -> str:
    lines = (f"{key}: {_yaml(value)}" for key, value in matter.items() if value != "")
    return "\n".join(("---", *lines, "---"))


def _facts(top: Front) -> tuple[str, str]:
    facts = "\n".join(f"- **{label}:** {plain(value)}" for label, value in top.facts)
    return facts, f"*{plain(top.credit)}*"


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
    marked = "".join(_escaped(p) if isinstance(p, str) else p.typed for p in emphasis.pieces(text))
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
        case Narration():
            return _spoken(f"**{plain(part.voice)}:**" * part.named, part.text, " ")
        case BoardView():
            return "\n".join((f"> The table: {plain(part.status)}", *map(_group, part.groups)))
        case Section():
            return f"### {plain(part.text)}"
        case Chapter():
            return f"## {plain(part.heading)}"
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


def _spoken(label: str, text: str, gap: str = "  \n") -> str:
    words = "\n\n".join(map(_paragraph, emphasis.paragraphs(text)))
    if not label or not words:
        return words
    # A paragraph takes its direction from its first letter, which must not be the label's.
    return label + ("\n\n" if _RIGHT_TO_LEFT.search(words[:40]) else gap) + words


@lru_cache(maxsize=128)
def _group(group: Group) -> str:
    things = " · ".join(filter(None, (*map(_item, group.items), group.note)))
    return f"> - **{plain(group.label)}:** {plain(things)}"


def _item(item: Item) -> str:
    pips = f" {item.pips[0]}/{item.pips[1]}" if item.pips else ""
    notes = ", ".join(filter(None, (item.note, item.state)))
    return f"{item.label}{pips} ({notes})" if notes else f"{item.label}{pips}"
