"""Duet in a pseudo-terminal. Each test plays a long way, as starting a process is slow."""

import re
import shlex
import signal
import sys
from pathlib import Path

from fake_server import SCRAP

from duet.story import library

READY = "\x1b[?2004h"
"""The line editor turns on bracketed paste as it starts to read."""


def answer(child, after, keys=""):
    child.expect_exact(after)
    child.expect_exact(READY)
    child.send(f"{keys}\r")


def exit_code(child):
    child.read()
    return child.wait()


def test_a_whole_game_with_editing_pasting_and_the_last_word(terminal, server, saved):
    child = terminal("play", "--seed", 3, "--turns", 1, *server.flags)
    child.expect_exact("It is too hot for birds.")
    answer(child, "pick a Dream", "j4")
    answer(child, "do or say?", "\x1b[200~One.\r\rTwo.\x1b[201~\x1b\rThree.")
    answer(child, "Say more", "/undo")
    answer(child, "back in the prompt")
    answer(child, "Say more", "/numbers")
    answer(child, "Deal 1, 2 and 3", "2 3 1")
    child.expect_exact("Say more")
    child.expect_exact(READY)
    child.send("/boa")
    child.expect_exact("The whole board")
    child.send("\t\r")
    answer(child, "Jason holds", "/edit")
    answer(child, "Change the words", " She grins.")
    answer(child, "Edited.")
    answer(child, "One more?")
    answer(child, "What becomes of", "He stays.")
    answer(child, "You can still", "/veil")
    child.expect(r"\x1b\[\d+A\x1b\[J.*withdrawn")
    answer(child, "You can still")
    assert exit_code(child) == 0
    texts = saved("prose", "text")
    assert texts[0] == "One.\n\nTwo.\nThree."
    assert re.fullmatch(r"Passage 2 begins.* She grins\.", texts[1])
    assert (saved("numbers", "will")[-1], saved("end", "reason")) == (2, ["agreed"])
    assert "\x1b[1;35m" in child.logfile_read.getvalue()


def test_a_quest_without_colour_and_with_an_editor(terminal, server, saved):
    script = "import sys; open(sys.argv[1], 'w').write('From the editor.')"
    editor = shlex.join([sys.executable, "-c", script])
    flags = ("one-page", "--seed", 1, "--turns", 2, *server.flags)
    child = terminal("play", *flags, columns=60, NO_COLOR="1", EDITOR=editor)
    while child.expect_exact([READY, "You can still"]) == 0:
        child.send("\r")
        child.expect_exact("\x1b[?2004l")
    answer(child, "", "/edit")
    answer(child, "Edited.")
    assert exit_code(child) == 0
    assert (len(saved("action")), saved("prose", "text")[-1]) == (2, "From the editor.")
    assert set(re.findall(r"\x1b\[([\d;]*)m", child.logfile_read.getvalue())) <= {"0"}


def test_words_from_an_editor_stay_on_the_screen_if_they_are_refused(terminal, server):
    script = "import sys; open(sys.argv[1], 'w').write('Too long. ' * 10_001 + 'Last words.')"
    editor = shlex.join([sys.executable, "-c", script])
    child = terminal("play", "--seed", 3, *server.flags, EDITOR=editor)
    answer(child, "pick a Dream")
    answer(child, "do or say?", "He waits.")
    answer(child, "Say more", "/edit")
    child.expect_exact("These words were not saved")
    child.expect(r"Last\s+words\.")
    answer(child, "the limit is", "/quit")
    assert exit_code(child) == 0


def test_failures_and_ctrl_c(terminal, server, saved):
    server.faults = ["401", "stall", "401", None, "stall"]
    child = terminal("play", "--scenario", "laundry", "--seed", 3, *server.flags)
    answer(child, "pick a Dream")
    child.expect_exact("do or say?")
    child.expect_exact(READY)
    child.send("A long draft\x03")
    child.expect_exact("Ctrl-C again leaves")
    child.send(", kept.\r")
    answer(child, "What now?")
    child.expect_exact(SCRAP)
    child.sendintr()
    answer(child, "Stopped.", "w")
    answer(child, "How does Idris answer?", "She waves.")
    answer(child, "Say more")
    answer(child, "What now?", "/model other")
    child.expect_exact("Passage 1")
    child.expect_exact("Thinking…")
    child.sendintr()
    child.expect_exact("Stopped.")
    child.expect_exact("Enter: Try again")  # Before the prompt is up, Ctrl-C is not a key to it.
    child.sendintr()
    child.expect_exact("duet resume")
    assert exit_code(child) == 0
    assert saved("prose", "text")[:2] == ["A long draft, kept.", "She waves."]
    assert (len(saved("roll")), server.requests[-1]["model"]) == (1, "other")
    assert SCRAP not in library.find(None).read_text("utf-8")


def test_words_outlast_a_disk_that_fails_and_a_request_to_stop(terminal, saved, tmp_path):
    full = tmp_path / "full"
    (tmp_path / "sitecustomize.py").write_text(_DISK.format(flag=str(full)), "utf-8")
    child = terminal("play", "--model", "none", PYTHONPATH=str(tmp_path))
    answer(child, "pick a Dream")
    child.expect_exact("do or say?")
    full.touch()
    answer(child, "", "My precious words.")
    child.expect_exact("Could not write")
    full.unlink()
    answer(child, "do or say?")
    child.expect_exact("answer?")
    child.expect_exact(READY)
    child.send("Unsent")
    child.expect_exact("Unsent")
    child.kill(signal.SIGTERM)
    child.expect_exact("Not sent: Unsent")
    child.expect(r"Transcript: (\S+)")
    assert "My precious words." in Path(child.match[1]).read_text("utf-8")
    assert child.expect_exact("Cost:") == exit_code(child) == 0
    assert saved("prose", "text") == ["My precious words."]


_DISK = """
import os
sync = os.fsync
def fsync(descriptor):
    if os.path.exists({flag!r}):
        raise OSError(28, "No space left on device")
    sync(descriptor)
os.fsync = fsync
"""


def test_a_dumb_terminal_is_asked_before_a_download(terminal):
    child = terminal("play", "--model", "local/tiny", TERM="dumb")
    child.expect(r"\d+ MB[\s\S]*Download it now\?[\s\S]*› ")
    child.sendline("n")
    child.expect_exact("Nothing was downloaded")
    assert exit_code(child) == 0
    assert library.entries() == []
    assert "\x1b" not in child.logfile_read.getvalue()


def test_a_found_key_is_not_spent_without_a_yes(terminal, server):
    child = terminal("play", OPENAI_API_KEY="sk-test", OPENAI_BASE_URL=server.url)
    answer(child, "Who will be your partner?", "/quit")
    assert (exit_code(child), server.headers, library.entries()) == (0, [], [])
