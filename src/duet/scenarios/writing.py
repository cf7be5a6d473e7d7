"""Writes a scenario as a file that can be played and shared."""

import os
from pathlib import Path

from duet.core.errors import DuetError, UsageError
from duet.core.scenario import Most, Part, Scenario
from duet.core.text import gist
from duet.home.files import write_whole


def as_toml(scenario: Scenario) -> str:
    import tomlkit

    return tomlkit.dumps(_table(scenario))


def save(text: str, name: str) -> Path:
    """Never over a file that is there."""
    if not name.strip():
        raise UsageError("Name the file to write, as in `duet scenario new my-scenario`.")
    path = Path(os.path.expanduser(name if name.lower().endswith(".toml") else f"{name}.toml"))  # noqa: PTH111
    if os.path.lexists(path):
        raise DuetError(f"{path} is already there, and was left as it is. Choose another name.")
    write_whole(path, text.encode())
    return path


def _table(part: Part) -> dict[str, object]:
    table = {}
    for name, field in type(part).model_fields.items():
        value = getattr(part, name)
        if name not in part.not_in_files and (
            value != field.default or name in part.always_written
        ):
            table[name] = _plain(
                value, next((m.most for m in field.metadata if isinstance(m, Most)), None)
            )
    return table


def _plain(value: object, most: int | None) -> object:
    """A card, or a hero who returns, may hold more than a file allows."""
    if isinstance(value, tuple):
        return [_plain(each, None) for each in value[:most]]
    if isinstance(value, str) and most and len(value) > most:
        return gist(value, most)
    return _table(value) if isinstance(value, Part) else value
