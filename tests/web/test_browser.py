"""Whole games in the system's Chromium, as a player would play them."""

import re

import pytest
from playwright.sync_api import expect
from web.browsing import PHONE, asked, enter, finish_by_keyboard, menu, press, then, visit, write
from web.harness import Tab, begin, is_free, passages, saved, until

from duet.home import settings
from duet.story import library, verify


def test_the_scene_comes_first_and_words_alone_begin_a_turn(page, link, fake):
    name = visit(page, link)
    assert asked(page) == "turn"
    expect(page.locator("#steps")).to_contain_text("It is too hot for birds.")
    assert write(page, "go away") == "more" and passages(name)[0] == "go away"
    expect(page.locator("#unsent")).to_be_empty()
    assert press(page, "Undo") == "turn"
    expect(page.locator("#ask textarea")).to_have_value("go away")
    page.locator("#pieces [data-item=soul]").click()
    press(page, "Add to the story")
    expect(page.locator("#asked")).to_contain_text("Hide your soul")
    assert press(page, "Change the Dream") == "dream"
    then(page, page.locator("#pieces [data-item=heart]").click)
    expect(page.locator("#asked")).to_contain_text("Reveal your heart")


def test_a_still_moment_with_a_reload_a_stale_tab_and_an_undo(context, page, link, fake):
    page.goto(link)
    page.get_by_role(
        "radio", name="The All-Night Laundry"
    ).check()  # With a child, nothing streams.
    page.get_by_text("More choices").click()
    page.get_by_label("End after").fill("2")
    page.get_by_label("Seed").fill("4")
    page.get_by_role("button", name="Begin").dblclick()
    assert asked(page) == "turn"
    page.get_by_role("button", name="Hide your soul").click()
    expect(page.get_by_label("Which Dream", exact=False).last).to_have_value("soul")
    assert then(page, page.get_by_role("button", name="Go on").dblclick) == "scene"
    name = page.url.split("/")[-2]
    assert name == "the-all-night-laundry" and passages(name) == []

    # This tab's connection is cut, so it keeps showing a question that has been answered.
    stale = context.new_page()
    stale.add_init_script(
        """EventSource = class extends EventSource {
          constructor(path) { super(path); window.feed = this } }"""
    )
    stale.goto(page.url)
    assert asked(stale) == "scene"
    stale.evaluate("feed.close()")

    page.keyboard.type("I skim a <b>stone</b>.")
    page.reload()
    expect(page.locator("#ask textarea")).to_have_value("I skim a <b>stone</b>.")
    reply = " ".join(f"She counts ripple {n}." for n in range(30))
    fake.reply, fake.chunk_delay = lambda body: reply, 0.15
    page.keyboard.press("Enter")
    expect(page.locator("#live")).to_contain_text("She counts")
    page.reload()
    expect(page.locator("#live")).to_contain_text("She counts ripple 0.")
    fake.reply, fake.chunk_delay = fake.default_reply, 0
    assert asked(page) == "more" and len(fake.requests) == 1
    expect(page.locator("#ask textarea")).to_be_empty()
    expect(page.locator("#steps")).to_contain_text("I skim a <b>stone</b>.")

    stale.fill("#ask textarea", "Too late.")
    stale.get_by_role("button", name="Add to the story").click()
    expect(stale.locator("#error")).to_contain_text("moved on")
    expect(stale.locator("#ask textarea")).to_have_value("Too late.")
    stale.fill("#ask textarea", "")
    stale.close()

    then(page, page.locator("#pieces [data-item=abandon]").click)
    expect(page.locator("[data-item=abandon]")).to_have_attribute("data-state", "face-down")
    assert press(page, "Undo") == "more"
    expect(page.locator("[data-item=abandon]")).to_have_attribute("data-state", "upright")
    press(page, "Roll")
    faces = next(beat.faces for node in saved(name).branch for beat in node.beats if beat.faces)
    expect(page.locator(".dice").first.locator("circle")).to_have_count(sum(faces))
    finish_by_keyboard(page)
    assert "Too late." not in passages(name)
    assert verify.verify(saved(name).path).branches == 2

    page.get_by_role("button", name="Keep a copy").click()
    with page.expect_download() as download:
        page.locator("#panel").get_by_role("button", name="Download").click()
    assert "I skim a &lt;b&gt;stone" in download.value.path().read_text("utf-8")
    page.keyboard.press("Escape")
    page.get_by_role("link", name="Library").click()
    expect(page.locator(".stories")).to_contain_text("Finished")
    until(lambda: is_free(name))


