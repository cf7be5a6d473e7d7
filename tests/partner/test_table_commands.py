"""The commands of prepared play, as they are typed."""

import io
import json
import re
import sys
from pathlib import Path

import games.table
import pytest
from fake_server import FakeServer
from story.telling import run_duet

from duet import scenarios
from duet.scenarios.library import parse_with_notes

MILL, FERRY = (Path(games.table.__file__).with_name(f"{name}.toml") for name in ("mill", "ferry"))
NO_MODEL = ("--model", "none")


@pytest.fixture
def duet(monkeypatch, capsys):
    def run(*arguments, lines=()):
        monkeypatch.setattr(sys, "stdin", io.StringIO("".join(f"{line}\n" for line in lines)))
        code, out, err = run_duet(monkeypatch, capsys, *arguments)
        return code or 0, " ".join((out + err).split())

    return run


def events(duet, *types):
    exported = json.loads(duet("export", "--format", "json")[1])
    return [event for event in exported["events"] if event["type"] in types]


def test_a_gm_gives_each_change_on_one_line_or_field_by_field(duet):
    lines = [
        "/gm",
        "/gm add sea fog, mental 2",
        "/gm add",
        "hail",
        "",
        "",
        "",
        "/gm retire 9",
        "hail",
    ]
    lines += ["/gm gear lamp", "/gm turn Hide", "/gm roll social", "/gm close lost", "", ""]
    with FakeServer() as server:
        partner = ("--seed", 1, "--base-url", server.url, "--model", "fake")
        code, screen = duet("play", "--scenario", MILL, "--gm", *partner, lines=["Night.", *lines])
    assert not code and "/gm retire Retire a complication" in screen
    fog, hail = events(duet, "added")
    assert (fog["name"], fog["kind"], fog["cost"]) == ("sea fog", "mental", 2)
    assert events(duet, "retired")[0]["target"] == hail["id"]
    assert events(duet, "gear")[0]["gained"] is False
    assert events(duet, "turn_of_events")[0]["goal"] == "Hide"
    assert events(duet, "action")[0]["attribute"] == "social"
    assert events(duet, "scene_end")[0]["reason"] == "lost" and duet("verify")[0] == 0


def test_the_oracle_dice_journal_and_scenario_work_at_any_question(duet, tmp_path):
    copy = tmp_path / "my copy.toml"
    lines = ["/oracle", "/oracle Is it dark?", "/dice 2d6", "/gm", "/journal", f"/scenario {copy}"]
    code, screen = duet("play", "--scenario", FERRY, *NO_MODEL, lines=lines)
    assert not code and "A question needs a few words" in screen and "--gm" in screen
    assert "journal is empty" in screen and "ZTRUTH" not in screen
    oracle, dice = events(duet, "oracle", "dice")
    assert oracle["question"] == "Is it dark?" and oracle["summary"] in screen
    assert len(dice["dice"]) == 2 and dice["summary"] in screen
    assert scenarios.load(None, str(copy)) == scenarios.load(None, str(FERRY))


@pytest.mark.parametrize("name", [MILL, "heist", "pond"])
def test_a_saved_scenario_is_the_one_that_was_played(duet, tmp_path, name):
    duet("play", "--scenario", name, *NO_MODEL)
    assert duet("scenario", "save", tmp_path / "copy")[0] == 0
    assert scenarios.load(None, str(tmp_path / "copy")) == scenarios.load(None, str(name))


def test_the_guide_s_examples_are_whole_scenarios_with_no_unused_field():
    guide = (MILL.parents[2] / "docs" / "material.md").read_text("utf-8")
    examples = re.findall(r"```toml\n(title.*?)```", guide, re.DOTALL)
    read = [parse_with_notes(example, "example") for example in examples]
    assert [(each.game, notes) for each, notes in read] == [("one-page", []), ("still-moment", [])]


def test_a_writer_sees_which_reply_a_move_would_get(duet):
    _, fits = duet("scenario", "try", FERRY, "Lovely weather today", *NO_MODEL)
    assert "is used" in fits and fits.index("Lovely weather") < fits.index("ZRAIN") < 200
    assert "none fits" in duet("scenario", "try", MILL, "Xylophone.", "--at", "yard", *NO_MODEL)[1]
    code, refusal = duet("scenario", "try", MILL, "Hello.", "--at", "moon", *NO_MODEL)
    assert code == 2 and "The Yard" in refusal
