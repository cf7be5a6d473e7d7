"""Small helpers that keep anyone's text plain text."""

import contextlib
import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from duet.core import sentences

_ESCAPE_SEQUENCE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\))")
# Controls, lone surrogates, and the overrides that reverse the text after them.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\u202d\u202e\ufffe\uffff]")
# Not Thai, Lao, Burmese, Khmer, Japanese or Chinese, nor Korean, whose particles join the word.
_SPACED_LETTER = r"[^\W_\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u9fff\uac00-\ud7af]"
_ENGLISH = re.compile(r"|eng?([-_].*)?|(\S+ ){0,2}english( ?[(,-].*| u[ks])?")
_TWO_LETTERS = re.compile(_SPACED_LETTER + "{2}")
# What a keyboard, a phone or a word processor puts for the same sign, and what cannot be seen.
_SAME_SIGN = str.maketrans(
    dict.fromkeys("‘’‚‛ʼ´`′", "'")
    | dict.fromkeys("“”„‟″", '"')
    | dict.fromkeys("‐‑‒–—―−", "-")
    | dict.fromkeys("\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufe0f\ufeff", "")
)


@lru_cache(maxsize=256)
def normal(text: str, keep_case: bool = False) -> str:
    """The form in which words are compared: the same however they were typed. Never for showing."""
    text = unicodedata.normalize("NFKC", text.translate(_SAME_SIGN))
    if not keep_case:
        text = text.replace("İ", "i").casefold()
    return " ".join(text.split())


def printable(text: str) -> str:
    """`text` without anything that could steer a terminal or spoil a document."""
    if text.isprintable() or not _UNPRINTABLE.search(text):
        return text
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    return _UNPRINTABLE.sub("", _ESCAPE_SEQUENCE.sub("", text))


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def shorten(text: str, limit: int) -> str:
    """One line of at most `limit` characters, cut between words where there are any."""
    line = one_line(text)
    if len(line) <= limit:
        return line
    return line[: limit - 1].rsplit(" ", 1)[0].rstrip(",;:") + "…"


def gist(text: str, limit: int = 110) -> str:
    """As many of the opening sentences as fit in `limit` characters."""
    line = one_line(text[: limit * 4])
    if len(line) <= limit:
        return line
    ends = [end for end in sentences.ends(line[: limit + 40]) if end <= limit]
    return line[: ends[-1]] if ends else shorten(line, limit)


def listed(items: Iterable[str], last: str = "and") -> str:
    """`a, b and c`."""
    *others, final = list(items) or [""]
    return f"{', '.join(others)} {last} {final}" if others else final


def counted(number: int, one: str, many: str = "") -> str:
    return f"{number} {one if number == 1 else many or one + 's'}"


_PLAIN_WORDS = frozenset(
    """about after again also always and any are because been before but can come could did does
    for from get give goes going had has have her here him his how into its just keep keeps know
    last like look made make more much need never not now off old one only other our out over own
    really said say says see she some still take takes tell than that the their them then there
    they thing things think this too very want was way went were what when where which who why
    will with would you your""".split()  # noqa: SIM905
)


def stems(text: str) -> set[str]:
    """The telling words of a text, cut short so that `climbs` meets `climbing`."""
    lower = normal(text)
    words = (word for word in re.findall(r"\w{3,}", lower) if word not in _PLAIN_WORDS)
    # Scripts without spaces are matched two characters at a time.
    pairs = re.findall(r"(?=([\u3040-\u9fff]{2}))", lower)
    return {word.removesuffix("s")[:5] for word in words} | set(pairs)


def spaced_words(text: str) -> list[str]:
    """The words that `has_words` takes whole, in their normal form."""
    return re.findall(f"{_SPACED_LETTER}+", normal(text))


def has_words(text: str, phrase: str, keep_case: bool = False) -> bool:
    """Whether a phrase is in a text: as whole words, in the scripts that put spaces round them."""
    # No pattern is made of the phrase: one with that many letters in it takes 4 ms to compile.
    text, phrase = normal(text, keep_case), normal(phrase, keep_case)
    at = text.find(phrase) if phrase else -1
    while at >= 0:
        end = at + len(phrase)
        if not (_is_inside_a_word(text, at) or _is_inside_a_word(text, end)):
            return True
        at = text.find(phrase, at + 1)
    return False


def _is_inside_a_word(text: str, at: int) -> bool:
    return at > 0 and bool(_TWO_LETTERS.match(text, at - 1))


def mentions(text: str, phrase: str) -> int:
    """How many of a phrase's telling words come up in a text."""
    return len(stems(text) & stems(phrase))


def is_english(language: str) -> bool:
    """By any name or tag, such as `British English` or `en-US`. So is a story with none."""
    return bool(_ENGLISH.fullmatch(normal(language)))


@lru_cache(maxsize=16)
def same_language(one: str, other: str) -> bool:
    if is_english(one) or is_english(other) or normal(one) == normal(other):
        return is_english(one) == is_english(other)
    return language_tag(one).partition("-")[0] == language_tag(other).partition("-")[0] != "und"


def language_tag(language: str) -> str:
    """From a name or a tag. `und` where it is not known."""
    import langcodes  # It is slow to load, and few stories come this far.

    is_valid = langcodes.tag_is_valid(language)
    # A tag's language is in small letters, and many a name, such as Lao or Yi, is one by its form.
    if language[:3].istitle() or not is_valid:
        with contextlib.suppress(LookupError):
            return str(langcodes.find(language))
    return langcodes.standardize_tag(language) if is_valid else "und"


def folded(word: str) -> str:
    """The same for `last_day`, `Last Day` and `lastDay`."""
    return re.sub(r"[\W_]", "", normal(word))
