"""What a veil covers: words, wherever they stand, and not the step that first held them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import lru_cache

from duet.core import sentences
from duet.core.text import normal, stems

_QUOTATION = 4
"""So many words in a row are a quotation. Fewer, such as "I nod", are anyone's."""
_PHRASE = 8
"""So many in a row give away a sentence that is longer."""
_NEAR = 0.6
_LONGEST_COMPARED = 2000
_WORD = re.compile(r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u9fff]|\w+")
"""In a script without spaces, each sign counts as one."""


@dataclass(frozen=True, slots=True)
class _Veil:
    whole: str
    phrases: frozenset[str]
    known: dict[str, str] = field(default_factory=dict)

    def cover(self, text: str) -> str:
        if text not in self.known:
            self.known[text] = "" if _spaced(text) == self.whole else self._without_phrases(text)
        return self.known[text]

    def _without_phrases(self, text: str) -> str:
        if not self._is_in(text):
            return text
        return "".join(each for each in sentences.split(text) if not self._is_in(each)).strip()

    def _is_in(self, text: str) -> bool:
        return any(map(_spaced(text).__contains__, self.phrases))


class Veils:
    def __init__(self) -> None:
        self._drawn: list[_Veil] = []

    def __len__(self) -> int:
        return len(self._drawn)

    def over_passage(self, words: str, before: Iterable[str]) -> None:
        """`before` is what led up to it. A phrase that it only echoes is not its own."""
        whole = _spaced(words)
        earlier = "".join(text for text in map(_spaced, before) if text != whole)
        phrases = frozenset(phrase for phrase in _phrases(words) if phrase not in earlier)
        self._drawn.append(_Veil(whole if _runs(words, _QUOTATION) else "", phrases))

    def over_read_out(self, words: str, quoted_too: bool) -> None:
        self._drawn.append(_Veil(_spaced(words), frozenset(_phrases(words) if quoted_too else ())))

    def cover(self, text: str, since: int = 0) -> str:
        """A text without the sentences that are veiled. `since` passes over the first veils."""
        for veil in self._drawn[since:]:
            text = text and veil.cover(text)
        return text


def is_near_copy(text: str, words: str) -> bool:
    """Whether one is the other touched up, cut or added to."""
    shorter, longer = sorted(map(_spaced, (text, words)), key=len)
    one, other = (each.split()[:_LONGEST_COMPARED] for each in (shorter, longer))
    is_part = shorter in longer and len(one) >= _QUOTATION
    return is_part or SequenceMatcher(None, one, other).ratio() >= _NEAR


def quotes(text: str, source: str) -> bool:
    return not _runs(text, _QUOTATION).isdisjoint(_runs(source, _QUOTATION))


def holds(document: str, words: str) -> bool:
    """Whether a whole document has the words, or a sentence of them."""
    text = _spaced.__wrapped__(document)  # It is too large to remember.
    return _spaced(words) in text or any(phrase in text for phrase in _phrases(words))


def _phrases(text: str) -> set[str]:
    lengths = ((each, len(_spaced(each).split())) for each in sentences.split(text))
    runs = (_runs(each, min(length, _PHRASE)) for each, length in lengths if length >= _QUOTATION)
    return {phrase for found in runs for phrase in found if len(stems(phrase)) > 1}


def _runs(text: str, length: int) -> set[str]:
    words = _spaced(text).split()
    return {f" {' '.join(words[at : at + length])} " for at in range(len(words) - length + 1)}


@lru_cache(maxsize=16_384)
def _spaced(text: str) -> str:
    """Its words alone, each between spaces, so that `in` finds whole words."""
    return f" {' '.join(_WORD.findall(normal(text))) or text.strip()} "
