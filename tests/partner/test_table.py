"""The pace of play, a person as GM, heroes together, and play with no model."""

import pytest
from games.quest import QUEST
from games.table import prepared
from partner.mill import (
    BRIBE,
    CALL,
    WEATHER,
    act,
    answer,
    at_the_ferry,
    at_the_mill,
    shown,
    small,
    talk,
    to,
)
from partner.playing import Scripted, beats, play, say, text_of, texts

from duet.core.errors import IllegalAnswer
from duet.session import controls
from duet.story import reading
from duet.story.verify import verify


def questions(session, face, **call):
    """What a person is asked from their words to their next turn, but for their own dice."""
    asked = []
    say(session, BRIBE)
    while (ask := session.advance()).kind != "deed":
        asked += [ask.kind] * (ask.kind != "dice")
        session.submit(session.head, {"faces": str(face), "stakes": "step", **call})
    return asked


@pytest.mark.parametrize("face", [1, 3, 6, 8])
@pytest.mark.parametrize("model", [Scripted, small, lambda: None])
def test_with_real_dice_an_action_stops_once_before_the_roll(sit, model, face):
    session = at_the_mill(sit, model(), brisk=True)
    assert questions(session, face, target="c2", gear="g1", attribute="physical") == ["confirm"]
    assert len(beats(session, "reroll")) == (face < 5)


def test_a_script_is_asked_what_it_always_was(sit):
    asked = questions(at_the_mill(sit, Scripted()), 8, target="c2", gear="g1")
    assert asked == ["confirm", "reroll", "spend", "resolution"]


@pytest.mark.parametrize("model", [Scripted, small])
def test_a_person_s_own_scene_replaces_the_stock_one_in_every_prompt(sit, model):
    model = model()
    session = sit("one-page", model, scenario=prepared("one-page"), human_gm=True)
    assert "ZIDEA" in to(session, "scene").question
    answer(session, "scene", text="A ZQUARRY, at night.")
    play(session, answers=6)
    sent = model.sent_since()
    assert "ZQUARRY" in sent and not any(w in sent for w in ("ZIDEA", "ZDAWN", "ZDUSK", "Gorse"))
    assert "person" not in repr(session.story.game.journal(session.story.head.state))


def test_a_gm_s_change_is_shown_reaches_the_model_verifies_and_is_undone(sit):
    model = Scripted()
    session = sit("one-page", model, human_gm=True)
    to(session, "call")
    session.intervene("add", {"name": "ZHAIL"})
    assert "ZHAIL" in session.transcript.read_text("utf-8")
    controls.undo(session)
    assert not shown(session)
    controls.redo(session)
    play(session, answers=3)
    assert "ZHAIL" in text_of(model.narrations[-1]) and verify(session.story.path).steps


@pytest.mark.parametrize("human_gm", [True, False])
def test_after_a_setback_a_written_scene_is_changed_by_a_person_and_not_by_a_small_model(
    sit, human_gm
):
    model = small()
    plan = {"scenario": QUEST, "human_gm": human_gm, "people": 1 + human_gm}
    session = sit("one-page", model, brisk=True, **plan)
    answer(session, "deed", move="withdraw")
    assert to(session, "setup", "deed").kind == ("setup" if human_gm else "deed")
    assert model.requests == model.narrations


def test_only_a_person_who_is_the_gm_may_step_in(sit):
    session = at_the_mill(sit, Scripted())
    with pytest.raises(IllegalAnswer):
        session.intervene("close", {"result": "won"})
    session.submit(session.head, {"intervention": "close", "result": "won", "text": "I win."})
    assert not beats(session, "scene_end")


@pytest.mark.parametrize("model", [Scripted, small])
def test_a_companion_who_is_spoken_to_answers_in_their_own_voice(sit, model):
    model = model()
    session = at_the_mill(sit, model, companions=1)
    model.forms = [CALL | {"intent": "p2"}]
    talk(session, "Bram, how are you feeling?")
    reply = beats(session, "prose")[-1].data
    assert (reply["seat"], reply["voice"], reply["kind"]) == ("p2", "Bram", "talk")
    assert session.advance().seat == "p1" and not beats(session, "roll")


