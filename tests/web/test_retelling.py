"""The retelling that Download offers."""

import re

from fake_server import FakeServer
from web.harness import Tab, begin, serving_with

from duet.home import settings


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
        assert re.search(r"about 1 call .*\$0\.0", panel) and 'value="retold"' not in panel
        assert tab.http.get("download?style=retold").status_code == 422
        assert len(fake.requests) == calls
        tab.do("retell-book")
        assert 'value="retold" checked' in tab.http.get("panel/download").text
        assert re.search("RETOLD.*heron", tab.http.get("download?style=retold").text, re.DOTALL)
        tab.do("undo")
        assert tab.http.get("download?style=retold").status_code == 422
