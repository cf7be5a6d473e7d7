"""Files that Duet has written. Every later Duet must open them, and play on from them.

When one fails, mend the code, never the fixture: players have files like these.
"""

import io
import json
import shutil
import sys
from pathlib import Path

import pytest
from fake_server import FakeServer

from duet.cli.main import main

RELEASED = Path(__file__).parent / "fixtures" / "format-1"
EXPORTS = {
    path.stem: json.loads(path.read_text("utf-8"))
    for path in sorted(RELEASED.glob("stories/*.json"))
}
UNFINISHED = [name for name, export in EXPORTS.items() if not export["finished"]]
# Calls are slow, so only these go on with a model.
WITH_A_MODEL = {
    *("moment-card", "moment-summary"),
    *("quest-companions", "quest-gm", "quest-returning", "quest-failed-call"),
}
FORMAT_2 = RELEASED.with_name("format-2")
SECOND = sorted(path.stem for path in FORMAT_2.glob("*.jsonl"))
SCENARIOS = sorted(RELEASED.parent.glob("format-*/scenarios/*.toml"))

SETTINGS = {
    "model": "fake",
    "base_url": "http://localhost:8000/v1",
    "context": "8192",
    "budget": "0.5",
    "price_in": "0.15",
    "price_out": "0.6",
    "language": "Français",
    "keep_out": "spiders, deep water",
}
LATER_RULES = {"momentum", "gear", "advantage", "turn_of_events", "text", "head", "price"}
REWORDED = {
    "quest-revised": (
        "Hester withdrew from the scene.",
        "The story ends here, with the scene unsettled.",
    ),
    "quest-fallen": (
        "The last scene is over",
        "The last scene is lost, and with it the goal (Take the ledger from Crane)",
    ),
}
NO_MODEL = ("--model", "none")


@pytest.fixture
def duet(monkeypatch, capsys):
    """Runs a command that must succeed, with Enter for every answer, and gives its output."""
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setenv("DUET_TRACEBACK", "1")

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["duet", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.StringIO("\n" * 5000))
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        assert not stop.value.code, err
        return out

    return run


@pytest.fixture
def server():
    """Its GM calls every deed an action, so that a quest ends in few calls."""

    def reply(body):
        text = server.default_reply(body)
        if "response_format" in body and "intent" in (call := json.loads(text)):
            return json.dumps(call | {"intent": "action"})
        return text

    with FakeServer(reply) as server:
        server.flags = ("--base-url", server.url, "--model", "fake")
        yield server


def shelve(name, home):
    (home / "stories").mkdir(parents=True)
    return Path(shutil.copy(RELEASED / "stories" / f"{name}.jsonl", home / "stories"))


def exported(duet):
    return json.loads(duet("export", "--format", "json"))


def cut_to(old, new):
    """`new` without the keys, at any depth, that `old` does not have."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: cut_to(old[key], new[key]) for key in old if key in new}
    if isinstance(old, list) and isinstance(new, list):
        return [*map(cut_to, old, new), *new[len(old) :]]
    return new


def as_worded_today(name, text):
    """The log does not hold the engine's words, and endings now say more of what happened."""
    old, new = REWORDED.get(name, ("", ""))
    return text.replace(old, new)


def assert_ended(duet):
    duet("verify")
    export = exported(duet)
    assert export["finished"]
    return export


def test_no_fixture_is_missing():
    assert (len(EXPORTS), len(UNFINISHED), len(SCENARIOS)) == (17, 12, 12)
    assert len(SECOND) == 14


@pytest.mark.parametrize("name", EXPORTS)
def test_a_log_verifies_and_exports_as_it_did(duet, home, name):
    log = shelve(name, home)
    duet("verify")
    before = json.loads(as_worded_today(name, json.dumps(EXPORTS[name])))
    assert cut_to(before, exported(duet)) == before
    full, story = (
        (RELEASED / "stories" / f"{name}.{style}.md").read_text("utf-8")
        for style in ("full", "story")
    )
    assert duet("export").partition("\n## Journal\n")[0] == as_worded_today(name, full)
    # The story style is laid out anew, with every word.
    book = duet("export", "--style", "story")
    lines = [line for line in story.partition("\n# ")[2].splitlines() if line[:2] != "##"]
    assert [line for line in lines if line not in book] == []
    assert log.read_bytes() == (RELEASED / "stories" / log.name).read_bytes()


@pytest.mark.parametrize("name", UNFINISHED)
def test_an_unfinished_log_plays_on_to_its_end(duet, home, server, name):
    log, before = shelve(name, home), EXPORTS[name]
    written = log.read_bytes()
    duet("resume", name, *(server.flags if name in WITH_A_MODEL else NO_MODEL))
    events = assert_ended(duet)["events"]
    assert cut_to(before["events"], events[: len(before["events"])]) == before["events"]
    assert log.read_bytes().startswith(written)
    assert not LATER_RULES & {event["type"] for event in events}
    assert bool(server.requests) == (name in WITH_A_MODEL)


@pytest.mark.parametrize("name", SECOND)
def test_a_log_in_format_2_holds_the_same_play_and_plays_on(duet, home, name):
    before = json.loads((FORMAT_2 / f"{name}.json").read_text("utf-8"))
    (home / "stories").mkdir(parents=True)
    shutil.copy(FORMAT_2 / f"{name}.jsonl", home / "stories")
    # A summary is the engine's wording, which the log does not hold.
    events = [{k: v for k, v in event.items() if k != "summary"} for event in before["events"]]
    played = {"events": events, "finished": before["finished"]}
    played |= {"options": before["options"], "house_rules": before["house_rules"]}
    now = exported(duet)
    assert cut_to(played, now) == played
    known = " ".join(entry["text"] for entry in now["journal"])
    assert [clue for clue in before["journal"].get("Clues", ()) if clue not in known] == []
    duet("resume", name, *NO_MODEL)
    assert_ended(duet)


def test_the_settings_read_the_same(duet, home):
    home.mkdir()
    shutil.copy(RELEASED / "settings.toml", home)
    assert {name: duet("config", "get", name).strip() for name in SETTINGS} == SETTINGS


def test_the_settings_and_characters_of_format_2_read_the_same(duet, home):
    shutil.copytree(FORMAT_2 / "characters", home / "characters")
    shutil.copy(FORMAT_2 / "settings.toml", home)
    kept = {"author": "Søren", "length": "short", "ask_everything": "true", "top_k": "40"}
    assert {name: duet("config", "get", name).strip() for name in kept} == kept
    duet("play", "one-page", "--as", "soren-vale", "--turns", 1, *NO_MODEL)
    hero = next(event for event in exported(duet)["events"] if event["type"] == "character")
    assert (hero["name"], hero["gear"]) == ("Søren Vale", ["long pole", "tin whistle"])


@pytest.mark.parametrize("path", SCENARIOS, ids=lambda path: f"{path.parts[-3]}-{path.stem}")
def test_a_scenario_checks_with_no_note_and_plays_to_an_end(duet, path):
    report = duet("scenario", "check", path)
    assert "ready to play" in report
    assert "Note:" not in report
    duet("play", "--scenario", path, "--seed", 1, *NO_MODEL)
    assert assert_ended(duet)["title"] in report
