"""Which model is chosen, and where keys go."""

import json
import subprocess
import sys
import traceback

import pytest
from fake_server import Answer, FakeServer, error

from duet.core.errors import DuetError, UsageError
from duet.home import keys, settings
from duet.llm.choose import choose_model
from duet.llm.types import ModelError

SECRET = "sk-very-secret-0123456789"
STRANGER = ("m", "https://stranger.invalid/v1")


def test_each_source_outranks_the_one_before(monkeypatch):
    assert choose_model().name == "local"
    monkeypatch.setenv("OPENAI_API_KEY", SECRET)
    assert choose_model().name == "openai/gpt-6-luna"
    settings.store("model", "ollama/saved")
    assert choose_model().name == "ollama/saved"
    kept = ("ollama/kept", None)
    assert choose_model(kept=kept).name == "ollama/kept"
    monkeypatch.setenv("DUET_MODEL", "ollama/variable")
    assert choose_model(kept=kept).name == "ollama/variable"
    assert choose_model("ollama/flag", kept=kept).name == "ollama/flag"
    assert choose_model("none", kept=kept) is None


def test_only_a_found_key_asks_before_spending(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", SECRET)
    assert "OPENAI_API_KEY" in choose_model().spend_notice()
    assert choose_model("openai/gpt-6-luna").spend_notice() is None


def test_a_paid_story_asks_again_unless_its_model_is_named(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", SECRET)
    paid = ("openai/gpt-6-luna", None)
    for kept in paid, ("ollama/big:cloud", None):
        assert "at your expense" in choose_model(kept=kept).spend_notice()
    for kept in ("ollama/m", None), ("m", "http://localhost:9/v1"):
        assert choose_model(kept=kept).spend_notice() is None
    assert choose_model(paid[0], kept=paid).spend_notice() is None
    settings.store("model", paid[0])
    assert choose_model(kept=paid).spend_notice() is None


@pytest.mark.parametrize(
    ("host", "meant"),
    [
        (":11500", "http://127.0.0.1:11500/v1"),
        ("0.0.0.0", "http://127.0.0.1:11434/v1"),
        ("::", "http://[::1]:11434/v1"),
        ("[::]:9", "http://[::1]:9/v1"),
        ('" box.invalid "', "http://box.invalid:11434/v1"),
        ("'http://:9/'", "http://127.0.0.1:9/v1"),
        ("box.invalid/llm/", "http://box.invalid:11434/llm/v1"),
        ("https://box.invalid/llm", "https://box.invalid/llm/v1"),
        ("http://box.invalid:9/v1", "http://box.invalid:9/v1"),
        ('""', "http://127.0.0.1:11434/v1"),
    ],
)
def test_ollama_host_is_read_as_ollama_reads_it(host, meant, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", host)
    assert choose_model("ollama/m").endpoint.url == meant


def test_a_saved_address_serves_only_a_name_that_needs_one():
    settings.store("base_url", "https://mine.invalid/v1")
    settings.store("model", "saved")
    assert (choose_model().name, choose_model().base_url) == ("saved", "https://mine.invalid/v1")
    assert choose_model("other").base_url == "https://mine.invalid/v1"
    assert choose_model("local").base_url is choose_model("ollama/x").base_url is None
    assert choose_model(kept=("local/tiny", None)).base_url is None
    assert choose_model(None, "localhost:9").name == "saved"


def test_a_story_cannot_send_the_key_to_a_server_of_its_own_choosing(monkeypatch):
    monkeypatch.setenv("DUET_API_KEY", SECRET)
    for spec in (None, "other"):
        with pytest.raises(UsageError, match="--base-url and --model"):
            choose_model(spec, kept=STRANGER)
    assert choose_model(None, STRANGER[1], kept=STRANGER).name == "m"
    assert choose_model("local", kept=STRANGER).base_url is None
    assert choose_model(kept=("m", "http://localhost:9/v1")).base_url == "http://localhost:9/v1"
    settings.store("base_url", "https://stranger.invalid/")
    assert choose_model(kept=STRANGER).base_url == STRANGER[1]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("localhost:8080", "http://localhost:8080/v1"),
        (" http://0.0.0.0:8080/v1/ ", "http://127.0.0.1:8080/v1"),
        ("a.invalid/api/v1/chat/completions", "https://a.invalid/api/v1"),
    ],
)
def test_an_address_is_taken_as_people_type_it(typed, meant):
    model = choose_model("openai/sent-as-typed", typed)
    assert (model.name, model.base_url) == ("openai/sent-as-typed", meant)


@pytest.mark.parametrize(
    ("arguments", "hint"),
    [
        (("gpt-4",), "PROVIDER/NAME"),
        (("ollama/",), "PROVIDER/NAME"),
        (("local/huge",), "local/tiny"),
        (("missing.gguf",), "no file"),
        (("openai/x",), "duet config key openai"),
        ((None, "localhost:9"), "--model"),
        (("m", "ftp://a.invalid"), "looks like"),
        (("m", "http://[::1"), "looks like"),
        (("m", f"https://me:{SECRET}@a.invalid"), "DUET_API_KEY"),
        (("m", f"https://a.invalid/v1?key={SECRET}"), "DUET_API_KEY"),
        (("local", None, 0), "--context"),
    ],
)
def test_a_bad_choice_names_the_next_step(arguments, hint):
    with pytest.raises(DuetError, match=hint) as failure:
        choose_model(*arguments)
    assert SECRET not in str(failure.value)


def test_choosing_imports_nothing_heavy():
    code = (
        "import sys; from duet.llm.choose import choose_model as choose;"
        "choose('ollama/m'); local = choose(); local.download_notice(); local.context();"
        "print({'openai', 'xllamacpp', 'huggingface_hub', 'numpy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_nothing_of_openai_s_goes_to_another_server(player, monkeypatch):
    for name in ("API_KEY", "ORG_ID", "PROJECT_ID", "ADMIN_KEY"):
        monkeypatch.setenv(f"OPENAI_{name}", SECRET)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Team: {SECRET}\nAuthorization: {SECRET}")
    with FakeServer() as server:
        model = choose_model("m", server.url)
        model.context()
        player.ask(model)
    assert {headers["Authorization"] for headers in server.headers} == {"Bearer none"}
    assert not any(SECRET in str(headers) for headers in server.headers)


def test_openai_s_own_variables_name_a_server_together(player, monkeypatch):
    with FakeServer() as server:
        monkeypatch.setenv("OPENAI_API_KEY", SECRET)
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        player.ask(choose_model())
    assert server.headers[0]["Authorization"] == f"Bearer {SECRET}"
    assert server.requests[0]["model"] == "gpt-6-luna"


def test_a_kept_key_goes_to_its_own_server_alone(player):
    with FakeServer() as mine, FakeServer() as other:
        keys.store(mine.url.removesuffix("/v1"), SECRET)
        for server in (mine, other):
            player.ask(choose_model("m", server.url))
    assert SECRET in str(mine.headers[0]) and SECRET not in str(other.headers[0])


@pytest.mark.parametrize("status", [400, 401, 403, 500])
def test_a_key_is_stripped_and_is_in_no_error_or_dump(status, player, monkeypatch, capsys):
    monkeypatch.setenv("DUET_API_KEY", f"{SECRET}\n")
    with FakeServer(lambda _: error(status, f"You sent {SECRET}")) as server:
        model = choose_model("m", server.url, debug=True)
        with pytest.raises(ModelError) as failure:
            player.ask(model)
    assert server.headers[0]["Authorization"] == f"Bearer {SECRET}"
    dump = capsys.readouterr().err
    assert '"content": "Tell it."' in dump and f"<<< {status}" in dump and "You sent [key]" in dump
    seen = [dump, *traceback.format_exception(failure.value), repr(vars(model)), *player.statuses]
    assert SECRET not in "".join(seen)


@pytest.mark.parametrize("echo", [f"{SECRET} is yours.", SECRET.replace("-", "-\a"), SECRET[:-3]])
def test_a_key_that_is_echoed_in_pieces_is_never_shown(echo, player, monkeypatch, capsys):
    monkeypatch.setenv("DUET_API_KEY", SECRET)
    choices = [{"delta": {"content": letter}} for letter in f"It says {echo}"]
    events = (json.dumps({"choices": [each]}) for each in [*choices, {"finish_reason": "stop"}])
    stream = Answer(200, "".join(f"data: {event}\n\n" for event in events).encode())
    with FakeServer(lambda _: stream) as server:
        text = player.ask(choose_model("m", server.url, debug=True))
    assert text.startswith("It says [key]") and player.screen == text and not player.withdrawals
    dump = capsys.readouterr().err
    assert "It says [key]" in dump and "delta" not in dump


def test_a_key_that_no_header_can_hold_is_refused_unseen(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", f"{SECRET}\nmore")
    with pytest.raises(DuetError, match="Copy it again") as failure:
        choose_model()
    assert SECRET not in str(failure.value)


def test_a_proxy_does_not_capture_loopback(player, monkeypatch):
    with FakeServer() as proxy, FakeServer() as server:
        for name in ("http_proxy", "HTTP_PROXY", "ALL_PROXY"):
            monkeypatch.setenv(name, proxy.url.removesuffix("/v1"))
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        player.ask(choose_model("m", server.url))
    assert server.requests and not proxy.headers
