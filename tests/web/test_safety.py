"""Who may reach the server, and what a page can make it do."""

import http.client as raw_http
import re
import signal
import socket
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from web.harness import Tab, begin, client, is_free, passages, saved

from duet import scenarios
from duet.home import settings
from duet.session.models import ModelOptions
from duet.session.plan import Plan, make_header
from duet.story import library
from duet.story.story import Story

MARKUP = '<img src=x onerror="alert(1)"></textarea><script>alert(1)</script>{{ 7 * 7 }}'


def test_nothing_is_served_without_the_secret(link, tab):
    secret = urlsplit(link).path.strip("/")
    assert len(secret) >= 22
    with client(link.removesuffix(f"{secret}/")) as stranger:
        for wrong in ("", f"{secret[:-1]}/", f"{secret}x/", "é/"):
            for page in ("", "static/base.css", f"story/{tab.name}/download"):
                refused = stranger.get(wrong + page)
                assert refused.status_code == 403
                assert "whole link" in refused.text and secret not in refused.text
            assert stranger.post(f"{wrong}story/{tab.name}/remove").status_code == 403
        assert stranger.get(f"{secret}/story/{tab.name}/download").status_code == 200


def test_foreign_hosts_and_origins_are_refused(link, http):
    port = urlsplit(link).port
    for headers in (
        {"Host": f"elsewhere.example:{port}"},
        {"Host": f"127.0.0.1.elsewhere.example:{port}"},
        {"Origin": "http://elsewhere.example"},
        {"Origin": f"http://127.0.0.1:{port + 1}"},
        {"Origin": "null"},
    ):
        assert http.get("", headers=headers).status_code == 403
        assert http.post("new", json={}, headers=headers).status_code == 403
    own = {"Host": f"localhost:{port}", "Origin": f"http://localhost:{port}"}
    assert "Rename or remove" not in http.get("", headers=own).raise_for_status().text


def test_every_response_has_a_strict_policy_and_pages_load_nothing_from_outside(http, tab):
    for page in ("", f"story/{tab.name}/", "static/story.js", "nowhere", "../"):
        response = http.get(page)
        policy = response.headers["Content-Security-Policy"]
        assert policy.startswith("default-src 'none'") and "frame-ancestors 'none'" in policy
        assert "unsafe" not in policy
        assert response.headers["X-Content-Type-Options"] == "nosniff"
        assert not re.search(r"""(src|href)=["'](https?:)?//""", response.text)


@pytest.mark.parametrize(
    ("page", "header", "status"),
    [
        ("story/any/act", ("Content-Length", 2**20 + 1), 413),
        ("new", ("Content-Length", 2**26), 413),
        ("new", ("Transfer-Encoding", "chunked"), 411),
    ],
)
def test_a_request_that_could_be_too_large_is_refused_unread(link, page, header, status):
    address = urlsplit(link)
    connection = raw_http.HTTPConnection(address.netloc, timeout=30)
    connection.putrequest("POST", address.path + page)
    connection.putheader(*header)
    connection.endheaders()
    assert connection.getresponse().status == status
    connection.close()


def test_malformed_requests_get_a_message_and_change_nothing(http, tab):
    before = saved(tab.name).path.read_bytes()
    for body in (b"", b"[]", b"\xff", b'{"ticket": 1}', b"[" * 5000):
        response = tab.http.post("act", content=body)
        assert (response.status_code, response.text[:18]) == (422, "Duet could not use")
    for wrong in ({"do": "fly"}, {"do": "answer", "answer": {"text": 5}}, {"do": "branch"}):
        assert tab.act(**wrong).status_code == 422
    assert "limit is 100,000" in tab.act("answer", answer={"text": "a" * 100_001}).text
    assert tab.http.get("panel/nothing").status_code == 422
    assert tab.http.get("download?format=exe").status_code == 422
    for wrong in ({"game": "chess"}, {"turns": 0}, {"options": "roll"}, {"people": "many"}):
        assert http.post("new", json=wrong).status_code == 422
    assert saved(tab.name).path.read_bytes() == before


