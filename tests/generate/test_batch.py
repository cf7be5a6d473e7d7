import os
import signal
import subprocess
import sys
import time
from threading import Barrier

import pytest
from fake_server import FakeServer

from duet.games.registry import GAMES
from duet.home import settings
from duet.session.batch import cores, runner, self_play
from duet.story.story import Story


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def stories(folder):
    return [Story.read(log) for log in sorted(folder.glob("*.jsonl"))]


def model_steps(folder):
    return sum(bool(step.model) for story in stories(folder) for step in story.steps.values())


@pytest.mark.parametrize("game", GAMES)
def test_dice_alone_write_logs_transcripts_and_an_index(generate, out, game):
    done = generate(f"{game} --count 2 --seed 9")
    assert done.exit_code == 0 and "without prose" in done.stderr
    assert done.stdout.splitlines() == [str(out / f"{game}-{seed}.md") for seed in (9, 10)]
    progress = [line.partition(":")[0] for line in done.stderr.splitlines()[1:3]]
    assert progress == [f"1/2 {game}-9", f"2/2 {game}-10"] and "█" not in done.stderr
    assert set(files(out)) == {"index.md"} | {
        f"{game}-{seed}.{suffix}" for seed in (9, 10) for suffix in ("md", "jsonl")
    }
    assert all(story.finished for story in stories(out))
    assert "with no model" in files(out)[f"{game}-9.md"].decode()


def test_the_index_adds_up_every_batch_in_the_folder(generate, out):
    generate("--turns 2 --seed 10")
    generate("--turns 3 --seed 2 --format json")
    (out / "notes-1.jsonl").write_text("not a story", encoding="utf-8")
    generate("one-page --turns 1")
    index = files(out)["index.md"].decode()
    assert "3 sessions: 6 turns" in index
    quest = Story.read(out / "one-page-1.jsonl")  # Its GM reads out the scenario's own text.
    words = sum(len(step.answer.get("prepared", "").split()) for step in quest.steps.values())
    assert words > 50
    assert [line.split(" | ")[:4] for line in index.splitlines() if "](" in line] == [
        ["| [one-page-1](one-page-1.md)", "1", str(words), "agreed"],
        ["| [still-moment-2](still-moment-2.json)", "3", "0", "agreed"],
        ["| [still-moment-10](still-moment-10.md)", "2", "0", "agreed"],
    ]
    generate("one-page --turns 1 --format html")
    assert b'<a href="one-page-1.html">' in files(out)["index.html"]


def test_jobs_run_at_once(generate, out):
    together = Barrier(4)

    def reply(body):
        if len(server.requests) <= 4:
            together.wait(30)
        return server.default_reply(body)

    with FakeServer(reply) as server:
        assert generate("--count 5 --jobs 4 --turns 1", server).exit_code == 0
    assert server.most_at_once >= 4 and len(stories(out)) == 5


def test_one_failure_stops_no_other_and_the_next_run_pays_only_for_the_rest(generate, out):
    with FakeServer(faults=[None, None, "refusal"]) as first:
        done = generate("--count 3 --turns 1", first)
    assert done.exit_code == 1 and "still-moment-1 failed" in done.stderr
    assert [story.finished for story in stories(out)] == [False, True, True]
    assert b"unfinished" in files(out)["index.md"]
    begun, paid = files(out)["still-moment-1.jsonl"], model_steps(out)

    with FakeServer(seed=1) as second:
        second.reply = lambda body: second.default_reply(body).replace("the", "one")
        done = generate("--count 3 --turns 1", second)
        assert done.exit_code == 0 and "2 already there" in done.stderr
        assert files(out)["still-moment-1.jsonl"].startswith(begun)
        assert len(second.requests) == model_steps(out) - paid

        before, asked = files(out), len(second.requests)
        assert generate("--count 3 --turns 1", second).exit_code == 0
        assert files(out) == before and len(second.requests) == asked


@pytest.mark.parametrize(
    ("other", "named"),
    [
        ("--turns 3", "turns"),
        ("--turns 2 --option first=b", "options"),
        ("--turns 2 --language French", "language"),
        ("--turns 2 --model fake --base-url URL", "model"),
    ],
)
def test_a_session_made_with_other_settings_is_never_replaced(generate, out, other, named):
    generate("--turns 2")
    before = files(out)
    with FakeServer() as server:
        done = generate(other.replace("URL", server.url) + " --force")
    assert done.exit_code == 1 and f"other options ({named})" in done.stderr
    assert files(out) == before and not server.requests


def test_the_users_own_files_are_left_alone_before_anything_is_paid_for(generate, out):
    out.mkdir()
    for name in ("still-moment-1.md", "index.md"):
        (out / name).write_bytes(b"Mine.")
    with FakeServer() as server:
        done = generate("--turns 1", server)
    assert done.exit_code == 1 and "--force" in done.stderr and not server.requests
    assert "No index was written" in generate("--turns 1 --seed 2").stderr
    assert files(out)["still-moment-1.md"] == files(out)["index.md"] == b"Mine."
    assert generate("--turns 1 --force").exit_code == 0
    assert b"Mine." not in files(out).values()


def test_a_server_that_fails_every_session_stops_the_batch(generate):
    with FakeServer(faults=["401"] * 50) as server:
        done = generate("--count 50", server)
    assert done.exit_code == 1 and "45 left to do" in done.stderr
    assert len(server.requests) == runner.FAILURES_IN_A_ROW


def test_the_budget_holds_for_the_whole_batch(generate, out):
    settings.store("price_in", "100")
    settings.store("price_out", "100")
    with FakeServer() as server:
        done = generate("--count 20 --jobs 2 --turns 1 --budget 1", server)
    assert done.exit_code == 1 and "left to do" in done.stderr
    assert 0.5 < sum(story.notes.spent.dollars for story in stories(out)) <= 1


def test_a_session_that_reaches_the_cap_is_brought_to_its_end(generate, out, monkeypatch):
    monkeypatch.setattr(self_play, "MOST_STEPS", 20)
    for game in GAMES:
        assert generate(game).exit_code == 0
    for story in stories(out):
        assert story.finished and len(story.steps) < 40
        assert sum(step.answer is None for step in story.steps.values()) == 1


def test_several_processes_write_what_one_does(generate, out, monkeypatch):
    generate("--count 3 --turns 2")
    alone = files(out)
    out.rename(out.with_name("alone"))
    monkeypatch.setattr(cores, "WORTH_IT", 2)
    monkeypatch.setattr(cores, "available", lambda: 2)
    generate("--seed 4 --turns 1")
    done = generate("--count 4 --turns 2")
    assert done.exit_code == 1 and "other options (turns)" in done.stderr
    assert all(files(out)[name] == alone[name] for name in alone if name != "index.md")


@pytest.mark.skipif(os.name != "posix", reason="Sends a signal.")
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_an_interrupted_batch_goes_on_where_it_stopped(generate, out, stop):
    arguments = "--count 3 --jobs 2 --turns 1"
    with FakeServer(faults=[None] * 3 + ["silence"] * 2) as server:
        command = [sys.executable, "-m", "duet", "generate", *arguments.split(), "--out", out]
        command += ["--base-url", server.url, "--model", "fake"]
        with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
            while len(server.requests) < 5 and process.poll() is None:
                time.sleep(0.02)
            process.send_signal(getattr(signal, stop))
            said = process.communicate(timeout=60)[1]
        if stop == "SIGINT":
            assert process.returncode == 130 and b"same command again" in said
        assert model_steps(out) == 3
        assert generate(arguments, server).exit_code == 0
        assert len(server.requests) == model_steps(out) + 2  # The two that were never answered.
