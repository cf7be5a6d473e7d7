import os
import sys

import pytest
from partner.playing import Screen

from duet.cli.main import main
from duet.home import paths
from duet.session.plan import Plan, make_header
from duet.session.session import Session
from duet.story import library
from duet.story.story import Story


@pytest.fixture
def duet(tmp_path, monkeypatch, capsys):
    """Runs a command in this process, and gives its exit code, output and errors."""
    monkeypatch.chdir(tmp_path)

    def run(*words):
        monkeypatch.setattr(sys, "argv", ["duet", *words])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run


@pytest.fixture
def sit(monkeypatch, tmp_path_factory):
    """Starts a story from a Plan's fields."""
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)
    # Templates are compiled for each prompts folder, so all share an absent one.
    monkeypatch.setattr(paths, "user_prompts", lambda: tmp_path_factory.getbasetemp() / "none")
    sessions = []

    def start(model, seed=3, **plan):
        models = {"*": model} if model else {}
        header, notices = make_header(Plan(seed=seed, **plan), models)
        story = Story.create(library.new_path(header.title), header)
        sessions.append(Session(story, models, Screen(), (), notices))
        return sessions[-1]

    yield start
    for session in sessions:
        session.close()
