"""Naming, finding, listing, renaming, removing and restoring stories."""

import json
import os
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from rich.cells import cell_len
from story.telling import new_story, saved, step

from duet.core.errors import DuetError
from duet.export.live import LiveTranscript, transcripts
from duet.games.registry import GAMES
from duet.home import paths
from duet.story import library, log
from duet.story.story import Story


def shelf(*titles, steps=4):
    """Stories last played in this order, a day apart."""
    logs = [saved(steps, title=title) for title in titles]
    for day, path in enumerate(logs, 20_000):
        os.utime(path, (day * 86_400, day * 86_400))
    return logs


def play_a_step(path):
    """Returns what the player is told about the transcript."""
    with Story.open(path) as story:
        step(story)
        return LiveTranscript(story).update()


@pytest.mark.parametrize(
    ("title", "name"),
    [
        ("The Hidden Pond", "the-hidden-pond"),
        ("Odile's Café, pt. 2", "odiles-café-pt-2"),
        ("छिपा हुआ तालाब", "छिपा-हुआ-तालाब"),
        ("../../etc/passwd", "etc-passwd"),
        ("NUL", "nul-story"),
        ("com¹", "com1-story"),
        ("🎲?", "story"),
    ],
)
def test_names_are_readable(title, name):
    assert library.new_path(title) == paths.stories() / f"{name}.jsonl"


@settings(max_examples=50)
@given(st.text())
@example("物" * 500)
def test_any_title_gives_a_safe_name(title):
    path = library.new_path(title)
    assert path.parent == paths.stories()
    assert not re.search(r'^-|[\x00-\x20<>:"/\\|?*.]', path.stem)
    assert 0 < len(path.stem.encode()) < 100


def test_duets_that_start_at_once_get_different_names():
    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(library.new_path, ["Pond"] * 40))) == 40


def test_a_name_is_not_reused_while_any_of_its_files_is_left():
    first = saved(title="Pond")
    first.rename(first.with_suffix(".md"))
    assert saved(title="Pond").stem == "pond-2"


def test_a_story_is_found_by_name_title_part_or_path(monkeypatch):
    pond, pond_2, heist, cafe = shelf("Pond", "Pond", "The Big Heist", "Café Noir")
    play_a_step(heist)
    assert library.find(None) == heist
    for name in ("pond", "POND", "pond.jsonl", str(pond)):
        assert library.find(name) == pond
    assert library.find("2") == pond_2
    assert library.find("big HEIST") == library.find(str(heist.with_suffix(".md"))) == heist
    assert library.find(str(heist.with_suffix(".2.md"))) == heist
    assert library.find("cafe\u0301") == cafe
    monkeypatch.chdir(paths.home())
    assert library.find("stories/pond-2.jsonl") == pond_2


def test_a_title_finds_a_story_whose_file_has_another_name():
    (path,) = shelf("The Big Heist")
    moved = path.rename(path.with_name("old.jsonl"))
    assert library.find("heist") == moved


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("pon", "More than one"),
        *((name, "no story") for name in ("x", "", "*", "~x", "\0", "x" * 999)),
    ],
)
def test_a_name_that_does_not_settle_it_lists_the_candidates(name, said):
    shelf("Pond", "Pond")
    with pytest.raises(DuetError, match=f"(?s){said}.*pond-2.*pond"):
        library.find(name)


def test_an_empty_library_says_how_to_begin(duet):
    assert duet("list", "--json")[:2] == (0, "[]\n")
    assert "duet play" in duet("list")[2]
    assert "duet play" in duet("verify")[2]
    assert library.latest_unfinished() is None


def test_a_damaged_story_does_not_hide_the_rest(duet):
    old, broken, new = shelf("Old", "Broken", "New")
    done = saved(10_000, "one-page", "Done")
    broken.write_bytes(b"\xff\xfe")
    listed = {entry["name"]: entry for entry in json.loads(duet("list", "--json")[1])}
    assert [name for name in listed if name != "broken"] == ["done", "new", "old"]
    assert "line 1" in listed["broken"]["problem"]
    assert listed["done"].items() >= {"game": "one-page", "finished": True}.items()
    assert (listed["done"]["log"], listed["old"]["progress"]) == (str(done), "Day 1 · Turn 1")
    assert Path(listed["old"]["transcript"]) == old.with_suffix(".md")
    assert library.latest_unfinished().log == new


@pytest.mark.parametrize("columns", [60, 80])
def test_the_list_fits_the_screen(duet, monkeypatch, columns):
    monkeypatch.setenv("COLUMNS", str(columns))
    logs = shelf("Pond", "A very long title indeed " * 4, "物語" * 25, "\x1b[2J[b]Red", "Broken")
    logs[-1].write_bytes(b"")
    out = duet("list")[1]
    assert max(map(cell_len, out.splitlines())) <= columns
    assert all(path.stem in out for path in logs)
    assert "still-moment · Day 1 · Turn 1 · " in out
    assert "\x1b" not in out


