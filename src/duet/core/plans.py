"""A small model's plan for a premise: a few of the player's own nouns, set into prepared tables."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from duet.core.answer import Answer
from duet.core.ask import Ask, Choice, Pick, Text
from duet.core.text import has_words

CHANGE = "change"
_CHOICES = (
    Choice("begin", "Begin", aliases=("y", "yes")),
    Choice(CHANGE, "Change it", aliases=("n", "no")),
)
_ARTICLE = re.compile(r"(?i)(?:an?|the|some) ")
_TO_THE_PLAYER = {"my": "your", "our": "your", "me": "you", "myself": "yourself"}


def brief(name: str, limit: int = 60) -> Text:
    return Text(name, name.title(), limit=limit, unseen=True, brief=True)


def is_given(fields: Sequence[Text], answer: Answer) -> bool:
    return any(answer[field.name] for field in fields)


def ask_to_accept(seat: str, lines: Sequence[Text]) -> Ask:
    shown = "\n".join(f"{line.label}: {line.default}" for line in lines)
    pick = Pick("plan", "The plan", _CHOICES, "begin", numbered=True)
    return Ask(seat, "plan", "plan", shown, (pick,), stops="on a screen", for_table=True)


def ask_to_change(seat: str, lines: Sequence[Text]) -> Ask:
    return Ask(seat, "replan", "replan", "Change what you like.", tuple(lines), for_table=True)


@cache
def tables(module: str) -> dict[str, Any]:
    """Those in the file beside a module."""
    return tomllib.loads(Path(module).with_suffix(".toml").read_text("utf-8"))


def filled_in(table: Any, words: Mapping[str, str]) -> Any:
    """`{foe}` stands for `words["foe"]`, and `{Foe}` gives it a capital."""
    if isinstance(table, dict):
        return {key: filled_in(value, words) for key, value in table.items()}
    if isinstance(table, list):
        return [filled_in(each, words) for each in table]
    if not isinstance(table, str):
        return table
    both = {**words, **{name.title(): capital(text) for name, text in words.items()}}
    return re.sub(r"\{(\w+)\}", lambda slot: both[slot[1]], table).strip()


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def to_the_player(text: str) -> str:
    """`find my sister` as the story would put it."""
    return re.sub(r"[\w-]+", lambda word: _TO_THE_PLAYER.get(word[0].lower(), word[0]), text)


def definite(phrase: str) -> str:
    """`a night porter` as it is called from then on. A name stays as it is."""
    phrase = to_the_player(phrase)
    if article := _ARTICLE.match(phrase):
        return f"the {phrase[article.end() :]}"
    return f"the {phrase}" if phrase[:1].islower() and not phrase.startswith("your ") else phrase


def name_and_calling(phrase: str, known: str) -> tuple[str, str]:
    """Of `Ines Marlow, a tuner`. With no comma, it is a name only if it is one in `known`."""
    name, comma, calling = (part.strip() for part in phrase.partition(","))
    is_capitalised = name and len(name) <= 30 and all(w[0].isupper() for w in name.split())
    if is_capitalised and not _ARTICLE.match(name) and (comma or has_words(known, name, True)):
        return name, capital(calling)
    return "", capital(phrase)
