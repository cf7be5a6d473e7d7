"""A typographic cover: its colours, and how its title is broken into lines."""

import re
from dataclasses import dataclass
from zlib import crc32

from rich.cells import cell_len, chop_cells

from duet.core.text import shorten
from duet.export.book import Book

_CLOTHS = ("#1f3a3d", "#5a2328", "#22304f", "#3b2a4a", "#2f3d27", "#4a3220")
_SIZES = ((12, 150, 2), (16, 118, 4), (22, 88, 5), (32, 60, 8))
"""The columns in a line, the size of type, and the most lines at that size."""
_LONGEST = 160
# Chinese breaks after any character, and Japanese after a word's kana. Neither does before a mark.
_WORD = re.compile(
    r" ?(?:[「『]?[\u4e00-\u9fff][\u3041-\u309f]*[、。，！？：」』]*|[^ \u4e00-\u9fff]+)"
)


@dataclass(frozen=True, slots=True)
class Cover:
    cloth: str
    lines: tuple[str, ...]
    size: int
    author: tuple[str, ...]


def cover_of(book: Book) -> Cover:
    title = shorten(book.title, _LONGEST)
    widest = max(map(cell_len, _WORD.findall(title)), default=0)
    fitting = (s for s in _SIZES if widest <= s[0] and len(_wrapped(title, s[0])) <= s[2])
    columns, size, most = next(fitting, _SIZES[-1])
    count = len(_wrapped(title, columns))
    # The narrowest measure that takes no more lines gives the most even ones.
    measures = range(min(max(widest, 2), columns), columns + 1)
    lines = next(found for width in measures if len(found := _wrapped(title, width)) <= count)
    cloth = _CLOTHS[crc32(book.title.encode()) % len(_CLOTHS)]
    return Cover(cloth, lines[:most], size, _wrapped(book.author, 28)[:3])


def _wrapped(text: str, columns: int) -> tuple[str, ...]:
    lines: list[str] = []
    for word in _WORD.findall(text):
        if lines and cell_len(lines[-1] + word) <= columns:
            lines[-1] += word
        else:
            lines += chop_cells(word.strip(), columns)
    return tuple(lines)
