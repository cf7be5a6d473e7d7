"""Any passage can be changed, and what the player said is not lost on the way."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from duet.session.ideas import in_reply
from duet.story import library, reading
from duet.story.records import Summary
from duet.story.story import Story


def sent(server, since=-1):
    return json.dumps([request["messages"] for request in server.requests[since:]])


def asides():
    beats = reading.beats(Story.read(library.find(None)))
    return [beat.text for beat in beats if beat.type == reading.ASIDE]


def test_veil_and_retell_reach_any_passage_and_later_play_stands(duet, play, server, saved):
    play("A wasp lands.", "", "I nod.")
    before, rolls, calls = saved("prose", "text"), saved("roll"), len(server.requests)
    last = len(before)
    lines = [f"/veil {last}", f"/veil {last}: wasps", "/edit list", f"/retell {last - 2}: in rain"]
    run = duet("resume", lines=[*lines, "/veil 99:"])
    after = saved("prose", "text")
    assert (after[0], after[2:], saved("roll")) == (before[1], before[3:], rolls)
    assert after[1] not in before and "in rain" in sent(server)
    assert "wasp lands" not in sent(server, calls) and "wasps" in sent(server)
    for words in ("put a colon", f"/edit {last} writes it anew", "Jason: (veiled)", f"1 to {last}"):
        assert words in run.words


def test_an_entry_of_the_journal_is_corrected_or_struck_out_by_its_number(duet):
    duet("play", "one-page", "--model", "none", "--seed", 5, lines=[""] * 5)
    typed = ["/journal 1 [ZFRIEND]", "/journal 99 x", "/journal 1", "/journal remove"]
    run = duet("resume", lines=typed)
    assert "from 1 to" in run.words and "/journal N TEXT corrects" in run.words
    run = duet("resume", lines=["/journal", "/journal remove 1", "/journal"])
    before, _, after = run.words.partition("Struck out")
    assert "[ZFRIEND]" in before and "ZFRIEND" not in after and "Things" in after


def test_a_veil_takes_the_scenario_s_words_from_the_journal_and_from_later_play(duet, saved):
    duet("play", "one-page", "--model", "none", "--seed", 5, lines=[""] * 5)
    opening = saved("text", "text")[0]
    run = duet("resume", lines=["/journal", "/veil 1:", "/journal", "/undo", ""])
    assert "People" in run.words.partition("/veil")[0]
    assert "People" not in run.words.partition("/veil")[2]
    assert not any(part in " ".join(saved("text", "text")) for part in opening.split("\n\n"))


def test_a_day_s_opening_can_be_veiled(duet, server, saved):
    duet("play", "--seed", 3, *server.flags, lines=["", "", "Hi.", "/abandon", *[""] * 4])
    openings = [text["text"] for text in saved("text") if text["kind"] == "day"]
    calls = len(server.requests)
    run = duet("resume", lines=["/edit list", "/veil day:", "", "", "I nod."])
    assert "/veil day: withdraws" in run.words and len(server.requests) > calls
    assert openings[-1] not in saved("text", "text")
    assert json.dumps(openings[-1])[1:-1] not in sent(server, calls)


@pytest.mark.parametrize("then", [["/veil"], ["/undo"], ["/undo", "I bow.", "/branches 1"]])
def test_remarks_limits_and_facts_stay(play, server, then):
    steering = ("/ooc No drowning, please", "/limit storms", "/fact The boat leaks")
    play("I wave.", *steering, *then, "I sit.")
    assert asides() == ["No drowning, please"]
    assert all(words in sent(server) for words in ("No drowning", "storms", "boat leaks"))


def test_a_remark_that_quotes_a_veiled_passage_goes_and_the_player_is_told(play):
    run = play("A wasp nest hangs there.", "/ooc why “a wasp nest hangs”", "/veil 2:")
    assert asides() == [] and "1 remark of yours quoted the words" in run.words


def test_a_question_outlasts_a_failure_and_its_answer_is_remembered(duet, play, server):
    server.faults = ["401"]
    assert "Your question is kept" in play("/ooc Is she shy?").words
    assert asides() == ["Is she shy?"]
    duet("resume", lines=["/ooc Is she shy?", "I wave."])
    _, answer = asides()
    assert answer in sent(server)


def test_undo_takes_back_an_edit_before_the_answer_and_gives_the_words_back(duet, play, saved):
    play("I wave.")
    told = saved("prose", "text")
    duet("resume", lines=["/edit 2: I bow.", "/retell"])
    changed = saved("prose", "text")
    assert "The edit is undone" in duet("resume", lines=["/undo", "/undo"]).words
    assert saved("prose", "text") == told != changed
    assert "You had written: I wave." in duet("resume", lines=["/undo"]).words
    duet("resume", lines=["/redo"] * 3)
    assert saved("prose", "text") == changed
    assert "I bow" not in duet("resume", lines=["/veil 2:", *["/undo"] * 2]).out.split("/veil")[1]


def test_more_goes_on_from_the_model_s_words_or_the_scenario_s(duet, play, server, saved):
    run = play("/more", "I wave.", "/more")
    first, second = saved("prose", "text")[1].split("\n\n")
    assert "written nothing yet" in run.words and first in sent(server)
    assert run.words.count(second) == 1
    duet("play", "one-page", "--seed", 5, *server.flags, lines=["", "/more"])
    (prepared,), (more,) = saved("text"), saved("prose")
    assert (more["author"], more["step"]) == ("model", prepared["step"])
    assert prepared["text"][-40:] in server.requests[-1]["messages"][-1]["content"]


def test_length_is_the_setting_s_until_the_story_has_its_own(duet, play, server):
    duet("config", "set", "length", "long")
    play("I wave.")
    assert "15 to 60 words for small talk" in server.requests[0]["messages"][-1]["content"]
    assert (
        "short, medium, long or match" in duet("resume", lines=["/length x", "/length Short"]).out
    )
    server.requests.clear()
    duet("resume", lines=["I talk and talk. " * 40])
    assert "5 to 20 words for small talk" in sent(server) and "15 to 60" not in sent(server)


@pytest.mark.parametrize(
    "reply",
    [
        "Here are three:\n\n1. Hum.\n2) Wave.\n3. Go.\n\nHave fun!\nAsk again.\nBye.",
        "**1. Hum.**\n**2. Wave.**\n**3. Go.**\n**4. Stay.**",
        "Sure! 1. Hum. 2. Wave. 3. Go.",
        "Ideas:\n- Hum.\n* Wave.\n• Go.\nGood luck.",
        "Idea 1:\nHum.\nIdea 2:\nWave.\nIdea 3:\nGo.",
        "You could:\nHum.\nWave.\nGo.",
    ],
)
def test_ideas_are_the_list_in_a_reply(reply):
    assert in_reply(reply) == ["Hum.", "Wave.", "Go."]


def test_a_reply_that_is_no_list_gives_way_to_the_scenario_s_ideas(play, server):
    server.reply = lambda body: "She looks up.\nA frog jumps.\nIt is late.\nHe sighs."
    run = play("/idea")
    assert "From the scenario" in run.words and "He sighs" not in run.words


def test_an_unknown_command_is_told_what_to_type(play, saved):
    run = play("I wave.", "/roll d6", "/2d8", "/swipe", "/say hello")
    for words in ("type /dice d6", "type /dice 2d8", "/retell has", "with no slash"):
        assert words in run.words
    assert saved("roll") == []


def test_a_found_key_is_not_spent_without_a_terminal(duet, server, monkeypatch, tmp_path):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-test")
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    assert duet("play", "--model", "openai/gpt-6-luna", lines=["", "", "I wave."]).code == 0
    assert server.requests
    server.requests.clear()
    batch = ["generate", "--premise", "Two spies.", "--out", tmp_path]
    for command in (["play"], ["resume"], ["doctor"], batch):
        run = duet(*command, lines=[""] * 9)
        assert run.code == 2 and "--model openai/gpt-6-luna" in " ".join(run.err.split())
    assert server.requests == []


def test_reading_a_finished_story_writes_nothing_and_needs_no_key(duet, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-test")
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    duet("play", "--model", "openai/gpt-6-luna", "--turns", 1, lines=[""] * 40)
    monkeypatch.delenv("OPENAI_API_KEY")
    files = sorted(library.find(None).parent.glob("the-*"))
    before = [(path.read_bytes(), path.stat().st_mtime_ns) for path in files]
    for flags in ((), ("--model", "none")):
        run = duet("resume", *flags)
        assert (run.code, run.err, "The end" in run.out) == (0, "", True)
    assert [(path.read_bytes(), path.stat().st_mtime_ns) for path in files] == before


def test_a_quest_that_is_ended_is_not_said_to_be_withdrawn_from(duet):
    run = duet("play", "one-page", "--model", "none", lines=[*[""] * 5, "/end", ""])
    assert "The story ends here" in run.words and "withdrew" not in run.words


def test_an_overruled_call_outlasts_talk_and_a_pool_is_taught_as_one(duet, saved):
    lines = [*[""] * 5, "I run.", "", "t e", "", "/roll", ""]
    run = duet("play", "one-page", "--model", "none", "--option", "roll=pool", lines=lines)
    assert saved("action", "attribute") == ["emotional"]
    assert "keep the highest" in run.words and "An action is one ten-sided" not in run.words


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="It needs /dev/full.")
@pytest.mark.parametrize(
    ("command", "cause"),
    [("play --model none >/dev/full", "No space left"), ("list >&-", "closed")],
)
def test_output_that_is_closed_or_full_is_a_failure(command, cause):
    script = ["sh", "-c", f'"$0" -m duet {command}', sys.executable]
    run = subprocess.run(script, input="\n" * 9, capture_output=True, text=True, timeout=90)
    assert (run.returncode, cause in run.stderr, run.stderr.count("\n")) == (1, True, 1)


@pytest.mark.parametrize(
    "words",
    ["list", "LIST all", "lsit", "3 spiders", "#2", "2-3", "help", "undo", "day", "dya:", "?"],
)
def test_a_veil_never_acts_on_a_near_miss(play, words):
    run = play("I wave.", f"/veil {words}")
    notes = Story.read(library.find(None)).notes
    assert (notes.veiled_steps(), notes.limits) == ([], [])
    assert ("1 is the latest" if words in ("list", "LIST all", "?") else "Nothing was") in run.words


def test_a_second_veil_of_the_day_leaves_the_day_before(duet, server, saved):
    duet("play", "--seed", 3, *server.flags, lines=["", "", "Hi.", "/abandon", *[""] * 4])
    first, _ = (text["text"] for text in saved("text") if text["kind"] == "day")
    duet("resume", lines=["/veil day:", "/veil day:"])
    assert first in saved("text", "text")


def test_a_word_after_summary_does_not_replace_it(duet, play):
    play("I wave.")
    with Story.open(library.find(None)) as story:
        story.note(Summary(through=1, text="They met by the water.", model="fake"))
    run = duet("resume", lines=["/summary show", "/summary prnt"])
    assert "They met by the water." in run.words.partition("/summary show")[2]
    assert Story.read(library.find(None)).summary().text == "They met by the water."


def test_marked_table_talk_is_a_remark_and_alone_is_no_move(play, saved):
    run = play("((back in five))", "I wave. (OOC: keep it light)")
    assert saved("prose", "text")[0] == "I wave."
    assert asides() == ["back in five", "keep it light"] and "Noted, outside" in run.words


@pytest.mark.parametrize("language", ["British English", "en-US"])
def test_english_by_another_name_has_the_prepared_text(duet, saved, language):
    duet("play", "one-page", "--model", "none", "--language", language, lines=[""] * 5)
    assert saved("text")
