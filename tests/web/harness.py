"""Duet's web server on loopback, in this process, and a page without a browser."""

import contextlib
import json
import threading
import time

import httpx2

from duet.session.models import ModelOptions
from duet.story import library, reading
from duet.story.log import InUse
from duet.story.story import Story
from duet.ui.web.open_story import OpenStory
from duet.ui.web.server import Server

PATIENCE = 30


@contextlib.contextmanager
def serving(choose, **options):
    """Gives the link that `duet serve` would print."""
    server = Server(OpenStory(choose, **options), 0)
    thread = threading.Thread(target=server.serve_until_stopped, daemon=True)
    thread.start()
    try:
        yield server.link
    finally:
        server.should_exit = True
        thread.join(PATIENCE)
        assert not thread.is_alive(), "The server did not stop."


def serving_with(fake, **options):
    return serving(ModelOptions("fake", fake.url, 32_000), **options)


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.02)
    return result


def client(link):
    return httpx2.Client(base_url=link, timeout=PATIENCE, trust_env=False, verify=False)  # No TLS.


def _lines(response):
    """Split as a browser does: a passage may hold U+2028."""
    rest = ""
    for text in response.iter_text():
        *lines, rest = (rest + text).split("\n")
        yield from (line.removesuffix("\r") for line in lines)


class Tab:
    """Listens to one story's events, as its page would."""

    def __init__(self, link, name):
        self.name, self.http = name, client(f"{link}story/{name}/")
        self.parts, self.steps, self.heard = {}, {}, []
        self._stack = contextlib.ExitStack()

    def __enter__(self):
        self._stack.enter_context(self.http)
        self.http.post("open", json={}).raise_for_status()
        self._lines = _lines(self._stack.enter_context(self.http.stream("GET", "events")))
        return self

    def __exit__(self, *_):
        self._stack.close()

    @property
    def story(self):
        return "".join(self.steps.values())

    def wait_for(self, wanted, fits=lambda data: True):
        name, deadline = "", time.monotonic() + PATIENCE
        for line in self._lines:
            assert time.monotonic() < deadline, f"No {wanted} came."
            if line.startswith("event: "):
                name = line.removeprefix("event: ")
            elif line.startswith("data: "):
                self.heard.append(line)
                data = self.parts[name] = json.loads(line.removeprefix("data: "))
                if name == "steps":
                    every = self.steps | data["changed"]
                    self.steps = {at: one for at, one in every.items() if int(at) < data["length"]}
                if name == wanted and fits(data):
                    return data
        raise AssertionError(f"The stream ended with no {wanted}.")

    def question(self):
        """The next thing that waits for the player."""
        return self.wait_for("turn", lambda turn: turn["ticket"])["html"]

    def act(self, do, ticket=None, **more):
        ticket = ticket or self.parts["turn"]["ticket"]
        return self.http.post("act", json={"ticket": ticket, "do": do, **more})

    def do(self, do, **more):
        response = self.act(do, **more)
        assert response.status_code == 200, response.text
        return self.question()

    def answer(self, **answer):
        return self.do("answer", answer=answer)


def begin(link, **wanted):
    with client(link) as http:
        response = http.post("new", json={"seed": 4, **wanted})
    assert response.status_code == 200, response.text
    return response.json()["name"]


def saved(name):
    return Story.read(library.find(name))


def passages(name):
    story = saved(name)
    return [reading.text_of(story, node) for node in story.passages]


def is_free(name):
    """Whether a terminal could open the story now."""
    try:
        Story.open(library.find(name)).close()
    except InUse:
        return False
    return True
