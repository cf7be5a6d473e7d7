"""Prose at the Dream menu is the scene, and words said in a result are answered."""

import json

import pytest

NO_MODEL = ("play", "still-moment", "--seed", 3, "--model", "none")


@pytest.mark.parametrize(
    ("line", "character", "dream"),
    [
        ("hi", "jason", "understanding"),
        ("hi samantha", "jason", "understanding"),
        ("leave me alone", "jason", "shut-down"),
        ("samantha is that you? i dare you to jump", "jason", "action"),
        ('Samantha grins. "Race you!"', "samantha", "action"),
        ("i skip a stone 7 times", "jason", "impression"),
    ],
)
def test_prose_is_the_scene_and_the_turn_is_read_from_it(duet, saved, line, character, dream):
    duet(*NO_MODEL, lines=["", "", line])
    assert [(e["character"], e["dream"]) for e in saved("turn")] == [(character, dream)]
    assert saved("prose", "text") == [line]


@pytest.mark.parametrize("line", ["samanta", "help", "j44"])
def test_a_slip_is_not_written_into_the_story(duet, saved, line):
    duet(*NO_MODEL, lines=["", "", line])
    assert not saved("turn")


def test_one_undo_takes_back_the_words_and_what_was_read_from_them(duet, saved):
    duet(*NO_MODEL, lines=["", "", "go away", "/undo", "s2"])
    assert [(e["character"], e["dream"]) for e in saved("turn")] == [("samantha", "heart")]


def test_a_capable_model_reads_the_dream(duet, server, saved):
    duet("play", "--scenario", "laundry", *server.flags, lines=["", "I hum a ZTUNE."])
    reading = server.requests[0]
    assert "ZTUNE" in json.dumps(reading) and "nearest to reaching" in json.dumps(reading)
    assert saved("prose", "kind") == ["scene", "reply"]


@pytest.mark.parametrize(("words", "answers"), [("why did she go", 1), ("I look away.", 0)])
def test_a_question_in_a_result_is_answered(duet, server, saved, words, answers):
    flags = ("--scenario", "laundry", "--option", "first=b", "--seed", 1, *server.flags)
    duet("play", *flags, lines=["", "Hello.", words])
    kinds = saved("prose", "kind")
    assert kinds[kinds.index("resolution") + 1 :] == ["reply"] * answers
