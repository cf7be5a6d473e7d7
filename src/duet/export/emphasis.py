"""The only markup that story text has: paragraphs, line breaks and emphasis."""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from duet.core.text import printable

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_inline import StateInline

_BLANK_LINE = re.compile(r"\n\s*\n")
_INSIDE_A_WORD = re.compile(r"(?<=[A-Za-z0-9])\*+(?=[A-Za-z0-9])")
_DEEPEST = 6
"""Marks inside so many others stay as they were typed."""


class Mark(NamedTuple):
    """Where emphasis begins or ends."""

    typed: str
    opens: bool

    @property
    def tag(self) -> str:
        return "strong" if len(self.typed) == 2 else "em"


def paragraphs(text: str) -> list[str]:
    """Without control characters, and with indents that no format takes for markup or drops."""
    found = (block.strip() for block in _BLANK_LINE.split(printable(text)))
    return ["\n".join(map(_indented, block.split("\n"))) for block in found if block]


def _indented(line: str) -> str:
    words = line.lstrip(" \t")
    return "\N{NO-BREAK SPACE}" * (len(line) - len(words)) + words.rstrip()


def pieces(paragraph: str) -> Iterator[str | Mark]:
    """Text, and the marks in it, which are well nested."""
    if "*" not in paragraph and "_" not in paragraph:
        yield paragraph
        return
    depth = 0
    for token in _parser().parseInline(paragraph)[0].children or ():
        depth += token.nesting > 0
        if token.nesting:
            yield Mark(token.markup, token.nesting > 0) if depth <= _DEEPEST else token.markup
        elif token.content:
            yield token.content
        depth -= token.nesting < 0


def runs(paragraph: str) -> Iterator[tuple[str, str]]:
    """Each stretch of text, after `*` for italic, `**` for bold, `***` for both, or nothing.

    Italics inside italics are upright, as a printer sets them.
    """
    open_ = {"em": 0, "strong": 0}
    for piece in pieces(paragraph):
        if isinstance(piece, Mark):
            open_[piece.tag] += 1 if piece.opens else -1
        else:
            yield "*" * (open_["em"] % 2) + "**" * bool(open_["strong"]), piece


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("zero").enable("emphasis")
    parser.inline.ruler.before("emphasis", "stars_in_a_word", _stars_in_a_word)
    return parser


def _stars_in_a_word(state: "StateInline", silent: bool) -> bool:
    """CommonMark finds emphasis in 2*3*4 and d*mn, and no player means it."""
    found = _INSIDE_A_WORD.match(state.src, state.pos)
    if found:
        state.pending += "" if silent else found[0]
        state.pos = found.end()
    return bool(found)
