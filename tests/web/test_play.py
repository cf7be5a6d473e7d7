"""Play, its faults and the library, over HTTP."""

import base64
import json
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest
from fake_server import SCRAP
from web.harness import (
    Tab,
    begin,
    client,
    is_free,
    passages,
    saved,
    serving,
    serving_with,
    until,
)

from duet import export
from duet.core.board import Board, Group, Item
from duet.games.still_moment.game import StillMoment
from duet.home import settings
from duet.llm.builtin.model import BuiltinModel
from duet.session import setup
from duet.session.models import ModelOptions
from duet.story import library
from duet.story.story import Story

NO_CHILD = {"bundled": "laundry"}
LONG_REPLY = " ".join(f"The heron counts stone number {n}." for n in range(25))


def upload(name, content):
    return {"name": name, "content": base64.b64encode(content).decode()}


def slow_down(fake):
    fake.reply, fake.chunk_delay = lambda body: LONG_REPLY, 0.1


@pytest.fixture
def streaming_tab(link):
    """With a child in the story, a passage comes whole. This one has none."""
    with Tab(link, begin(link, **NO_CHILD)) as opened:
        opened.question()
        assert 'data-kind="scene"' in opened.answer()
        yield opened


def test_one_question_takes_one_answer(tab):
    ticket = tab.parts["turn"]["ticket"]
    with ThreadPoolExecutor(4) as pool:
        sent = pool.map(lambda _: tab.act("answer", ticket, answer={"text": "Hi."}), range(4))
        assert sorted(response.status_code for response in sent) == [200, 409, 409, 409]
    tab.question()
    tab.do("undo")
    # The same question is asked again, but not the one that the old page saw.
    assert "moved on" in tab.act("answer", ticket, answer={"text": "Late."}).text
    texts = [(step.answer or {}).get("text") for step in saved(tab.name).steps.values()]
    assert texts.count("Hi.") == 1 and "Late." not in texts


def test_a_page_that_joins_in_mid_reply_gets_the_words_so_far(link, streaming_tab, fake):
    tab = streaming_tab
    slow_down(fake)
    tab.act("answer", answer={"text": "Hi."})
    tab.wait_for("words")
    assert "Stop" in tab.act("undo", "any").text
    tab.__exit__()
    with Tab(link, tab.name) as again:
        assert again.wait_for("words").startswith("The")
        assert again.parts["live"] == "Idris"
        fake.chunk_delay = 0
        again.question()
        assert "The scene." not in again.story and "number 1." in again.story
    assert len(fake.requests) == 1


def test_stop_keeps_no_half_reply(streaming_tab, fake):
    tab = streaming_tab
    slow_down(fake)
    tab.act("answer", answer={"text": "Hi."})
    tab.wait_for("words")
    tab.http.post("stop")
    assert "Stopped" in tab.question()
    assert (passages(tab.name), tab.parts["live"]) == (["Hi."], "")
    fake.chunk_delay = 0
    assert 'data-kind="more"' in tab.do("again")


def test_after_a_failure_the_player_tries_again_or_writes_it(tab, fake):
    fake.faults = ["drop", "401", "402"]
    failure = tab.answer(text="Hi.")
    assert all(words in failure for words in ("key", "Try again", "Write it myself"))
    assert "That did not work" in tab.do("pin", text="It is June.")
    assert "That did not work" in tab.do("again")
    assert "How does Samantha answer?" in tab.do("take-over")
    tab.answer(text="Hello yourself.")
    assert passages(tab.name) == ["Hi.", "Hello yourself."]
    assert len(fake.requests) == 3 and SCRAP not in tab.story


def test_trying_again_repeats_a_failed_hand_over(tab, fake):
    fake.faults = ["402"]
    assert "Back to the question" in tab.answer()
    assert 'data-kind="more"' in tab.do("again")
    assert len(passages(tab.name)) == 2


def test_rules_appear_once_and_outlast_a_reload(link, tab):
    tab.answer(text="Hi.")
    question = tab.answer(move="roll")
    assert tab.story.count("<b>The roll.</b>") == 1 and 'class="lesson"' in question
    tab.do("pin", text="This draws the whole story again.")
    with Tab(link, tab.name) as again:
        assert (again.question(), again.story) == (question, tab.story)


