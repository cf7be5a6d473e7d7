"""Kills, torn lines, damage, full disks and second Duets lose nothing that was shown as done."""

import codecs
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from story.telling import header, lines_of, new_story, play, rewrite, saved, step, words

from duet.core.ask import PASSAGE_LIMIT
from duet.core.errors import DuetError, IllegalAnswer
from duet.export.live import LiveTranscript, transcripts
from duet.games.registry import GAMES
from duet.home.files import DiskError
from duet.story import log, reading
from duet.story.records import FORMAT, Fact
from duet.story.story import Story
from duet.story.verify import verify

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs fork, signals and file limits")
NOBODY = 65534


def play_until_killed(path, screen):
    """In a forked child: one byte when it starts, and one for each step shown as done."""
    try:
        os.write(screen, b"!")
        with Story.open(path) as story:
            transcript = LiveTranscript(story)
            while not story.finished:
                step(story)
                os.write(screen, b".")
                transcript.update()
        signal.pause()
    finally:
        os._exit(1)


def kill_after(path, steps, seconds):
    """How many steps a real process had shown when it was killed."""
    reader, screen = os.pipe()
    if (child := os.fork()) == 0:
        play_until_killed(path, screen)
    os.close(screen)
    with os.fdopen(reader, "rb") as watching:
        shown = watching.read(1 + steps)
        time.sleep(seconds)
        os.kill(child, signal.SIGKILL)
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL
        return (shown + watching.read()).count(b".")


@posix_only
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("game", GAMES)
def test_a_hundred_kills_in_each_game_lose_nothing_that_was_shown(game):
    chance, story = random.Random(game), None
    for kill in range(100):
        if story is None or story.finished:
            story = Story.read(saved(0, game, seed=kill, turns=8))
            LiveTranscript(story).update()
        before = len(story.steps)
        # With no step to wait for, the kill may land while the story is being opened.
        shown = kill_after(story.path, chance.choice((0, 1, 1, 1)), chance.uniform(0, 0.004))
        story = Story.read(story.path)
        assert len(story.steps) - before in (shown, shown + 1)
        assert all(reading.text_of(story, n) == words(n.step.id) for n in story.passages)
        assert verify(story.path).steps == len(story.steps)
        assert len(transcripts(story.path)) == 1


@pytest.mark.parametrize("game", GAMES)
def test_a_log_cut_at_every_byte_of_its_last_step_opens_and_goes_on(game):
    with new_story(game) as story:
        while len(story.steps) < 8 or not story.head.has_passage:
            step(story)
    path, whole, steps = story.path, story.path.read_bytes(), len(story.steps)
    start = whole.rindex(b"\n", 0, -1) + 1
    for cut in range(start, len(whole)):
        path.write_bytes(whole[:cut])
        complete = cut == len(whole) - 1
        with Story.open(path) as story:
            assert len(story.steps) == steps - (not complete)
            assert story.torn == (start < cut and not complete)
            if story.torn:
                assert path.with_suffix(".torn").read_bytes().endswith(whole[start:cut] + b"\n")
            step(story)
        assert path.read_bytes().startswith(whole)
        assert len(lines_of(path)) == 1 + steps + complete


def test_reading_a_torn_log_leaves_it_alone():
    path = saved()
    path.write_bytes(torn := path.read_bytes() + b"\0" * 40)
    assert Story.read(path).torn
    assert path.read_bytes() == torn


@pytest.mark.parametrize(
    "save", [lambda data: codecs.BOM_UTF8 + data, lambda data: data.replace(b"\n", b"\r\n\r\n")]
)
def test_a_log_that_an_editor_saved_again_still_plays(save):
    path = saved(20)
    path.write_bytes(save(path.read_bytes()))
    with Story.open(path) as story:
        play(story, 5)
    assert verify(path).steps == 25


def test_the_order_of_keys_does_not_matter():
    lines = lines_of(path := saved(game="one-page"))
    lines[0]["seats"] = dict(reversed(lines[0]["seats"].items()))
    rewrite(path, [dict(reversed(line.items())) for line in lines])
    assert verify(path).steps == 30


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda lines: lines.insert(9, b'{"type": "st\0\0'), "line 10.*\n.*duet recover"),
        (lambda lines: lines.append(b"[" * 100_000), "line 32.*\n.*duet recover"),
        (lambda lines: lines.pop(9), "step 9 is missing.*\n.*duet recover"),
        (lambda lines: lines.insert(9, lines[9]), "step 9 is there twice"),
        (lambda lines: lines[3]["answer"].update(dream="flying"), "line 4.*breaks the rules"),
        (lambda lines: lines.append({"type": "veil", "step": 99}), "step 99 is missing"),
        (lambda lines: lines[0].update(duet=FORMAT + 1), "newer Duet.*\n.*duet recover"),
        (lambda lines: lines[0].update(rules=99), "newer Duet"),
        (lambda lines: lines[0].update(game="chess"), "newer Duet"),
        (lambda lines: lines[0].update(seats={"x": "human"}), "line 1"),
        (lambda lines: lines[0].update(options={"x": "y"}), "line 1"),
        (lambda lines: lines.pop(0), "line 1"),
        (lambda lines: lines.clear(), "line 1"),
    ],
)
def test_a_log_that_cannot_be_opened_says_why_and_is_not_changed(spoil, message):
    path = saved()
    spoil(lines := lines_of(path))
    rewrite(path, lines)
    before = path.read_bytes()
    for _ in range(2):  # The second try shows that the lock was let go.
        with pytest.raises(DuetError, match=message):
            Story.open(path)
    assert path.read_bytes() == before


