"""A game is one folder: this one is wholly in the tests, and works everywhere."""

import io
import json
import re
import sys
from pathlib import Path

import pytest
from fake_server import FakeServer
from story.telling import run_duet
from third_game.kites.game import Kites
from web.harness import Tab, begin, client, saved, serving_with

import duet
from duet import export
from duet.games import NAMES
from duet.games.registry import GAMES


@pytest.fixture(autouse=True)
def fake(monkeypatch):
    monkeypatch.setitem(GAMES, "kites", Kites())
    with FakeServer() as server:
        yield server


@pytest.fixture
def run(monkeypatch, capsys, fake):
    monkeypatch.setenv("DUET_BASE_URL", fake.url)
    monkeypatch.setenv("DUET_MODEL", "fake")

    def run(*arguments):
        monkeypatch.setattr(sys, "stdin", io.StringIO("I run downhill.\n" + "\n" * 40))
        code, out, err = run_duet(monkeypatch, capsys, *arguments)
        assert not code, err
        return out

    return run


def test_it_plays_in_the_terminal_and_exports_and_verifies(run, fake, tmp_path):
    screen = run("play", "kites", "--seed", 1, "--option", "wind=wild")
    assert "How does Ida fly it?" in screen and "0 up" in screen and "The end" in screen
    assert re.search(r"run downhill.*The kite is \d up", str(fake.requests[0]["messages"]))
    assert "every move is legal" in run("verify")
    events = json.loads(run("export", "--format", "json"))["events"]
    assert sum(event.get("lift", 0) for event in events) >= 9
    for style in export.STYLES:
        assert "I run downhill." in run("export", "--style", style)
        assert "Passage 1" in run("export", "--style", style, "--format", "html")
    assert Path(run("export", "-o", tmp_path / "kites.epub").strip()).stat().st_size


@pytest.mark.parametrize("style", ["full", "teaching"])
def test_it_generates(run, tmp_path, style):
    written = run("generate", "kites", "--count", 2, "--out", tmp_path, "--style", style).split()
    assert ["A gust of" in Path(path).read_text("utf-8") for path in written] == [True, True]


def test_it_has_figures(run):
    found = json.loads(run("stats", "kites", "--games", 50, "--json"))
    assert 2 <= found["length"]["median"] <= 4 and found["figures"][-1]["figure"] == "Gusts"


def test_its_scenarios_rules_and_prompts_are_listed_and_read(run, tmp_path):
    assert "Windy Hill" in run("scenario", "list") and "A die lifts" in run("rules", "kites")
    run("scenario", "new", tmp_path / "beach", "--game", "kites")
    assert "This kites scenario is ready" in run("scenario", "check", tmp_path / "beach")
    assert "The kite is 0 up" in run("prompts", "show", "kites/fly")


def test_it_plays_on_the_page(fake):
    with serving_with(fake) as link, client(link) as http:
        assert "Windy Hill" in http.get("").text and "teal" in http.get("static/games.css").text
        with Tab(link, begin(link, game="kites")) as tab:
            assert "suit-breeze" in tab.http.get("").text and "Ida" in tab.question()
            assert 'data-kind="sky"' in tab.parts["turn"]["board"]
            while not saved(tab.name).finished:
                tab.answer(text="I let out more string.")
            assert "more string" in tab.story and "The kite comes down." in tab.story


def test_no_code_outside_the_games_names_one():
    source = Path(duet.__file__).parent
    named = re.compile("|".join(name.replace("-", "[-_ ]") for name in NAMES), re.IGNORECASE)
    files = [f for f in source.rglob("*.*") if not {"games", "__pycache__"} & set(f.parts)]
    assert len(files) > 100
    assert [file.name for file in files if named.search(file.read_text("utf-8"))] == []


def test_the_version_is_printed(run):
    assert re.fullmatch(r"duet \d+\.\d+\.\d+\n", run("--version"))
