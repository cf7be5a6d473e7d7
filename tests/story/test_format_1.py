"""Logs that Duet wrote in format 1, with placeholder prose. Every later Duet must open them.

When one fails, mend the code: players have stories like these.
"""

import json
import shutil
from pathlib import Path
from typing import get_args

import pytest
from story.telling import lines_of, play

from duet.story import branches, reading
from duet.story.records import Record
from duet.story.story import Story
from duet.story.verify import verify

FOLDER = Path(__file__).parent.parent / "fixtures" / "format-1"
SINCE_FORMAT_1 = {"free_roll", "length", "age", "correction", "noted", "veiled_before"}


@pytest.fixture(params=["still-moment", "one-page"])
def path(request, tmp_path):
    return Path(shutil.copy(FOLDER / f"{request.param}.jsonl", tmp_path))


def with_the_keys_of(old, new):
    """Keys may be added anywhere. Those that were there must stay as they were."""
    if isinstance(old, dict):
        return {key: with_the_keys_of(value, new[key]) for key, value in old.items()}
    if isinstance(old, list):
        return [with_the_keys_of(*pair) for pair in zip(old, new, strict=True)]
    return new


def test_it_holds_every_kind_of_record(path):
    kinds = {kind.model_fields["type"].default for kind in get_args(Record)}
    assert {line["type"] for line in lines_of(path)[1:]} == kinds - SINCE_FORMAT_1


def test_it_tells_the_same_story(path):
    recorded = json.loads((FOLDER / f"{path.stem}.events.json").read_text("utf-8"))
    types = {event["type"] for event in recorded}
    beats = [beat for beat in reading.beats(Story.read(path)) if beat.type in types]
    for event, beat in zip(recorded, beats, strict=True):
        assert with_the_keys_of(event, {"type": beat.type, **beat.data, "text": beat.text}) == event


def test_its_notes_and_dice_hold(path):
    story, report = Story.read(path), verify(path)
    assert (story.finished, report.branches, len(report.typed)) == (True, 2, 1)
    assert (story.title, story.notes.limits) == ("After", ["spiders"])
    assert ([fact.text for fact in story.facts()], story.summary().text) == (["Kept."], "So far.")
    assert (story.notes.models["*"].name, story.notes.spent.dollars) == ("second", 0.5)


def test_its_other_branch_can_be_played_on(path):
    with Story.open(path) as story:
        branches.switch(story, branches.others(story)[0].tip)
        assert play(story).finished
    assert verify(path).branches == 2
