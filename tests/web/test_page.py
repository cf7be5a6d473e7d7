"""The table and the library in Chromium, on a desk and on a phone."""

import re
import tomllib

import pytest
from playwright.sync_api import expect
from story.telling import new_story, play
from web.browsing import DESK, PHONE, asked, button, enter, menu, press, then, visit, write
from web.harness import client, passages, saved, until

from duet.story import library

SMALL_TARGETS = """() => [...document.querySelectorAll("button, summary, select, a[href], input")]
  .map((one) => one.closest("label") ?? one)
  .filter((one) => one.checkVisibility() && !one.closest("p a"))
  .map((one) => [one.outerHTML.slice(0, 70), one.getBoundingClientRect()])
  .filter(([_, box]) => Math.min(box.width, box.height) < 43.5).map(([html]) => html)"""
IS_UNCOVERED = """(one) => { const box = one.getBoundingClientRect();
  const top = document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
  return box.top >= 0 && box.bottom <= innerHeight && one.contains(top) }"""


@pytest.fixture(params=[DESK, PHONE], ids=["desk", "phone"])
def page(request, context):
    opened = context.new_page()
    opened.set_viewport_size(request.param)
    return opened


def in_view(page, selector):
    return until(lambda: page.locator(selector).first.evaluate(IS_UNCOVERED))


def send(page, text):
    page.keyboard.insert_text(text)
    return enter(page)


def change(page, words, how):
    passage = page.locator("#steps .prose", has_text=words)
    passage.evaluate("(one) => one.scrollIntoView()")
    passage.locator(".change").click()
    page.locator("#panel").get_by_role("button", name=how).click()


def test_a_new_story_opens_at_its_premise(page, link):
    visit(page, link, game="still-moment", model="none")
    assert asked(page) == "turn"
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    assert 0 < page.locator(".premise").bounding_box()["y"] < page.viewport_size["height"] / 2


def test_a_quest_with_no_model(page, link):
    name = visit(page, link, game="one-page", model="none", seed=5)
    assert (asked(page), enter(page)) == ("hero", "deed")
    opening = page.locator(".prose.scenario").first
    expect(opening).to_contain_text("from the scenario")
    expect(opening).to_contain_text(passages(name)[0][:40])
    assert send(page, "I look around for tracks.") == "deed"
    clue = saved(name).head.state.journal[-1].text

    assert send(page, "I attack with my sword.") == "deed"
    phone = page.viewport_size == PHONE
    left = "#glance .left .pips" if phone else "#pieces [data-item=physical]"
    assert all(in_view(page, part) for part in ("#asked", "#ask textarea", "#glance .die", left))
    assert page.evaluate(SMALL_TARGETS) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]

    menu(page, "The oracle")
    page.get_by_label("A question with").fill("Is it raining?")
    page.keyboard.press("Enter")
    expect(page.locator("#steps")).to_contain_text("The oracle, asked “Is it raining?”")
    menu(page, "The oracle")
    page.get_by_label("Dice to roll").fill("3d8")
    page.keyboard.press("Enter")
    expect(page.locator("#steps")).to_contain_text("A free roll of 3d8")
    menu(page, "The journal")
    expect(page.locator("#panel")).to_contain_text(clue)
    page.keyboard.press("Escape")
    change(page, passages(name)[2][:30], "Veil")
    button(page, "Veil it").click()
    expect(page.locator("#steps")).to_contain_text("A passage here is veiled")
    expect(page.locator("#steps")).not_to_contain_text(clue)
    menu(page, "The journal")
    expect(page.locator("#panel")).to_contain_text("People")
    expect(page.locator("#panel")).not_to_contain_text(clue)
    page.locator("#panel .entry button").first.click()
    page.fill("#panel textarea", "<b>My oldest friend</b>")
    button(page, "Save").click()
    menu(page, "The journal")
    expect(page.locator("#panel")).to_contain_text("<b>My oldest friend</b>")
    page.keyboard.press("Escape")

    # Duet takes the words, but the page is reloaded before it hears so.
    page.route("**/act*", lambda route: route.fetch(), times=1)
    page.fill("#ask textarea", "Who goes there?")
    kind = press(page, "Add to the story")
    page.reload()
    assert asked(page) == kind
    expect(page.locator("#ask textarea")).to_be_empty()
    expect(page.locator("#unsent")).to_be_empty()

    assert kind == "deed" or enter(page) == "deed"
    page.fill("#ask textarea", "I hesitate.")
    page.get_by_role("button", name="Withdraw").click()
    button(page, "Not now").click()
    assert not saved(name).head.state.results
    page.get_by_role("button", name="Withdraw").click()
    assert (press(page, "Yes, go ahead"), enter(page)) == ("interlude", "deed")
    expect(page.locator("#ask textarea")).to_be_empty()
    expect(page.locator("#unsent")).to_contain_text("I hesitate.")
    button(page, "Put it in the box").click()
    expect(page.locator("#ask textarea")).to_have_value("I hesitate.")

    menu(page, "Download")
    with page.expect_download() as download:
        page.get_by_role("link", name="The scenario alone").click()
    assert tomllib.loads(download.value.path().read_text("utf-8"))["title"] == saved(name).title


