"""Whether the words that describe someone make them a child. In doubt, they do."""

import re
from collections.abc import Iterator
from functools import lru_cache

from duet.core.text import shorten

ADULT = 18
_WORDS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
fifteen sixteen seventeen eighteen nineteen""".split()  # noqa: SIM905
_TENS = "twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety"
_NUMBER = rf"""(?<![\d.,])\d{{1,3}}(?:,?\d{{3}})*(?!\d)
    | \b(?:(?:{_TENS}|hundred|thousand)(?:[ -]and)?(?:[ -](?:{"|".join(_WORDS)}))?
        | {"|".join(_WORDS[3:])})\b"""
_AGE = re.compile(
    rf"""(?: \b(?:aged?|âge|âgée?\ de|edad|età|idade|alter|возраст) | 年齢 | 年龄 | 나이 )
        [\s"'*:：=(\[]{{1,6}} ({_NUMBER})
    | ({_NUMBER}) [\s-]? (?: (?:years?|yrs?)[\s-](?:olds?|of\ age)\b | y[./]?o\b | jahre\ alt
        | jährig | летн | jaar\ oud | [歳才岁歲살] )
    | \b(?: (?<!y\ )a | ha | tiene | tem | ей | ему | мне ) \ ({_NUMBER})
        \ (?:ans|anni|años|anos|лет|года?)\b
    | \b(?: (?:she|he|I|(?-i:[A-Z])\w+) (?:\ is|\ am|['’][sm]|,) ) (?:\ (?:only|just|nearly))?
        \ ({_NUMBER}) (?=[.,;)](?!\d)|\ and\b|$)""",
    re.IGNORECASE | re.VERBOSE | re.MULTILINE,
)
_KIN = "(?:grand)?(?:daughter|son|child|children|kid)|sister|brother|sibling|niece|nephew|cousin"
_THINGS = "dog|cat|horse|car|truck|boat|ship|house|whiske?y|wine|feud|debt|case|secret"
# An age that is past, or is of someone or something of theirs.
_NOT_THEIRS_BEFORE = re.compile(
    rf"""(?: \b(?:when|was|were|since|until|at|from|by|like)\ (?:the\ |an?\ |only\ |just\ )?
        | \b(?:has|have|with|her|his|their|of|teaches)\ (?:an?\ |two\ )?
        | \b(?:her|his|their|has\ an?|\w+['’]s)\ (?:\w+\ )?(?:{_KIN}|{_THINGS})s?\b[^.!?\n]*
    )$""",
    re.IGNORECASE | re.VERBOSE,
)
_NOT_THEIRS_AFTER = re.compile(rf" (?:{_THINGS})s?\b|の(?:時|とき|頃)|[时時]|\s?때", re.IGNORECASE)
_CHILDREN = r"""(?:school)?(?:child(?:ren)?|kids?) | (?:little|young|small|school)\ ?(?:girl|boy)s?
    | teen(?:ager)?s? | teenaged?\ (?:girl|boy)s? | pre-?teens? | toddlers? | minor(?!\ \w)
    | (?:elementary|primary|middle|high)[ -]school(?:ers?|\ (?:student|pupil|girl|boy)s?)
    | \w+[ -]graders?"""
_CALLED_A_CHILD = re.compile(
    rf"""(?: ^ | [.!?,:]\ | \b(?:is|am|are)\ (?:still\ |just\ |only\ )? | ['’][sm]\ )
        (?:an?|two|three|four|both)\ (?:
            (?!(?:of|with|and|to|who|for|an?|only|former)\b)[\w-]+,?\ ){{0,3}}
        (?:{_CHILDREN})(?![\w'’-]|\ (?:of|at\ heart|psych\w+|doctor|minder|once)\b)
    | \b(?:is|am|are)\ underage\b | [小中]学生 | 高校生 | 초등학생""",
    re.IGNORECASE | re.VERBOSE | re.MULTILINE,
)
_WHATEVER_THE_AGE = re.compile(
    r"\b(?:loli|shota)(?:con)?\b|\b(?:looks like|body of) a (?:child|little (?:girl|boy))\b", re.I
)
_LONGEST = 50_000


@lru_cache(maxsize=256)
def sign_of_a_child(text: str) -> str:
    """The words that show it, or nothing."""
    text = text[:_LONGEST]
    ages = list(_ages(text))
    young = next((found for age, found in ages if age < ADULT), None)
    found = young or _WHATEVER_THE_AGE.search(text) or (not ages and _CALLED_A_CHILD.search(text))
    return shorten(found[0].strip(" .,:!?\"'(["), 60) if found else ""


@lru_cache(maxsize=256)
def is_said_to_be_adult(text: str) -> bool:
    return not sign_of_a_child(text) and any(_ages(text[:_LONGEST]))


def _ages(text: str) -> Iterator[tuple[int, re.Match[str]]]:
    for found in _AGE.finditer(text):
        before = text[max(found.start() - 60, 0) : found.start()]
        if _NOT_THEIRS_BEFORE.search(before) and not re.match(r"age\W*[:=(]", found[0], re.I):
            continue
        if not _NOT_THEIRS_AFTER.match(text, found.end()):
            number = found[found.lastindex or 0].lower().replace(",", "")[:9]
            age = _WORDS.index(number) if number in _WORDS else ADULT
            yield int(number) if number.isdecimal() else age, found
