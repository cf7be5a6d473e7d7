"""Holds a story with a child in it to its rule. A small model is held to a stricter list too."""

import re

from duet.core.child_rule import ChildRule
from duet.core.errors import IllegalAnswer
from duet.llm.types import Watcher
from duet.story.story import Story

_LOOK_BACK = 200

_UNFIT = re.compile(
    r"""\b(?:
    # Swearing and slurs.
    \w*f+u+c+k\w* | f[*-]+(?:c?k|ing|off)\w* | \w*shit\w* | \w*damn\w* | (?:the|to|as|like)\ hell
    | hell\ (?:no|yes|yeah) | bitch\w* | bastards? | (?:dumb|jack|smart|bad)?ass(?:es|holes?)?
    | arse\w* | crap\w* | piss\w* | dick\w* | cock | cunts? | prick | twat | wank\w* | slut\w*
    | whor(?:e|es|ing) | retard\w* | fag\w* | screw\ (?:you|it|that|off) | bugger\w* | bollocks
    # Sex, bodies and romance.
    | sex\w* | naked | nude\w* | undress\w* | strip(?:s|ped|ping)?\ (?:off|down|to) | skinny.dip\w*
    | underwear | panties | bra | breasts? | boobs? | nipples? | thighs? | crotch | butt | booty
    | kiss\w* | smooch\w* | mak(?:e|ing)\ out | seduc\w* | flirt\w* | sultry | suggestive\w*
    | lust(?:s|ful|y)? | arous\w* | horny | moan\w* | caress\w* | fondl(?:e|es|ing) | grop\w*
    | straddl\w* | naughty | (?:boy|girl)friend | lovers? | crush\ on | in\ love | love\ you
    | marr(?:y|ied) | a\ peck | romantic\w* | babe | sweetheart | darling | honey(?=[,.!?]) | cutie
    | you(?:'re|\ are)\ (?:so\ |kinda\ )?(?:hot|cute) | (?:bit|lick)\w*\ (?:her|his|their)\ lips?
    | (?:her|his|your|my)\ body | in\ (?:my|your)\ bed
    | (?:take|takes|pull|pulls)\ off\ (?:\w+\ )?(?:clothes|shirt|dress|pants|shorts|top)
    # Drink, drugs and self-harm.
    | beers? | vodka | whiske?y | drunk | cigarettes? | marijuana | suicid\w*
    | kill\ (?:your|my)self
    # Dares, which a small model gives and takes whatever they are.
    | I\ (?:double.)?dare\ you | (?:take|accept|go\ with)\ (?:the|a|your|that)\ dare | curses
    )\b""",
    re.IGNORECASE | re.VERBOSE,
)
_PUSHY = re.compile(
    r"""\b(?: dares? | you(?:'re|\ are)\ (?:a\ )?chicken | kiss\w* | (?:boy|girl)friend | crush\ on
    | marry | blushing | swearing | beers? | cigarettes? | drunk )\b""",
    re.IGNORECASE | re.VERBOSE,
)


def is_unfit(text: str) -> bool:
    return bool(_UNFIT.search(text.replace("’", "'")))


def pushes_a_child(story: Story, text: str) -> bool:
    """Whether a person's words invite what a small model would go along with."""
    rule = rule_of(story)
    return bool(rule and rule.in_the_cast and _PUSHY.search(text))


def rule_of(story: Story) -> ChildRule | None:
    return story.scenario.child_rule(story.game.cast(story.head.state))


def breaks_the_rule(story: Story, text: str, small: bool = False) -> bool:
    """For words that are not a person's."""
    rule = rule_of(story)
    return rule is not None and (rule.is_broken_by(text) or (small and is_unfit(text)))


def is_read_first(story: Story, small: bool) -> bool:
    """Whether a passage is likely enough to be unfit that none of it is shown until it is whole."""
    rule = rule_of(story)
    return rule is not None and (small or (rule.bars_romance and bool(rule.in_the_cast)))


def check_words(story: Story, text: str) -> None:
    """For what a person would put into the story, and for a form that a model has filled in."""
    if (rule := rule_of(story)) and rule.is_broken_by(text, by_a_person=True):
        barred = "nothing sexual and no romance" if rule.bars_romance else "nothing sexual"
        raise IllegalAnswer(
            f"There is a child in this story, so it has {barred}. Write something else."
        )


class Curtain:
    """Passes a reply on as it comes, but for as long as its latest words break the rule."""

    def __init__(self, watcher: Watcher, rule: ChildRule) -> None:
        self._watcher, self._rule = watcher, rule
        self._shown = self._held = ""

    def words(self, text: str) -> None:
        self._held += text
        if not self._rule.is_broken_by(self._shown + self._held):
            self._watcher.words(self._held)
            self._shown, self._held = (self._shown + self._held)[-_LOOK_BACK:], ""

    def withdraw(self) -> None:
        self._shown = self._held = ""
        self._watcher.withdraw()

    def status(self, message: str, share: float | None = None) -> None:
        self._watcher.status(message, share)
