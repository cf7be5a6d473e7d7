"""The only markup that story text has: paragraphs, line breaks and emphasis."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from duet.core.text import printable

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_BLANK_LINE = re.compile(r"\n\s*\n")
_BETWEEN_SIGNS = re.compile(r"(?<=[^\s*_])\*+(?=[^\s*_])")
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
    depth = at = 0
    for token in _parser().parseInline(_as_meant(paragraph))[0].children or ():
        end = at + len(token.markup or token.content)
        depth += token.nesting > 0
        if token.nesting and depth <= _DEEPEST:
            yield Mark(token.markup, token.nesting > 0)
        elif end > at:
            yield paragraph[at:end]
        depth, at = depth - (token.nesting < 0), end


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

    return MarkdownIt("zero").enable("emphasis")


def _as_meant(paragraph: str) -> str:
    """A text as long, in which CommonMark finds the emphasis that a player means.

    It would find some in 2*3*4 and d*mn, and none in は**「鍵」**を, for want of spaces.
    """
    letters = list(paragraph)
    for stars in _BETWEEN_SIGNS.finditer(paragraph):
        start, end = stars.span()
        sides = paragraph[start - 1] + paragraph[end]
        if sides.isascii() and sides.isalnum():
            letters[start:end] = "x" * (end - start)
        elif any(unicodedata.east_asian_width(side) in "WF" for side in sides):
            letters[start - 1] = letters[end] = "x"
    return "".join(letters)
