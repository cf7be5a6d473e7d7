"""Takes the subjects that a player keeps out from a scenario, or from a game in progress."""

import dataclasses
import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, TypeVar, get_args

from duet.core.beat import TEXT, Beat
from duet.core.scenario import Character, Most, Name, Paragraph, Part, Timely, Title
from duet.core.sentences import split
from duet.core.text import stems

T = TypeVar("T")

_STAND_IN = "unknown"
_NEVER_TOLD = ("language", "limits", "keys", "also", "needs", "unless", "groups")
_NAME, _TITLE, _PARAGRAPH = (get_args(kind)[1] for kind in (Name, Title, Paragraph))
_COPIES = {"name": _NAME, "goal": _TITLE, "text": _PARAGRAPH}
"""The fields in which a game's state keeps its own copy of a scenario's words."""


def touched(text: str, subjects: Sequence[str]) -> list[str]:
    """The subjects that have all of their telling words in the text."""
    words = stems(text) if subjects else set()
    return [subject for subject in subjects if (own := stems(subject)) and own <= words]


def without(value: T, subjects: Sequence[str]) -> T:
    """A prepared line on such a subject goes, with whatever waits on it.

    A name stays, so that the rules run as before, but loses the word: "the unknown's jaws".
    """
    new: Any = value
    if isinstance(value, Part):
        new = _part_without(value, subjects)
    elif type(value) is tuple:
        new = tuple(without(each, subjects) for each in new)
    elif dataclasses.is_dataclass(value) and not isinstance(value, type):
        fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        for name, held in fields.items():
            is_a_copy = name in _COPIES and isinstance(held, str)
            fields[name] = (
                _field_without(held, _COPIES[name], subjects)
                if is_a_copy
                else without(held, subjects)
            )
        new = dataclasses.replace(value, **fields)
    return new  # type: ignore[no-any-return]


def beats_without(beats: Sequence[Beat], subjects: Sequence[str]) -> Iterator[Beat]:
    """For what a game said just before it was rid of the subjects. Passages stand."""
    for beat in beats:
        if not (beat.byline or beat.restates):
            cards = tuple((_renamed(title, subjects), suit) for title, suit in beat.cards)
            yield dataclasses.replace(beat, text=_renamed(beat.text, subjects), cards=cards)
        elif not (beat.type == TEXT and touched(beat.text, subjects)):
            yield beat


def _part_without(part: Part, subjects: Sequence[str]) -> Part:
    keeps_name = isinstance(part, Character) and part.id
    fields = {
        name: _field_without(getattr(part, name), most, subjects)
        for name, most in _told_fields(type(part)).items()
        if not (keeps_name and name == "name")
    }
    named = {_renamed(name, subjects) for name in _names(vars(part))}
    # What waits on something that is gone may in turn be waited on.
    while gone := named - _names(fields):
        named -= gone
        fields = {name: _not_waiting_on(gone, value) for name, value in fields.items()}
    return part.but(**fields)


def _field_without(value: Any, most: Most | None, subjects: Sequence[str]) -> Any:
    if isinstance(value, tuple):
        pairs = ((each, _field_without(each, most, subjects)) for each in value)
        return tuple(kept for each, kept in pairs if _is_whole(kept, each))
    if not isinstance(value, str):
        return without(value, subjects)
    if most is None or not touched(value, subjects):
        return value
    if most in (_NAME, _TITLE):
        return _renamed(value, subjects)
    parts = split(value) if most == _PARAGRAPH else ()
    return "".join(part for part in parts if not touched(part, subjects)).strip()


def _is_whole(kept: Any, was: Any) -> bool:
    if not isinstance(kept, Part):
        return bool(kept) or not was
    needed = (n for n, f in type(kept).model_fields.items() if f.is_required() or n == kept.main)
    if any(getattr(was, name, None) and not getattr(kept, name) for name in needed):
        return False
    return all(len(getattr(kept, name)) == len(getattr(was, name)) for name in kept.all_or_none)


def _names(fields: dict[str, Any]) -> set[str]:
    parts = (each for value in fields.values() if isinstance(value, tuple) for each in value)
    return {vars(p).get("name") or vars(p).get("goal", "") for p in parts if isinstance(p, Part)}


def _not_waiting_on(gone: set[str], value: Any) -> Any:
    if not (isinstance(value, tuple) and value and isinstance(value[0], Timely)):
        return value
    due = (each for each in value if not (each.after and each.after in gone))
    return tuple(e.but(until=tuple(name for name in e.until if name not in gone)) for e in due)


def _renamed(name: str, subjects: Sequence[str]) -> str:
    barred = {stem for subject in touched(name, subjects) for stem in stems(subject)}

    def word(found: re.Match[str]) -> str:
        if barred.isdisjoint(stems(found[0])):
            return found[0]
        return _STAND_IN.title() if found[0].istitle() else _STAND_IN

    return re.sub(r"\w+", word, name) if barred else name


@cache
def _told_fields(model: type[Part]) -> dict[str, Most | None]:
    """Each field that may reach a player or a model, and the kind of text that it holds."""
    found = {}
    for name, field in model.model_fields.items():
        entry = next(iter(get_args(field.annotation)), None)
        marks = get_args(entry) if entry else field.metadata
        found[name] = next((mark for mark in marks if isinstance(mark, Most)), None)
    return {name: most for name, most in found.items() if name not in _NEVER_TOLD}
