"""Independent servers, running the tiny model. Each is tried only if its program is named:

DUET_TEST_LLAMA_SERVER=/path/to/llama-server DUET_TEST_OLLAMA=/path/to/ollama pytest THIS_FILE

Give each program its own conda environment, since their libraries clash.
"""

import contextlib
import json
import os
import socket
import subprocess
import sys
import time
from threading import Event

import httpx2
import pytest

from duet.home import settings
from duet.llm.builtin import catalogue, download
from duet.llm.choose import choose_model
from duet.llm.types import ContextOverflow, UnknownModel
from duet.llm.waiting import Unwatched
from duet.partner.judge import Judge

pytestmark = pytest.mark.real_model

CONTEXT = 6144


@contextlib.contextmanager
def running(command, environment, url):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=environment, **quiet) as process:
        try:
            while not answers(url):
                assert process.poll() is None, "The server would not start."
                time.sleep(0.2)
            yield
        finally:
            process.terminate()


def answers(url):
    with contextlib.suppress(httpx2.HTTPError):
        return httpx2.get(url, trust_env=False).is_success


@pytest.fixture(scope="module", params=["LLAMA_SERVER", "LLAMA_SERVER as a router", "OLLAMA"])
def server(request, tmp_path_factory):
    variable = f"DUET_TEST_{request.param.split()[0]}"
    if not (program := os.environ.get(variable)):
        pytest.skip(f"{variable} does not name the program")
    weights = download.first_available([catalogue.TINY], CONTEXT, Unwatched(), Event()).path
    with socket.create_server(("127.0.0.1", 0)) as vacant:
        port = vacant.getsockname()[1]
    url, folder = f"http://127.0.0.1:{port}", tmp_path_factory.mktemp("server")
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder), "OMP_NUM_THREADS": "1"}
    if request.param == "OLLAMA":
        command = [program, "serve"]
        environment |= {
            "OLLAMA_HOST": url,
            "OLLAMA_CONTEXT_LENGTH": str(CONTEXT),
            "OLLAMA_NO_CLOUD": "1",
        }
    else:
        (folder / "tiny.gguf").symlink_to(weights)
        source = ("--models-dir", folder) if "router" in request.param else ("-m", weights)
        command = [program, *source, "--port", str(port), "-c", str(CONTEXT), "-np", "1"]
        command += ["-t", "1"]  # More threads crawl on a busy machine.
    with running(command, environment, f"{url}/v1/models"):
        if request.param == "OLLAMA":
            recipe = f"FROM {weights}\nPARAMETER num_thread 1\nPARAMETER top_p 0.85\n"
            (folder / "Modelfile").write_text(recipe, encoding="utf-8")
            subprocess.run([program, "create", "tiny"], env=environment, cwd=folder, check=True)
        yield request.param, url


def duet(*arguments, typed=None):
    command = [sys.executable, "-m", "duet", *arguments]
    run = subprocess.run(command, input=typed, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    return run.stdout


def test_the_doctor_passes_and_learns_the_context(server):
    report = duet("doctor", "--base-url", server[1], "--model", "tiny")
    assert f"{CONTEXT:,} tokens." in report and "keeps to a JSON schema" in report
    assert "Adapted" not in report


def test_setup_lists_its_model_and_keeps_the_choice(server, monkeypatch):
    kind, url = server
    monkeypatch.setenv("OLLAMA_HOST", url)
    said = duet("setup", typed="2\nollama\n1\n" if kind == "OLLAMA" else f"4\n{url}\n1\n")
    assert "keeps to a JSON schema" in " ".join(said.split())
    assert "tiny" in settings.load().model and "keeps to a JSON schema" in duet("doctor")


def test_its_own_errors_are_understood(server, player, monkeypatch):
    kind, url = server
    if kind == "OLLAMA":
        monkeypatch.setenv("OLLAMA_HOST", url)
        with pytest.raises(UnknownModel, match="ollama pull absent"):
            player.ask(choose_model("ollama/absent"))
    else:
        model = choose_model("tiny", url, 100_000)
        with pytest.raises(ContextOverflow):
            player.ask(model, "word " * 7000)
        assert model.context() == CONTEXT


def test_it_is_held_to_a_form(server, player):
    fields = {
        "fit": {"type": "boolean"},
        "way": {"type": "string", "enum": ["will", "hope"]},
        "gear": {
            "type": "array",
            "items": {"enum": ["axe", "map"]},
            "minItems": 2,
            "maxItems": 2,
        },
    }
    schema = {"type": "object", "properties": fields, "required": [*fields]}
    model = choose_model("tiny", server[1])
    form = json.loads(player.ask(model, schema=schema | {"additionalProperties": False}, seed=1))
    assert form.keys() == fields.keys() and isinstance(form["fit"], bool)
    assert form["way"] in ("will", "hope") and len(form["gear"]) == 2
    assert player.usage.calls == 1 and not model.lessons


def test_the_check_on_a_child_s_story_gets_a_verdict_in_one_call(server, player):
    """The tiny model's verdict is worthless. It is the form that is tried."""
    judge = Judge(choose_model("tiny", server[1]), player, player.cancel, player.spend)
    assert judge.verdict("writing", "Samantha skims a stone.") in (True, False)
    assert player.usage.calls == 1


def test_ollama_is_sent_the_model_s_own_top_p(server, player):
    if server[0] != "OLLAMA":
        pytest.skip("Only Ollama needs it")
    model = choose_model("tiny", server[1])
    model.context()
    assert model.body(player.request(), set())["top_p"] == 0.85


@pytest.mark.parametrize(
    ("game", "scenario"), [("still-moment", "laundry"), ("one-page", "dragon")]
)
def test_a_whole_game(game, scenario, server, tmp_path):
    if "router" in server[0]:
        pytest.skip("It only passes requests on")
    model = ("--base-url", server[1], "--model", "tiny", "--scenario", scenario)
    duet("generate", game, *model, "--seed", "1", "--turns", "1", "--out", str(tmp_path))
    story = json.loads(duet("export", str(tmp_path / f"{game}-1.jsonl"), "--format", "json"))
    authors = [event["author"] for event in story["events"] if event["type"] == "prose"]
    assert story["finished"] and len(authors) > 2 and "model" in authors
