"""The player's own characters. Each is kept as a card in YAML, which they may edit or share."""

import os
import re
from itertools import count
from pathlib import Path

from pydantic import BaseModel

from duet.core.errors import DuetError, UsageError
from duet.core.people import character_id, stated_pronoun
from duet.core.text import listed, one_line, shorten
from duet.home import paths
from duet.home.files import DiskError, write_whole
from duet.scenarios.cards import Card, read_card
from duet.scenarios.documents import File, card_file, document

_LONGEST = {"name": 40, "description": 2000, "pronouns": 20, "age": 20}
_LONGEST_OTHER = 300
_MOST_GEAR = 3


class Sheet(BaseModel):
    """What a player says of a character, in the terminal or on the page."""

    name: str
    description: str | None = None
    pronouns: str | None = None
    age: str | None = None
    voice: str | None = None
    wants: str | None = None
    gear: str | None = None
    """With commas between."""
    new: bool = False
    """It is not to change a character who is there already."""


def folder() -> Path:
    return paths.home() / "characters"


def kept() -> dict[str, Card | DuetError]:
    """By the name that `find` takes. One that cannot be read is there with its fault."""
    found: dict[str, Card | DuetError] = {}
    for path in _stems().values():
        try:
            found[path.stem] = read_card(card_file(path)[1], str(path))
        except DuetError as fault:
            found[path.stem] = fault
    return found


def keep(sheet: Sheet) -> Path:
    """For a character who is there already, what is None stays as it was."""
    import yaml

    given = {field: one_line(text) for field, text in sheet if isinstance(text, str)}
    _check(given)
    path = _stems().get(sheet.name) or _path(given["name"])
    if sheet.new and path.exists():
        raise UsageError(
            f"You have a {given['name']} already. Change that one, or use another name."
        )
    before = document(card_file(path)[1], str(path)) if path.exists() else {}
    table: dict[str, object] = dict(before) if isinstance(before, dict) else {}
    table |= {**given, "name": table.get("name") or given["name"]}
    if "gear" in given:
        table["gear"] = _items(given["gear"])
    table = {field: value for field, value in table.items() if value}
    content = yaml.safe_dump(table, allow_unicode=True, sort_keys=False).encode()
    read_card(content, path.name)
    write_whole(path, content)
    return path


def find(name: str) -> File:
    return card_file(_existing(name))


def find_or_read(name_or_path: str) -> File:
    """A kept character wins over a file of that name, which `./` before it still reaches."""
    is_a_name = not re.search(
        r"[/\\]|\.(?:png|webp|json|ya?ml|charx)$", name_or_path, re.IGNORECASE
    )
    is_a_file = os.path.isfile(paths.typed(name_or_path))  # noqa: PTH113
    if is_a_name and (_path(name_or_path).exists() or not is_a_file):
        return find(name_or_path)
    return card_file(name_or_path)


def remove(name: str) -> Path:
    """It is only set aside, under the name that is returned."""
    path = _existing(name)
    names = (path.with_suffix(f".yaml.removed{number or ''}") for number in count())
    try:
        return path.replace(next(name for name in names if not name.exists()))
    except OSError as error:
        raise DiskError(path, error) from error


def removed() -> dict[str, str]:
    """The names of those set aside, by what `restore` takes."""
    return {path.name: Path(path.stem).stem for path in sorted(folder().glob("*.yaml.removed*"))}


def restore(file: str) -> None:
    if not (name := removed().get(file)):
        raise UsageError("That character is no longer among the removed ones.")
    if name in _stems():
        raise UsageError(f"You have another {name} now. Remove that one first.")
    (folder() / file).replace(folder() / f"{name}.yaml")


def _stems() -> dict[str, Path]:
    return {path.stem: path for path in sorted(folder().glob("*.yaml"))}


def _existing(name: str) -> Path:
    stems = _stems()
    if path := stems.get(name) or stems.get(_path(name).stem):
        return path
    yours = f"You have {listed(stems)}." if stems else "You have none yet."
    raise UsageError(
        f'You have no character called "{shorten(name, 60)}". {yours}',
        how="`duet character keep NAME` makes one.",
    )


def _path(name: str) -> Path:
    stem = character_id(name[: _LONGEST["name"]])
    # Windows keeps some names, such as Con, for its devices.
    reserved = stem.rstrip("0123456789") in ("con", "prn", "aux", "nul", "com", "lpt")
    return folder() / f"{stem}{'-character' if reserved else ''}.yaml"


def _items(gear: str) -> list[str]:
    return [item.strip() for item in gear.split(",") if item.strip()]


def _check(given: dict[str, str]) -> None:
    if not any(map(str.isalnum, given.get("name", ""))):
        raise UsageError("A character needs a name, with a letter in it.")
    for field, text in given.items():
        if len(text) > (most := _LONGEST.get(field, _LONGEST_OTHER)):
            raise UsageError(f"The {field} has {len(text):,} characters. Cut it to {most:,}.")
    if given.get("pronouns") and not stated_pronoun(given["pronouns"]):
        raise UsageError("Duet does not know that pronoun. Make it he, she or they.")
    if len(_items(given.get("gear", ""))) > _MOST_GEAR:
        raise UsageError(f"A character carries at most {_MOST_GEAR} things. Leave some out.")
