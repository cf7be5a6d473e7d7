import json
import re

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
        done = generate(f"{game} --style teaching --count 2 --seed 100", server)
    assert done.exit_code == 0
    voiced = out.rename(out.with_name("voiced"))
    generate(f"{game} --style teaching --count 2 --seed 100")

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


def rules_in(transcript):
    return re.findall(r"(?m)^> \*\*(?:Rule|Ruling|House rule) · (.+?)\.\*\*", transcript)


def the_example(generate, out, arguments):
    said = generate(f"{arguments} --style teaching").stderr
    (log,) = out.glob("*.jsonl")
    return Story.read(log), log.with_suffix(".md").read_text(encoding="utf-8"), said


@pytest.mark.parametrize("house", ["on", "off"])
def test_a_quests_example_goes_in_a_learners_order_to_a_victory(generate, out, house):
    story, transcript, _ = the_example(generate, out, f"one-page --option house={house}")
    found, rules = events(story), rules_in(transcript)
    outcomes = [event for event in found if event["type"] == "outcome"]
    assert 5 <= outcomes[0]["result"] <= 7
    assert rules.index("3–4: a complication") < rules.index("Rerolls")
    assert rules.index("8–9: a bonus") < rules.index("Spending") < rules.index("10: two bonuses")
    assert re.search(r"is rerolled: \d+\.\n\n> \*\*Rule · Rerolls", transcript)
    # Nobody retreats to make an end.
    assert {event["reason"] for event in found if event["type"] == "scene_end"} == {"won"}
    assert "\n## Epilogue\n" in transcript and "Left out here" not in transcript
    if house == "off":
        assert not {"pass", "momentum", "gear", "advantage"} & {event["type"] for event in found}


def test_a_meetings_example_shows_a_gain_and_a_miss_before_the_ways_round_one(generate, out):
    rules = rules_in(the_example(generate, out, "still-moment")[1])
    assert rules.index("A positive result") < rules.index("A miss") < rules.index("Using a card")
    assert rules.index("A miss") < rules.index("Abandonment")


def test_where_no_seed_has_a_learners_order_it_says_so_and_still_invents_no_retreat(
    generate, out, monkeypatch
):
    monkeypatch.setattr(search, "PATIENCE", 40)
    _, transcript, said = the_example(generate, out, "one-page --option roll=pool")
    assert "no seed gave them in a learner's order" in said
    assert "withdrew" not in transcript and "has not met" not in transcript


def test_given_turns_are_kept(generate, out):
    assert generate("one-page --style teaching --turns 9").exit_code == 0
    assert [Story.read(log).header.turns for log in out.glob("*.jsonl")] == [9]


def test_a_search_that_cannot_succeed_says_why(generate, out, monkeypatch):
    monkeypatch.setattr(search, "PATIENCE", 50)
    done = generate("--style teaching --turns 1")
    assert done.exit_code == 1 and "none shows “A rescue”" in done.stderr
    assert not out.exists()
