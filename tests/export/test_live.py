"""The transcript that is kept current during play."""

import errno
import os

import pytest

from duet import export
from duet.export.live import LiveTranscript, current_path
from duet.games.registry import GAMES
from duet.home.files import DiskError, Receipt
from duet.story import library
from duet.story.records import Aside, Head, Telling
from duet.story.story import Story


def is_current(live, story):
    return live.path.read_bytes() == export.render(story, "full", "md")


def begun(play, **how):
    story = play(steps=8, **how)
    live = LiveTranscript(story)
    assert live.update() is None
    return story, live


@pytest.mark.parametrize("game", GAMES)
def test_appending_gives_the_same_bytes_as_a_whole_export(play, game):
    story, live = begun(play, game=game, turns=8)
    file = live.path.stat().st_ino

    def check():
        assert live.update() is None
        assert is_current(live, story) and Receipt(live.path).is_ours()
        assert live.path.stat().st_ino == file

    assert play(story=story, after=check).finished


def test_it_follows_undo_edits_and_asides(play):
    story, live = begun(play)
    first, second = (node.step for node in story.passages[:2])
    story.note(Telling(step=first.id, text="Anew."))
    assert live.update() is None and is_current(live, story)
    story.move_head(Head(to=second.parent, why="undo"))
    assert live.update() is None and is_current(live, story)
    story.note(Aside(at=first.id, text="Slower."))
    play(story=story, steps=3, after=live.update)
    assert is_current(live, story) and "Slower." in live.path.read_text(encoding="utf-8")


@pytest.mark.parametrize("reopened", [False, True])
@pytest.mark.parametrize(
    "edit",
    [lambda old: old + b"Mine.", lambda old: old[:-30], lambda old: old.replace(b"\n", b"\r\n")],
)
def test_a_transcript_edited_by_hand_is_left_alone(play, edit, reopened):
    story, live = begun(play)
    first = live.path
    first.write_bytes(mine := edit(first.read_bytes()))
    live, notices = LiveTranscript(story) if reopened else live, []
    play(story=story, steps=6, after=lambda: notices.append(live.update()))
    assert first.read_bytes() == mine
    (notice,) = filter(None, notices)
    assert str(live.path) in notice and is_current(live, story)
    assert current_path(story.path) == live.path != first
    assert LiveTranscript(story).update() is None


def test_a_deleted_transcript_comes_back(play):
    story, live = begun(play)
    live.path.unlink()
    play(story=story, steps=4, after=live.update)
    assert live.path == story.path.with_suffix(".md") and is_current(live, story)


def test_a_renamed_story_keeps_its_transcript(play):
    story, _ = begun(play)
    story.close()
    renamed = Story.read(library.rename(story.path, "New name"))
    live = LiveTranscript(renamed)
    assert live.update() is None and is_current(live, renamed)


def test_a_kill_in_a_long_append_does_not_look_like_an_edit(play):
    story, live = begun(play, texts=["word " * 2000])
    play(story=story, steps=4, after=live.update)
    os.truncate(live.path, live.path.stat().st_size // 4096 * 4096)
    again = LiveTranscript(story)
    assert again.update() is None and is_current(again, story)


@pytest.mark.parametrize("fails_on", ["the receipt", "the transcript"])
def test_a_full_disk_is_told_and_the_next_update_catches_up(play, monkeypatch, fails_on):
    story, live = begun(play)
    play(story=story, steps=4)
    write, calls = os.write, []

    def failing(descriptor, content):
        calls.append(content)
        if fails_on == "the receipt" or len(calls) == 3:
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(descriptor, content if len(calls) == 1 else content[:5])

    with monkeypatch.context() as patch, pytest.raises(DiskError, match="No space"):
        patch.setattr(os, "write", failing)
        live.update()
    assert live.update() is None and is_current(live, story)
