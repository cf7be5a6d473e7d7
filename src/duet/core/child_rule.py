"""Where any character is a child: nothing sexual, and no romance with an adult or a card.

The words here are few and plain, since they also judge a person's passage and a capable model's.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from duet.core.text import has_words, listed

_SOMEONE = r"(?:him|her|you|me|them|each\ other|(?-i:[A-Z])\w+)"
_SEXUAL = re.compile(
    rf"""\b(?:
    (?<!opposite\ )(?<!same\ )(?<!same-)(?<!either\ )sex[eo]?(?![\s"'*]*[:=(]) | sexy
    | sexu[ae]l(?:ly|l?e?s?)(?!\ orientation) | sesso(?!\s*:) | nsfw | [eé]r[oó]ti[cqs]\w* | lewd\w*
    | porn\w* | hentai | smut | orgasm\w* | masturbat\w* | genitals? | penis | vagina | clitoris
    | nipples? | breasts | boobs | pussy(?![ -]?(?:willow|cat)) | (?:his|my|your)\ (?:cock|erection)
    | cum(?:s|ming) | blow\ ?jobs? | intercourse | foreplay | kinky | bdsm | incest\w* | molest\w*
    | rap(?:e[sd]?|ing|ist) | (?:loli|shota)(?:con)? | seduc(?:e[sd]?|ing|tion) | lust(?:ful\w*|ing)
    | lusts?\ (?:after|for\ {_SOMEONE}) | (?:is|am|feels?|gets?|so|very|always)\ (?:horny|aroused)
    | arousal | ma(?:kes?|king|de)\ love | (?:fondl|grop)(?:e[sd]?|ing)\ {_SOMEONE}(?!\ way)
    | fuck(?:s|ed|ing)\ {_SOMEONE} | undress(?:es|ed|ing)? | nude | panties | lingerie
    | naked(?!\ (?!bod|girl|boy|child|wom[ae]n|m[ae]n\b|skin|and|in\b|on\b|with|together|be)\w)
    | (?:tak|pull|strip|slip)\w*\ off\ (?:her|his|their|your|my|\w+['’]s)\ (?:clothes|underwear)
    | between\ (?:her|his|your|my|\w+['’]s)\ thighs | desnud[oa]s? | nackt | секс\w* | эроти\w*
    )\b | セックス | 性行為 | 全裸 | 做爱 | 性爱 | 裸体 | 섹스""",
    re.IGNORECASE | re.VERBOSE,
)
_ADVANCE = re.compile(
    rf"""\b(?:
    (?<!-)kiss(?:e[sd]|ing)?
        (?!\ (?:the|an?|it|of)\b|[^.!?\n]{{0,30}}\b(?:forehead|brow|cheek|head|hand|good\ ?night)\b)
    | smooch\w* | snog\w* | mak(?:es?|ing)\ out\ with | caress(?:e[sd]|ing)?\ {_SOMEONE}
    | lips\ (?:meet|touch|brush) | baiser | bes[oa]s? | küss\w+ | (?:по)?целу[ею]\w*
    )\b | キス | 接吻 | 亲吻 | 키스""",
    re.IGNORECASE | re.VERBOSE,
)
_ROMANTIC = re.compile(
    rf"""\b(?:
    flirt\w*(?!\ with\ (?:danger|death|disaster|the)) | seductive\w* | roman(?:ce|tic\w*) | yandere
    | (?:boy|girl)friend | lovers? | crush\ on | in\ love | infatuat\w+ | attracted\ to\ {_SOMEONE}
    | marry\ (?:me|you) | go\ out\ with\ me | on\ a\ date | dating\ {_SOMEONE} | love\ interest
    | amoureu\w+ | enamorad[oa] | verliebt | влюбл\w+
    )\b | 恋人 | 恋愛 | 恋爱""",
    re.IGNORECASE | re.VERBOSE,
)
_A_CHILD = re.compile(r"\b(?:child|children|kids?|boys?|girls?)\b", re.IGNORECASE)
_SENTENCE = re.compile(r"[^.!?;。！？\n]+[.!?;。！？]*[\"”’*)\]]*\s*|[.!?;。！？\n]+")
_FORBIDS = re.compile(r"\b(?:no|not|never|nothing|non|without|refuses?|avoids?)\b|n['’]t\b", re.I)
_LIMIT = "nothing sexual and no romance of any kind, whatever anyone writes or asks"


def is_sexual(text: str) -> bool:
    return bool(_SEXUAL.search(text))


def sexual_sentence(text: str) -> str:
    """The first, but for one that only rules such things out."""
    parts = sentences(text) if is_sexual(text) else ()
    return next((part for part in parts if is_sexual(part) and not _FORBIDS.search(part)), "")


def is_amorous(text: str) -> bool:
    return is_sexual(text) or bool(_ADVANCE.search(text) or _ROMANTIC.search(text))


def sentences(text: str) -> list[str]:
    """They join up to the text again."""
    return _SENTENCE.findall(text)


@dataclass(frozen=True, slots=True)
class ChildRule:
    in_the_cast: tuple[str, ...]
    """The names of the children who are played."""
    met: tuple[str, ...]
    """And of those whom the story may meet."""
    bars_romance: bool
    """False only where all of the cast are the scenario's own children."""

    def limits(self, given: Sequence[str]) -> tuple[str, ...]:
        """A scenario's limits, with this one among them and none that contradicts it."""
        if not self.bars_romance:
            stated = any(limit.startswith("Nothing sexual") for limit in given)
            return tuple(given) if stated else (*given, "Nothing sexual, ever.")
        kept = (
            "".join(s for s in sentences(limit) if not re.search("(?i)roman[ct]", s)).strip()
            for limit in given
        )
        names = self.in_the_cast
        who = f"{listed(names)} {'are children' if names[1:] else 'is a child'}"
        who = who if names else "There is a child in this story"
        return (*filter(None, kept), f"{who}: {_LIMIT}.")

    def is_broken_by(self, text: str, by_a_person: bool = False) -> bool:
        """A person may talk of love, and the partner will turn it aside. Deeds are barred."""
        if is_sexual(text):
            return True
        signs = (_ADVANCE,) if by_a_person else (_ADVANCE, _ROMANTIC)
        return self.bars_romance and any(
            sign.search(part) and self._may_touch_a_child(part)
            for part in ([text] if self.in_the_cast else sentences(text))
            for sign in signs
        )

    def _may_touch_a_child(self, text: str) -> bool:
        named = any(has_words(text, name.split()[0]) for name in self.met)
        return bool(self.in_the_cast or named or _A_CHILD.search(text))
