"""The notions of words.toml, found in a text in any of its languages."""

import tomllib
from functools import lru_cache
from pathlib import Path
from typing import Literal

import regex

from duet.core.text import is_english

Notion = Literal[
    "declines", "polite", "offers", "work", "outside", "plans", "intends", "told", "user", "note"
]

_NOT_A_LETTER = regex.compile(r"[^\p{L}\p{M}\p{N}]+")
_CLAUSE_END = regex.compile(r"\p{Terminal_Punctuation}+")
_NUMBER = regex.compile(r"\d+")
_SPACED = regex.compile(r"[\p{Latin}\p{Cyrillic}\p{Greek}]")


def plain(text: str) -> str:
    """Lower-case words, each with a space on both sides."""
    return f" {_NOT_A_LETTER.sub(' ', text.casefold()).strip()} "


def _searched(text: str) -> str:
    """Every number is 0, and the end of a clause is a word."""
    return plain(_CLAUSE_END.sub(" eoc ", _NUMBER.sub("0", f"{text}.")))


def _sought(word: str) -> str:
    if word.endswith("."):
        return _searched(word.removesuffix("."))
    if not _SPACED.match(word):  # Elsewhere, particles and endings join the word.
        return plain(word).strip()
    return plain(word).rstrip() if word.endswith("*") else plain(word)


def _listed(words: str) -> list[str]:
    return [word.strip() for word in words.split(",")]


_DATA = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
_TITLES = frozenset(_listed(_DATA.pop("titles")))
_OPENERS = [plain(word) for word in _listed(_DATA.pop("openers"))]
_WORDS: dict[str, dict[str, list[str]]] = {}
for _language, _notions in _DATA.items():
    for _notion, _words in _notions.items():
        _WORDS.setdefault(_notion, {})[_language] = [_sought(word) for word in _listed(_words)]
_EVERY = {notion: {*sum(each.values(), [])} for notion, each in _WORDS.items()}  # noqa: RUF017
_OPENERS += (
    f" {word.lstrip()}" for word in _EVERY["declines"] | _EVERY["polite"] | _EVERY["offers"]
)


@lru_cache(maxsize=64)
def found(notion: Notion, text: str) -> frozenset[str]:
    """The words of a notion that are in `text`."""
    text = _searched(text)
    return frozenset(word for word in _EVERY[notion] if word in text)


def languages(notion: Notion, text: str) -> set[str]:
    """The languages in which `text` has that notion. A word may mean other things in another."""
    present = found(notion, text)
    return {name for name, words in _WORDS[notion].items() if not present.isdisjoint(words)}


def is_just(notion: Notion, text: str) -> bool:
    text = plain(text)
    return not _EVERY[notion].isdisjoint((text, text.strip(), text.rstrip()))


def knows(language: str) -> bool:
    """A story with no language named is in English."""
    return is_english(language) or any(name.lower() in language.lower() for name in _DATA)


def is_title(word: str) -> bool:
    return word in _TITLES


def may_open_a_remark(start: str) -> bool:
    """True if an assistant's own words may begin like this."""
    if regex.match(r"[\p{Quotation_Mark}—]", start):
        return False
    start = plain(start[:60])
    return any(start.startswith(word) or word.startswith(start.rstrip()) for word in _OPENERS)
