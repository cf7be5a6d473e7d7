import os
import signal
import subprocess
import sys

import pytest
from fake_server import SCRAP
from rich.cells import cell_len

from duet.core.ask import PASSAGE_LIMIT
from duet.home.files import DiskError
from duet.story import library, log

YES = [""] * 5000
NONE = ("--model", "none")


@pytest.mark.parametrize(
    "flags",
    [
        "still-moment",
        "still-moment --people 2 --real-dice --option keep=jason",
        "one-page",
        "one-page --people 2 --real-dice",
        "one-page --gm --companions 2",
    ],
)
def test_enter_alone_reaches_the_end_within_60_columns(duet, saved, monkeypatch, flags):
    monkeypatch.setenv("COLUMNS", "60")
    run = duet("play", *flags.split(), *NONE, "--seed", 2, lines=YES)
    assert (run.code, run.err, len(saved("end"))) == (0, "", 1)
    story, _, farewell = run.out.partition("Your story is saved.")
    assert max(map(cell_len, story.split("\n"))) < 60
    assert "\x1b" not in run.out
    assert str(library.find(None).with_suffix(".md")) in farewell


@pytest.mark.parametrize("flags", ["still-moment", "one-page --companions 1", "one-page --gm"])
def test_each_passage_of_a_model_is_printed_once(duet, server, saved, flags):
    run = duet("play", *flags.split(), "--seed", 1, "--turns", 3, *server.flags, lines=YES)
    texts = saved("prose", "text")
    assert (run.code, saved("end", "reason")) == (0, ["agreed"])
    assert len(texts) > 4
    assert [run.words.count(text) for text in texts] == [1] * len(texts)
    assert f"{len(server.requests) + len(server.judgements)} model calls" in run.words


def test_a_refused_answer_shows_the_legal_ones_and_changes_nothing(duet, saved):
    run = duet("play", *NONE, "--seed", 1, lines=["114", "3 2 1", "", "j44", "s hide"])
    assert "“114” does not fit here. You can answer: 123 Will 1" in run.words
    assert "“j44” does not fit here. You can answer: j Jason s Samantha 7 Garner" in run.words
    assert saved("numbers", "will") == [3, 1]
    assert (saved("turn", "character"), saved("turn", "dream")) == (["samantha"], ["soul"])
    assert "Player B · Deal 1, 2 and 3" in run.words


def test_a_rule_is_explained_once_and_dice_come_with_their_sum(duet, saved):
    run = duet("play", *NONE, "--seed", 1, "--turns", 4, lines=YES)
    assert run.words.count("Roll two dice, and add your number") == 1
    for roll in saved("roll"):
        one, other = roll["dice"]
        assert f"[{one}] [{other}] Rolled {one} and {other}: {max(one, other)} + " in run.words


def test_a_quest_draws_the_whole_board_once_a_scene(duet, saved):
    run = duet("play", "one-page", *NONE, "--seed", 1, lines=YES)
    assert run.out.count("\n  Gear ") == len(saved("scene")) < len(saved("action"))


def test_a_hero_and_a_scene_are_made_field_by_field_with_real_dice(duet, saved):
    hero = ["6 1 1 1", "new", "Zoë", "she", "A smuggler", "rope", "lamp", ""]
    scene = ["Cross it", "the fog", "men", "2", "y", "done", ""]
    action = ["I run", "", "e 0 g0", "0"]
    run = duet("play", "one-page", *NONE, "--real-dice", lines=hero + scene + action)
    (made,) = saved("character")
    assert (made["name"], made["gear"], made["dice"]["physical"]) == ("Zoë", ["rope", "lamp"], 5)
    assert saved("scene", "complications") == [
        [{"id": "c1", "name": "the fog", "kind": "mental", "cost": 2, "foe": True}]
    ]
    assert (saved("action", "attribute"), saved("roll", "dice")) == (["emotional"], [[10]])
    assert "GM · Set the scene" in run.words


def test_a_hero_returns_to_a_premise(duet, saved):
    duet("play", "one-page", *NONE, "--turns", 1, lines=["pip", *YES])
    run = duet("play", *NONE, "--hero", "dragon", "--premise", "A flooded mine", lines=[""])
    assert saved("character", "name") == ["Pip"]
    assert "A flooded mine" in run.words


def test_brackets_and_escape_codes_stay_text(play, server, saved):
    server.reply = lambda body: "She says [red]no[/red].\x1b[2J\x1b]0;title\x07 Then {{ 7*7 }}."
    run = play("[bold]I wave[/] \x1b[31m{name}", "//r is where I read it")
    assert "\x1b" not in run.out
    assert "[bold]I wave[/] {name}" in run.words
    assert "She says [red]no[/red]. Then {{ 7*7 }}." in run.words
    assert saved("prose", "text")[2] == "/r is where I read it"


