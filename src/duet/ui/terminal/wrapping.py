"""Word wrapping by display width, for text that arrives in pieces."""

import re

from rich.cells import cell_len

from duet.core.text import printable

_WIDE = "\u2e80-\u9fff\uf900-\ufaff\uff00-\uff60\U00020000-\U0003ffff"
_CLOSERS = "。、，．！？：；」』）】”’…ー"
# Chinese and Japanese break between any two characters, but never before closing punctuation.
_PIECE = re.compile(f"\n|[ \t]+|[「『（【“]*[{_WIDE}][{_CLOSERS}]*|[^ \t\n{_WIDE}]+")


class Wrapper:
    """However the text is cut into chunks, the lines are the same. Long words are left whole."""

    def __init__(self, width: int, first: str = "", rest: str | None = None) -> None:
        self._width, self._margin = width, first
        self._rest = " " * cell_len(first) if rest is None else rest
        self._held, self._space, self._column = "", "", 0

    def feed(self, text: str) -> str:
        """What can be printed now. The last word is held back, as it may be unfinished."""
        *whole, self._held = _PIECE.findall(self._held + printable(text)) or [""]
        return "".join(map(self._place, whole))

    def finish(self) -> str:
        held, self._held = self._held, ""
        return (self._place(held) if held else "") + ("\n" if self._column else "")

    def _place(self, piece: str) -> str:
        if piece == "\n":
            self._column, self._space = 0, ""
            return piece
        if piece[0] in " \t":
            self._space = piece.replace("\t", " ")
            return ""
        lead, self._space = self._space, ""
        if self._column and self._column + len(lead) + cell_len(piece) > self._width:
            self._column = cell_len(self._rest + piece)
            return f"\n{self._rest}{piece}"
        if not self._column:
            lead, self._margin = self._margin + lead, self._rest
        self._column += cell_len(lead + piece)
        return lead + piece


def wrapped(text: str, width: int, first: str = "", rest: str | None = None) -> str:
    """Ends with a newline, unless there is nothing to print."""
    plain = text.isprintable() and text == text.rstrip() and cell_len(text[:1]) > 0
    if plain and cell_len(first + text) <= width:
        return f"{first}{text}\n"  # Most lines fit, and need not be taken apart.
    wrapper = Wrapper(width, first, rest)
    return wrapper.feed(text) + wrapper.finish()


def width_of(painted: str) -> int:
    return cell_len(printable(painted))
