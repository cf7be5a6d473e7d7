"""The rule for a child, on the page."""


def test_the_page_is_sent_nothing_unfit_and_says_why_it_refuses(tab, fake):
    drafts = iter(["Samantha says an UNFIT thing.", "Samantha skims a stone."])
    fake.reply = lambda body: next(drafts)
    refused = tab.act("oracle", text="Is it UNFIT?")
    assert refused.status_code != 200 and "child in this story" in refused.text
    tab.answer(text="Jason unwraps two chicken breasts.")
    assert "Samantha skims a stone." in tab.story and "UNFIT" not in "".join(tab.heard)
