"""The fields that guard a player count wherever in a file they were typed.

In TOML, a field that is added at the end of a file falls inside its last table.
"""

from collections.abc import Iterator
from functools import cache

from duet.core.child_rule import sign_in_an_age
from duet.core.text import folded

Table = dict[str, object]
_folded = cache(folded)
_LIMITS = {"limits": "{}", "limit": "{}", "keepout": "Nothing about {}."}


def gathered(document: Table, source: str) -> tuple[Table, list[str]]:
    """The document with all of its limits at the top, and a note for each that was moved."""
    limits, notes = list[object](), list[str]()
    for table in _tables(document):
        for key in [key for key in table if _folded(key) in _LIMITS]:
            value, wording = table.pop(key), _LIMITS[folded(key)]
            given = value.split("\n") if isinstance(value, str) else value
            for each in given if isinstance(given, list) else [given]:
                limits.append(wording.format(each) if each and isinstance(each, str) else each)
            if table is not document:
                notes.append(f"{source}: `{key}` is under a heading. It holds for the whole story.")
    return document | {"limits": limits}, notes


def speaks_of_a_child(document: Table) -> bool:
    fields = (field for table in _tables(document) for field in table.items())
    return any(
        (key.lower() == "child" and str(value).lower() in ("true", "yes"))
        or (key.lower() == "age" and sign_in_an_age(str(value)))
        for key, value in fields
    )


def _tables(value: object) -> Iterator[Table]:
    if isinstance(value, dict):
        yield value
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _tables(each)