def test_only_logs_that_are_needed_and_have_changed_are_replayed(monkeypatch):
    logs, read, really_read = shelf("A", "B", "C"), [], log.read
    monkeypatch.setattr(
        log, "read", lambda path, *data: read.append(path) or really_read(path, *data)
    )
    assert (library.latest_unfinished().name, read) == ("c", logs[2:])
    assert library.entries() == library.entries()
    assert read == logs[::-1]
    while library.entries()[0].progress != "Day 1 · Turn 2":
        play_a_step(logs[0])
    assert library.entries()[0].name == "a"


@pytest.mark.parametrize("spoiled", [b"", b"7", b'{"a.jsonl": 7}', b'{"a.jsonl": [1, 2]}', b"\xff"])
def test_a_spoiled_index_is_made_again(spoiled):
    shelf("A")
    (paths.stories() / ".index.json").write_bytes(spoiled)
    assert [entry.title for entry in library.entries()] == ["A"]


def test_a_renamed_story_takes_its_transcript_along_and_keeps_its_place(duet):
    old, _ = shelf("Old", "New")
    LiveTranscript(Story.read(old)).update()
    assert duet("rename", "old", "Summer", "Days")[0] == 0
    assert [entry.title for entry in library.entries()] == ["New", "Summer Days"]
    assert not list(paths.stories().glob("old*"))
    path = library.find("summer-days")
    assert "Summer Days" in path.with_suffix(".md").read_text("utf-8")
    assert (play_a_step(path), len(transcripts(path))) == (None, 1)


def test_a_rename_never_takes_another_storys_name_or_an_empty_title(duet):
    old, new = shelf("Old", "New")
    assert duet("rename", "old", " ")[0] == 2
    assert library.rename(old, "New").stem == "new-2"
    assert library.rename(new, "NEW!") == new


@pytest.mark.parametrize("edited", [False, True])
def test_a_removed_story_comes_back_whole_and_an_edited_transcript_stays_the_users(duet, edited):
    path, other = shelf("Pond", "Pond")
    play_a_step(path)
    if edited:
        path.with_suffix(".md").write_text("My own version.", "utf-8")
    before = {file: file.read_bytes() for file in (path, path.with_suffix(".md"))}
    assert duet("remove", "pond")[1].endswith("duet restore pond\n")
    assert [entry.log for entry in library.entries()] == [other]
    assert not path.with_suffix(".md").exists()
    assert duet("list", "--removed")[1].startswith("pond ")
    assert duet("restore", "pond")[0] == 0
    assert {file: file.read_bytes() for file in before} == before
    assert bool(play_a_step(path)) == edited
    assert (path.with_suffix(".md").read_text("utf-8") == "My own version.") == edited


def test_removing_and_restoring_never_overwrite():
    for seed in (1, 2):
        library.remove(saved(title="Pond", seed=seed))
    saved(title="Pond", seed=3)
    library.restore("pond"), library.restore("pond-2")
    assert sorted(Story.read(entry.log).header.seed for entry in library.entries()) == [1, 2, 3]


def test_a_damaged_story_can_be_removed():
    (path,) = shelf("Broken")
    path.write_bytes(b"?")
    assert library.remove(library.find("broken")).read_bytes() == b"?"


@pytest.mark.parametrize("name", ["dragon.toml", "dragon.md", "dragon"])
def test_a_file_that_is_no_story_is_not_removed(duet, tmp_path, name):
    own = tmp_path / name
    own.write_text("My own work.", "utf-8")
    code, _, err = duet("remove", str(own))
    assert (code, "left alone" in err) == (1, True)
    assert own.read_text("utf-8") == "My own work." and not library.removed()


def test_a_story_in_play_is_neither_renamed_nor_removed(duet):
    with new_story() as story:
        for command in (("rename", "pond", "Lake"), ("remove", "pond")):
            code, _, err = duet(*command)
            assert (code, "Another Duet" in err) == (1, True)
        assert [entry.log for entry in library.entries()] == [story.path]


@pytest.mark.parametrize("game", GAMES.values(), ids=GAMES)
def test_the_rules_keep_rulings_and_house_rules_apart(duet, monkeypatch, game):
    monkeypatch.setenv("COLUMNS", "60")
    out = duet("rules", game.id)[1]
    assert max(map(len, out.splitlines())) <= 60
    _, *parts = re.split(r"\n-{5,}\n", out)
    squashed = ["".join(part.split()) for part in parts]
    for lesson in game.lessons.values():
        section = ("rule", "ruling", "house").index(lesson.source)
        assert "".join(lesson.text.split()) in squashed[section]
    assert "".join(game.credit.split()) in squashed[3]
    assert all(f"{option}:" in squashed[3] for option in game.options)


def test_an_unknown_game_is_wrong_usage(duet):
    code, _, err = duet("rules", "chess")
    assert (code, "one-page" in err) == (2, True)
