"""Speakers' labels, such as `Ada:` and `**ADA**`, as against mere mentions of a name."""

import re
from collections.abc import Iterable
from functools import lru_cache

_DRESS = r"[*_#>\[(<【\-• \t]{0,8}"
_SHUT = r"[*_\])>】]{0,4}"
_ASIDE = (
    r"(?:['’]s (?:turn|reply|response|action))?(?:[ \t]*[*_]?[(（][^()（）\n]{0,60}[)）][*_]?)?"
)
_QUOTE = '["“«「*]'
_SENTENCE_GAP = r"(?:(?<=[.!?…\"”»])[ \t]+|(?<=[。！？」]))"
_TITLES = {"the", "a", "an", "old", "young", "sir", "lady", "lord", "mr", "mrs", "ms", "dr"}


class Labels:
    """The labels of some speakers."""

    def __init__(self, names: Iterable[str]) -> None:
        self._spellings = sorted(set(names), key=len, reverse=True)
        who = f"(?:{'|'.join(map(re.escape, self._spellings)) or '(?!)'})"
        shouted = "|".join(re.escape(name.upper()) for name in self._spellings if _has_case(name))
        forms = (
            rf"{_DRESS}{who}{_SHUT}{_ASIDE}{_SHUT}[ \t]*[:：](?:[*_]{{1,3}}(?=\s)|[\])])?",
            rf"[*_]{{0,2}}(?:\[{who}\](?!\()|<{who}>|【{who}】|{who}>)[*_]{{0,2}}",
            rf"{_DRESS}{who}{_SHUT}{_ASIDE}[ \t]*[—–-][ \t]*(?={_QUOTE})",
            rf"(?:\#+[ \t]*[*_]*|\*\*|__){who}{_ASIDE}[*_]*[ \t]*$",
            rf"[ \t]*(?-i:{shouted or '(?!)'}){_ASIDE}[ \t]*(?=\n)",
        )
        flags = re.IGNORECASE | re.MULTILINE
        self._line = re.compile(rf"^(?:{'|'.join(forms)})\s*", flags)
        self._inline = re.compile(
            rf"{_SENTENCE_GAP}[*_]{{0,2}}{who}[*_]{{0,2}}[:：][*_]{{0,2}}[ \t]*{_QUOTE}", flags
        )
        self._after_name = re.compile(
            rf"{who}{_SHUT}(?:['’]s? ?\w{{0,8}})?[ \t*_]*"
            r"(?:[(（][^()\n]{0,60}[)）]?)?[\W_]{0,6}",
            flags,
        )

    def remove(self, text: str) -> str:
        return self._line.sub("", text)

    def first(self, text: str) -> int | None:
        """Where the first labelled line begins."""
        found = (self._line.search(text), self._inline.search(text))
        return min((match.start() for match in found if match), default=None)

    def settled(self, text: str) -> str:
        """`text` without an end that may yet become a label."""
        line = text.rfind("\n") + 1
        gaps = re.compile(_SENTENCE_GAP).finditer(text, max(line, len(text) - 100))
        for start in (line, *(gap.end() for gap in gaps)):
            tail = text[start:].lstrip("*_#>[(<【-• \t")
            begun = any(name.lower().startswith(tail.lower()) for name in self._spellings)
            if begun or self._after_name.fullmatch(tail):
                return text[:start]
        return text


@lru_cache(maxsize=64)
def of_reply(speaker: str, other_speakers: tuple[str, ...]) -> tuple[Labels, Labels]:
    """The writer's own labels, and those of the speakers that it must not write for."""
    own = _spellings(speaker)
    others = {form for name in other_speakers for form in _spellings(name)}
    whole_names = {name.strip().lower() for name in other_speakers} - {speaker.strip().lower()}
    # A part of a name that both sides share, such as a surname, tells nothing.
    others = (others - own) | (whole_names - {""})
    own = (own | {"assistant", "narrator", "ai", "gm", "game master"}) - others
    return Labels(own), Labels(others | ({"user", "human", "player"} - own))


def _spellings(name: str) -> set[str]:
    name = name.strip().lower()
    parts = {part for part in name.split() if len(part) > 2 and part.strip(".") not in _TITLES}
    return ({name} | parts) - {""}


def _has_case(name: str) -> bool:
    return name.upper() != name.lower()
