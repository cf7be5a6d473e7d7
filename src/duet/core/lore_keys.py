"""Whether a lore entry's key comes up in a text. A key is words, or a `/pattern/flags`."""

import math
import re
from functools import lru_cache
from typing import TYPE_CHECKING

from duet.core.text import has_words, normal, spaced_words

if TYPE_CHECKING:
    import regex

SECONDS_A_PATTERN = 0.1
MOST_SLOW_PATTERNS = 5
"""After so many have run out of time, no more are run."""
_MOST_REPEATS = 20_000
_PATTERN = re.compile(r"/(.+)/([dgimsuvy]*)", re.DOTALL)
# Cards' patterns are JavaScript's, which spells three things otherwise.
_JAVASCRIPT = re.compile(r"\\k<(\w+)>|\\u\{([0-9a-fA-F]{1,6})\}|(\[\^\])|\\.", re.DOTALL)


def is_pattern(key: str) -> bool:
    return key.startswith("/") and bool(_PATTERN.fullmatch(key))


def words_in(text: str) -> set[str]:
    return set(spaced_words(text))


def needed_word(key: str, whole_words: bool) -> str:
    """One of `words_in` any text in which the key comes up. Empty if there is none such."""
    plain = whole_words and not is_pattern(key)
    return max(spaced_words(key) if plain else (), key=len, default="")


@lru_cache(maxsize=8192)
def compiled(key: str) -> "regex.Pattern[str] | None":
    """None if the pattern is faulty."""
    import regex

    source, _, flags = key[1:].rpartition("/")
    # Counted repeats are written out in full as they are compiled, with no time limit.
    counts = re.findall(r"(?<!\\[uxpP])\{(\d+)", source)
    if math.prod(max(int(count), 1) for count in counts) > _MOST_REPEATS:
        return None
    inline = "".join(flag for flag in "ims" if flag in flags)
    try:
        return regex.compile((f"(?{inline})" if inline else "") + _JAVASCRIPT.sub(_ours, source))
    except (regex.error, ValueError, KeyError, OverflowError, RecursionError):
        return None


def _ours(found: re.Match[str]) -> str:
    group, code, anything = found.groups()
    if group:
        return rf"\g<{group}>"
    return rf"\U{code:0>8}" if code else r"[\s\S]" if anything else found[0]


class Matcher:
    """Remembers the patterns that ran out of time, and never runs one again."""

    def __init__(self) -> None:
        self.slow: set[str] = set()

    def finds(self, key: str, text: str, case_sensitive: bool, whole_words: bool) -> bool:
        if is_pattern(key):
            return any(self._searches(key, each) for each in {text, normal(text, keep_case=True)})
        if whole_words:
            return has_words(text, key, case_sensitive)
        return normal(key, case_sensitive) in normal(text, case_sensitive)

    def can_run(self, key: str) -> bool:
        """Tries a pattern on what makes a careless one stall: long runs of its own letters."""
        words = re.findall(r"[^\W_]+", key)[:3]
        for run in dict.fromkeys(("a", "1", "ab ", *words)):
            self._searches(key, f"{run * 40}\0{run}!")
        return self._runs(key) is not None

    def _runs(self, key: str) -> "regex.Pattern[str] | None":
        return None if key in self.slow or len(self.slow) >= MOST_SLOW_PATTERNS else compiled(key)

    def _searches(self, key: str, text: str) -> bool:
        pattern = self._runs(key)
        try:
            return bool(pattern and pattern.search(text, timeout=SECONDS_A_PATTERN))
        except (TimeoutError, MemoryError):
            self.slow.add(key)
            return False
