import pytest
from fake_server import FakeServer, Reply
from typer.testing import CliRunner

from duet.cli.main import app
from duet.core.errors import DuetError
from duet.home import settings

THOUGHT = "Okay, the user asks for a pond. I could begin with mist."


def doctor(server, *more):
    return CliRunner().invoke(app, ["doctor", "--base-url", server.url, "--model", "fake", *more])


def verdicts(result):
    lines = [line.split() for line in result.stdout.splitlines()]
    return {words[1]: words[0] for words in lines if words[0] in ("ok", "note", "FAIL")}


def test_a_sound_server_passes_every_check_in_two_calls():
    with FakeServer(context=9000) as server:
        result = doctor(server)
    assert list(verdicts(result)) == ["Reach", "Key", "Streaming", "Structure", "Context", "Speed"]
    assert result.exit_code == 0 and "9,000 tokens" in result.stdout and len(server.requests) == 2


@pytest.mark.parametrize(
    ("setup", "check", "cure"),
    [
        ({"faults": ["401"]}, "Key", "DUET_API_KEY"),
        ({"faults": ["404"]}, "Model", "It offers: fake"),
        ({"faults": ["drop"] * 5}, "Reply", "was lost"),
        ({"reply": lambda _: "Only prose."}, "Structure", "another model"),
        ({"reply": lambda _: Reply(THOUGHT, "length")}, "Thinking", "instruct"),
        ({"reply": lambda _: f"{THOUGHT}\n\nMist lifts."}, "Thinking", "mixes its reasoning"),
        ({"context": 512}, "Context", "4,096"),
    ],
)
def test_a_fault_is_named_with_its_cure(setup, check, cure):
    with FakeServer(**setup) as server:
        result = doctor(server)
    assert verdicts(result)[check] == "FAIL" and cure in result.stdout
    assert isinstance(result.exception, DuetError)


def test_thinking_apart_and_a_sampler_that_is_not_sent_are_noted():
    settings.store("min_p", "0.1")
    with FakeServer(pages={"/api/ps": {"models": []}}) as server:
        server.reply = lambda body: Reply(server.default_reply(body), reasoning=THOUGHT)
        result = doctor(server)
    assert verdicts(result)["Thinking"] == verdicts(result)["Samplers"] == "note"
    assert result.exit_code == 0 and "Ollama does not take min_p" in result.stdout


def test_a_server_that_is_down_fails_the_first_check():
    with FakeServer() as server:
        pass
    assert verdicts(doctor(server)) == {"Reach": "FAIL"}


def test_debug_shows_both_sides_on_standard_error():
    with FakeServer() as server:
        result = doctor(server, "--debug")
    assert '"stream": true' in result.stderr and "data: [DONE]" in result.stderr
    assert verdicts(result)["Context"] == "note" and "data:" not in result.stdout
