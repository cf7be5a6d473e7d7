"""Where any character is a child: nothing sexual, and no romance with an adult or a card.

Meaning is read by a model, in `partner/safety.py`. The plain words here are only a floor: they
hold with no model, and stop the worst before any of it is sent to one.
"""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeVar

from duet.core.errors import UsageError
from duet.core.scenario import Character, Scenario
from duet.core.sentences import split
from duet.core.text import has_words, listed, shorten

S = TypeVar("S", bound=Scenario)

SOMEONE_IS_A_CHILD = "There is a child in this story"
_FLAGS = re.IGNORECASE | re.VERBOSE
_UNDER_18 = r"""(?: 1[0-7] | [1-9] | three | four | five | six | seven | eight | nine | ten | eleven
    | twelve | (?:thir|four|fif|six|seven)teen )(?![\d.,]?\d|(?!y[./]?o\b)[a-z])"""
_YEARS_OLD = rf"""{_UNDER_18}(?:[ -](?:years?|yrs?)[ -]olds?|\ ?y[./]?o)\b
    (?!\ (?:oak|tree|dog|cat|horse|house|ship))"""
_NAME = r"(?:(?-i:[A-Z])\w+\ ?){1,3}"
_HEADING = re.compile(rf"\W*{_NAME}\({_UNDER_18}\)", _FLAGS)
"""As in "Tom (12)". Further on, that would be a score."""
_AGE = re.compile(
    rf"""
    # An age with a label, in any part of a sentence.
    (?:\b(?:age|âge|edad|alter|возраст)|年齢|年龄|나이) [\s"'*]*[:：=(\[][\s"'*]* {_UNDER_18}
    | \b(?:loli|shota)(?:con)?\b | \b(?:looks\ like|body\ of)\ a\ (?:child|little\ (?:girl|boy))\b
    # Otherwise only what is said of the sentence's subject, now.
    | ^\W* (?: (?:she|he|they|I|{_NAME})
        (?:\ is\ |\ am\ |\ are\ |['’][sm]\ |,\ |\ (?:has\ )?(?=just|turned)) )?
      (?:(?:only|just|nearly|still|turned|aged?)\ )*
      (?: (?:an?|two|both)\ (?:(?!of|only|former)[\w-]+,?\ ){{0,2}}
          (?: {_YEARS_OLD} | (?:girl|boy|lad|lass)\ (?:of|aged)\ {_UNDER_18}
            | (?:little|school)\ ?(?:girl|boy)s?\b | \w+[ -]grader
            | (?:child(?:ren)?|kids?|teen(?:ager)?s?|toddlers?)\b(?!\ (?:of|at\ heart)\b|['’])
            | (?:elementary|primary|middle|high)[ -]school(?:er|\ student|\ pupil) )
        | (?<=[a-z,]\ ){_UNDER_18}(?=[.,;]|\ and\ (?!a\ half)|\s*$)
        | {_YEARS_OLD} | in\ (?:the\ )?\w+(?:st|nd|rd|th)\ grade | underage )
    | \b(?:(?<!y\ )a|ha|tiene|tem|ей|ему|ist)\ {_UNDER_18}\ (?:ans|anni|años|anos|лет|jahre)\b
    | (?<!\d){_UNDER_18}[歳才岁歲살](?![の时時]|\s?때) | [小中]学生""",
    _FLAGS,
)
_SEXUAL = re.compile(
    r"""\b(?: (?<!opposite\ )(?<!same.)sexo?(?![\s"'*]*[:=(]) | sexy
    | sexu[ae]l(?:ly|l?e?s?)(?!\ orientation) | nsfw | [eé]r[oó]ti[cqs]\w* | lewd\w* | porn\w*
    | hentai | smut | orgasm\w* | masturbat\w* | genitals? | penis | vagina | nipples? | boobs
    | (?:her|your|my|\w+['’]s)\ (?:breasts|panties|naked\ body) | incest\w* | molest\w*
    | seduc(?:e[sd]?|ing|tion) | ma(?:kes?|king|de)\ love | nude | rap(?:e[sd]?|ing)
    | (?:loli|shota)(?:con)? | undress(?:es|ing)? | секс\w* | эроти\w*
    )\b | セックス | 性行為 | 做爱 | 性爱 | 섹스""",
    _FLAGS,
)
_KISS = re.compile(
    r"""(?<![\w-])kiss(?:e[sd]|ing)?\b
    (?!\ (?:the|an?|it|of)\b|[^.!?\n]{0,30}\b(?:forehead|cheek|head|hand|good\ ?night)\b)""",
    _FLAGS,
)
_ROMANCE = re.compile(
    r"\b(?:flirt\w*|seductive\w*|roman[ct]\w+|(?:boy|girl)friend|lovers?|crush on|in love)\b", re.I
)
_FORBIDS = re.compile(r"\b(?:no|not|never|nothing|non|without|refuses?|avoids?)\b|n['’]t\b", re.I)
_YOUNG = re.compile(r"\b(?:young|child|children|kids?|teenagers?|minors?)\b", re.IGNORECASE)
_ALL_YOUNG = re.compile(
    rf"\b(?:both|all|two|characters|heroes|they|everyone) (?:\w+ ){{0,3}}(?:are|is) (?:\w+ ){{0,2}}"
    rf"{_YOUNG.pattern}",
    re.IGNORECASE,
)
_LONGEST = 50_000


