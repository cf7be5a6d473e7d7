"""Writes a scenario as a file that can be played and shared."""

import os
from itertools import takewhile
from pathlib import Path

from duet.core.errors import DuetError, UsageError
from duet.core.scenario import Most, Part, Scenario
from duet.core.text import gist
from duet.home import paths
from duet.home.files import write_whole
from duet.scenarios.syntax import MAX_BYTES

_CUT = "# Not all fits: "


def as_toml(scenario: Scenario) -> str:
    """Whatever had to be cut is named in its first lines."""
    import tomlkit

    cuts: list[str] = []
    text = tomlkit.dumps(_table(scenario, cuts))
    if len(text.encode()) > MAX_BYTES:
        cuts.append(f"It is over {MAX_BYTES >> 20} MB, so cut some lore before you play it.")
    return "".join(f"{_CUT}{cut}\n" for cut in dict.fromkeys(cuts)) + text


def cuts_in(toml: str) -> list[str]:
    lines = takewhile(lambda line: line.startswith(_CUT), toml.split("\n"))
    return [line.removeprefix(_CUT) for line in lines]


def save(text: str, name: str) -> Path:
    """Never over a file that is there."""
    if not name.strip():
        raise UsageError("Name the file to write, as in `duet scenario new my-scenario`.")
    path = paths.typed(name if name.lower().endswith(".toml") else f"{name}.toml")
    if os.path.lexists(path):
        raise DuetError(f"{path} is already there, and was left as it is. Choose another name.")
    write_whole(path, text.encode())
    return path


def _table(part: Part, cuts: list[str]) -> dict[str, object]:
    """A card, or a hero who returns, may hold more than a file allows."""
    table = {}
    for name, field in type(part).model_fields.items():
        value = getattr(part, name)
        if name in part.not_in_files or (
            value == field.default and name not in part.always_written
        ):
            continue
        most = next((m.most for m in field.metadata if isinstance(m, Most)), None)
        if most and isinstance(value, tuple | str) and len(value) > most:
            unit = "characters" if isinstance(value, str) else "entries"
            cuts.append(f"`{name}` had {len(value):,} {unit}, and a file holds {most:,}.")
            value = gist(value, most) if isinstance(value, str) else value[:most]
        table[name] = _plain(value, cuts)
    return table


def _plain(value: object, cuts: list[str]) -> object:
    if isinstance(value, tuple):
        return [_plain(each, cuts) for each in value]
    return _table(value, cuts) if isinstance(value, Part) else value
