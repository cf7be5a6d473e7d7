"""What a provider's cache can serve of a story's requests."""

import pytest
from caches import AtMarks, ByPrefix, Obliging, play_an_evening, sent
from fake_server import FakeServer, error
from partner.playing import GAMES, say

from duet.llm.endpoint import Endpoint
from duet.llm.providers import PROVIDERS
from duet.llm.server import ServerModel
from duet.session import controls

CACHES = [
    ("openai", "gpt-6-luna", AtMarks),
    ("openrouter", "anthropic/claude", AtMarks),
    ("llamacpp", "any", ByPrefix),
]


@pytest.mark.parametrize("game", GAMES)
def test_once_a_cache_has_begun_no_call_loses_it_and_a_move_adds_little(sit, game):
    model = Obliging()
    session = sit(game, model, scenario={"still-moment": "lighthouse", "one-page": "heist"}[game])
    play_an_evening(session, 4)
    controls.pin(session, "The kettle is haunted.")
    begun = len(model.calls)
    moves = play_an_evening(session, 6)
    for provider, name, kind in CACHES:
        cache = kind()
        read = [cache.read(sent(provider, name, request)) for request, _ in model.calls][begun:]
        served = [cached for _, cached, _ in read]
        assert min(served) >= 1024 and served[-1] > served[0]
        assert sum(whole - cached for whole, cached, _ in read) / len(moves) < 2000


def test_a_model_that_refuses_marks_is_asked_again_without_them(sit):
    def reply(body):
        if "prompt_cache" in str(body):
            return error(400, "prompt_cache_breakpoint is not supported on this model.")
        return 'Samantha waves. "Hello."'

    with FakeServer(reply) as server:
        model = ServerModel("old", Endpoint(PROVIDERS["openai"], server.url, "old", "sk-test"))
        session = sit("still-moment", model, scenario="lighthouse")
        say(session, "Hello.")
        session.advance()
    assert ["prompt_cache" in str(body) for body in server.requests[:2]] == [True, False]
    assert session.story.passages[-1].step.model
