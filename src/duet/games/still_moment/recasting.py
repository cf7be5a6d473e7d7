"""Writes characters out of a scenario, and others into their places."""

import re
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from duet.core import quotations
from duet.core.child_rule import is_amorous
from duet.core.scenario import Character, Scenario
from duet.core.text import stems

S = TypeVar("S", bound=Scenario)
Swap = tuple[Character, Character]
"""Who leaves, and who comes."""
Test = Callable[[str], bool]

# Scripts from here up put no spaces between words, so a name may touch its neighbours.
_LETTER = r"[^\W\u2e80-\U0010ffff]"
_NOT_NAMES = {"the", "old", "young", "little", "big", "sir", "lady", "lord", "miss", "mrs", "aunt"}
# As the subject, the object, the owner, the owner alone, and the reflexive.
_FORMS = {
    "he": ("he", "him", "his", "his", "himself"),
    "she": ("she", "her", "her", "hers", "herself"),
}
_CALLED = {
    "he": "boy|lad|man|mister|sir|gentleman|fellow|guy",
    "she": "girl|lass|lassie|woman|madam|ma['’]am|lady|(?-i:Miss|Mrs)",
    "they": "(?!)",
}
_OF_A_CHILD = re.compile(
    r"\b(?:kid|boy|girl|our age|grown-?ups?|your (?:mum|mom|mother|dad|father|parents|school))\b",
    re.IGNORECASE,
)
# `her` is an object before one of these ("asks her to stay"), and otherwise owns what follows.
_AFTER_AN_OBJECT = re.compile(
    r"\s*(?:[^\w\s]|$)|\s+(?:an?|the|to|and|or|but|in|on|at|for|from|with|by|as|of|that|when|if"
    r"|about|up|out|off|away|again|here|there|so|what|why|how|yes|no|not|down|into)\b"
)
_NOT_PROSE = ("game", "id", "pronoun", "name", "after", "until", "dream", "guest", "logic")
_NEVER_SHOWN = (*_NOT_PROSE, "dreams", "to", "asked_by")
_SCENERY = ("first_day", "days", "final_day", "sparks")


def recast(scenario: S, swaps: Sequence[Swap]) -> S:
    """`scenario` has only the characters who stay. What was of one who leaves goes with them."""
    table, staying = scenario.model_dump(), scenario.characters
    leavers = [_Leaver(scenario, old, new) for old, new in swaps]

    def surely(text: str) -> bool:
        return any(leaver.is_meant_by(text) for leaver in leavers)

    def perhaps(text: str) -> bool:
        return surely(text) or any(leaver.may_be_meant_by(text) for leaver in leavers)

    gone = {name for old, _ in swaps for name in _names(old, staying)}
    table |= {key: _without(table[key], surely) for key in _SCENERY}
    table["lore"] = tuple(entry for entry in table["lore"] if not gone & {*entry["keys"]})
    table["characters"] = tuple(_lines_without(who, surely, perhaps) for who in table["characters"])
    rewrite = _rewriter(swaps, staying)

    def walked(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: v if key in _NOT_PROSE else walked(v) for key, v in value.items()}
        if isinstance(value, tuple):
            return tuple(map(walked, value))
        return rewrite(value) if isinstance(value, str) else value

    return scenario.model_validate(walked(table))


class _Leaver:
    """Tells a prepared line that takes the newcomer for the one who left."""

    def __init__(self, scenario: Scenario, old: Character, new: Character) -> None:
        staying, differs = scenario.characters, old.pronoun != new.pronoun
        known = " ".join((old.name, scenario.premise, scenario.place))
        own = _words(" ".join(map(_facts, staying)))
        names = re.findall(r"(?<=[a-z,] )[A-Z][a-z]{2,}", _facts(old))
        self._private = {name for name in names if stems(name)} - own - _words(known)
        # "A retired bus driver of sixty-eight" is known by "bus" and "driver".
        calling = re.split(r"[.!?。]| who | of |, (?:\w+ ){0,2}(?:for|from) ", old.about)[
            0
        ].split()[-2:]
        self._calling = stems(" ".join(calling)) - stems(known)
        self._forms = set(_FORMS.get(old.pronoun, ()) if differs else ())
        self._theirs_alone = all(who.pronoun != old.pronoun for who in staying)
        self._named = _mention(_names(old, staying))
        called = _CALLED[old.pronoun if differs else "they"]
        self._called = re.compile(rf"\b(?:{called})\b", re.IGNORECASE)
        self._hailed = re.compile(rf'(?:, |")(?:{called})[,.!?]', re.IGNORECASE)
        self._grown = old.child and not new.child
        self._with_a_child = new.child or any(who.child for who in staying)

    def is_meant_by(self, text: str) -> bool:
        # In speech the other is "you", so a pronoun there is someone else's.
        narration = quotations.narration(text)
        of_them = self._named.search(text) or (self._theirs_alone and narration != text)
        return bool(
            (of_them and self._forms & _words(narration.lower()))
            or self._hailed.search(text)
            or self._private & _words(text)
            or (self._with_a_child and is_amorous(text))
        )

    def may_be_meant_by(self, text: str) -> bool:
        as_a_child = self._grown and _OF_A_CHILD.search(text)
        return bool(as_a_child or self._called.search(text) or self._calling & stems(text))


