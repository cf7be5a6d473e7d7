from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest
from fake_server import FakeServer, Reply
from pytest import approx

from duet.core.errors import UsageError
from duet.home import settings
from duet.llm.budget import Budget, describe
from duet.llm.choose import choose_model
from duet.llm.types import Message, OverBudget, Request, Usage
from duet.llm.waiting import Unwatched

USED = {"prompt_tokens": 20, "completion_tokens": 50}
ASKED = (Message("user", "Go on. " * 50),)


def cache(**counts):
    return {"prompt_tokens_details": counts}


def test_workers_and_models_stop_before_a_shared_budget_is_passed(new_player):
    settings.store("price_in", "100")
    settings.store("price_out", "1000")
    budget = Budget(1.0)

    def play(model):
        player = new_player()
        with pytest.raises(OverBudget, match="--budget"):
            while True:
                player.ask(model)
        return player.usage

    with FakeServer(lambda _: Reply("Yes.", usage=USED)) as server, ThreadPoolExecutor(8) as pool:
        models = [choose_model(name, server.url, budget=budget) for name in "ab"]
        usage = sum(pool.map(play, models * 4), Usage())
    # A call costs $0.052, and might cost $0.105.
    assert usage.calls == len(server.requests) == 18
    assert usage.dollars == approx(budget.spent) == approx(0.936)


def test_a_budget_is_never_pretended_where_the_price_is_unknown(player):
    settings.store("budget", "5")
    with FakeServer() as server, pytest.raises(OverBudget, match="price_in"):
        player.ask(choose_model("m", server.url))
    assert not server.requests


def test_a_free_model_needs_no_budget(player, monkeypatch):
    with FakeServer() as server:
        monkeypatch.setenv("OLLAMA_HOST", server.url)
        player.ask(choose_model("ollama/m", budget=Budget(0)))
    assert (player.usage.calls, player.usage.dollars) == (1, 0)


@pytest.mark.parametrize(
    ("name", "usage", "dollars"),
    [
        ("gpt-6-luna", USED, approx(27e-6)),
        ("gpt-6-luna", USED | cache(cached_tokens=10, cache_write_tokens=4), approx(26.2e-6)),
        ("listed", USED | cache(cached_tokens=10), approx(111e-6)),
        ("listed", USED | cache(cache_write_tokens=20), approx(125e-6)),
        ("listed", USED, approx(120e-6)),
        ("listed", USED | {"cost": 0.25}, 0.25),
        ("unknown", USED, None),
    ],
)
def test_money_is_counted_where_it_is_known(name, usage, dollars, player):
    pricing = {"prompt": "0.000001", "completion": "0.000002", "input_cache_read": "0.0000001"}
    pages = {"/v1/models": {"data": [{"id": "listed", "context_length": 9000, "pricing": pricing}]}}
    with FakeServer(lambda _: Reply("Yes.", usage=usage), pages=pages) as server:
        model = choose_model(name, server.url)
        model.context()
        player.ask(model)
    cached = usage.get("prompt_tokens_details", {}).get("cached_tokens", 0)
    assert player.usage == Usage(1, 20, 50, dollars, cached)


def test_a_call_is_not_made_if_storing_its_prompt_could_pass_the_budget():
    settings.store("price_in", "1000")
    settings.store("price_out", "0")
    with FakeServer() as server:
        plain = choose_model("m", server.url).count(ASKED) / 1000
        with pytest.raises(OverBudget):
            model = choose_model("m", server.url, budget=Budget(plain * 1.2))
            model.complete(Request(ASKED, 10), Unwatched(), Event(), print)
    assert not server.requests


def test_usage_in_words():
    assert describe(Usage()) == "no model calls"
    assert (
        describe(Usage(1, 1200, 30, 0.0031)) == "1 model call, 1,200 tokens in and 30 out, $0.0031"
    )
    assert "1,200 tokens in (900 from the cache) and" in describe(Usage(1, 1200, 30, 0.1, 900))
    assert describe(Usage(2, 1, 1, None)).endswith("price not known")


@pytest.mark.parametrize("dollars", [-1, float("nan"), float("inf")])
def test_a_budget_is_an_amount(dollars):
    with pytest.raises(UsageError, match="--budget"):
        Budget(dollars)
