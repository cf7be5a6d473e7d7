import json

import pytest
from fake_server import FakeServer

from duet import export
from duet.core.dice import Roll
from duet.games.registry import GAMES
from duet.session.batch import search
from duet.story.story import Story

WORDS = ("summary", "name", "goal", "luck", "default")  # The last says whose words they were.


def mechanics(value):
    if isinstance(value, list):
        return [mechanics(item) for item in value]
    if isinstance(value, dict):
        return {key: mechanics(item) for key, item in value.items() if key not in WORDS}
    return value


def events(story):
    found = json.loads(export.render(story, "full", "json"))["events"]
    return mechanics([event for event in found if event["type"] not in ("prose", "text")])


@pytest.mark.parametrize("game", GAMES)
def test_the_voiced_game_has_the_mechanics_that_the_search_found(generate, out, game):
    with FakeServer() as server:
        done = generate(f"{game} --style teaching --count 2", server)
    assert done.exit_code == 0
    voiced = out.rename(out.with_name("voiced"))
    generate(f"{game} --style teaching --count 2")

    logs = sorted(voiced.glob("*.jsonl"))
    assert len(logs) == 2
    for log in logs:
        story = Story.read(log)
        seed, text = story.header.seed, log.with_suffix(".md").read_text(encoding="utf-8")
        assert f"Found seed {seed}:" in done.stderr and story.header.turns <= search.SHORT_GAME
        assert events(story) == events(Story.read(out / log.name))
        assert "Passage " in text and "has not met" not in text
        for node in story.branch:
            if isinstance(node.asked, Roll):
                assert node.step.answer["faces"] == node.asked.faces(seed)


def test_given_turns_are_kept(generate, out):
    assert generate("one-page --style teaching --turns 9").exit_code == 0
    assert [Story.read(log).header.turns for log in out.glob("*.jsonl")] == [9]


def test_a_search_that_cannot_succeed_says_why(generate, out, monkeypatch):
    monkeypatch.setattr(search, "PATIENCE", 50)
    done = generate("--style teaching --turns 1")
    assert done.exit_code == 1 and "none shows “A rescue”" in done.stderr
    assert not out.exists()