def test_a_human_gm_with_two_heroes_from_a_premise(page, link):
    premise = "The mill has stopped."
    name = visit(page, link, game="one-page", human_host=True, companions=2, premise=premise)
    expect(page.locator(".premise")).to_have_text(premise)
    asked(page)
    assert any(enter(page) == "call" for _ in range(5))
    page.get_by_role("button", name="As the GM").click()
    page.locator("#panel details[open]").get_by_label("Name").fill("thick fog")
    page.keyboard.press("Enter")
    expect(page.locator("#steps")).to_contain_text("The GM adds thick fog")
    acting = saved(name).head.state.hero.name
    expect(page.locator("#whose")).to_have_text(f"{acting}'s turn")
    if page.viewport_size == PHONE:
        button(page, "The table").click()
    expect(page.locator("#pieces [data-item=social]")).to_have_count(2)
    page.locator("#pieces button[data-item=social]").click()
    expect(page.locator("#ask").get_by_label("Attribute")).to_have_value("social")


def test_words_outlast_escape_failures_and_an_old_tab(page, link, fake):
    page.add_init_script(
        """window.speaking = [];
        SpeechSynthesisUtterance = class { constructor(text) { this.text = text } };
        speechSynthesis.getVoices = () => [{lang: "en", localService: true}];
        speechSynthesis.speak = (said) => speaking.push(said.text);
        speechSynthesis.cancel = () => speaking.splice(0);"""
    )
    name = visit(page, link, premise="Two strangers share a bench.")
    assert (asked(page), enter(page)) == ("turn", "scene")
    expect(page.locator("#whose")).to_have_text("Your turn, and your odds")
    menu(page, "Read aloud")
    write(page, "A wasp lands.")
    assert press(page, "Undo") == "scene"
    expect(page.locator("#ask textarea")).to_have_value("A wasp lands.")
    page.locator("#notices").get_by_role("button", name="Dismiss").click()
    expect(page.locator("#notices")).to_be_empty()
    press(page, "Add to the story")
    reply = passages(name)[1]
    assert page.evaluate("speaking") == [reply]

    change(page, "A wasp lands.", "Edit")
    page.fill("#panel textarea", "A moth lands.")
    page.keyboard.press("Escape")
    change(page, "A wasp lands.", "Edit")
    expect(page.locator("#panel textarea")).to_have_value("A moth lands.")
    page.keyboard.press("Escape")

    # The story moves on under an open panel, which still means the passage that it shows.
    page.locator("#tools").get_by_role("button", name="Veil").click()
    expect(page.locator("#panel")).to_contain_text(reply[:30])
    then(page, lambda: page.locator("#ask .usual").evaluate("(roll) => roll.click()"))
    later, fake.faults = passages(name)[2:], ["402"]
    button(page, "Veil it").click()
    expect(page.locator("#question")).to_contain_text("no credit left")
    expect(page.locator("#question")).not_to_contain_text("--model")
    assert passages(name) == ["A wasp lands.", "", *later]
    assert page.evaluate("speaking") == [] and reply not in page.content()
    button(page, "Try again").click()
    asked(page)
    assert passages(name)[1] not in ("", reply) and passages(name)[2:] == later
    expect(page.locator("#whose")).to_have_text("Your partner's turn, and their odds")
    last = passages(name)[-1]
    button(page, "Keep going").click()
    until(lambda: passages(name)[-1].startswith(f"{last}\n\nPassage"))
    assert in_view(page, "#asked")

    with client(link) as http:
        http.post(f"story/{name}/rename", json={"text": "Mine"}).raise_for_status()
        new_story(title=name).close()
        with page.expect_download() as download:
            page.get_by_role("link", name="Download the story").click()
        assert "A wasp lands." in download.value.path().read_text("utf-8")
        http.post("story/mine/remove").raise_for_status()
    page.get_by_role("link", name="Download the story").click()
    expect(page.locator("#error")).to_contain_text("not in the library")
    page.locator(".alert").get_by_role("button", name="Dismiss").click()
    expect(page.locator("#error")).to_be_empty()


