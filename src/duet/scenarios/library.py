"""Finds and reads a scenario: a bundled one by its name, or a user's by its path."""

import os
import tomllib
from functools import cache
from pathlib import Path, PurePath

from duet.core import child_rule
from duet.core.errors import DuetError, UsageError
from duet.core.scenario import Scenario
from duet.core.text import folded, gist, listed, one_line, shorten
from duet.games import DEFAULT_GAME
from duet.games.registry import GAMES
from duet.home.textfile import read_text
from duet.scenarios import fields, guards
from duet.scenarios.syntax import MAX_BYTES, parse_toml

_LONGEST_PREMISE = 2000


def bundled(game_id: str) -> dict[str, Scenario]:
    """The game's own scenarios by name, the default first."""
    return {name: _bundled(path) for name, path in _files(game_id).items()}


def covers(game_id: str) -> dict[str, Scenario]:
    """The same, with only the fields above the first table: enough for a list, and far quicker."""
    heads = {n: path.read_text("utf-8").partition("\n[")[0] for n, path in _files(game_id).items()}
    return {name: fields.read(Scenario, parse_toml(heads[name], name), name)[0] for name in heads}


def load(game_id: str | None, name_or_path: str) -> Scenario:
    """A bundled name wins over a file of that name, which `./` before it still reaches."""
    if path := _files(game_id).get(name_or_path.strip().lower()):
        return _bundled(path)
    return parse(scenario_text(name_or_path, game_id), name_or_path, game_id)


def parse(text: str, source: str, game_id: str | None = None) -> Scenario:
    """With `game_id`, a file for another game is refused."""
    return parse_with_notes(text, source, game_id)[0]


def parse_with_notes(
    text: str, source: str, game_id: str | None = None
) -> tuple[Scenario, list[str]]:
    """The scenario, and a sentence for each field that was not used."""
    document = parse_toml(text, source)
    game = _game_of(document, source) or game_id or DEFAULT_GAME
    if game_id and game != game_id:
        raise UsageError(
            f"{source} is a scenario for {game}.", how=f"Use it with `duet play {game}`."
        )
    title = fields.given(document, "title") or shorten(PurePath(source).stem, 100)
    rest = {key: value for key, value in document.items() if folded(key) not in ("game", "title")}
    model = GAMES[game].scenario_model
    rest, moved = guards.gathered(rest, source)
    scenario, notes = fields.read(model, rest | {"game": game, "title": title}, source)
    if guards.speaks_of_a_child(rest) and not child_rule.rule_for(scenario):
        scenario = scenario.but(limits=(*scenario.limits, f"{child_rule.SOMEONE_IS_A_CHILD}."))
    child_rule.check(scenario, source)
    return child_rule.with_children_marked(scenario), [*moved, *notes]


def from_premise(game_id: str, premise: str) -> Scenario:
    premise = one_line(premise)
    if not 0 < len(premise) <= _LONGEST_PREMISE:
        raise UsageError(
            f"That premise has {len(premise):,} characters. "
            f"Say what the story is about in 1 to {_LONGEST_PREMISE:,}."
        )
    title = gist(premise, 60).rstrip(".。") or premise[:60]
    scenario = GAMES[game_id].scenario_model.from_premise(title[0].upper() + title[1:], premise)
    child_rule.check(scenario, "That premise")
    return scenario


def scenario_text(name_or_path: str, game_id: str | None = None) -> str:
    """The text of a bundled scenario of any game, or of a file, whose suffix may be left off."""
    if ours := _files(None).get(name_or_path.strip().lower()):
        return ours.read_text("utf-8")
    # Unlike Path's, these two raise nothing for an unknown user or an overlong name.
    typed = os.path.expanduser(name_or_path)  # noqa: PTH111
    for path in (typed, f"{typed}.toml", f"{typed}.txt"):
        if os.path.isfile(path):  # noqa: PTH113
            return read_text(Path(path), MAX_BYTES)
    raise UsageError(
        f'There is no scenario or file "{shorten(name_or_path, 200)}". '
        f"Give the path of a scenario file, or one of {listed(_files(game_id), 'or')}."
    )


def _game_of(document: dict[str, object], source: str) -> str | None:
    named = fields.given(document, "game")
    for game in GAMES.values():
        sign = game.scenario_model.telltale
        hinted = not named and sign and fields.given(document, sign, sign.removesuffix("s"))
        if hinted or folded(str(named)) == folded(game.id):
            return game.id
    if named:
        written = shorten(str(named), 40)
        raise DuetError(f'{source}: `game` is "{written}". Make it {listed(GAMES, "or")}.')
    return None


def _files(game_id: str | None) -> dict[str, Path]:
    return {
        path.stem: path
        for game in (GAMES[name] for name in GAMES if game_id in (None, name))
        for path in sorted(
            game.folder.glob("scenarios/*.toml"), key=lambda p: (p.stem != game.default_scenario, p)
        )
    }


@cache
def _bundled(path: Path) -> Scenario:
    """Without the checks that a writer's file needs: a test holds ours to them."""
    document = tomllib.loads(path.read_text("utf-8"))
    model = GAMES[document["game"]].scenario_model
    return child_rule.with_children_marked(fields.read(model, document, path.stem)[0])
