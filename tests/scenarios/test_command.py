import sys
from pathlib import Path

import pytest

from duet import scenarios
from duet.cli.main import main

NAMES = [*scenarios.bundled("still-moment"), *scenarios.bundled("one-page")]


@pytest.fixture
def scenario(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(*words):
        monkeypatch.setattr(sys, "argv", ["duet", "scenario", *words])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run


def test_list_names_every_bundled_setting_and_no_other(scenario):
    code, out, _ = scenario("list")
    assert (code, [row.split()[0] for row in out.split("\n") if row[:1] == " "]) == (0, NAMES)


@pytest.mark.parametrize("game", ["still-moment", "one-page"])
def test_a_starter_file_is_commented_and_passes_the_check(scenario, game):
    assert scenario("new", "mine", "--game", game)[0] == 0
    assert Path("mine.toml").read_text("utf-8").startswith("# ")
    code, out, _ = scenario("check", "mine.toml")
    assert code == 0 and f"This {game} scenario is ready" in out and "Note:" not in out


@pytest.mark.parametrize("name", NAMES)
def test_a_bundled_setting_can_be_copied_and_has_no_stray_field(scenario, name):
    scenario("new", "copy.toml", "--from", name)
    game = scenarios.load(None, name).game
    assert scenarios.load(game, "copy.toml") == scenarios.load(game, name)
    assert "Note:" not in scenario("check", "copy.toml")[1]


def test_new_never_writes_over_a_file(scenario):
    Path("mine.toml").write_bytes(b"my work")
    code, _, err = scenario("new", "mine")
    assert (code, Path("mine.toml").read_bytes()) == (1, b"my work")
    assert "already there" in err


def test_check_points_out_a_misspelt_field(scenario):
    Path("a.toml").write_bytes(
        b'premise = "Go."\n[[scenes]]\ntitle = "A"\ngaol = "Win"\nfoes = "x"'
    )
    code, out, _ = scenario("check", "a.toml")
    assert code == 0 and "a.toml, scene 1: `foes` is not used here. Did you mean `foe`?" in out
    assert "`gaol` is not used" in out


def test_check_fails_on_a_broken_file(scenario):
    Path("a.toml").write_bytes(b"premise = Go")
    code, out, err = scenario("check", "a.toml")
    assert (code, out) == (1, "") and err.startswith("a.toml, line 1:")


@pytest.mark.parametrize("name", ["zed.json", "zed.txt"])
def test_check_shows_a_card_and_its_creators_notes(scenario, name):
    Path(name).write_text('{"name": "Zed\\u001b[2J", "creator_notes": "Enjoy!"}', "utf-16")
    code, out, _ = scenario("check", name)
    assert code == 0 and "Character: Zed (they)" in out and "Enjoy!" in out
