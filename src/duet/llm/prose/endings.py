"""Mends the end of a reply that was cut off, or that goes round and round."""

import re

import regex

from duet.core import quotations, sentences
from duet.core.text import folded

_REPEATS = re.compile(r"(.{1,400}?)\1{2,}", re.DOTALL)
_LONGEST_SEARCH = 8000


def whole(text: str) -> str:
    """A text that was cut off, up to its last whole sentence."""
    return quotations.closed(text[: max(sentences.ends(text), default=0)].rstrip())


def trailing_off(text: str) -> str:
    """A text that was cut off, up to its last whole clause or word."""
    half = len(text) // 2
    cut = regex.search(r"(?r)[,;:—、，；]", text, pos=half) or regex.search(
        r"(?r)\s", text, pos=half
    )
    return quotations.closed(text[: cut.start() if cut else None].rstrip() + "…")


def without_loops(text: str) -> str:
    """Sentences that go round are kept once. One that goes round inside itself is dropped."""
    if not _loops(text):
        return text
    text = re.sub(r"(\w|\W{1,3}?)\1{19,}", r"\1\1\1", text)  # A key held down: Noooo, or !!!!
    if not _loops(text):
        return text
    kept: dict[str, str] = {}
    for sentence in sentences.split(text):
        if not _loops(sentence) and any(map(str.isalnum, sentence)):
            kept.setdefault(folded(sentence), sentence)
    return quotations.closed("".join(kept.values()).strip())


def _loops(text: str) -> bool:
    """The shorter a run, the more often it must come: "Drip. Drip. Drip." is good prose."""
    for run in _REPEATS.finditer(text[-_LONGEST_SEARCH:]):
        times, size = len(run[0]) // len(run[1]), len(run[1].encode())
        if size * (times - 1) >= max(60, 120 / (times - 2)):
            return True
    return False
