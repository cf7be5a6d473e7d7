"""The player's last word."""

import pytest
from partner.playing import GAMES, Scripted, beats, play, say, text_of, texts, writes

from duet.core.errors import IllegalAnswer
from duet.core.game import Over
from duet.llm.types import ModelError
from duet.session import controls


@pytest.fixture
def model():
    return Scripted()


@pytest.fixture(params=GAMES)
def session(request, sit, model):
    """After the first result, with the partner's passage last."""
    session = sit(request.param, model, turns=10)
    play(session, lambda ask: beats(session, "outcome") and session.story.passages[-1].step.model)
    return session


def dice(session):
    return [node.step.answer for node in session.story.branch if node.step.by == "dice"]


def test_undo_and_redo_keep_the_dice_and_make_no_call(session, model):
    head, rolled, told, calls = session.head, dice(session), texts(session), len(model.requests)
    for _ in range(3):
        controls.undo(session)
    assert len(dice(session)) < len(rolled)
    for _ in range(3):
        controls.redo(session)
    assert (session.head, texts(session), len(model.requests)) == (head, told, calls)

    for _ in range(3):
        controls.undo(session)
    kept = len(dice(session))
    play(session, lambda ask: beats(session, "outcome"))
    assert dice(session)[kept] == rolled[kept]


def test_retell_asks_the_same_question_and_earlier_tellings_can_be_chosen(session, model):
    first, asked, state = texts(session)[-1], model.narrations[-1], session.story.head.state
    model.passages = ["Second telling.", "Third telling."]
    controls.retell(session)
    assert model.requests[-1].messages == asked.messages and model.requests[-1].seed != asked.seed
    controls.retell(session, "with ZTHUNDER")
    assert "ZTHUNDER" in model.requests[-1].messages[-1].content
    assert session.view.streamed == texts(session)[-1] == "Third telling."

    versions = [first, "Second telling.", "Third telling."]
    assert [told.text for told in controls.tellings(session)] == versions
    controls.choose_telling(session, 2)
    assert [told.text for told in controls.tellings(session)] == versions
    with pytest.raises(IllegalAnswer):
        controls.choose_telling(session, 4)
    assert session.story.head.state == state

    play(session, answers=5)
    sent = text_of(model.narrations[-1])
    assert "Second telling." in sent
    assert not any(gone in sent for gone in (first, "Third telling.", "ZTHUNDER"))


def test_a_retelling_heeds_facts_and_remarks_made_since(session, model):
    controls.pin(session, "It is ZWINTER.")
    controls.out_of_character(session, "Make it ZDARKER.")
    controls.retell(session)
    assert all(word in text_of(model.requests[-1]) for word in ("ZWINTER", "ZDARKER"))


def test_a_failed_retelling_leaves_the_passage(session, model):
    told, model.passages = texts(session), [ModelError("Down.")]
    with pytest.raises(ModelError):
        controls.retell(session)
    assert texts(session) == told


def test_an_edit_is_marked_and_is_what_the_model_remembers(session, model):
    old = texts(session)[-1]
    with pytest.raises(IllegalAnswer, match="empty"):
        controls.edit(session, " \n")
    controls.edit(session, "The ZBELL rings twice.")
    assert beats(session, "prose")[-1].data["edited"]
    assert "edited" in session.transcript.read_text("utf-8").lower()
    play(session, answers=5)
    assert "ZBELL" in text_of(model.narrations[-1]) and old not in text_of(model.narrations[-1])


def test_the_player_may_write_veiled_words_back(session):
    words = texts(session)[-1]
    controls.veil(session)
    assert words not in texts(session)
    controls.edit(session, words)
    assert texts(session)[-1] == words


def test_the_partner_retells_a_veil_only_where_it_wrote_the_words(session):
    say(session, "Mine.")
    controls.retell(session)
    assert controls.veil(session)
    say(session, "Mine again.")
    assert not controls.veil(session)