def test_a_new_story_never_replaces_an_old_one():
    path = saved()
    with pytest.raises(DuetError, match="already holds"):
        Story.create(path, header())
    assert len(Story.read(path).steps) == 30


def test_a_second_duet_is_told_so_and_may_still_read():
    with new_story() as story:
        second = subprocess.run(
            [sys.executable, "-m", "duet", "rename", story.name, "Mine"],
            capture_output=True,
            encoding="utf-8",
        )
        assert (second.returncode, "Another Duet" in second.stderr) == (1, True)
        assert len(Story.read(play(story, 3).path).steps) == 3
    Story.open(story.path).close()


def test_duets_that_race_for_one_story_take_turns():
    path = saved(0, "one-page")

    def barge_in(_):
        with suppress(log.InUse), Story.open(path) as story:
            return step(story).step.id
        return None

    with ThreadPoolExecutor(4) as pool:
        played = sorted(filter(None, pool.map(barge_in, range(120))))
    assert played == list(range(1, verify(path).steps + 1))


@contextmanager
def disk_that_ends_at(size):
    import resource

    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, usual[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)


@posix_only
@pytest.mark.parametrize("room", [0, 20])
def test_a_full_disk_is_told_at_once_and_play_goes_on_when_there_is_room(room):
    with new_story() as story:
        before = play(story, 3).path.read_bytes()
        with pytest.raises(DiskError, match="Free some"), disk_that_ends_at(len(before) + room):
            step(story)
        assert (len(story.steps), story.path.read_bytes()) == (3, before)
        step(story)
    assert verify(story.path).steps == 4


@contextmanager
def without_root():
    """Root may write anywhere."""
    usual = os.geteuid()
    os.seteuid(usual or NOBODY)
    try:
        yield
    finally:
        os.seteuid(usual)


@posix_only
@pytest.mark.parametrize(("folder_mode", "file_mode"), [(0o555, 0o666), (0o777, 0o444)])
def test_a_read_only_story_is_refused_before_play_and_can_be_read(folder_mode, file_mode):
    with tempfile.TemporaryDirectory() as folder:
        with Story.create(Path(folder, "s.jsonl"), header()) as story:
            play(story, 5).path.chmod(file_mode)
        Path(folder).chmod(folder_mode)
        with without_root():
            with pytest.raises(DiskError, match="can be written to"):
                Story.open(story.path)
            assert len(Story.read(story.path).steps) == 5


def test_ctrl_c_in_the_middle_of_a_save_leaves_the_log_sound(monkeypatch):
    def interrupted(descriptor):
        raise KeyboardInterrupt

    with new_story() as story:
        play(story, 3)
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(os, "fsync", interrupted)
            step(story)
        play(story, 2)
    assert verify(story.path).steps == 5


def test_a_passage_at_the_limit_is_kept_whole_and_a_longer_one_is_refused():
    with new_story() as story:
        with pytest.raises(IllegalAnswer, match="100,000"):
            play(story, 3).play({"text": "é" * (PASSAGE_LIMIT + 1)}, "human")
        story.play({"text": "é" * PASSAGE_LIMIT}, "human")
    assert Story.read(story.path).head.beats[0].text == "é" * PASSAGE_LIMIT


def test_bytes_that_were_not_utf8_do_not_spoil_the_log():
    with new_story() as story:
        play(story, 3).play({"text": "caf\udce9"}, "human")
        story.note(Fact(at=4, text="caf\udce9"))
    again = Story.read(story.path)
    assert (again.head.beats[0].text[:3], again.facts()[0].text[:3]) == ("caf", "caf")


def test_a_log_at_its_limit_takes_no_more_and_still_opens(monkeypatch):
    with new_story() as story:
        monkeypatch.setattr(log, "LOG_LIMIT", play(story, 3).path.stat().st_size + 10)
        with pytest.raises(DuetError, match="limit for one log"):
            step(story)
    assert len(Story.read(story.path).steps) == 3


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (path := tmp_path / "film.jsonl").open("wb") as file:
        file.truncate(log.LOG_LIMIT + 1)
    with pytest.raises(DuetError, match="64 MB"):
        Story.read(path)


def replace_with(path, content):
    (new := path.with_suffix(".new")).write_bytes(content)
    new.replace(path)


@pytest.mark.parametrize(
    ("meddle", "said"),
    [
        (lambda path, old: replace_with(path, path.read_bytes()), ""),
        (lambda path, old: replace_with(path, old), ""),
        (lambda path, old: path.write_bytes(old), ""),
        (lambda path, old: path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n")), ""),
        (lambda path, old: path.unlink(), "saved again"),
        (lambda path, old: replace_with(path, old + b'{"type": "title", "text": "B"}\n'), "copy-1"),
    ],
)
@pytest.mark.parametrize("later", [0, 3])
def test_play_is_saved_whatever_another_program_does_to_the_log(meddle, said, later):
    with new_story() as story:
        old = play(story, 5).path.read_bytes()
        meddle(play(story, 5).path, old)
        notices = play(story, later).check_file()
    assert verify(story.path).steps == 10 + later
    assert [said in notice for notice in notices] == [True] * bool(said)
    copies = [Story.read(path).title for path in story.path.parent.glob("*-copy-*.jsonl")]
    assert copies == ["B"] * (said == "copy-1")
