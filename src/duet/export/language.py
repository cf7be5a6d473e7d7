"""The code that picks a reader's fonts, hyphens and direction."""

import unicodedata
from collections import Counter

from duet.core.text import language_tag

_RIGHT_TO_LEFT = ("ar", "fa", "he", "ur", "yi", "ps")
_BY_SCRIPT = {
    "ARABIC": "ar",
    "CJK": "zh",
    "CYRILLIC": "ru",
    "DEVANAGARI": "hi",
    "GREEK": "el",
    "HANGUL": "ko",
    "HEBREW": "he",
    "THAI": "th",
}


def tag_of(language: str, sample: str = "") -> str:
    """`und` where it is not known. With no language named, the script of `sample` tells."""
    if language:
        return language_tag(language)
    scripts = Counter[str]()
    for letter, count in Counter(filter(str.isalpha, sample)).items():
        scripts[unicodedata.name(letter, "?").split()[0]] += count
    commonest = max(scripts, key=scripts.__getitem__, default="")
    if commonest in ("CJK", "HIRAGANA", "KATAKANA") and scripts["HIRAGANA"]:
        return "ja"
    return _BY_SCRIPT.get(commonest, "en")


def runs_right_to_left(tag: str) -> bool:
    return tag.partition("-")[0] in _RIGHT_TO_LEFT


def begins_right_to_left(text: str) -> bool:
    """By its first letter, as a browser decides."""
    strong = (kind for c in text if (kind := unicodedata.bidirectional(c)) in ("L", "R", "AL"))
    return next(strong, "L") != "L"
