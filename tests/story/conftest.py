from functools import partial

import pytest
from story.telling import run_duet


@pytest.fixture
def duet(monkeypatch, capsys):
    return partial(run_duet, monkeypatch, capsys)
