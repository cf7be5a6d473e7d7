"""Where sentences end, by Unicode's sentence-break properties; and loops of them."""

import re
from itertools import pairwise

import regex

from duet.llm.prose import marks, words

_STOP = r"[\p{Sentence_Break=ATerm}\p{Sentence_Break=STerm}…]"
_CLOSE = r"""(?:[\p{Pe}\p{Pf}*_]|["'\p{Pi}](?!\w)|\h»)"""
_END = regex.compile(
    rf"(?P<stop>{_STOP}++){_CLOSE}*+"
    r"|(?<=[^\s:,：、，])(?=\h*\n)"
    r"|(?<=[\p{Thai}\p{Lao}])(?= )"  # These end a sentence with a space.
)
_GOES_ON = regex.compile(r"\h*\p{Sentence_Break=SContinue}(?!\s*\p{Lu})|\h*\n?\h*(?P<lower>\p{Ll})")
_LAST_WORD = regex.compile(r"(?r)(?P<first>^\h*)?\b(?P<word>\w+)\Z", regex.MULTILINE)
_REPEATS = re.compile(r"(.{1,400}?)\1{2,}", re.DOTALL)
_LONGEST_SEARCH = 8000


def ends(text: str) -> list[int]:
    """Where each whole sentence, speech or action ends."""
    found = {end.end() for end in _END.finditer(text) if _is_an_end(text, end)}
    for span in marks.spans(text):
        inside, after = text[span.start : span.end], text[span.end : span.end + 2]
        is_a_clause = " " in inside or inside[-2:-1] in "—–"
        if span.closed and is_a_clause and regex.match(r"""\h[\p{Lu}\p{Pi}"*]|\Z""", after):
            found.add(span.end)
    cased = text != text.lower()

    def goes_on(end: int) -> bool:
        more = _GOES_ON.match(text, end)
        return more is not None and (cased or not more["lower"])

    return [end for end in sorted(found) if not goes_on(end)]


def split(text: str) -> list[str]:
    """The pieces add up to `text`."""
    return [text[a:b] for a, b in pairwise([0, *ends(text), len(text)]) if a < b]


def whole(text: str) -> str:
    """A text that was cut off, up to its last whole sentence."""
    return marks.closed(text[: max(ends(text), default=0)].rstrip())


def trailing_off(text: str) -> str:
    """A text that was cut off, up to its last whole clause or word."""
    half = len(text) // 2
    cut = regex.search(r"(?r)[,;:—、，；]", text, pos=half) or regex.search(
        r"(?r)\s", text, pos=half
    )
    return marks.closed(text[: cut.start() if cut else None].rstrip() + "…")


def without_loops(text: str) -> str:
    """Sentences that go round are kept once. One that goes round inside itself is dropped."""
    if not _loops(text):
        return text
    text = re.sub(r"(\w|\W{1,3}?)\1{19,}", r"\1\1\1", text)  # A key held down: Noooo, or !!!!
    if not _loops(text):
        return text
    kept: dict[str, str] = {}
    for sentence in split(text):
        if not _loops(sentence) and any(map(str.isalnum, sentence)):
            kept.setdefault(words.plain(sentence), sentence)
    return marks.closed("".join(kept.values()).strip())


def _loops(text: str) -> bool:
    """The shorter a run, the more often it must come: "Drip. Drip. Drip." is good prose."""
    for run in _REPEATS.finditer(text[-_LONGEST_SEARCH:]):
        times, size = len(run[0]) // len(run[1]), len(run[1].encode())
        if size * (times - 1) >= max(60, 120 / (times - 2)):
            return True
    return False


def _is_an_end(text: str, end: "regex.Match[str]") -> bool:
    stop, after = end["stop"], text[end.end() : end.end() + 40]
    if not stop or after.startswith("\n") or end[0] != stop:
        return True
    if stop.endswith(("..", "…")) or (stop.isascii() and after[:1].strip()):
        return False
    last = _LAST_WORD.search(text, max(0, end.start() - 40), end.start())
    if stop not in ".．" or not last:
        return True
    word = last["word"]
    if word.isdigit():  # An item's number, or a fraction whose end is missing.
        return last["first"] is None and not after[:1].isdigit() and (bool(after) or len(word) > 3)
    if len(word) == 1 and word.isupper() and word != "I":
        # An initial comes before a name, and a sentence mostly begins with a short word.
        return not words.is_title(word) and bool(regex.match(r"\s+\p{Lu}\p{Ll}{0,3}\s", after))
    return not words.is_title(word)
