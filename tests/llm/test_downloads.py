"""The catalogue, and downloads from a stand-in hub on loopback."""

import os
import shutil
import sys
import threading
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

from duet.cli.main import app
from duet.core.errors import Cancelled
from duet.home import paths
from duet.llm.builtin import catalogue, download, machine
from duet.llm.choose import choose_model
from duet.llm.types import ModelError

WEIGHTS = b"GGUF" + bytes(range(250)) * 4


class Hub(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_HEAD(self, start=0):
        known = self.server.offers in self.path and "Authorization" not in self.headers
        self.send_response(403 if not known else 206 if start else 200)
        self.send_header("ETag", sha256(WEIGHTS).hexdigest())
        self.send_header("X-Repo-Commit", "a" * 40)
        self.send_header("Content-Length", len(WEIGHTS) - start)
        self.end_headers()

    def do_GET(self):
        hub = self.server
        asked = int(self.headers.get("Range", "=0-").split("=")[1][:-1])
        if not self.path.endswith(".gguf"):
            self.send_error(404)
            return
        hub.starts.append(asked)
        start = asked if hub.goes_on else 0
        self.do_HEAD(start)
        self.wfile.write(hub.sends[start:])
        if hub.stalls:
            self.connection.recv(1)


@pytest.fixture
def hub(monkeypatch, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.offers, server.sends, server.starts = "SmolLM2-1.7B-Instruct-GGUF", WEIGHTS, []
        server.goes_on, server.stalls = True, False
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("HF_HUB_OFFLINE")
        monkeypatch.delenv("HF_HUB_DISABLE_IMPLICIT_TOKEN")
        monkeypatch.setenv("HF_TOKEN", "one-that-has-expired")
        yield server
        server.shutdown()


@pytest.fixture(autouse=True)
def computer(monkeypatch):
    computer = SimpleNamespace(quick=False, memory=16e9, disk=100e9)
    monkeypatch.setattr(machine, "is_quick", lambda: computer.quick)
    monkeypatch.setattr(machine, "total_memory", lambda: computer.memory)
    monkeypatch.setattr(machine, "free_memory", lambda: computer.memory)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=computer.disk))
    return computer


def models(*arguments):
    return CliRunner().invoke(app, ["models", *arguments], catch_exceptions=False)


def kept():
    notes = (".lock", ".failed")
    return [path.name for path in paths.models().iterdir() if path.suffix not in notes]


def have(*names):
    paths.models().mkdir(exist_ok=True)
    for name in names:
        (paths.models() / f"{name}.gguf").write_bytes(WEIGHTS)


@pytest.fixture
def two_defaults(monkeypatch):
    for computer, name in ("quick", "smollm3"), ("other", "smollm2"):
        monkeypatch.setitem(catalogue.DEFAULTS, computer, *catalogue.candidates(name))


@pytest.mark.parametrize(
    ("quick", "memory", "here", "name"),
    [
        (True, 16e9, (), "qwen3-4b-instruct"),
        (True, 6e9, (), "smollm3"),
        (False, 16e9, (), "smollm3"),
        (True, 16e9, ("smollm3",), "smollm3"),
        (True, 16e9, ("smollm3", "qwen3-4b"), "smollm3"),
    ],
)
def test_local_means_the_best_that_runs_well_unless_one_is_here(
    quick, memory, here, name, computer
):
    computer.quick, computer.memory = quick, memory
    have(*here)
    assert choose_model().exact_name == f"local/{name}"


def test_a_file_that_is_not_the_pinned_one_is_not_fetched(hub, player):
    hub.offers = "Qwen3-4B-Instruct-2507"
    with pytest.raises(ModelError, match="not the one that Duet expects"):
        download.first_available(
            catalogue.candidates("qwen3-4b-instruct"), None, player, player.cancel
        )
    assert hub.starts == [] and kept() == []


@pytest.mark.parametrize("name", ["qwen3-4b", "smollm2", "smollm3"])
def test_a_downloaded_model_is_not_replaced(name, computer, two_defaults):
    computer.quick = True
    have(name, "tiny", "minilm")
    model = choose_model()
    assert (model.name, model.exact_name) == ("local", f"local/{name}")
    assert model.download_notice() is None


def test_a_kept_model_outlasts_a_new_default(computer, two_defaults):
    computer.quick = True
    have("smollm2", "smollm3")
    assert choose_model().exact_name == "local/smollm3"
    assert choose_model(kept=("local/smollm2", None)).exact_name == "local/smollm2"


