"""From the end of one story into its sequel, on the page."""

import html
import re

from web.harness import Tab, begin, client


def test_the_last_screen_leads_to_a_sequel_whose_journal_has_the_evening_before(link):
    with Tab(link, begin(link, game="one-page", turns=1)) as tab:
        sheet = tab.question()
        while "the-end" not in sheet:
            sheet = tab.answer()
    offer, after = re.search(r'data-offer="(.*?)" data-after="(.*?)"', sheet).groups()
    assert offer == "sequel"
    with Tab(link, begin(link, offer=offer, after=html.unescape(after))) as tab:
        assert 'data-kind="way_on"' in tab.question()
        assert "Previously" in tab.story
        tab.answer(way="w2", own="I ride north.")
        assert "And now: I ride north." in tab.story
        assert "with the earlier evening" in tab.parts["turn"]["board"]
        assert "1. The Dragon of Cinder Peak" in tab.http.get("panel/journal").text
    with client(link) as http:
        assert re.findall(r'data-part="(\d)"', http.get("").text) == ["1", "2"]
