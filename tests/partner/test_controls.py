"""The player's last word."""

import pytest
from partner.sitting import GAMES, Scripted, beats, play, say, text_of, texts, writes

from duet.core.errors import IllegalAnswer
from duet.core.game import Over
from duet.llm.types import ModelError
from duet.ui import controls


@pytest.fixture
def model():
    return Scripted()


@pytest.fixture(params=GAMES)
def table(request, sit, model):
    """After the first result, with the partner's passage last."""
    table = sit(request.param, model, turns=10)
    play(table, lambda ask: beats(table, "outcome") and table.story.passages[-1].step.model)
    return table


def dice(table):
    return [node.step.answer for node in table.story.branch if node.step.by == "dice"]


def test_undo_and_redo_keep_the_dice_and_make_no_call(table, model):
    head, rolled, told, calls = table.head, dice(table), texts(table), len(model.requests)
    for _ in range(3):
        controls.undo(table)
    assert len(dice(table)) < len(rolled)
    for _ in range(3):
        controls.redo(table)
    assert (table.head, texts(table), len(model.requests)) == (head, told, calls)

    for _ in range(3):
        controls.undo(table)
    kept = len(dice(table))
    play(table, lambda ask: beats(table, "outcome"))
    assert dice(table)[kept] == rolled[kept]


def test_retell_asks_the_same_question_and_earlier_tellings_can_be_chosen(table, model):
    first, asked, state = texts(table)[-1], model.narrations[-1], table.story.head.state
    model.passages = ["Second telling.", "Third telling."]
    controls.retell(table)
    assert model.requests[-1].messages == asked.messages and model.requests[-1].seed != asked.seed
    controls.retell(table, "with ZTHUNDER")
    assert "ZTHUNDER" in model.requests[-1].messages[-1].content
    assert table.screen.streamed == texts(table)[-1] == "Third telling."

    versions = [first, "Second telling.", "Third telling."]
    assert [told.text for told in controls.tellings(table)] == versions
    controls.choose_telling(table, 2)
    assert [told.text for told in controls.tellings(table)] == versions
    with pytest.raises(IllegalAnswer):
        controls.choose_telling(table, 4)
    assert table.story.head.state == state

    play(table, answers=5)
    sent = text_of(model.narrations[-1])
    assert "Second telling." in sent
    assert not any(gone in sent for gone in (first, "Third telling.", "ZTHUNDER"))


def test_a_retelling_heeds_facts_and_remarks_made_since(table, model):
    controls.pin(table, "It is ZWINTER.")
    controls.out_of_character(table, "Make it ZDARKER.")
    controls.retell(table)
    assert all(word in text_of(model.requests[-1]) for word in ("ZWINTER", "ZDARKER"))


def test_a_failed_retelling_leaves_the_passage(table, model):
    told, model.passages = texts(table), [ModelError("Down.")]
    with pytest.raises(ModelError):
        controls.retell(table)
    assert texts(table) == told


def test_an_edit_is_marked_and_is_what_the_model_remembers(table, model):
    old = texts(table)[-1]
    with pytest.raises(IllegalAnswer, match="empty"):
        controls.edit(table, " \n")
    controls.edit(table, "The ZBELL rings twice.")
    assert beats(table, "prose")[-1].data["edited"]
    assert "edited" in table.transcript.read_text("utf-8").lower()
    play(table, answers=5)
    assert "ZBELL" in text_of(model.narrations[-1]) and old not in text_of(model.narrations[-1])


def test_the_player_may_write_veiled_words_back(table):
    words = texts(table)[-1]
    controls.veil(table)
    assert words not in texts(table)
    controls.edit(table, words)
    assert texts(table)[-1] == words


def test_the_partner_retells_a_veil_only_where_it_wrote_the_words(table):
    say(table, "Mine.")
    controls.retell(table)
    assert controls.veil(table)
    say(table, "Mine again.")
    assert not controls.veil(table)


