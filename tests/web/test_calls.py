"""A move's one line, and changing its call, on the page."""

from web.harness import Tab, begin


def test_a_move_is_one_line_whose_call_can_be_changed(link):
    with Tab(link, begin(link, game="one-page", model="none")) as tab:
        tab.question()
        tab.answer()
        assert "Change the call" not in tab.parts["turn"]["tools"]
        assert 'data-kind="deed"' in tab.answer(move="write", text="I attack the wolf")
        assert "Physical · it works" in tab.story and "Rolled" not in tab.story
        assert "Change the call" in tab.parts["turn"]["tools"]
        assert 'name="attribute"' in tab.http.get("panel/call").text
        tab.do("call", answer={"attribute": "social"})
        assert "Social · it works" in tab.story and "Physical · it" not in tab.story
