"""A veil over the scenario's own words holds as well as one over a model's."""

import pytest
from partner.playing import GAMES, Screen, Scripted, play, text_of
from story.telling import new_story

from duet import export, scenarios
from duet.games.registry import GAMES as RULES
from duet.session import controls
from duet.session.session import Session
from duet.story import reading
from duet.story.journal import journal


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("small", [False, True])
def test_veiled_lines_are_in_no_later_prompt_passage_or_journal(game, small):
    model, scenario = Scripted(small=small), scenarios.load(game, RULES[game].default_scenario)
    story = new_story(game, scenario=scenario, turns=8)
    session = Session(story, {"*": model}, Screen())
    play(session, answers=14)
    lines = {line for n in story.passages for line in n.step.answer.get("material", ())}
    assert lines
    lines |= set(journal(story).get("Clues", ()))
    model.requests.clear()
    for node in list(reading.told(story)):
        controls.veil(session, step=node.step.id)
    assert journal(story).keys() <= {"Things", "Prices paid"}  # The rules' own records.
    controls.retell(session, step=story.passages[0].step.id)
    controls.ideas(session)
    controls.out_of_character(session, "Where were we?")
    play(session, answers=4)
    for _ in range(12):  # Back over the veiled passages, to where their lines are due again.
        controls.undo(session)
    play(session, answers=10)
    session.close()
    later = [*map(text_of, model.requests), export.render(story, "full", "md").decode()]
    assert [line for line in lines if any(line in text for text in later)] == []
