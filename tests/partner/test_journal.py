"""What lasts: the journal, and a hero who returns."""

import pytest
from games.table import prepared
from partner.mill import (
    CALL,
    TRACKS,
    VAULT,
    WRESTLE,
    act,
    at_the_ferry,
    at_the_mill,
    small,
    talk,
    to,
)
from partner.playing import GAMES, Scripted, beats, play, text_of

from duet.llm.types import ModelError
from duet.session import controls
from duet.session import journal as keeping
from duet.story.journal import journal, journal_of


def test_with_a_small_model_the_journal_has_the_scenario_s_lines_that_were_told(sit):
    session = at_the_mill(sit, small())
    talk(session, TRACKS)
    act(session, "The sky promises to clear.", 5, target="c1")
    act(session, WRESTLE, 10, target="c2")
    gear = ["Rope: Ada has it.", "Lamp: Ada has it."]
    assert journal(session.story) == {
        "People": ["Gorse: the carter"],
        "Things": [*gear, "Iron key: Ada has it."],
        "Clues": ["Tracks: ZBOOTS of the miller, by the wheel."],
    }
    assert journal(session.story, passages=1) == {"People": ["Gorse: the carter"], "Things": gear}


def test_a_hero_returns_with_their_dice_their_gear_and_what_they_learned(sit):
    first = at_the_mill(sit, small())
    talk(first, TRACKS)
    act(first, "I promise to pay the ZDEBT.", 5, target="c1")
    act(first, WRESTLE, 10, target="c2")
    act(first, VAULT, 5, target="c1")
    was = beats(first, "character")[0].data

    model = Scripted()
    plan = {"hero_from": first.story, "companions": 1, "turns": 1, "seed": 8}
    second = sit("one-page", model, **plan)
    play(second)
    hero, companion = (beat.data for beat in beats(second, "character"))
    assert (hero["name"], hero["dice"], hero["rolls"]) == ("Ada", was["dice"], was["rolls"])
    assert hero["gear"] == ["rope", "lamp", "iron key"]
    assert [beat.data["seat"] for beat in beats(second, "attributes")] == [companion["seat"]]
    assert "ZBOOTS" in model.sent_since()
    assert "ZTRUTH" not in second.story.path.read_text("utf-8")


def test_a_hero_who_returns_is_not_asked_who_they_are(sit):
    first = at_the_mill(sit, small())
    second = sit("one-page", None, hero_from=first.story, scenario=prepared("one-page"), seed=8)
    assert to(second, "hero", "deed").kind == "deed"
    assert beats(second, "character")[0].data["name"] == "Ada"


def jot(kind, name, text):
    return {"kind": kind, "name": name, "text": text}


def noting(*entries, present="Gorse"):
    return CALL | {"intent": "talk", "present": present, "journal": list(entries)}


def test_the_gm_s_call_notes_the_passages_before_it_and_costs_no_call_of_its_own(sit):
    model = Scripted()
    session = at_the_mill(sit, model)
    debt = jot("thread", "the debt", "Ada owes Gorse a crown.")
    model.forms = [noting(jot("person", "Pim", "A boy with a goose."), debt, {"kind": "?"})]
    mark = len(model.requests)
    talk(session, "Who is that?")
    assert len(model.requests) == mark + 2
    assert "Also here: Gorse" in text_of(model.requests[-1])
    assert journal(session.story)["Open threads"] == ["The debt: Ada owes Gorse a crown."]

    model.forms = [
        noting(jot("person", "pim", "He has run off."), jot("settled", "The Debt", "Paid"))
    ]
    talk(session, "Where did he go?")
    kept = journal(sit("one-page", None, resume=session).story)
    assert kept["People"][-1] == "Pim: A boy with a goose. He has run off."
    assert "Open threads" not in kept


def test_a_note_goes_with_an_undo_an_edit_or_a_veil_and_the_passage_is_noted_again(sit):
    model = Scripted()
    session = at_the_mill(sit, model)
    model.forms = [noting(), noting(jot("clue", "soot", "ZSOOT on the sill.")), noting()]
    for words in ("Hello.", "What is that?", "I see."):
        talk(session, words)
    story, told = session.story, session.story.passages[2].step.id

    def known():
        return "ZSOOT" in repr(journal(story))

    controls.edit(session, "The sill is clean.", told)
    assert not known() and told in [node.step.id for node in journal_of(story).unnoted]
    controls.undo(session)
    assert known()
    for _ in range(3):
        controls.undo(session)
    assert not known()
    for _ in range(3):
        controls.redo(session)
    assert known()
    controls.veil(session, step=story.passages[0].step.id)  # The model had read that too.
    assert not known()


def test_a_correction_outlasts_an_undo_and_reaches_the_model_as_an_old_entry_does_when_named(sit):
    model = Scripted()
    session = at_the_mill(sit, model)
    people = (jot("person", "Pim Hale", "ZGOOSE boy."), jot("person", "Nan", "ZWRONG."))
    model.forms = [noting(*people), *[noting()] * 8]
    for _ in range(6):
        talk(session, "Go on.")
    keeping.correct(session, keeping.find(session, "person", "Nan"), "ZRIGHT.")
    keeping.correct(session, keeping.find(session, "thing", "rope"), "")
    controls.undo(session)
    talk(session, "And then?")
    sent = text_of(model.requests[-1])
    assert "ZRIGHT" in sent and "ZWRONG" not in sent and "ZGOOSE" not in sent
    assert journal(session.story)["Things"] == ["Lamp: Ada has it."]
    talk(session, "Where is pim?")
    assert "ZGOOSE" in model.requests[-1].messages[-1].content


@pytest.mark.parametrize("game", GAMES)
def test_the_last_passages_of_a_story_are_noted_by_a_call_that_is_sent_no_secret(sit, game):
    model = Scripted()
    session = sit(game, model, scenario=prepared(game), turns=1)
    play(session)
    assert not journal_of(session.story).unnoted
    last = model.requests[-1]
    assert "journal" in last.schema["properties"] and "ZTRUTH" not in text_of(last)


def test_with_no_gm_the_journal_is_written_up_when_the_player_wants_it(sit):
    model = Scripted()
    session = at_the_ferry(sit, model)
    talk(session, "I promise to bring a net.")
    model.forms = ["No JSON.", {"journal": [jot("thread", "the net", "Ada will bring one.")]}]
    with pytest.raises(ModelError):
        keeping.write_up(session)
    assert keeping.is_behind(session)
    keeping.write_up(session)
    assert journal(session.story) == {"Open threads": ["The net: Ada will bring one."]}
    assert not keeping.is_behind(session)
