"""A subject that is kept out reaches no screen, board, journal or prompt."""

import re

import pytest
from partner.playing import Scripted, play, say, text_of, texts, writes
from scenarios.making import BUS, planned

from duet import scenarios
from duet.home import paths
from duet.scenarios.library import parse_with_notes
from duet.scenarios.writing import as_toml
from duet.session import controls
from duet.story import reading
from duet.story.story import Story

CASES = [("lighthouse", ("gale", "drowning"), "gale|drown"), ("dragon", ("wolf",), "wolf")]


def keep_out(*subjects):
    paths.home().mkdir(parents=True, exist_ok=True)
    (paths.home() / "settings.toml").write_text(f"keep_out = {list(subjects)}", "utf-8")


def all_that_came_of(session, model, start=0):
    story = session.story
    shown = [beat.text for beat in reading.beats(story, start)]
    boards = [repr(story.game.board(node.state)) for node in story.branch[start:]]
    sent = re.sub("Keep these out.*", "", "\n".join(map(text_of, model.requests)))
    return "\n".join([*shown, *boards, sent]).lower()


@pytest.mark.parametrize("small", [False, True])
@pytest.mark.parametrize(("name", "subjects", "words"), CASES)
def test_the_setting_takes_it_out_of_the_scenario(sit, name, subjects, words, small):
    assert re.search(words, as_toml(planned(scenario=name)[0]))
    keep_out(*subjects)
    session = sit(model := Scripted(small=small), scenario=name, turns=6)
    play(session)
    saved = as_toml(session.story.scenario)
    assert not re.search(words, all_that_came_of(session, model) + saved.lower())
    assert scenarios.parse(saved, "saved.toml") and "left out" in session.notices[0]


@pytest.mark.parametrize(("name", "subjects", "words"), CASES)
def test_a_limit_that_is_set_in_play_holds_from_the_next_step(sit, name, subjects, words):
    session = sit(model := Scripted(), scenario=name, turns=6)
    play(session, writes)
    start, before = len(session.story.branch), list(reading.beats(session.story))
    for subject in subjects:
        controls.keep_out(session, subject)
    play(session)
    # What was told before the limit is still in the model's history.
    sent, model.requests = [request.messages[-1].content for request in model.requests[2:]], []
    assert sent and not re.findall(
        f".{{50}}(?:{words}).{{50}}", all_that_came_of(session, model, start) + str(sent[1:])
    )
    again = list(reading.beats(Story.read(session.story.path)))
    assert again == list(reading.beats(session.story)) and again[: len(before)] == before


def test_a_model_that_names_it_is_asked_again_and_not_shown(sit):
    session, shown = sit(model := Scripted(), scenario=BUS), []
    session.view.words = shown.append
    controls.keep_out(session, "spiders")
    model.passages = ["A spider drops in.", "A moth drops in."]
    say(session, "Ada waits.")
    session.advance()
    assert shown == texts(session)[1:] == ["A moth drops in."]


def test_limits_that_are_typed_at_the_end_of_a_file_are_used():
    text = f'limits = ["No guns."]\n{as_toml(BUS)}limits = ["No spiders."]\nkeep_out = "rats"\n'
    scenario, notes = parse_with_notes(text, "bus.toml")
    assert scenario.limits == ("No guns.", "No spiders.", "Nothing about rats.")
    assert "`limits` is under a heading" in notes[0]