def test_the_library_tells_stories_apart_and_keeps_its_place(page, link, tmp_path):
    for bird in ("heron", "crake", "égret", "grebe", "snipe", "coot"):
        with new_story() as story:
            play(story, 3).play({"text": f"I watch the {bird}."}, "human")
    story.path.write_bytes(story.path.read_bytes().replace(b"coot", b"co\xfft"))
    page.goto(link)
    stories = page.locator("ul.stories > li:visible")
    expect(stories.nth(1)).to_contain_text(re.compile(r"\d\d:\d\d\s+I watch the snipe"))
    page.get_by_role("textbox", name="Your story").fill("A night ferry.")
    page.get_by_label("Search").fill("EGRET")
    expect(stories).to_have_count(1)
    stories.locator("summary").click()
    stories.get_by_label("Title").fill("White wings")
    place = page.evaluate("scrollY")
    page.keyboard.press("Enter")
    expect(stories.locator("strong")).to_have_text("White wings")
    assert page.evaluate("scrollY") == place
    stories.locator("summary").click()
    button(page, "Remove").click()
    expect(page.locator("#removed li:visible")).to_contain_text("I watch the égret")
    expect(page.get_by_role("textbox", name="Your story")).to_have_value("A night ferry.")

    page.get_by_label("Search").fill("")
    expect(stories.first).not_to_contain_text("Go on")
    button(page, "Recover").click()
    expect(page.locator("#notices")).to_contain_text("A copy with 4 steps")
    expect(stories.first).to_contain_text("(recovered)")

    page.get_by_text("More choices").click()
    assert page.evaluate(SMALL_TARGETS) == []
    (large := tmp_path / "large.toml").write_bytes(b"#" * (2**20 + 1))
    page.get_by_label("A scenario from a file").set_input_files(large)
    expect(page.locator("#error")).to_contain_text("larger than 1 MB")
    card = {
        "name": "o.json",
        "mimeType": "text/plain",
        "buffer": b'{"name": "O", "first_mes": "Hi"}',
    }
    page.get_by_label("A character card").set_input_files(card)
    page.get_by_role("textbox", name="Model").fill("none")
    expect(page.locator("#partner")).to_contain_text("No model")
    button(page, "Begin").click()
    expect(page.get_by_role("dialog")).to_contain_text("will not play the card's character")
    button(page, "Not now").click()
    page.get_by_role("button", name="Clear the choice of card").click()
    button(page, "Begin").click()
    expect(page.locator(".premise")).to_contain_text("A night ferry.")
    assert len(library.entries()) == 7
