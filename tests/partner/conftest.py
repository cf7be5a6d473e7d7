import os

import pytest
from games.table import plain
from partner.playing import Screen

from duet.home import paths
from duet.llm import waiting
from duet.session.plan import Plan, make_header
from duet.session.session import Session
from duet.story import library
from duet.story.story import Story


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)
    for name in ("HOSTED", "SELF_RUN"):
        monkeypatch.setattr(waiting, name, waiting.Patience(first_pause=0.0001))


@pytest.fixture(autouse=True)
def compiled_once(request, monkeypatch, tmp_path_factory):
    """Templates are compiled for each prompts folder, so tests with none share an absent one."""
    if "own_prompt" not in request.fixturenames:
        monkeypatch.setattr(paths, "user_prompts", lambda: tmp_path_factory.getbasetemp() / "none")


@pytest.fixture
def sit():
    """Starts a story from a Plan's fields. `model` may be a dict by seat, or None.

    Unless it is given a scenario or a premise, nothing is prepared, and the model tells it all.
    """
    tables = []

    def start(game, model, keep_out=(), resume=None, seed=3, brisk=False, replies=True, **plan):
        models = model if isinstance(model, dict) else {"*": model} if model else {}
        if resume:
            resume.close()
            story = Story.open(resume.story.path)
        else:
            if not plan.get("premise"):
                plan.setdefault("scenario", plain(game))
            header, _ = make_header(Plan(game=game, seed=seed, **plan), models)
            story = Story.create(library.new_path(header.title), header)
        tables.append(Session(story, models, Screen(), keep_out, (), brisk, replies))
        return tables[-1]

    yield start
    for session in tables:
        session.close()


@pytest.fixture
def own_prompt(home):
    def write(name, text):
        path = home / "prompts" / f"{name}.{'toml' if name.endswith('directions') else 'md'}"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return write