def _facts(who: Character) -> str:
    notes = (stage.note for secret in getattr(who, "secrets", ()) for stage in secret.stages)
    return "\n".join((who.name, who.about, who.wants, *who.topics, *notes))


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))


def _lines_without(who: dict[str, Any], surely: Test, perhaps: Test) -> dict[str, Any]:
    """A line in doubt is soon made up for. A secret is not, and is of the teller's own life."""
    prepared = (key for key in who if key not in Character.model_fields)
    kept = who | {k: _without(who[k], surely if k == "secrets" else perhaps) for k in prepared}
    known = {"", *(secret["name"] for secret in kept["secrets"])}
    return kept | {
        key: tuple(
            each | {"until": tuple(name for name in each["until"] if name in known)}
            for each in kept[key]
            if each["after"] in known
        )
        for key in ("scenes", "replies")
    }


def _without(value: Any, belongs: Test) -> Any:
    if isinstance(value, dict):
        return {k: v if k in _NEVER_SHOWN else _without(v, belongs) for k, v in value.items()}
    if isinstance(value, tuple):
        pairs = ((item, _without(item, belongs)) for item in value)
        return tuple(kept for item, kept in pairs if _is_whole(kept, item))
    return "" if isinstance(value, str) and belongs(value) else value


def _is_whole(kept: Any, item: Any) -> bool:
    """A scene can spare one of its replies, but not its text, nor a secret one of its stages."""
    if not isinstance(item, dict):
        return bool(kept)
    texts = all(kept[key] == value for key, value in item.items() if isinstance(value, str))
    return texts and len(kept.get("stages", ())) == len(item.get("stages", ()))


def _rewriter(swaps: Sequence[Swap], staying: Sequence[Character]) -> Callable[[str], str]:
    """The newcomer stands wherever the old name, or a pronoun that follows it, stood."""
    everyone = [*staying, *(old for old, _ in swaps)]
    by_name, by_pronoun = dict[str, Character](), dict[str, Character]()
    for old, new in swaps:
        others = [who for who in everyone if who is not old]
        by_name |= dict.fromkeys(_names(old, others), new)
        # A pronoun that the two share could mean either of them.
        if old.pronoun != new.pronoun and all(who.pronoun != old.pronoun for who in others):
            by_pronoun |= dict.fromkeys(_FORMS.get(old.pronoun, ()), new)
    mention = _mention([*by_name, *by_pronoun, *map(str.title, by_pronoun)])

    def rewritten(text: str) -> str:
        named: list[Character] = []

        def replacement(found: re.Match[str]) -> str:
            if new := by_name.get(found[0]):
                named.append(new)
                return new.name
            new = by_pronoun[found[0].lower()]
            quoted = text.count('"', 0, found.start()) % 2
            return _pronoun_for(found, new) if new in named and not quoted else found[0]

        return mention.sub(replacement, text)

    return rewritten


def _mention(words: Sequence[str]) -> re.Pattern[str]:
    any_of = "|".join(map(re.escape, sorted(words, key=len, reverse=True)))
    return re.compile(rf"(?<!{_LETTER})(?:{any_of})(?!{_LETTER})")


def _names(old: Character, others: Sequence[Character]) -> list[str]:
    """The whole name, then the parts of it that the character may go by."""
    taken = " ".join(who.name for who in others)
    parts = (part for part in old.name.split() if len(part) > 2 and part.istitle())
    own = (p for p in parts if p.lower().rstrip(".") not in _NOT_NAMES and p not in taken)
    return [old.name, *own]


def _pronoun_for(found: re.Match[str], new: Character) -> str:
    """`they` would need other verbs, so the name stands for it."""
    word = found[0].lower()
    stands_alone = bool(_AFTER_AN_OBJECT.match(found.string, found.end()))
    case = {"her": 1 if stands_alone else 2, "his": 3 if stands_alone else 2, "him": 1, "hers": 3}
    form = 4 if word.endswith("self") else case.get(word, 0)
    if new.pronoun not in _FORMS:
        return (new.name, new.name, f"{new.name}'s", f"{new.name}'s", "themself")[form]
    ours = _FORMS[new.pronoun][form]
    return ours.title() if found[0].istitle() else ours