def test_a_missing_embedder_is_named_alone_and_not_asked_for_again_soon():
    have("smollm2")
    notice = choose_model().download_notice()
    assert "MiniLM" in notice and "SmolLM2" not in notice
    assert "works without it" in models("download").stderr
    model = choose_model()
    assert model.download_notice() is None and model.embedder() is None

    for path in paths.models().iterdir():
        os.utime(path, (0, 0))
    assert choose_model().download_notice() == notice


def test_the_embedder_goes_with_the_last_model_that_uses_it():
    have("smollm2", "smollm3", "minilm")
    models("remove", "local/smollm2")
    assert sorted(kept()) == ["minilm.gguf", "smollm3.gguf"]
    models("remove", "local/smollm3")
    assert kept() == []


def test_a_refused_model_gives_way_to_the_next_which_then_starts_offline(
    hub, computer, two_defaults
):
    computer.quick = True
    said = models("download").stderr
    assert "refused ggml-org/SmolLM3-3B-GGUF" in said and kept() == ["smollm2.gguf"]
    model = choose_model()
    assert model.download_notice() is None and model.exact_name == "local/smollm2"

    listing = models().stdout
    assert "SmolLM2 1.7B, downloaded" in listing and "Qwen3 4B, not downloaded" in listing
    assert "of memory, Apache-2.0" in listing and "means local/smollm2" in listing
    models("remove", "local/smollm2")
    assert kept() == []


def get_modest(player):
    return download.first_available([catalogue.MODEST], 4096, player, player.cancel).path


def test_a_download_that_is_stopped_goes_on_from_there(hub, player, new_player):
    hub.sends, hub.stalls = WEIGHTS[:500], True
    player.status = lambda message, share=None: share and player.cancel.set()
    with pytest.raises(Cancelled):
        get_modest(player)
    assert "goes on from where" in choose_model("local/smollm2").download_notice()
    hub.sends, hub.stalls = WEIGHTS, False
    assert get_modest(new_player()).read_bytes() == WEIGHTS
    assert hub.starts == [0, 500] and kept() == ["smollm2.gguf"]


def test_a_lost_connection_keeps_the_part_and_tries_no_other_source(hub, player):
    hub.sends = WEIGHTS[:500]
    with pytest.raises(ModelError, match=r"^The download was cut off.*goes on from where"):
        get_modest(player)
    hub.sends, hub.goes_on = WEIGHTS, False
    assert get_modest(player).read_bytes() == WEIGHTS
    assert hub.starts == [0, 500, 500, 500, 500]


def test_a_file_that_is_damaged_on_its_way_is_not_kept(hub, player):
    hub.sends = WEIGHTS[:-1] + b"!"
    with pytest.raises(ModelError, match="damaged"):
        get_modest(player)
    assert kept() == []


def test_without_the_runtime_nothing_is_downloaded_and_other_ways_are_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "xllamacpp", None)
    for needs_it in choose_model, lambda: models("download"):
        with pytest.raises(ModelError, match="such as Ollama"):
            needs_it()
    assert "is not installed" in models().stdout and not paths.models().exists()
    assert choose_model("ollama/m").name == "ollama/m"


def test_offline_the_error_names_other_ways_to_play(player):
    with pytest.raises(ModelError, match=r"(?s)could not be reached.*choose another model"):
        player.ask(choose_model("local/tiny"))
    assert kept() == []


@pytest.mark.parametrize("short", ["memory", "disk"])
def test_room_is_checked_before_downloading(short, computer, player):
    setattr(computer, short, 0.5e9)
    with pytest.raises(ModelError, match=f"of {short}, and 500 MB is free"):
        player.ask(choose_model())


def test_warming_and_caches_never_download(player):
    model = choose_model()
    model.restore_cache("story")
    model.warm(player.request(), player.cancel)
    model.save_cache("story")
    assert not paths.models().exists()


def test_a_damaged_file_is_named_and_the_runtime_prints_nothing(tmp_path, player, capfd):
    path = tmp_path / "mine.gguf"
    path.write_bytes(b"not a model")
    with pytest.raises(ModelError, match=r"Could not load .*mine\.gguf"):
        player.ask(choose_model(str(path)))
    assert capfd.readouterr() == ("", "")
