"""`duet setup`, through a pipe, and where a key may go afterwards."""

import io
import sys

import pytest
from fake_server import FakeServer

from duet.cli.main import main
from duet.home import keys, settings
from duet.llm.choose import choose_model

KEY = "sk-the-right-one-0123"


@pytest.fixture
def set_up(monkeypatch, capsys):
    def run(*lines):
        monkeypatch.setattr(sys, "argv", ["duet", "setup"])
        monkeypatch.setattr(sys, "stdin", io.StringIO("".join(f"{line}\n" for line in lines)))
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code or 0, " ".join("".join(capsys.readouterr()).split())

    return run


def sent_keys(server):
    return {each["Authorization"].removeprefix("Bearer ") for each in server.headers}


@pytest.mark.parametrize(("typed", "model"), [("", "local"), ("5", "none"), ("No model", "none")])
def test_enter_takes_the_built_in_model_and_an_old_address_goes(set_up, typed, model):
    settings.store_all({"model": "old", "base_url": "http://127.0.0.1:9/v1"})
    code, said = set_up("9", typed)
    assert code == 0 and "Type a number from 1 to 5" in said and "Duet will download" in said
    assert (settings.load().model, settings.load().base_url) == (model, None)


def test_a_server_is_contacted_only_once_picked_and_its_models_are_listed(set_up, monkeypatch):
    listing = {"data": [{"id": f"model-{number:02}"} for number in range(40)]}
    with FakeServer(pages={"/v1/models": listing}) as ollama:
        monkeypatch.setenv("OLLAMA_HOST", ollama.url)
        assert set_up("2", "/quit")[0] == 0 and ollama.headers == []
        code, said = set_up("2", "ollama", "el-3", "2")
    assert code == 0 and "And 25 more" in said and "ok Structure" in said
    assert settings.load().model == "ollama/model-31"


def test_a_wrong_key_is_asked_for_again_and_only_the_right_one_is_kept(set_up):
    with FakeServer(key=KEY) as server:
        code, said = set_up("4", server.url, "sk-wrong-wrong", KEY, "")
    assert code == 0 and "needs a key" in said and "refused the key" in said
    assert KEY not in said and "sk-wrong" not in said
    assert list(keys.stored().values()) == [KEY] and choose_model().endpoint.key == KEY
    assert keys.path().stat().st_mode & 0o077 == 0 or sys.platform == "win32"


def test_a_failed_check_keeps_nothing(set_up):
    with FakeServer(faults=["404"]) as server:
        code, said = set_up("4", server.url, "")
    assert code == 1 and "FAIL Model" in said
    assert not settings.path().exists() and not keys.path().exists()


def test_a_changed_address_inherits_no_key_then_or_later(set_up, monkeypatch):
    with FakeServer(key=KEY) as old, FakeServer() as new:
        monkeypatch.setenv("DUET_API_KEY", KEY)
        settings.store_all({"model": "fake", "base_url": old.url})
        assert set_up("4", old.url, "")[0] == 0 and choose_model().endpoint.key == KEY
        assert set_up("4", new.url, "")[0] == 0
    assert sent_keys(new) == {"none"} and choose_model().endpoint.key is None
    assert choose_model("fake", new.url).endpoint.key == KEY  # Given together, for one run.


def test_a_provider_s_key_is_not_sent_to_a_server_that_stands_in_for_it(set_up, monkeypatch):
    with FakeServer(key="another-key") as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        code, said = set_up("3", "1", KEY)
    assert code == 2 and "outrank this key" in said and KEY not in sent_keys(server)