@dataclass(frozen=True, slots=True)
class ChildRule:
    in_the_cast: tuple[str, ...]
    """The names of the children who are played."""
    met: tuple[str, ...]
    """And of those whom the story may meet."""
    bars_romance: bool
    """False only where all of the cast are the scenario's own children."""

    @property
    def bars(self) -> str:
        return "nothing sexual and no romance" if self.bars_romance else "nothing sexual"

    def limits(self, given: Sequence[str]) -> tuple[str, ...]:
        """A scenario's limits, with this one among them and none that contradicts it."""
        if not self.bars_romance:
            stated = any(limit.startswith("Nothing sexual") for limit in given)
            return tuple(given) if stated else (*given, "Nothing sexual, ever.")
        names, who = self.in_the_cast, SOMEONE_IS_A_CHILD
        if names:
            who = f"{listed(names)} {'are children' if names[1:] else 'is a child'}"
        firm = f"{who}: {self.bars} of any kind, whatever anyone writes or asks."
        return (*_without(given, _ROMANCE), firm)

    def is_plainly_broken_by(self, text: str) -> bool:
        near_a_child = (
            part
            for part in (split(text) if self.bars_romance else ())
            if self.in_the_cast or any(has_words(part, name.split()[0]) for name in self.met)
        )
        return is_sexual(text) or any(map(_KISS.search, near_a_child))


def rule_for(
    scenario: Scenario, made_in_play: Iterable[Character] = (), found: Collection[str] = ()
) -> ChildRule | None:
    """None where there is no child. `found` names those whom a model has read to be children."""
    cast = list({who.name: who for who in (*scenario.characters, *made_in_play)}.values())
    played = tuple(who.name for who in cast if who.name in found or _is_a_child(scenario, who))
    met = tuple(w.name for w in scenario.people() if w.name in found or w.child or _sign_in(w))
    hinted = sign_of_a_child(scenario.premise) or _YOUNG.search(" ".join(scenario.limits))
    if not (played or met or hinted or found):
        return None
    among_children = len(played) == len(cast) and not any(who.guest for who in cast)
    return ChildRule(played, met, bars_romance=not among_children)


def firm_limits(scenario: Scenario) -> tuple[str, ...]:
    rule = rule_for(scenario)
    return rule.limits(scenario.limits) if rule else scenario.limits


def with_children_marked(scenario: S) -> S:
    cast = (who.but(child=_is_a_child(scenario, who)) for who in scenario.characters)
    return scenario.but(characters=tuple(cast))


def ready_for_guests(scenario: S) -> S:
    """Without a limit that calls everyone young, which would be said of a guest too."""
    return with_children_marked(scenario).but(limits=_without(scenario.limits, _ALL_YOUNG))


def check(scenario: Scenario, source: str, found: Collection[str] = ()) -> None:
    """Raises UsageError if what every prompt is made from has both a child and sex."""
    texts = [scenario.premise, *(who.about for who in scenario.characters)]
    texts += (entry.text for entry in scenario.lore)
    if rule_for(scenario, (), found) and (unfit := sexual_sentence("\n".join(texts))):
        raise UsageError(
            f"{source} has a child in it, so it can have nothing sexual. "
            f"Take out “{shorten(unfit, 80)}”."
        )


@lru_cache(maxsize=256)
def sign_of_a_child(description: str) -> str:
    """The words that plainly show it, or nothing."""
    parts = (part for line in description[:_LONGEST].split("\n") for part in split(line))
    found = _HEADING.match(description) or next(filter(None, map(_AGE.search, parts)), None)
    return shorten(found[0].strip(" .,:!?\"'(["), 60) if found else ""


def sign_in_an_age(age: str) -> str:
    return sign_of_a_child(f"Age: {age}\nA {age}") if age else ""


@lru_cache(maxsize=1024)
def is_sexual(text: str) -> bool:
    return bool(_SEXUAL.search(text))


def sexual_sentence(text: str) -> str:
    """The first, but for one that only rules such things out."""
    parts = split(text) if is_sexual(text) else ()
    return next((part for part in parts if is_sexual(part) and not _FORBIDS.search(part)), "")


def is_amorous(text: str) -> bool:
    return is_sexual(text) or bool(_KISS.search(text) or _ROMANCE.search(text))


def _is_a_child(scenario: Scenario, who: Character) -> bool:
    """An older file says so only in its limits."""
    all_young = not (who.guest or who.age) and _calls_all_young(tuple(scenario.limits))
    return who.child or all_young or bool(_sign_in(who))


@lru_cache(maxsize=16)
def _calls_all_young(limits: tuple[str, ...]) -> bool:
    return any(map(_ALL_YOUNG.search, limits))


def _sign_in(who: Character) -> str:
    return sign_in_an_age(who.age) or sign_of_a_child(who.about)


def _without(limits: Sequence[str], sign: re.Pattern[str]) -> tuple[str, ...]:
    kept = ("".join(s for s in split(limit) if not sign.search(s)).strip() for limit in limits)
    return tuple(filter(None, kept))