@pytest.mark.parametrize("brisk", [True, False])
def test_with_every_person_out_companions_stop_after_each_action_on_a_screen(sit, brisk):
    scene = prepared("one-page").scenes[0]
    long = scene.but(complications=tuple(c.but(kind="mental", cost=3) for c in scene.complications))
    quest = prepared("one-page").but(scenes=(long, long))
    plan = {"scenario": quest, "companions": 1, "options": {"house": "off"}}
    session = at_the_mill(sit, Scripted(), brisk=brisk, **plan)
    while not any(beat.data["left"] == 0 for beat in beats(session, "harm")):
        act(session, "I charge.", 1, attribute="physical")
    if not brisk:
        assert beats(session, "scene_end")
        return
    actions = len(beats(session, "action"))
    assert beats(session, "action")[-1].data["character"] == "Ada"
    answer(session, "watch")
    assert session.advance().kind == "watch" and len(beats(session, "action")) == actions + 1
    answer(session, "watch", next="withdraw")
    to(session, "deed")
    assert beats(session, "scene_end")[0].data == {"reason": "withdrew"}


def test_alone_with_no_model_the_player_is_the_gm_only_where_nothing_is_ready(sit):
    session = at_the_mill(sit, None, brisk=True)
    assert set(controls.ideas(session)[1]) == {BRIBE, "I wrestle barehanded", "I vault nimbly"}
    assert talk(session, WEATHER) == ["ZRAIN"] and not session.view.notices
    for _ in range(2):
        talk(session, "Is anybody upstairs?")
        assert session.advance().seat == "gm"
        session.submit(session.head, {"text": "A curtain twitches."})
    assert len(session.view.notices) == 1 and "oracle" in session.view.notices[0]


@pytest.mark.parametrize("brisk", [True, False])
def test_with_no_model_enter_reads_the_missing_player_s_words_on_a_screen(sit, brisk):
    session = at_the_ferry(sit, None, brisk=brisk)
    say(session, WEATHER)
    assert ("scenario" in session.handing_over(session.advance())) == brisk
    session.submit(session.head, {})
    assert ("ZRAIN" in shown(session)) == brisk and texts(session) == [WEATHER]


def test_the_oracle_and_free_dice_are_logged_and_change_no_board_and_no_later_die(sit):
    def played(asks):
        session = sit("one-page", None, turns=4)
        to(session, "deed")
        rolled = [controls.oracle(session, "Is it raining?") for _ in range(asks)]
        rolled += [controls.dice(session, "3 D8 - 1") for _ in range(asks)]
        play(session)
        verify(session.story.path)
        assert [b for b in reading.beats(session.story) if b.type in ("oracle", "dice")] == rolled
        return session.story.head.state, rolled

    (state, rolled), (untouched, _) = played(30), played(0)
    assert state == untouched
    answers = {beat.faces[0]: beat.data["answer"] for beat in rolled[:30]}
    assert [answers[face] for face in range(1, 7)] == [
        *("no, and", "no", "no, but", "yes, but", "yes", "yes, and")
    ]
    assert all(b.data["total"] == sum(b.data["dice"]) - 1 for b in rolled[30:])
    assert {face for beat in rolled[30:] for face in beat.data["dice"]} == set(range(1, 9))


@pytest.mark.parametrize(
    "typed", ["", "six", "0d6", "21d6", "d1", "d1001", "2d6+", "2d6 3", "1 2d6"]
)
def test_dice_that_make_no_sense_are_refused_with_an_example(sit, typed):
    with pytest.raises(IllegalAnswer, match="2d6"):
        controls.dice(sit("still-moment", None), typed)


@pytest.mark.parametrize("model", [Scripted, small])
def test_a_model_hears_the_oracle_s_answer(sit, model):
    model = model()
    session = at_the_mill(sit, model)
    controls.oracle(session, "Is ZWELL upstairs?")
    model.forms = [CALL | {"intent": "question"}]
    talk(session, "Is anybody upstairs?")
    sent = text_of(model.narrations[-1])
    assert "ZWELL" in sent and "oracle" not in sent
