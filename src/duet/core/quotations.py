"""Quotation marks, brackets and emphasis: which text lies inside them. Every layer asks here."""

import re
from dataclasses import dataclass

_SPEECH = {"“": "”", "„": "“”", "«": "»", "»": "«", "‘": "’", "‚": "‘", "「": "」", "『": "』"}
_SPEECH |= {'"': '"', "'": "'"}
_ACTION = {"*": "*", "_": "_"}
_CLOSERS = _SPEECH | _ACTION | {"**": "**", "(": ")", "（": "）"}
_MARK = re.compile(r"""\*\*|[“”„«»‘’‚「」『』"'*_()（）]|\n\s*\n""")
_POSSESSIVE = re.compile(r"(?<=s)['’] [a-z]")
_DASHED_LINE = re.compile(r"^[ \t]*[—–―]", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Span:
    mark: str
    start: int
    end: int
    closed: bool


def spans(text: str) -> list[Span]:
    """Inner ones come first. One that is never closed runs to the end of its paragraph."""
    found: list[Span] = []
    opened: list[tuple[str, int]] = []
    for match in _MARK.finditer(text):
        mark, (start, end) = match[0], match.span()
        before, after = text[start - 1 : start], text[end : end + 1]
        if mark in "'’_" and before.isalnum() and after.isalnum():
            continue  # An apostrophe, or a_name.
        if _POSSESSIVE.match(text, start):
            continue
        closes = [at for at, (other, _) in enumerate(opened) if _closes(mark, other)]
        if mark.isspace():
            found += (Span(other, at, start, False) for other, at in reversed(opened))
            opened.clear()
        elif closes:
            found.append(Span(*opened[closes[-1]], end, True))
            del opened[closes[-1] :]
        elif mark in _CLOSERS and len(opened) < 8 and _may_open(mark, before, after):
            opened.append((mark, start))
    return found + [Span(mark, at, len(text), False) for mark, at in reversed(opened)]


def closed(text: str) -> str:
    """`text`, with whatever its last paragraph leaves open closed."""
    left = (span for span in spans(text) if not span.closed and span.end == len(text))
    for span in list(left):
        gap = text[span.start + 1 : span.start + 2] if span.mark == "«" else ""
        closer = span.mark if span.mark == "**" else _CLOSERS[span.mark][0]
        text += (gap if gap.isspace() else "") + closer
    return text


def speeches(text: str) -> list[Span]:
    """In order, and without those that lie inside another."""
    found: list[Span] = []
    for span in sorted(spans(text), key=lambda span: span.start):
        if span.mark in _SPEECH and not (found and span.start < found[-1].end):
            found.append(span)
    return found


def spoken(text: str) -> list[str]:
    """The words of each speech, without its marks."""
    return [text[span.start + 1 : span.end - span.closed].strip() for span in speeches(text)]


def narration(text: str) -> str:
    """`text` with each speech blanked out, letter for letter."""
    pieces, at = list[str](), 0
    for span in speeches(text):
        pieces += text[at : span.start], re.sub(r"[^\n]", " ", text[span.start : span.end])
        at = span.end
    return "".join(pieces) + text[at:]


def has_speech_or_action(text: str) -> bool:
    """A word or two in quotation marks is only a mention, and all in italics is no action."""
    for span in spans(text):
        inside = text[span.start : span.end]
        is_said = not span.start or len(inside) > 24 or re.search(r"[.,!?…—。！？]", inside)
        if (span.mark in _SPEECH and is_said) or (span.mark in _ACTION and inside != text.strip()):
            return True
    return bool(_DASHED_LINE.search(text))


def _closes(mark: str, opener: str) -> bool:
    return mark == opener if "**" in (mark, opener) else mark in _CLOSERS[opener]


def _may_open(mark: str, before: str, after: str) -> bool:
    if mark == "'":  # Not 'tis.
        return not before.isalnum() and after.isupper()
    if mark in ('"', "*", "**", "_", "»"):  # Not a bullet, nor 5" of rain.
        return bool(after.strip()) and not (before.isascii() and before.isalnum())
    return True