def test_an_overlong_line_is_refused_whole(play, saved):
    run = play("word " * PASSAGE_LIMIT, "x" * (PASSAGE_LIMIT + 1), "Short.")
    assert run.words.count("Send it in parts") == 2
    assert saved("prose", "text")[0] == "Short."


def test_half_a_reply_is_marked_and_not_kept(play, server, saved):
    server.faults = ["drop"]
    run = play("I wave.", flags=("--scenario", "laundry"))  # With a child, nothing is streamed.
    assert f"{SCRAP} (That was not kept.)" in run.words
    assert saved("prose", "text")[1].startswith("Passage 1 begins.")


def test_a_failed_call_exits_1_and_resume_keeps_the_dice(duet, play, server, saved):
    server.faults = [None, "401"]
    run = play("I wave.", "", *YES)
    assert run.code == 1
    assert "key" in run.err
    assert "duet resume the-hidden-pond" in run.out
    rolled = saved("roll")
    again = duet("resume")
    assert again.code == 0
    assert "The story so far" in again.out
    assert "I wave." in again.out
    assert saved("roll") == rolled
    assert "resolution" in saved("prose", "kind")


def test_a_full_disk_is_told_at_once_with_the_words_still_there(play, monkeypatch):
    append = log.Log.append

    def full(self, record, precious):
        if precious:
            raise DiskError(library.find(None), OSError(28, "No space left on device"))
        append(self, record, precious)

    monkeypatch.setattr(log.Log, "append", full)
    run = play("My precious words.", *YES)
    assert run.code == 1
    assert "No space left" in run.err
    assert "› My precious words. Your story is saved, up to the step" in run.words


def test_duet_alone_offers_the_unfinished_story_and_says_what_was_torn(duet, monkeypatch):
    monkeypatch.setenv("DUET_MODEL", "none")
    assert "Go on with" not in duet(lines=["", "", "", "I wave."]).out
    with library.find(None).open("ab") as file:
        file.write(b'{"type": "st')
    run = duet(lines=["maybe", "y"])
    assert "Answer y or n" in run.out
    assert "set aside" in run.words
    assert "How does Samantha answer?" in run.out
    duet(lines=["n"])
    assert len(library.entries()) == 2


def test_a_download_is_not_mentioned_until_a_call_needs_it(duet):
    assert duet("play", "--model", "local/tiny", lines=["", ""]).err == ""
    run = duet("resume", lines=[""])
    assert run.code == 1
    assert " MB" in run.err.split("\n")[0]


def test_wrong_usage_leaves_no_story(duet):
    for flags in (["chess"], ["--gm"], ["--people", 3], ["--option", "x=y"]):
        assert duet("play", *NONE, *flags).code == 2
    assert library.entries() == []


def start(**variables):
    command = [sys.executable, "-m", "duet", "play", *NONE]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen(command, env=os.environ | variables, **pipes)


def test_any_script_survives_a_c_locale(saved):
    texts = ["Déjà vu, señor", "池のほとりで、彼女は静かに息をした。" * 6, "שלום עולם مرحبا"]
    child = start(LC_ALL="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0", COLUMNS="60")
    out, err = child.communicate(("\ufeff\r\n\n\r\n" + "\r".join(texts)).encode(), 90)
    assert (child.returncode, err, saved("prose", "text")) == (0, b"", texts)
    assert all("".join(text.split()) in "".join(out.decode().split()) for text in texts)
    assert all(cell_len(line) < 60 for line in out.decode().split("\n") if "池" in line)


def test_a_closed_pipe_is_quiet():
    with start() as child:
        child.stdout.close()
        assert (child.stderr.read(), child.wait(90)) == (b"", 0)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such signal.")
def test_a_hang_up_saves_and_says_how_to_go_on():
    with start() as child:
        next(line for line in child.stdout if b"[Enter" in line)
        child.send_signal(signal.SIGHUP)
        assert b"duet resume" in child.stdout.read()
        assert (child.stderr.read(), child.wait(90)) == (b"", 0)


@pytest.mark.real_model
@pytest.mark.parametrize("scenario", ["laundry", "dragon"])  # It writes nothing with a child.
def test_the_tiny_model_plays_a_whole_game(duet, saved, scenario):
    game = "one-page" if scenario == "dragon" else "still-moment"
    flags = ("--scenario", scenario, "--model", "local/tiny", "--seed", 1, "--turns", 1)
    run = duet("play", game, *flags, lines=YES)
    assert (run.code, saved("end", "reason")) == (0, ["agreed"]), run.err
    assert set(saved("prose", "author")) == {"model"}
    assert saved("text", "kind")[-1] == "epilogue"
    assert all(" ".join(text.split()) in run.words for text in saved("prose", "text"))
