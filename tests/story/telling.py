"""Makes and plays stories on disk, with the seeded bot in every seat."""

import json
import sys
from functools import cache
from pathlib import Path

from games.table import bot_answer

from duet.cli.main import main
from duet.core.dice import Roll
from duet.games.registry import GAMES
from duet.story import library, log
from duet.story.records import Header
from duet.story.story import Story

FIXTURES = Path(__file__).parent.parent / "fixtures" / "format-1"


def header(game="still-moment", title="The Pond", seed=3, **more):
    rules = GAMES[game]
    human = rules.player_seats[0]
    return Header(
        game=game,
        rules=rules.rules_version,
        title=title,
        seed=seed,
        seats={seat: "human" if seat == human else "partner" for seat in rules.seats()},
        **{"scenario": brief(game), **more},
    )


@cache
def brief(game):
    """A bundled scenario is long, and these tests read a log's first line thousands of times."""
    return log.header_of(FIXTURES / f"{game}.jsonl").scenario


def new_story(game="still-moment", title="The Pond", **more):
    return Story.create(library.new_path(title), header(game, title, **more))


def words(step_id):
    return f"Passage {step_id}: café\u2028物語 🎲"


def step(story):
    need = story.head.need
    answer = {**bot_answer(need, story.header.seed), "text": words(len(story.steps) + 1)}
    person = story.header.seats[need.seat] == "human"
    return story.play(answer, "dice" if isinstance(need, Roll) else "human" if person else "bot")


def play(story, steps=10_000):
    for _ in range(steps):
        if story.finished:
            break
        step(story)
    return story


def saved(steps=30, game="still-moment", title="The Pond", **more):
    """The log of a story that has been played that far, and closed."""
    with new_story(game, title, **more) as story:
        return play(story, steps).path


def lines_of(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def rewrite(path, lines):
    """Bytes go in as they are."""
    encoded = (line if isinstance(line, bytes) else json.dumps(line).encode() for line in lines)
    path.write_bytes(b"".join(line + b"\n" for line in encoded))


def run_duet(monkeypatch, capsys, *arguments):
    """The exit code, standard output and standard error of a command."""
    monkeypatch.setattr(sys, "argv", ["duet", *map(str, arguments)])
    monkeypatch.setenv("DUET_TRACEBACK", "1")
    try:
        main()
    except SystemExit as stop:
        return stop.code, *capsys.readouterr()
    raise AssertionError("The command did not exit.")
