"""Writes the second of two characters out of a scenario, and another in."""

import re
from typing import Any, TypeVar

from duet.core.scenario import Character, Scenario

S = TypeVar("S", bound=Scenario)
# Scripts from here up put no spaces between words, so a name may touch its neighbours.
_LETTER = r"[^\W\u2e80-\U0010ffff]"
_NOT_NAMES = {"the", "old", "young", "little", "big", "sir", "lady", "lord", "miss", "mrs", "aunt"}
_PRONOUNS = {"he": "he|him|his|himself", "she": "she|her|hers|herself", "they": "(?!)"}
_REFLEXIVE = {"he": "himself", "she": "herself", "they": "themself"}
# `her` is an object before one of these ("asks her to stay"), and otherwise owns what follows.
_AFTER_AN_OBJECT = re.compile(
    r"\s*(?:[^\w\s]|$)|\s+(?:an?|the|to|and|or|but|in|on|at|for|from|with|by|as|of|that|when|if"
    r"|about|up|out|off|away|again|here|there|so|what|why|how|yes|no|not|down|into)\b"
)
_NOT_PROSE = ("game", "id", "pronoun", "name", "after", "until", "dream")


def recast(scenario: S, old: Character, newcomer: Character) -> S:
    """The newcomer's name stands wherever the old name, or a pronoun that follows it, stood."""
    first = scenario.characters[0]
    names = "|".join(map(re.escape, _names(old, first)))
    # A pronoun that the two share could mean either of them.
    differs = old.pronoun not in (first.pronoun, newcomer.pronoun)
    pronouns = _PRONOUNS[old.pronoun if differs else "they"]
    mention = re.compile(rf"(?<!{_LETTER})(?:(?P<name>{names})|(?i:{pronouns}))(?!{_LETTER})")

    def rewritten(text: str) -> str:
        named_at = next((m.start() for m in mention.finditer(text) if m["name"]), len(text))
        return mention.sub(
            lambda found: found[0] if found.start() < named_at else _for(found, newcomer), text
        )

    def walked(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: v if key in _NOT_PROSE else walked(v) for key, v in value.items()}
        if isinstance(value, tuple):
            return tuple(map(walked, value))
        return rewritten(value) if isinstance(value, str) else value

    return scenario.model_validate(walked(scenario.model_dump()))


def _names(old: Character, first: Character) -> list[str]:
    """The whole name, then the parts of it that the character may go by."""
    parts = (part for part in old.name.split() if len(part) > 2 and part.istitle())
    own = (p for p in parts if p.lower().rstrip(".") not in _NOT_NAMES and p not in first.name)
    return [old.name, *own]


def _for(found: re.Match[str], newcomer: Character) -> str:
    word = "" if found["name"] else found[0].lower()
    if word.endswith("self"):
        return _REFLEXIVE[newcomer.pronoun]
    is_object = _AFTER_AN_OBJECT.match(found.string, found.end())
    owns = word in ("his", "hers") or (word == "her" and not is_object)
    return f"{newcomer.name}'s" if owns else newcomer.name
