"""Where sentences end, in any script. Every layer splits them here.

Unicode's own rules end one at "Prof.", and ICU has no wheel for some systems.
"""

import re
from itertools import pairwise

from duet.core import quotations

_END = re.compile(
    r"(?P<stop>[.!?…‼⁇⁈⁉。．｡！？؟۔।॥።፧։၊။។]+)"
    r"""(?:[)\]）】」』”’»›*_]|["'“‘«](?!\w)|[^\S\n]»(?!\w))*"""
    r"|(?<=[^\s:,：、，])(?=[^\S\n]*\n)"
    r"|(?<=[\u0e00-\u0eff])(?= )"  # Thai and Lao end a sentence with a space.
)
_NEXT = re.compile(r"[^\S\n]*(?:(?P<pause>[,:;，、：،–—-])\s*|\n?[^\S\n]*)(?P<letter>.?)")
_LAST_WORD = re.compile(r"(?P<first>^[^\S\n]*)?\b(?P<word>\w+)\Z", re.MULTILINE)
_ABBREVIATIONS = frozenset(
    """Mr Mrs Ms Mx Messrs Dr Prof St Mt Ft Rev Fr Hon Capt Cpt Cmdr Col Cpl Gen Lt Maj Sgt Pvt Adm
    Gov Sen Pres Insp Det Supt vs M MM Mme Mlle Mgr Ste Sr Sra Srta Dra Dña Profa Sig Dott Avv Ing
    Hr Frl Nr Dhr Mevr bzw ca ул г им проф тов св ks ul prof dr""".split()  # noqa: SIM905
)


def split(text: str) -> list[str]:
    """The pieces add up to `text`, and each has the space that comes before it."""
    return [text[a:b] for a, b in pairwise([0, *ends(text), len(text)]) if a < b]


def ends(text: str) -> list[int]:
    """Where each whole sentence, speech or action ends."""
    found = {end.end() for end in _END.finditer(text) if _is_an_end(text, end)}
    for span in quotations.spans(text):
        inside, after = text[span.start : span.end], text[span.end : span.end + 2]
        is_a_clause = " " in inside or inside[-2:-1] in "—–"
        begins_another = after[:1] == " " and (after.isupper() or after[1:] in '"“‘«*')
        if span.closed and is_a_clause and (begins_another or not after):
            found.add(span.end)
    has_capitals = text != text.lower()

    def goes_on(end: int) -> bool:
        more = _NEXT.match(text, end)
        assert more
        if more["pause"]:
            return not more["letter"].isupper()
        return has_capitals and more["letter"].islower()

    return [end for end in sorted(found) if not goes_on(end)]


def _is_an_end(text: str, end: re.Match[str]) -> bool:
    stop, after = end["stop"], text[end.end() : end.end() + 40]
    if not stop or after.startswith("\n") or end[0] != stop:
        return True
    if stop.endswith(("..", "…")) or (stop.isascii() and after[:1].strip()):
        return False
    last = _LAST_WORD.search(text, max(0, end.start() - 40), end.start())
    if stop not in ".．" or not last:
        return True
    word = last["word"]
    if word in _ABBREVIATIONS:
        return False
    if word.isdigit():  # An item's number, or a fraction whose end is missing.
        return last["first"] is None and not after[:1].isdigit() and (bool(after) or len(word) > 3)
    if len(word) == 1 and word.isupper() and word != "I":
        # An initial comes before a name, and a sentence mostly begins with a short word.
        short = re.match(r"\s+\w{1,4}\s", after)
        return bool(short and short[0].istitle())
    return True
