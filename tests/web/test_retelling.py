"""What the page offers: a retelling, and the next built-in model."""

import re

from fake_server import FakeServer
from web.harness import Tab, begin, saved, serving_with

from duet.home import settings
from duet.llm.builtin import machine


def faithful(body):
    passages = re.findall(r"(?m)^\[\w+\] (.*)", body["messages"][0]["content"])
    return "RETOLD " + " ".join(passages) if passages else '"Hm," she says.'


def test_download_offers_a_retelling_with_its_cost_and_drops_it_once_words_are_withdrawn():
    settings.store_all({"price_in": "10", "price_out": "50"})
    with FakeServer(faithful) as fake, serving_with(fake) as link, Tab(link, begin(link)) as tab:
        while 'data-kind="scene"' not in tab.question():
            tab.act("answer", answer={})
        tab.answer(text="I wave at a heron.")
        calls, panel = len(fake.requests), tab.http.get("panel/download").text
        assert re.search(r"costs about \$0\.0", panel) and 'value="retold"' not in panel
        assert tab.http.get("download?style=retold").status_code == 422
        assert len(fake.requests) == calls
        tab.do("retell-book")
        assert 'value="retold" checked' in tab.http.get("panel/download").text
        assert re.search("RETOLD.*heron", tab.http.get("download?style=retold").text, re.DOTALL)
        tab.do("undo")
        assert tab.http.get("download?style=retold").status_code == 422


def test_a_built_in_model_that_cannot_run_is_replaced_only_when_the_player_says(tab, monkeypatch):
    monkeypatch.setattr(machine, "free_memory", lambda: 1e9)
    tab.do("model", text="local/qwen3-4b-instruct")
    halted = tab.do("agree")
    assert "of memory, and 1.0 GB is free" in halted and "Play with SmolLM3 3B" in halted
    assert saved(tab.name).notes.models["*"].name == "local/qwen3-4b-instruct"
    assert "Duet will download SmolLM3 3B" in tab.do("next-model")
    assert saved(tab.name).notes.models["*"].name == "local/smollm3"