def test_facts_and_subjects_can_be_added_and_removed(table, model):
    for fact in ("The moon is ZGREEN.", "The river is ZSALT."):
        controls.pin(table, fact)
    controls.keep_out(table, "ZWASPS")
    play(table, answers=5)
    assert all(word in text_of(model.narrations[-1]) for word in ("ZGREEN", "ZSALT", "ZWASPS"))

    assert controls.unpin(table, 1) == "The moon is ZGREEN."
    controls.keep_out(table, "ZWASPS", allow=True)
    with pytest.raises(IllegalAnswer):
        controls.unpin(table, 2)
    play(table, answers=5)
    sent = text_of(model.narrations[-1])
    assert "ZSALT" in sent and "ZGREEN" not in sent and "ZWASPS" not in sent


def test_undo_says_when_it_takes_a_fact_and_only_then(table):
    controls.pin(table, "One.")
    say(table, "Hello.")
    controls.unpin(table, 1)
    assert "fact" not in controls.undo(table)
    assert "1 fact" in controls.undo(table) and not table.story.facts()


def test_a_remark_steers_with_no_call_and_a_question_is_answered(table, model):
    told, calls = texts(table), len(model.requests)
    assert controls.out_of_character(table, "More ZRAIN.") == ""
    assert len(model.requests) == calls
    reply = controls.out_of_character(table, "Who is the ZFERRYMAN?")
    assert "ZFERRYMAN" in reply and texts(table) == told
    play(table, answers=5)
    assert "ZRAIN" in text_of(model.narrations[-1]) and reply not in model.sent_since()


@pytest.mark.parametrize("game", GAMES)
def test_ideas_are_three_and_change_nothing(sit, game):
    for model in (Scripted(guided=True), None):
        table = sit(game, model)
        play(table, writes)
        head = table.head
        _, ideas = controls.ideas(table)
        assert len(set(ideas)) == 3 and table.head == head
        assert not any(idea[0].isdigit() for idea in ideas)


def test_why_and_recap_and_cost_make_no_call(table, model):
    calls = len(model.requests)
    shown, lessons = controls.why(table)
    assert beats(table, "outcome")[-1] in shown and any(beat.faces for beat in shown) and lessons
    recap = controls.recap(table)
    assert recap.premise == table.story.header.setting.premise
    assert texts(table)[-1] in [beat.text for beat in recap.latest]
    assert controls.cost(table).startswith(f"{calls} model call")
    assert len(model.requests) == calls


@pytest.mark.parametrize("game", GAMES)
def test_before_anything_has_happened_each_control_says_so(sit, game):
    table = sit(game, Scripted())
    for control in ("undo", "redo", "retell", "tellings", "veil", "why"):
        with pytest.raises(IllegalAnswer):
            getattr(controls, control)(table)
    assert controls.recap(table).latest == [] and controls.cost(table) == "no model calls"


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("guided", [False, True])
def test_the_model_s_controls_work_at_every_question(sit, game, guided):
    table = sit(game, Scripted(guided=guided), turns=3, typed_dice=True)

    def use_controls(ask=None):
        assert controls.out_of_character(table, "What now?")
        if table.story.game.cast(table.story.head.state):
            assert controls.ideas(table)[1]
        if texts(table):
            controls.retell(table)

    play(table, use_controls)
    use_controls()
    assert table.story.finished


def test_the_story_can_be_ended_and_gets_its_epilogue(table):
    table.end()
    assert isinstance(play(table, answers=30), Over)
    assert beats(table, "prose")[-1].data["kind"] == "epilogue"
    assert beats(table, "end")[0].data["reason"] == "agreed"


def test_a_veil_whose_subject_is_refused_changes_nothing(sit):
    table = sit("still-moment", Scripted())
    say(table, "A spider drops down.")
    with pytest.raises(IllegalAnswer, match="A subject can be"):
        controls.veil(table, "spiders " * 50)
    assert texts(table) == ["A spider drops down."]
