"""Characters' ids and pronouns."""

import re
from collections.abc import Collection
from typing import Literal

from duet.core.text import folded

Pronoun = Literal["he", "she", "they"]

OWN = "own"
"""The id of the choice to make a character, which no character may have."""
_SIGNS: dict[Pronoun, str] = {
    "he": r"he|him|his|himself|male|man|boy",
    "she": r"she|her|hers|herself|female|woman|girl",
    "they": r"they/them|non-?binary|themself",
}


def character_id(name: str, taken: Collection[str] = ()) -> str:
    """The name in lower case with hyphens, in its own script, and unlike any in `taken`."""
    taken = {*taken, OWN}
    base = "-".join(re.findall(r"[^\W_]+", name.casefold())) or "character"
    numbered = (f"{base}-{number}" for number in range(2, len(taken) + 2))
    return next(found for found in (base, *numbered) if found not in taken)


def stated_pronoun(words: str) -> Pronoun | None:
    """The pronoun that `she`, `He/Him` or `female` names."""
    first = folded(re.split(r"[\s/,]", words.strip())[0])
    if first in ("they", "them", "it"):
        return "they"
    return next((key for key, signs in _SIGNS.items() if re.fullmatch(signs, first)), None)


def guess_pronoun(text: str) -> Pronoun:
    """What the text states, or else the pronoun that clearly leads in it, or else `they`."""
    label = re.search(r"\b(?:pronouns?|gender|sex)[\s\"']{0,3}[:=(][\s\"'\[]*([\w/-]+)", text, re.I)
    if label and (stated := stated_pronoun(label[1])):
        return stated
    he, she, they = (len(re.findall(rf"\b(?:{signs})\b", text, re.I)) for signs in _SIGNS.values())
    if they or max(he, she) <= 1.25 * min(he, she):
        return "they"
    return "he" if he > she else "she"
