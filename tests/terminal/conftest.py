import io
import json
import os
import sys
from dataclasses import dataclass

import pytest
from fake_server import FakeServer

from duet import export
from duet.cli.main import main
from duet.story import library
from duet.story.story import Story


@dataclass
class Run:
    code: int
    out: str
    err: str

    @property
    def words(self):
        """The output, unwrapped."""
        return " ".join(self.out.replace("┆", "").split())


@pytest.fixture
def duet(monkeypatch, capsys, tmp_path):
    """Runs Duet in this process, as if with pipes. `lines` is all of its input."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setenv("DUET_TRACEBACK", "1")

    def run(*arguments, lines=()):
        monkeypatch.setattr(sys, "argv", ["duet", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.StringIO("".join(f"{line}\n" for line in lines)))
        with pytest.raises(SystemExit) as stop:
            main()
        return Run(stop.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture
def server():
    with FakeServer() as server:
        server.flags = ["--base-url", server.url, "--model", "fake"]
        yield server


@pytest.fixture
def play(duet, server):
    """Plays these lines against the server, from the first passage of a Still Moment."""

    def run(*lines, flags=()):
        return duet("play", "--seed", 3, *server.flags, *flags, lines=["", "", *lines])

    return run


@pytest.fixture
def saved():
    """The latest story's events of one type, or with `key`, that of each."""

    def events(kind, key=None):
        view = json.loads(export.render(Story.read(library.find(None)), "full", "json"))
        return [event[key] if key else event for event in view["events"] if event["type"] == kind]

    return events


@pytest.fixture
def terminal():
    """Starts Duet in a pseudo-terminal."""
    pexpect = pytest.importorskip("pexpect")
    if sys.platform == "win32":
        pytest.skip("Windows has no pseudo-terminals.")
    children = []

    def start(*arguments, columns=80, **variables):
        env = {
            name: value for name, value in os.environ.items() if name not in ("COLUMNS", "LINES")
        }
        child = pexpect.spawn(
            sys.executable,
            ["-m", "duet", *map(str, arguments)],
            env=env | {"TERM": "xterm", "DUET_TRACEBACK": "1"} | variables,
            dimensions=(40, columns),
            encoding="utf-8",
            timeout=90,
        )
        child.delaybeforesend, child.logfile_read = None, io.StringIO()
        children.append(child)
        return child

    yield start
    for child in children:
        child.close(force=True)