def test_a_one_page_adventure_on_a_phone(page, link, fake):
    settings.store("ask_everything", "yes")
    page.set_viewport_size(PHONE)
    name = visit(page, link, game="one-page", turns=2, typed_dice=True)
    assert asked(page) == "dice"
    assert enter(page) == "hero"
    assert press(page, "Make your own") == "character"
    page.get_by_role("textbox", name="Name").fill("Wren")
    page.keyboard.press("Enter")
    expect(page.get_by_role("textbox", name="Name")).not_to_be_focused()
    page.get_by_label("she", exact=True).check()
    page.get_by_label("Item or skill").nth(1).fill("a long rope")
    page.reload()
    if press(page, "Go on") == "setup":  # The fake GM's scene broke the rules.
        enter(page)
    (hero,) = saved(name).head.state.heroes
    assert (hero.name, hero.character.pronoun, hero.character.gear) == (
        "Wren",
        "she",
        ("a long rope",),
    )
    if write(page, "I leap the gap.") == "deed":
        press(page, "Roll for what you just said")
    page.get_by_role("button", name="The table").click()
    page.locator("[data-item=mental]").click()
    page.get_by_label("Target").select_option("none")
    page.get_by_label("A step").check()  # A move for the goal leaves nothing to spend on.
    assert press(page, "Roll") == "dice"
    page.get_by_label("What came up").fill("11")
    page.keyboard.press("Enter")
    expect(page.locator("#error")).to_contain_text("from 1 to 10")
    page.get_by_label("What came up").fill("10")
    assert enter(page) == "spend"
    expect(page.locator("#steps")).to_contain_text("Wren tries Mental")
    page.get_by_role("button", name="The table").click()
    state = saved(name).head.state
    owed = state.barring[0].id  # The fake GM may have left the first one behind.
    then(page, page.locator(f"[data-item={owed}]").click)
    expect(page.locator(f"[data-item={owed}] .full")).to_have_count(1)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    finish_by_keyboard(page)
    assert saved(name).finished


def test_panels_reading_aloud_and_a_long_story(page, link, fake):
    page.add_init_script(
        """window.spoken = [];
        SpeechSynthesisUtterance = class { constructor(text) { this.text = text } };
        speechSynthesis.getVoices = () => [
          {lang: "en-US", name: "remote", default: true},
          {lang: "en", name: "own", localService: true}];
        speechSynthesis.speak = (said) => spoken.push([said.voice.name, said.text]);"""
    )
    with Tab(link, begin(link, model="none", turns=60)) as tab:
        tab.question()
        while "Turn 31" not in tab.parts["turn"]["progress"]:
            tab.answer(card="stop")  # Using cards would end the story early.
        tab.answer()
        tab.do("model", text="fake")
    begin(link)  # The long story is put away, and so is drawn anew.
    page.goto(f"{link}story/{tab.name}/")
    asked(page)
    expect(page.locator("#steps")).to_contain_text("Turn 31")
    expect(page.locator("#steps")).not_to_contain_text("Turn 1:")
    page.get_by_role("button", name="from its beginning").click()
    expect(page.locator("#steps")).to_contain_text("Turn 1:")

    menu(page, "Read aloud")
    write(page, "Good morning.")
    assert page.evaluate("spoken.at(-1)") == ["own", passages(tab.name)[-1]]
    expect(page.locator("#said")).to_contain_text(passages(tab.name)[-1])
    menu(page, "Facts and limits")
    page.get_by_label("A new fact").fill("The dog is Biscuit.")
    page.keyboard.press("Enter")
    expect(page.locator("#panel .entry")).to_contain_text("Biscuit")
    page.keyboard.press("Escape")
    page.locator("#tools").get_by_role("button", name="Edit").click()
    page.fill("#panel textarea", " ")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#panel .error")).to_contain_text("empty")
    page.fill("#panel textarea", "She waves.")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#steps .prose").last).to_have_text(re.compile(r"edited\s+She waves"))


def test_the_library_asks_first_and_keeps_stories(page, link, monkeypatch):
    monkeypatch.setattr("duet.llm.server.ServerModel.spend_notice", lambda self: "It costs money.")
    page.goto(link)
    page.get_by_role("radio", name="One Page Game").check()
    page.get_by_role("textbox", name="Your story").fill("The mill has stopped.")
    page.get_by_text("More choices").click()
    card = {"name": "card.json", "mimeType": "application/json", "buffer": b'{"name": "Ondine"}'}
    page.get_by_label("A character card").set_input_files(card)
    for reply in ("Not now", "Yes, go ahead"):
        assert library.entries() == []
        page.get_by_role("button", name="Begin").click()
        expect(page.get_by_role("dialog")).to_contain_text("It costs money.")
        page.get_by_role("button", name=reply).click()
    expect(page.locator(".premise")).to_contain_text("The mill has stopped.")
    assert "Ondine" in [who.name for who in saved(None).header.scenario.characters]
    page.go_back()
    page.get_by_text("Rename or remove").click()
    page.get_by_role("button", name="Remove").click()
    page.get_by_text("Removed stories").click()
    page.get_by_role("button", name="Bring it back").click()
    expect(page.locator("a.story")).to_have_attribute("href", re.compile("the-mill"))


def test_axe_finds_nothing_serious(page, link):
    axe = pytest.importorskip(
        "axe_playwright_python.sync_playwright", reason="axe-core comes with the dev extra."
    ).Axe()

    def check(scheme):
        page.emulate_media(color_scheme=scheme)
        found = axe.run(page).response["violations"]
        serious = [fault for fault in found if fault["impact"] in ("serious", "critical")]
        assert [(f["id"], [node["html"] for node in f["nodes"]]) for f in serious] == []

    visit(page, link)
    asked(page)
    while enter(page) != "turn" or not page.locator(".die").count():
        pass
    check("light")
    check("dark")
    page.get_by_role("button", name="Retell").click()
    page.wait_for_selector("dialog[open]")
    check("dark")
    visit(page, link, game="one-page")
    asked(page)
    while enter(page) and not page.locator(".die").count():
        pass
    check("dark")
    page.set_viewport_size(PHONE)
    page.get_by_role("button", name="The table").click()
    check("light")
    page.goto(link)
    for folded in ("More choices", "Settings", "Bind several"):
        page.locator("summary", has_text=folded).click()
    check("light")
    page.get_by_role("button", name="Choose your partner").click()
    expect(page.get_by_label("Its address")).to_be_visible()
    check("dark")
