"""Labels that begin a speaker's turn, such as `Ada:`, as against a name in a list or a score."""

from collections.abc import Iterator
from functools import lru_cache

import regex

from duet.core import quotations
from duet.core.text import folded
from duet.llm.prose import names
from duet.llm.prose.names import Names

Match = regex.Match[str]

_DRESS = r"[*_#>\[(<【\-•\h]{0,8}+"
_WHO = r"(?P<who>[^\n:：()（）\[\]<>【】「『*\"“«]{1,48}?)"
_SHUT = r"[*_\])>】]{0,4}"
_ASIDE = r"(?:['’]s (?i:turn|reply|response|action))?(?:\h*[*_]?[(（][^()（）\n]{0,60}[)）][*_]?)?"
_SPOKEN = r"""["'“„‘«»「『*_—–―(（]"""
_COLON = rf"{_DRESS}{_WHO}{_SHUT}{_ASIDE}{_SHUT}\h*[:：](?:[*_]{{1,3}}(?=\s|\Z)|[\])])?"
_IN_A_LINE = regex.compile(rf"{_COLON}\s*")
_OF_A_LINE = regex.compile(
    rf"(?:{_COLON}"
    rf"|[*_]{{0,2}}(?:\[{_WHO}\](?!\()|<?{_WHO}>|【{_WHO}】)[*_]{{0,2}}"
    rf"|{_DRESS}{_WHO}{_SHUT}{_ASIDE}(?:\h*[—–-]\h*(?=[\"“«「*])|(?=[「『]))"
    rf"|\#+\h*[*_]*{_WHO}{_ASIDE}[*_]*\h*$"
    rf"|(?P<alone>(?:\*\*|__){_WHO}{_ASIDE}[*_]*|(?P<who>\p{{Lu}}[\p{{Lu}}\h]+?){_ASIDE})\h*(?=\n)"
    r")\s*",
    regex.MULTILINE,
)
_STARTS = regex.compile(r"""^|(?<=[.!?…"”»*])\h+\K|(?<=[。！？」』])""", regex.MULTILINE)
_IN_EVERY_LABEL = regex.compile(r"[:：\]>】#「『*_—–\n-]")
_SO_FAR = regex.compile(
    rf"{_DRESS}(?:{_WHO}{_SHUT}(?:['’]s?\h?\w{{0,8}})?[\h*_]*(?:[(（][^()\n]{{0,60}})?\W{{0,8}})?"
)
_GLOSS = regex.compile(r"""["“«„][^.!?…\n]*?\w\h?["”»“]\h?[,\p{Ll}]""")
_STOPPED = regex.compile(r"[\p{Sentence_Terminal}…]")
_READERS = {"user", "human", "player", "you"}
_WRITERS = {"assistant", "narrator", "ai", "gm", "game master"}


class Speakers:
    """The one whom a reply is written as, and those that it must not write for."""

    def __init__(self, speaker: str, other_speakers: tuple[str, ...]) -> None:
        own = names.spellings(speaker)
        others = {form for name in other_speakers for form in names.spellings(name)}
        whole_names = {name.strip().lower() for name in other_speakers} - {speaker.strip().lower()}
        # A part of a name that both sides share, such as a surname, tells nothing.
        others = (others - own) | whole_names
        self.cast = Names(own | others)
        self._own, self._others = Names((own | _WRITERS) - others), Names(others)

    def own_part(self, text: str) -> str:
        """`text` without the writer's labels, up to another's turn."""
        kept, at = "", 0
        for label in _labels(text):
            if label.start() < at:
                continue
            if self._is_another(label["who"]) and self._is_a_turn(text, label):
                return (kept + text[at : label.start()]).strip()
            is_own = label["who"] in self._own and _begins_a_line(text, label.start())
            if is_own and (not label.start() or self._is_a_turn(text, label)):
                kept, at = kept + text[at : label.start()], label.end()
        return (kept + text[at:]).strip()

    def settled(self, text: str) -> str:
        """A reply so far, up to where it may yet turn out to hold a label."""
        for label in _labels(text):
            if self._is_another(label["who"]) or label.end() == len(text):
                return text[: label.start()]
        for start in _STARTS.finditer(text, max(0, len(text) - 120)):
            if begun := _SO_FAR.fullmatch(text, start.end()):
                who = begun["who"] or ""
                translated = len(who) < 12 and " " not in who and not who.isascii()
                if translated or self._own.may_begin_with(who) or self._others.may_begin_with(who):
                    return text[: start.end()]
        return text

    def _is_another(self, who: str) -> bool:
        return who in self._others or (folded(who) in _READERS and who not in self._own)

    def _is_a_turn(self, text: str, label: Match) -> bool:
        start, said = label.start(), text[label.end() :].partition("\n")[0]
        spoken = bool(regex.match(_SPOKEN, said))
        if not _begins_a_line(text, start):
            quoted = any(span.start < start < span.end for span in quotations.speeches(text))
            if quoted or _GLOSS.match(said):
                return False
        if spoken or not (first := regex.search(r"\w", said)):
            return True
        if first[0].isdigit():
            return False
        if label.groupdict().get("alone"):
            return label[0].count("\n") == 1 and not _is_introduced(text[:start])
        if label[0].startswith(("**", "__")):  # This is how a model sets a script.
            return True
        if _is_introduced(text[:start]):
            return False
        if first[0].islower() and text[:start] != text[:start].lower():
            runs_on = text[:start].rstrip()[-1].isalpha()
            return not runs_on and bool(regex.search(r"\b[Ii]\b|[?!]", said))
        return not self._is_an_entry(text, label, said)

    def _is_an_entry(self, text: str, label: Match, said: str) -> bool:
        """A few words, with no full stop or beside other things' labels, as in a list."""
        entry = _STOPPED.split(said, 1)[0]
        if len(entry.split()) > 4 or len(entry.encode()) > 40:
            return False
        if entry == said and text[label.end() + len(said) :].strip():
            return True
        line_before = text.rfind("\n", 0, max(0, label.start() - 1)) + 1
        named = [
            each
            for each in _labels(text[line_before : label.end() + 60])
            if len(each["who"].split()) <= 2 and not _STOPPED.search(each["who"])
        ]
        if any(m["who"] not in self._own and not self._is_another(m["who"]) for m in named):
            return True
        # A model that has begun to write a script seldom goes back to telling.
        tells_on = not _IN_A_LINE.match(text.rpartition("\n")[2])
        return tells_on and sum(bool(line_before or each.start()) for each in named) > 1


@lru_cache(maxsize=64)
def speakers(speaker: str, other_speakers: tuple[str, ...]) -> Speakers:
    return Speakers(speaker, other_speakers)


def _labels(text: str) -> Iterator[Match]:
    """All that has the form of a label, whoever it names."""
    for start in _STARTS.finditer(text) if _IN_EVERY_LABEL.search(text) else ():
        form = _OF_A_LINE if _begins_a_line(text, start.end()) else _IN_A_LINE
        if label := form.match(text, start.end()):
            yield label


def _begins_a_line(text: str, at: int) -> bool:
    return not at or text[at - 1] == "\n"


def _is_introduced(before: str) -> bool:
    """True if a colon leads to these labelled lines, or a sentence runs on into them."""
    lines = before.rstrip().split("\n")
    while lines and (label := _IN_A_LINE.match(lines[-1])) and label.end() < len(lines[-1]):
        if len(label["who"].split()) > 2:
            break
        lines.pop()
    return "\n".join(lines).rstrip().endswith((":", "：", ","))