def test_a_page_cannot_name_a_file(http, tab, home):
    outside = home / "outside.jsonl"
    outside.write_bytes(saved(tab.name).path.read_bytes())
    for page in ("story/outside/download", "story/..%2Foutside/download", "static/..%2Fguard.py"):
        assert http.get(page).status_code == 404
    assert http.post("new", json={"game": "one-page", "hero_from": str(outside)}).status_code == 404
    assert "Choose a scenario" in http.post("new", json={"bundled": str(outside)}).text


def test_story_text_is_never_html(link, http, fake):
    fake.reply = lambda body: f"She reads the sign: {MARKUP} Then she laughs."
    pond = scenarios.load("still-moment", "pond").model_copy(update={"premise": MARKUP})
    header, _ = make_header(Plan(scenario=pond, seed=4), ModelOptions("fake", fake.url).choose())
    Story.create(library.new_path("signs"), header).close()
    with Tab(link, "signs") as tab:
        tab.question()
        for answer in ({}, {"text": MARKUP}):
            tab.answer(**answer)
        for action in ("pin", "keep-out", "aside"):
            tab.do(action, text=MARKUP)
        panels = [tab.http.get(f"panel/{p}").text for p in ("edit", "facts", "recap", "veil")]
        shown = [tab.story, tab.parts["intro"], *panels]
    http.post(f"story/{tab.name}/rename", json={"text": MARKUP}).raise_for_status()
    for html in (*shown, http.get("").text):
        assert "&lt;img" in html
        assert "<img src=x" not in html and "<script>alert" not in html


def test_the_key_reaches_the_model_and_never_the_page(monkeypatch, link, http, fake):
    key = "sk-only-for-this-test-0123456789"
    monkeypatch.setenv("DUET_API_KEY", key)
    settings.store("keep_out", "spiders")
    fake.faults = [None, "401"]
    with Tab(link, begin(link, base_url="http://127.0.0.1:1/v1")) as tab:
        tab.question()
        for answer in ({}, {"text": "Hello."}):
            tab.answer(**answer)
        assert "That did not work" in tab.do("retell")
        seen = [*tab.heard, http.get("").text, tab.http.get("panel/model").text]
    assert fake.headers[-1]["Authorization"] == f"Bearer {key}"
    assert "spiders" in str(fake.requests[0])
    assert len(passages(tab.name)) == 2
    assert key not in "".join(seen)


def serve(*flags):
    command = [sys.executable, "-m", "duet", "serve", "--model", "none", *flags]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def test_a_port_in_use_gets_a_clear_message():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        process = serve("--no-open", "--port", str(taken.getsockname()[1]))
        out, err = process.communicate(timeout=60)
    assert (process.returncode, out) == (1, "")
    assert "another program is using it" in err and "--port" in err


@pytest.mark.skipif(sys.platform == "win32", reason="It sends a POSIX signal.")
def test_the_command_prints_a_loopback_link_and_stops_cleanly_with_a_page_open(monkeypatch):
    monkeypatch.setenv("BROWSER", "echo")
    with serve("--port", "0") as process:
        try:
            link, given_to_browser = (process.stdout.readline().strip() for _ in range(2))
            assert link.startswith("http://127.0.0.1:")
            assert urlsplit(link).path.strip("/") not in given_to_browser
            door = Path(urlsplit(given_to_browser).path)
            assert f"url={link}" in door.read_text() and not door.stat().st_mode & 0o077
            with Tab(link, begin(link)) as tab:
                tab.question()
                process.send_signal(signal.SIGINT)
                assert "Duet has stopped" in tab.wait_for("closed")
            _, err = process.communicate(timeout=60)
        finally:
            process.kill()
    assert process.returncode == 0 and "Traceback" not in err and not door.exists()
    assert is_free(tab.name)
