"""The only markup that story text has: paragraphs, line breaks and emphasis."""

import re
from collections.abc import Iterator

from duet.core.text import printable

_BLANK_LINE = re.compile(r"\n\s*\n")
# Marks that touch a Latin letter or a digit on the outside, as in 2*3*4, are not emphasis.
_EMPHASIS = re.compile(
    r"(?<![*A-Za-z0-9])(\*{1,3})(?![\s*])([^*]+)(?<!\s)\1(?![*A-Za-z0-9])"
    r"|(?<![\w*])(_{1,3})(?![\s_])([^_*]+)(?<!\s)\3(?![\w*])"
)


def paragraphs(text: str) -> list[str]:
    """Without control characters, and with indents that no format takes for markup or drops."""
    found = (block.strip() for block in _BLANK_LINE.split(printable(text)))
    return ["\n".join(map(_indented, block.split("\n"))) for block in found if block]


def _indented(line: str) -> str:
    words = line.lstrip(" \t")
    return "\N{NO-BREAK SPACE}" * (len(line) - len(words)) + words.rstrip()


def runs(paragraph: str) -> Iterator[tuple[str, str]]:
    """Each stretch of text, after the mark that surrounds it, such as `*`, `**` or none."""
    at = 0
    for match in _EMPHASIS.finditer(paragraph):
        yield "", paragraph[at : match.start()]
        yield match[1] or match[3], match[2] or match[4]
        at = match.end()
    yield "", paragraph[at:]
