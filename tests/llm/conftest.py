from threading import Event

import pytest

from duet.llm import waiting
from duet.llm.types import Message, Request, Usage


class Player:
    """Makes calls, and keeps all that a player would see of them."""

    def __init__(self):
        self.screen = ""
        self.withdrawals = 0
        self.statuses = []
        self.usage = Usage()
        self.cancel = Event()

    def words(self, text):
        self.screen += text

    def withdraw(self):
        self.screen = ""
        self.withdrawals += 1

    def status(self, message, share=None):
        self.statuses.append(message)

    def spend(self, usage):
        self.usage += usage

    def request(self, words="Tell it.", max_tokens=100, **more):
        return Request((Message("system", "Narrate."), Message("user", words)), max_tokens, **more)

    def ask(self, model, *args, **more):
        self.screen = ""
        return model.complete(self.request(*args, **more), self, self.cancel, self.spend)


@pytest.fixture
def player():
    return Player()


@pytest.fixture(scope="session")
def new_player():
    return Player


@pytest.fixture
def schema():
    return {
        "type": "object",
        "properties": {"pick": {"type": "string", "enum": ["will", "hope"]}},
        "required": ["pick"],
        "additionalProperties": False,
    }


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    for name in ("HOSTED", "SELF_RUN"):
        monkeypatch.setattr(waiting, name, waiting.Patience(first_pause=0.0001))
    monkeypatch.delenv("OLLAMA_HOST", raising=False)
