import pytest
from fake_server import FakeServer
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
        opened.answer()
        assert 'data-kind="scene"' in opened.answer()
        yield opened
