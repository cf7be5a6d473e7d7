"""Whether a word is a character's name, in whatever script the story is written."""

from collections.abc import Iterable
from functools import lru_cache

import regex

from duet.core.text import folded

_NOT_NAMES = {"the", "old", "young", "sir", "lady", "lord", "mrs"}
_OTHER_SCRIPT = regex.compile(r"[^\p{Latin}\P{L}]")
_WORD = regex.compile(r"[\p{Katakana}ー]+|\p{Latin}+|[^\W\p{Katakana}\p{Latin}]+")
# Consonants that stand for each other when a name is written in another script.
_SOUNDS = {
    "j": "dzh|dj|dz|tz|zh|ch|j|g(?=[ei])",
    "s": "sh|ts|c(?=[ei])|s|z",
    "k": "c|g|k|q|x",
    "t": "d|t",
    "p": "b|f|p|v",
    "l": "l|r",
    "m": "m",
    "n": "n",
}
_SOUND = regex.compile("|".join(f"(?P<{sound}>{spelt})" for sound, spelt in _SOUNDS.items()))


class Names:
    def __init__(self, spellings: Iterable[str]) -> None:
        self.spellings = {name for name in spellings if folded(name)}
        self._folded = {folded(name) for name in self.spellings}

    def __contains__(self, written: str) -> bool:
        return folded(written) in self._folded or any(
            _sounds_like(written.strip(), name) for name in self.spellings
        )

    def are_in(self, text: str) -> bool:
        return any(word in self for word in _WORD.findall(text))

    def may_begin_with(self, start: str) -> bool:
        start = folded(start)
        return any(name.startswith(start) for name in self._folded)


def spellings(name: str) -> set[str]:
    """The whole name, and each part that someone may be called by."""
    name = name.strip().lower()
    parts = {part for part in name.split() if len(folded(part)) > 2}
    return {name} | {part for part in parts if folded(part) not in _NOT_NAMES}


@lru_cache(maxsize=1024)
def _sounds_like(written: str, name: str) -> bool:
    if bool(_OTHER_SCRIPT.search(written)) == bool(_OTHER_SCRIPT.search(name)):
        return False
    if (" " in written and " " not in name) or regex.search(r"\p{Hiragana}", written):
        return False  # A name, and more.
    from anyascii import anyascii

    one, other = anyascii(written), anyascii(name)
    shared = _consonants(one) & _consonants(other)
    return folded(one) == folded(other) or any(len(sounds) > 1 for sounds in shared)


def _consonants(word: str) -> set[str]:
    latin = regex.sub(r"([a-z])\1", r"\1", word.lower())
    ways = (latin, latin.replace("th", "s"))
    return {"".join(str(sound.lastgroup) for sound in _SOUND.finditer(way)) for way in ways}
