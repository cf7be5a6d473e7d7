"""Finds a setting: a bundled one by its name, or a user's by its path."""

import os
from functools import cache
from pathlib import Path

from duet.core.errors import UsageError
from duet.core.scenario import Scenario
from duet.core.text import listed, shorten
from duet.games import find_game
from duet.home.textfile import read_text
from duet.scenarios.reader import FOLDER, GAMES, parse
from duet.scenarios.syntax import MAX_BYTES


def bundled(game_id: str) -> dict[str, Scenario]:
    """The game's own settings by name, the default first."""
    return {name: _bundled(game_id, name) for name in _names(game_id)}


def load(game_id: str, name_or_path: str) -> Scenario:
    """A bundled name wins over a file of that name, which `./` before it still reaches."""
    name = name_or_path.strip().lower()
    if name in _names(game_id):
        return _bundled(game_id, name)
    return parse(scenario_text(name_or_path, game_id), name_or_path, game_id)


def game_of(name_or_path: str) -> str:
    return parse(scenario_text(name_or_path), name_or_path).game


def scenario_text(name_or_path: str, game_id: str | None = None) -> str:
    """The text of a bundled scenario of any game, or of a file, whose suffix may be left off."""
    name = name_or_path.strip().lower()
    for game in GAMES:
        if name in _names(game):
            return _bundled_text(game, name)
    # Unlike Path's, these two raise nothing for an unknown user or an overlong name.
    typed = os.path.expanduser(name_or_path)  # noqa: PTH111
    for path in (typed, f"{typed}.toml", f"{typed}.txt"):
        if os.path.isfile(path):  # noqa: PTH113
            return read_text(Path(path), MAX_BYTES)
    names = [name for game in GAMES if game_id in (None, game) for name in _names(game)]
    raise UsageError(
        f'There is no scenario or file "{shorten(name_or_path, 200)}". '
        f"Give the path of a scenario file, or one of {listed(names, 'or')}."
    )


def starter_text(game_id: str) -> str:
    """A small setting whose comments explain each field."""
    return (FOLDER / f"starter-{game_id}.toml").read_text("utf-8")


@cache
def _names(game_id: str) -> tuple[str, ...]:
    default = find_game(game_id).default_scenario
    files = (file.name for file in (FOLDER / game_id).iterdir())
    names = (name.removesuffix(".toml") for name in files if name.endswith(".toml"))
    return tuple(sorted(names, key=lambda name: (name != default, name)))


def _bundled_text(game_id: str, name: str) -> str:
    return (FOLDER / game_id / f"{name}.toml").read_text("utf-8")


@cache
def _bundled(game_id: str, name: str) -> Scenario:
    return parse(_bundled_text(game_id, name), name, game_id)