def test_the_player_has_the_last_word(tab, fake):
    tab.answer(text="Hi.")
    _, first = passages(tab.name)
    tab.do("retell", text="gentler")
    assert "gentler" in str(fake.requests[-1]) and first not in tab.story
    assert first in tab.http.get("panel/retell").text
    tab.do("telling", number=1)
    assert first in tab.story
    tab.do("veil", text="herons")
    assert first not in tab.story and "herons" in tab.http.get("panel/facts").text
    tab.do("allow", text="herons")
    tab.do("edit", number=saved(tab.name).passages[0].step.id, text="Well *met*.")
    assert "Well <em>met</em>." in tab.story
    tab.do("pin", text="The dog is Biscuit.")
    assert "Biscuit" in tab.http.get("panel/facts").text
    tab.do("unpin", number=1)
    assert (saved(tab.name).facts(), saved(tab.name).notes.limits) == ([], [])
    tab.do("aside", text="How long is this game?")
    assert "Your partner:" in tab.story
    fake.reply = lambda body: "1. Hum.\n2. Wave.\n3. Leave."
    tab.do("ideas")
    fake.reply = fake.default_reply
    assert "From your partner" in tab.parts["notices"]
    calls = len(fake.requests) + len(fake.judgements)
    assert f"{calls} model calls" in tab.http.get("panel/model").text
    tab.answer(move="roll")
    assert "Rolled" in tab.http.get("panel/why").text
    assert "House rules" in tab.http.get("panel/rules").text


def test_undo_redo_branches_and_the_end(tab):
    tab.answer(text="The first way.")
    tip = saved(tab.name).head.step.id
    tab.do("undo")
    assert "first way" not in tab.story and "Redo" in tab.parts["turn"]["tools"]
    tab.do("redo")
    assert "first way" in tab.story
    tab.do("undo")
    tab.answer(text="The second way.")
    assert f'name="number" value="{tip}"' in tab.http.get("panel/branches").text
    tab.do("branch", number=tip)
    assert "first way" in tab.story and "second way" not in tab.story
    tab.do("end")
    assert any("The end" in tab.answer() for _ in range(6))


def test_downloads_are_the_exports(tab):
    tab.answer(text="Hi.")
    for style, format in (("story", "html"), ("full", "md"), ("teaching", "md"), ("full", "json")):
        response = tab.http.get("download", params={"style": style, "format": format})
        assert response.content == export.render(saved(tab.name), style, format)
        assert response.headers["Content-Disposition"].endswith(f".{format}")
    assert tab.http.get("download?format=epub").content.startswith(b"PK")
    assert tab.http.get("download?format=pdf").content.startswith(b"%PDF")
    assert "Ines Vale" in tab.http.get("download?author=Ines+Vale").text


def test_without_the_typesetter_the_page_says_what_to_install(tab, monkeypatch):
    assert "disabled" not in tab.http.get("panel/download").text
    monkeypatch.setitem(sys.modules, "typst", None)
    panel = tab.http.get("panel/download").text
    assert 'value="pdf" disabled' in panel and "needs the packages typst" in panel


def test_the_library_binds_its_own_stories_only(link, http, tab):
    tab.answer(text="FIRST TALE")
    names = [tab.name, begin(link, game="one-page")]
    assert http.get("").text.count('name="story"') == 2
    book = http.get("book", params={"story": names, "title": "Both", "format": "md"}).text
    assert "\n# Both\n" in book and "FIRST TALE" in book and saved(names[1]).title in book
    assert http.get("book", params={"story": str(saved(tab.name).path)}).status_code == 404
    for wrong in ({}, {"story": tab.name, "format": "json"}):
        assert http.get("book", params=wrong).status_code == 422


def test_one_story_is_open_at_a_time_and_the_library_frees_it(link, http, tab):
    http.post("leave")
    assert not is_free(tab.name), "A tab is still showing it."
    other = begin(link)
    assert "Another story" in tab.wait_for("closed")
    assert is_free(tab.name) and not is_free(other)
    assert tab.act("undo").status_code == 409
    http.post("leave")
    with Story.open(library.find(other)):
        assert "Another Duet" in http.post(f"story/{other}/open", json={}).text


def test_a_story_that_no_page_shows_is_put_away_even_in_mid_reply(fake):
    slow_down(fake)
    with serving_with(fake, patience=1) as link:
        with Tab(link, begin(link, **NO_CHILD)) as tab:
            tab.question()
            tab.answer()
            tab.act("answer", answer={"text": "Hi."})
            tab.wait_for("words")
        until(lambda: is_free(tab.name))
        assert fake.client_left.wait(30)
    assert passages(tab.name) == ["Hi."]


def test_rename_remove_and_restore(http, tab):
    http.post(f"story/{tab.name}/rename", json={"text": "Été #1?"}).raise_for_status()
    assert 'href="story/%C3%A9t%C3%A9-1/?id=' in http.get("").text
    assert "Été" in library.find(None).with_suffix(".md").read_text("utf-8")[:100]
    assert "%C3%A9" in http.get("story/été-1/download").headers["Content-Disposition"]
    http.post("story/été-1/remove").raise_for_status()
    assert library.entries() == [] and "Bring it back" in http.get("").text
    http.post("restore", json={"text": "été-1"}).raise_for_status()
    assert [entry.title for entry in library.entries()] == ["Été #1?"]