def test_facts_and_subjects_can_be_added_and_removed(session, model):
    for fact in ("The moon is ZGREEN.", "The river is ZSALT."):
        controls.pin(session, fact)
    controls.keep_out(session, "ZWASPS")
    play(session, answers=5)
    assert all(word in text_of(model.narrations[-1]) for word in ("ZGREEN", "ZSALT", "ZWASPS"))

    assert controls.unpin(session, 1) == "The moon is ZGREEN."
    controls.keep_out(session, "ZWASPS", allow=True)
    with pytest.raises(IllegalAnswer):
        controls.unpin(session, 2)
    play(session, answers=5)
    sent = text_of(model.narrations[-1])
    assert "ZSALT" in sent and "ZGREEN" not in sent and "ZWASPS" not in sent


def test_undo_leaves_facts_as_they_are(session):
    controls.pin(session, "One.")
    say(session, "Hello.")
    controls.pin(session, "Two.")
    controls.unpin(session, 1)
    for _ in range(2):
        controls.undo(session)
        assert [fact.text for fact in session.story.facts()] == ["Two."]


def test_a_remark_steers_with_no_call_and_a_question_is_answered(session, model):
    told, calls = texts(session), len(model.requests)
    assert controls.out_of_character(session, "More ZRAIN.") == ""
    assert len(model.requests) == calls
    reply = controls.out_of_character(session, "Who is the ZFERRYMAN?")
    assert "ZFERRYMAN" in reply and texts(session) == told
    play(session, answers=5)
    assert "ZRAIN" in text_of(model.narrations[-1]) and reply in text_of(model.narrations[-1])


@pytest.mark.parametrize("game", GAMES)
def test_ideas_are_three_and_change_nothing(sit, game):
    for model in (Scripted(small=True), None):
        session = sit(game, model)
        play(session, writes)
        head = session.head
        _, ideas = controls.ideas(session)
        assert len(set(ideas)) == 3 and session.head == head
        assert not any(idea[0].isdigit() for idea in ideas)


def test_why_and_recap_and_cost_make_no_call(session, model):
    calls = len(model.requests)
    shown, lessons = controls.why(session)
    assert beats(session, "outcome")[-1] in shown and any(beat.faces for beat in shown) and lessons
    recap = controls.recap(session)
    assert recap.premise == session.story.header.scenario.premise
    assert texts(session)[-1] in [beat.text for beat in recap.latest]
    assert controls.cost(session).startswith(f"{calls} model call")
    assert len(model.requests) == calls


@pytest.mark.parametrize("game", GAMES)
def test_before_anything_has_happened_each_control_says_so(sit, game):
    session = sit(game, Scripted())
    for control in ("undo", "redo", "retell", "tellings", "veil", "why"):
        with pytest.raises(IllegalAnswer):
            getattr(controls, control)(session)
    assert controls.recap(session).latest == [] and controls.cost(session) == "no model calls"


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("small", [False, True])
def test_the_model_s_controls_work_at_every_question(sit, game, small):
    session = sit(game, Scripted(small=small), turns=3, typed_dice=True)

    def use_controls(ask=None):
        assert controls.out_of_character(session, "What now?")
        if session.story.game.cast(session.story.head.state):
            assert controls.ideas(session)[1]
        if texts(session):
            controls.retell(session)

    play(session, use_controls)
    use_controls()
    assert session.story.finished


def test_the_story_can_be_ended_and_gets_its_epilogue(session):
    session.end()
    assert isinstance(play(session, answers=30), Over)
    assert beats(session, "prose")[-1].data["kind"] == "epilogue"
    assert beats(session, "end")[0].data["reason"] == "agreed"


def test_a_veil_whose_subject_is_refused_changes_nothing(sit):
    session = sit("still-moment", Scripted())
    say(session, "A spider drops down.")
    with pytest.raises(IllegalAnswer, match="A subject can be"):
        controls.veil(session, "spiders " * 50)
    assert texts(session) == ["A spider drops down."]
