"""`duet export`, and where an export may be written."""

import json
import zipfile

import pytest
from export.reading import run

from duet import export
from duet.core.errors import UsageError
from duet.story.records import Title


def test_text_goes_to_standard_output(play):
    story = play(turns=1)
    assert run(story.path).stdout_bytes == export.render(story, "full", "md")
    assert json.loads(run(story.path, "--format", "JSON").stdout)["finished"] is True


def test_the_suffix_chooses_the_format(play, tmp_path):
    run(play(turns=1).path, "--style", "story", "-o", tmp_path / "new" / "tale.HTML")
    assert (tmp_path / "new" / "tale.HTML").read_bytes().startswith(b"<!DOCTYPE html>")


def test_a_book_goes_beside_the_story_whatever_its_title(play):
    story = play(turns=1)
    story.note(Title(text="../../elsewhere"))
    book = story.path.with_suffix(".full.epub")
    assert run(story.path, "--format", "epub").stdout.strip() == str(book)
    assert zipfile.ZipFile(book).namelist()[0] == "mimetype"
    assert export.save(story, "full", "md") != story.path.with_suffix(".md")


def test_only_force_replaces_a_file_that_is_the_users(play, tmp_path):
    story, path = play(turns=1), tmp_path / "mine.md"
    for _ in ("never Duet's", "changed since"):
        path.write_bytes(b"Mine.")
        with pytest.raises(export.NotOurs, match="--force"):
            run(story.path, "-o", path)
        assert path.read_bytes() == b"Mine."
        run(story.path, "-o", path, "--force")
        run(story.path, "-o", path, "--style", "story")
        assert path.read_bytes() == export.render(story, "story", "md")


def test_not_even_force_replaces_the_log(play):
    story = play(turns=1)
    before = story.path.read_bytes()
    with pytest.raises(UsageError, match="log"):
        run(story.path, "-o", story.path, "--force")
    assert story.path.read_bytes() == before


@pytest.mark.parametrize("wrong", [("--style", "novel"), ("--format", "docx")])
def test_a_wrong_choice_is_refused_with_the_right_ones(play, wrong):
    with pytest.raises(UsageError, match=r"Choose (full, story|md, html)"):
        run(play(steps=0).path, *wrong)


def test_stories_of_one_name_do_not_replace_each_other_in_a_folder(play, tmp_path):
    (out := tmp_path / "out").mkdir()
    logs = []
    for seed, word in enumerate(("FIRST", "SECOND")):
        logs.append(tmp_path / word / "pond.jsonl")
        logs[-1].parent.mkdir()
        logs[-1].write_bytes(play(steps=5, seed=seed, texts=[word]).path.read_bytes())
    for log in (*logs, *reversed(logs)):
        run(log, "-o", out)
    assert sorted(path.name for path in out.iterdir()) == ["pond-2.full.md", "pond.full.md"]
    assert "FIRST" in (out / "pond.full.md").read_text("utf-8")
    assert "SECOND" in (out / "pond-2.full.md").read_text("utf-8")
