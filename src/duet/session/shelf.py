"""The ready-made stories, as both screens offer them."""

import tomllib
from collections.abc import Iterable
from dataclasses import dataclass

from duet import scenarios
from duet.core.text import gist
from duet.games.registry import GAMES
from duet.story.index import Entry


@dataclass(frozen=True, slots=True)
class Cover:
    game: str
    name: str
    title: str
    played: bool
    line: str
    length: str


def covers(library: Iterable[Entry]) -> list[Cover]:
    """By game, with each one's usual story first."""
    played = {(entry.game, entry.scenario) for entry in library}
    shelf = []
    for game in GAMES.values():
        file = game.folder / "shelf.toml"
        words = tomllib.loads(file.read_text("utf-8")) if file.exists() else {}
        for name, each in scenarios.covers(game.id).items():
            said = {"line": gist(each.premise, 150), "length": ""} | words.get(name, {})
            shelf.append(Cover(game.id, name, each.title, (game.id, each.title) in played, **said))
    return shelf


def suggested(shelf: list[Cover]) -> Cover:
    return next((cover for cover in shelf if not cover.played), shelf[0])
