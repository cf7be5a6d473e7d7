"""What each style holds. DUET_TEST_UPDATE_GOLDEN=1 writes the golden files anew."""

import json
import os
from pathlib import Path

import jsonschema
import pytest
from export.reading import SCHEMA, TEXT_FORMATS, own, text_of

from duet import export
from duet.games.registry import GAMES
from duet.story.records import Aside, Head, Telling, Veil

HERE = Path(__file__).parent


@pytest.mark.parametrize("style", export.STYLES)
@pytest.mark.parametrize(("game", "seed", "turns"), [("still-moment", 5, 4), ("one-page", 31, 5)])
def test_golden_files(play, game, seed, turns, style):
    found = text_of(play(game, seed=seed, turns=turns, scenario=own(game)), style)
    golden = HERE / "golden" / f"{game}.{style}.md"
    if os.environ.get("DUET_TEST_UPDATE_GOLDEN"):
        golden.write_bytes(found.encode())
    assert found == golden.read_text(encoding="utf-8")


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("steps", [0, 1, 9])
def test_an_unfinished_story_exports_in_every_way(play, game, steps):
    story = play(game, steps=steps)
    for style in export.STYLES:
        for format in TEXT_FORMATS:
            assert story.title in text_of(story, style, format)
    assert json.loads(text_of(story, "full", "json"))["finished"] is False


def test_undone_and_veiled_words_are_in_no_export_and_asides_only_in_full(play):
    story = play(steps=16, texts=["KEPT", "VEILED", "FIRST DRAFT", "UNDONE"])
    kept, veiled, edited, undone = (node.step for node in story.passages[:4])
    story.move_head(Head(to=undone.parent, why="undo"))
    story.note(Veil(step=veiled.id))
    story.note(Telling(step=edited.id, text="SECOND DRAFT", model="stand-in", edited=True))
    story.note(Aside(at=kept.id, text="SLOWER PLEASE", reply="GLADLY"))
    for style in export.STYLES:
        for format in TEXT_FORMATS:
            found = text_of(story, style, format)
            assert "KEPT" in found and "SECOND DRAFT" in found
            assert not any(gone in found for gone in ("VEILED", "FIRST DRAFT", "UNDONE"))
            has_asides = style == "full" and format != "json"
            assert ("SLOWER PLEASE" in found) == ("GLADLY" in found) == has_asides
    assert "stand-in, edited" in text_of(story, "full")
    assert "stand-in and a person" in text_of(story, "story")


@pytest.mark.parametrize("game", GAMES)
def test_a_long_example_explains_each_rule_once_and_says_what_it_leaves_out(play, game):
    story = play(game, turns=60, texts=["word " * 40])
    found, full = text_of(story, "teaching"), text_of(story, "full")
    for lesson in story.game.lessons.values():
        explained = found.count(f" · {lesson.title}.**")
        assert explained == 1 if lesson.main else explained <= 1
    assert found.endswith("the example stops here. The story goes on.*\n")
    assert len(found) < len(full) * 0.7


def test_a_rule_follows_the_event_where_it_first_applies(play):
    blocks = text_of(play(turns=4), "teaching").split("\n\n")
    first_miss = next(at for at, block in enumerate(blocks) if block.startswith("> A miss:"))
    assert blocks[first_miss + 1].startswith("> **Rule · A miss.**")


def test_an_example_names_the_main_rules_that_it_lacks(play):
    assert "has not met: " in text_of(play(turns=1), "teaching").splitlines()[-1]


def test_a_model_file_is_named_without_the_users_folders(play):
    story = play(steps=5)
    step = story.passages[0].step.id
    story.note(Telling(step=step, text="Anew.", model="/home/private/small.gguf"))
    for format in TEXT_FORMATS:
        found = text_of(story, "full", format)
        assert "small.gguf" in found and "private" not in found


@pytest.mark.parametrize(
    ("game", "plan"),
    [
        ("still-moment", {}),
        ("one-page", {"turns": 25}),
        ("one-page", {"turns": 8, "companions": 1, "options": {"roll": "pool"}}),
    ],
)
def test_the_play_by_play_fits_its_schema(play, game, plan):
    story = play(game, **plan)
    found = json.loads(text_of(story, "full", "json"))
    jsonschema.validate(found, SCHEMA)
    types = [event["type"] for event in found["events"]]
    assert set(types[types.index("end") + 1 :]) == {"prose"}
    assert types.count("prose") == len(story.passages)

    found["events"] = [{**found["events"][types.index("roll")], "dice": [11, 11]}]
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(found, SCHEMA)