def test_a_new_story_takes_a_card_a_setting_file_and_the_language(link, http):
    settings.store("language", "French")
    card = {"name": "Ondine", "description": "A ferry pilot.", "first_mes": "Mind the step."}
    story = saved(begin(link, card=upload("card.json", json.dumps(card).encode())))
    assert "Ondine" in [who.name for who in story.header.scenario.characters]
    assert story.header.language == "French"
    scenario = 'game = "one-page"\r\ntitle = "Café"\r\npremise = "Night falls."\r\n'
    story = saved(begin(link, scenario=upload("mine.toml", scenario.encode("utf-16"))))
    assert (story.game.id, story.header.title) == ("one-page", "Café")
    refused = http.post("new", json={"card": upload("holiday.png", b"not a card")})
    assert refused.status_code == 422 and "holiday.png" in refused.text


def test_a_story_whose_model_is_gone_opens_with_another(link, http, tab):
    tab.do("model", text="none")
    assert saved(tab.name).notes.models == {}
    assert "Samantha" in tab.answer(text="Hi.")
    tab.do("model", text="fake")
    name = begin(link)
    begin(link)
    with serving(ModelOptions("openai/any", None)) as other, client(other) as keyless:
        assert "needs a key" in keyless.post(f"story/{name}/open", json={}).text
        keyless.post(f"story/{name}/partner/keep", json={"way": "none"}).raise_for_status()
        keyless.post(f"story/{name}/open", json={}).raise_for_status()
        # A model that was chosen inside a story outranks the flag.
        keyless.post(f"story/{tab.name}/open", json={}).raise_for_status()
    assert saved(tab.name).notes.models["*"].name == "fake"


def test_a_key_that_was_only_found_is_not_spent_without_a_yes(monkeypatch, fake):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-only-for-this-test")
    monkeypatch.setenv("OPENAI_BASE_URL", fake.url)
    with serving(ModelOptions(None, None)) as link, client(link) as http:
        assert http.post("new", json={}).json() == {"choose": True}
        # Nobody is asked to choose where a built-in model is there already.
        monkeypatch.setattr(setup, "is_due", lambda options: False)
        notices = http.post("new", json={}).json()["confirm"]
        assert "at your expense" in notices[0]
        assert (library.entries(), fake.headers) == ([], [])
        begin(link, agreed=notices)
        assert begin(link), "It is asked only once."


def test_a_download_is_agreed_to_and_shows_its_progress(link, monkeypatch):
    name, seen, downloaded = begin(link), Event(), Event()
    begin(link)

    def prepare(model, watcher, cancel):
        if not downloaded.is_set():
            watcher.status("Downloading", 0.25)
            assert seen.wait(30)
            downloaded.set()

    def notice(model):
        return None if downloaded.is_set() else "It takes 1 GB."

    monkeypatch.setattr(BuiltinModel, "download_notice", notice)
    monkeypatch.setattr(BuiltinModel, "prepare", prepare)
    monkeypatch.setattr("duet.session.session.Session.idle", lambda self, draft="": None)
    with serving(ModelOptions("local/tiny")) as other, Tab(other, name) as tab:
        assert "It takes 1 GB." in tab.question()
        assert "Agree to that first" in tab.act("ideas").text
        tab.act("agree")
        assert tab.wait_for("status") == {"message": "Downloading", "share": 0.25}
        seen.set()
        assert 'data-kind="turn"' in tab.question()


def test_the_draft_is_read_ahead(tab, monkeypatch):
    drafts = []
    monkeypatch.setattr(
        "duet.session.session.Session.idle", lambda self, draft="": drafts.append(draft)
    )
    tab.http.post("typing", json={"ticket": "old", "text": "Stale"})
    tab.http.post("typing", json={"ticket": tab.parts["turn"]["ticket"], "text": "I skim a"})
    until(lambda: "I skim a" in drafts)
    assert "Stale" not in drafts


@pytest.mark.parametrize("groups", [(), (Group("map", "Rooms", (Item("x", "Attic", "dusty"),)),)])
def test_a_game_with_no_drawn_board_still_plays(link, monkeypatch, groups):
    monkeypatch.setattr(StillMoment, "board", lambda self, state: Board("Now", "", groups))
    with Tab(link, begin(link)) as tab:
        assert 'value="heart"' in tab.question()
        assert ("Attic" in tab.parts["turn"]["board"]) == bool(groups)
        assert 'data-kind="scene"' in tab.answer(dream="heart")


@pytest.mark.parametrize(("game", "rows"), [("still-moment", "people"), ("one-page", "heroes")])
def test_a_premise_that_is_prepared_by_hand_keeps_what_was_typed(link, fake, game, rows):
    fake.faults = ["401"]
    with Tab(link, begin(link, game=game, premise="A ferry is late.")) as tab:
        assert "Write it myself" in tab.question()
        assert "unknown" not in tab.do("take-over")
        tab.answer(title="The Crossing", **{rows: [{"name": "Ines"}, {"name": "Piet"}]})
    story = saved(tab.name)
    state = story.head.state
    prepared = state.quest if game == "one-page" else state.scenario
    assert (story.title, prepared.characters[0].name) == ("The Crossing", "Ines")
    assert "unknown" not in story.path.read_text("utf-8")
