"""There is always a way to a working model, and a finished story needs none."""

import pytest
from fake_server import FakeServer
from story.telling import new_story, play
from web.harness import Tab, begin, client, saved, serving

from duet.session.models import ModelOptions
from duet.story.records import ModelName


@pytest.mark.parametrize("by_variable", [False, True])
def test_a_provider_s_model_escapes_a_failing_server_and_is_kept(monkeypatch, fake, by_variable):
    fake.fault_rate, fake.fault_kinds = 1, ["401"]
    if by_variable:
        monkeypatch.setenv("DUET_BASE_URL", fake.url)
    options = ModelOptions("fake", None if by_variable else fake.url, 32_000)
    with FakeServer() as ollama, serving(options) as link, client(link) as http:
        monkeypatch.setenv("OLLAMA_HOST", ollama.url)
        with Tab(link, begin(link)) as tab:
            tab.question()
            for answer in ({}, {"text": "Hi."}):
                shown = tab.answer(**answer)
            assert "That did not work" in shown
            assert 'data-kind="more"' in tab.do("model", text="ollama/one")
            tab.do("model", text="none")
            tab.do("model", text="two")
        assert "Your partner: fake" in http.get("").text
        begin(link, model="none")
        with Tab(link, tab.name) as again:
            again.question()
            again.answer(move="write", text="Still here.")
    assert len(fake.requests) == 1
    assert list(dict.fromkeys(request["model"] for request in ollama.requests)) == ["one", "two"]


def test_a_bare_name_stays_on_the_story_s_own_server(fake):
    old = {"*": ModelName(name="old", base_url=fake.url)}
    new_story(models=old).close()
    with serving(ModelOptions()) as link, Tab(link, "the-pond") as tab:
        tab.question()
        tab.do("model", text="none")
        tab.do("model", text="other")
    assert saved(None).notes.models["*"] == ModelName(name="other", base_url=fake.url)


@pytest.mark.parametrize("options", [ModelOptions(), ModelOptions("local/tiny")])
def test_a_finished_story_is_read_with_no_key_and_nothing_is_written(options):
    with new_story(turns=1, models={"*": ModelName(name="openai/any")}) as story:
        play(story)
    before = story.path.read_bytes(), story.path.stat().st_mtime_ns
    with serving(options) as link, Tab(link, story.name) as tab:
        assert "The end" in tab.question() and "Passage 4" in tab.story
        assert "Player B: openai/any" in tab.parts["intro"]
        refusal = tab.act("retell").text
        assert ("Agree to that first" if options.model else "needs a key") in refusal
        assert not options.model or "Yes, go ahead" in tab.question()
    assert (story.path.read_bytes(), story.path.stat().st_mtime_ns) == before


def test_nothing_reaches_a_model_that_has_not_been_agreed_to(monkeypatch, fake):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-only-found")
    monkeypatch.setenv("OPENAI_BASE_URL", fake.url)
    with new_story(turns=1, models={"*": ModelName(name="openai/any")}) as story:
        play(story)
    with serving(ModelOptions()) as link:
        for do in ("retell", "more", "aside", "ideas", "write-up", "edit", "pin", "veil", "undo"):
            with Tab(link, story.name) as tab:
                tab.question()
                assert tab.act(do, text="Is the heron there?").status_code in (200, 422)
                tab.http.get("panel/length")  # It waits its turn, so the action is over.
        with Tab(link, story.name) as tab:
            assert "Yes, go ahead" in tab.question() and fake.requests == []
            tab.do("agree")
            tab.do("ideas")
    assert fake.requests
