"""Whole games against a server that fails three requests in ten.

DUET_TEST_GAMES=100 plays the full count.
"""

import json
import os

import pytest
from fake_server import PASSING_FAULTS, SCRAP, FakeServer
from typer.testing import CliRunner

from duet.cli.main import app

GAMES = int(os.environ.get("DUET_TEST_GAMES", "6"))


def duet(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.mark.parametrize("game", ["still-moment", "one-page"])
def test_games_finish_or_can_be_resumed_and_keep_no_scrap(game, tmp_path):
    out = tmp_path / "out"
    # A refusal is not retried, so that some games stop part of the way through.
    kinds = (*PASSING_FAULTS, "refusal")
    with FakeServer(fault_rate=0.3, fault_kinds=kinds) as server:
        command = ("generate", game, "--count", GAMES, "--jobs", 4, "--turns", 3, "--out", out)
        command += ("--base-url", server.url, "--model", "fake")
        for _ in range(10):
            if duet(*command).exit_code == 0:
                break
        assert "refusal" in server.faults_sent
        assert 0.2 < len(server.faults_sent) / len(server.requests) < 0.4
        begun = {log: log.read_bytes() for log in out.glob(f"{game}-*.jsonl")}

        server.fault_rate = 0
        assert duet(*command).exit_code == 0

    logs = list(out.glob(f"{game}-*.jsonl"))
    assert len(logs) == GAMES
    assert all(log.read_bytes().startswith(before) for log, before in begun.items())
    for log in logs:
        assert duet("verify", log).exit_code == 0
        story = json.loads(duet("export", log, "--format", "json").stdout)
        assert story["finished"] and any(event["type"] == "prose" for event in story["events"])
    assert not [path for path in out.iterdir() if SCRAP.encode() in path.read_bytes()]
    assert SCRAP not in json.dumps(server.requests)
