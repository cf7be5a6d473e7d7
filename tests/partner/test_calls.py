"""A rolled move on a screen: one wait, one line, and a call that can be changed afterwards."""

import pytest
from games.table import prepared
from partner.mill import CALL, VAULT, WEATHER, act, at_the_mill, talk
from partner.playing import Scripted, beats, say

from duet import export, scenarios
from duet.core.errors import IllegalAnswer
from duet.session import calls, controls, moves
from duet.story.verify import verify


def after_a_move(sit, model, seed=1, **call):
    session = at_the_mill(sit, model, brisk=True, typed_dice=False, seed=seed)
    say(session, VAULT)
    model.forms, asked = [CALL | call], len(model.requests)
    mark, ask = len(session.story.branch), session.advance()
    lines = [b for node in session.story.branch[mark:] for b in moves.shown(session, node)]
    return session, ask, len(model.requests) - asked, [b for b in lines if not b.byline]


def test_whatever_the_die_a_move_is_two_calls_one_wait_and_one_line(sit):
    bands = set()
    for seed in range(14):
        session, ask, made, shown = after_a_move(sit, Scripted(), seed, target="c2", gear="g1")
        assert (ask.kind, made) == ("deed", 2) or beats(session, "scene_end")
        assert shown[0].type == moves.MOVE and shown[0].text.startswith("Physical · ")
        assert not {"action", "roll", "outcome", "spend", "harm"} & {beat.type for beat in shown}
        bands.add(shown[0].succeeded)
    assert bands == {True, False}


def test_a_changed_call_keeps_its_die_and_can_be_undone(sit):
    session, *_ = after_a_move(sit, Scripted())
    (die,) = beats(session, "roll")
    assert calls.last(session).defaults()["target"] == "c1"
    calls.change(session, {"attribute": "social", "target": "c2"})
    assert session.advance().kind == "deed"
    (action,) = beats(session, "action")
    assert (action.data["attribute"], action.data["target"]) == ("social", "c2")
    assert beats(session, "roll") == [die] and verify(session.story.path).branches == 2
    controls.undo(session)
    assert session.advance().kind == "confirm"


def test_a_changed_call_keeps_a_die_that_was_typed(sit):
    session = at_the_mill(sit, Scripted(), brisk=True)
    act(session, VAULT, 2, attribute="physical")
    calls.change(session, {"attribute": "mental"})
    assert session.advance().kind == "deed"
    assert [beat.data["attribute"] for beat in beats(session, "harm")] == ["mental"]


def test_a_call_cannot_be_changed_to_nonsense_or_once_the_player_has_spoken_again(sit):
    model = Scripted()
    session, *_ = after_a_move(sit, model)
    head = session.head
    with pytest.raises(IllegalAnswer, match="Target"):
        calls.change(session, {"target": "c9"})
    assert session.head == head
    model.forms = [CALL | {"intent": "talk"}]
    talk(session, WEATHER)
    assert calls.last(session) is None


def called_by_the_scenario(sit, words, scenario):
    session = at_the_mill(sit, None, brisk=True, scenario=scenario)
    say(session, words)
    session.advance()
    return next(s.answer for s in session.story.steps.values() if "intent" in (s.answer or {}))


@pytest.mark.parametrize(
    ("words", "call"),
    [
        ("I kill the wolf with my sword", {"intent": "action", "gear": "g1"}),
        ("I attack the wolf", {"intent": "action", "clue": "none"}),
        ("I give the wolf my word", {"gear": "none"}),
        ("how do i get out of here", {"intent": "question"}),
        ("when it turns, I run across the bridge", {"intent": "action"}),
    ],
)
def test_the_scenario_hears_plain_words(sit, words, call):
    dragon = scenarios.load("one-page", "dragon")
    dragon = dragon.but(characters=dragon.characters[:1])
    assert call.items() <= called_by_the_scenario(sit, words, dragon).items()


@pytest.mark.parametrize(
    ("marks", "call"),
    [
        ({"wins": True}, {"stakes": "goal"}),
        ({"wins": True, "needs": "ladder"}, {"stakes": "step"}),
        ({"also": "stubborn carter"}, {"target": "c1", "also": "c2"}),
        ({"easy": True}, {"intent": "easy"}),
    ],
)
def test_the_scenario_has_a_gm_s_powers(sit, marks, call):
    yard, wheel = prepared("one-page").scenes
    yard = yard.but(attempts=tuple(each.but(**marks) for each in yard.attempts))
    quest = prepared("one-page").but(scenes=(yard, wheel))
    assert call.items() <= called_by_the_scenario(sit, VAULT, quest).items()


def test_the_scenario_answers_between_scenes_and_hears_when_the_heroes_go_on(sit):
    yard, wheel = prepared("one-page").scenes
    later = (yard.replies[0].but(after="left"),)
    quest = prepared("one-page").but(scenes=(yard.but(later=later), wheel))
    session = at_the_mill(sit, None, brisk=True, scenario=quest)
    session.submit(session.head, {"move": "withdraw"})
    for words, next_kind in ((WEATHER, "interlude"), ("i head for the wheel", "deed")):
        assert session.advance().kind == "interlude"
        session.submit(session.head, {"move": "write", "text": words})
        assert session.advance().kind == next_kind
    assert "ZRAIN" in session.transcript.read_text("utf-8")


def test_a_question_about_the_game_is_answered_as_one_and_is_not_in_the_book(sit):
    model = Scripted()
    session = at_the_mill(sit, model, brisk=True)
    model.forms = [CALL | {"intent": "rules"}]
    talk(session, "Can I reroll?")
    assert "answer as a fellow player" in model.narrations[-1].messages[-1].content
    assert b"Can I reroll?" not in export.render(session.story, "story", "md")


def test_a_clue_s_line_comes_after_the_passage_that_tells_it(sit):
    session = at_the_mill(sit, Scripted(), brisk=True, typed_dice=False)
    clue = session.story.head.state.findable[0]
    say(session, "I look about.")
    session.models["*"].forms = [CALL | {"intent": "question", "clue": clue.name}]
    session.advance()
    passage, line, *_ = moves.shown(session, session.story.head)
    assert passage.byline and line.text == f"a clue for the journal: {clue.name}"


def test_a_scene_is_told_before_its_goal_is_shown(sit):
    session = at_the_mill(sit, Scripted(), brisk=True)
    shown = [b for node in session.story.branch for b in moves.shown(session, node)]
    assert [b.type for b in shown][-3:] == ["chapter", "text", "scene"]
