import pytest
from fake_server import FakeServer
from playwright.sync_api import sync_playwright
from web.browsing import CHROMIUM
from web.harness import Tab, begin, client, serving_with


@pytest.fixture
def fake():
    with FakeServer() as server:
        yield server


@pytest.fixture
def link(fake):
    with serving_with(fake) as address:
        yield address


@pytest.fixture
def http(link):
    with client(link) as opened:
        yield opened


@pytest.fixture
def tab(link):
    """A new story, played as far as the first passage that the player is to write."""
    with Tab(link, begin(link)) as opened:
        opened.question()
        assert 'data-kind="scene"' in opened.answer()
        yield opened


@pytest.fixture(scope="module")
def browser():
    if CHROMIUM is None:
        pytest.skip("The browser tests need Chromium on PATH: sudo apt install chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def context(browser, link):
    """Fails on a script error, a breach of the policy, or a request to anywhere but Duet."""
    faults = []
    with browser.new_context(reduced_motion="reduce") as opened:
        opened.on("weberror", lambda fault: faults.append(fault.error))
        opened.on("console", lambda line: "Policy" in line.text and faults.append(line.text))
        opened.on("request", lambda sent: sent.url.startswith(link) or faults.append(sent.url))
        yield opened
    assert faults == []


@pytest.fixture
def page(context):
    return context.new_page()
