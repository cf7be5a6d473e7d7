"""The library finds, binds and keeps just what the player meant."""

import html
import re

from playwright.sync_api import expect
from story.telling import new_story, play
from web.browsing import PHONE, asked, button, then, visit, write
from web.harness import Tab, begin, saved

from duet.scenarios import own
from duet.story import library


def finished(**more):
    with new_story(turns=2, **more) as story:
        play(story)
    return story


def keys_to_bind(http):
    return list(map(html.unescape, re.findall(r'name="story" value="(.*?)"', http.get("").text)))


def test_search_finds_an_early_passage_until_it_is_veiled(tab, http):
    tab.answer(text="I think of Zoë Quillfeather.")
    step = saved(tab.name).passages[0].step.id
    tab.answer(move="write", text="I sit down.")
    finished()
    (key,) = http.post("search", json={"text": "quillfeather ZOE"}).json()
    assert key.startswith(f"{tab.name}/")
    tab.do("veil", step=step)
    assert http.post("search", json={"text": "quillfeather"}).json() == []


def test_a_ticked_story_is_bound_though_its_name_has_passed_to_another(link, http):
    finished()
    name = begin(link, model="none")
    first, second = keys_to_bind(http)
    http.post(f"story/{name}/rename", json={"text": "Ticked"}).raise_for_status()
    assert begin(link, model="none") == name
    book = http.get("book", params={"story": [second, first], "format": "md"})
    assert book.headers["Content-Disposition"].endswith("''ticked-and-other-stories.md")


def test_a_ready_story_that_is_chosen_wins_over_a_premise_left_in_its_box(link):
    assert saved(begin(link, premise="Not this.", bundled="pond")).title == "The Hidden Pond"


def test_the_last_turn_s_dice_are_not_shown_as_this_one_s(link):
    with Tab(link, begin(link, model="none")) as tab:
        tab.question()
        while "last-roll" not in tab.parts["turn"]["glance"]:
            tab.answer()
        turn = tab.parts["turn"]["progress"]
        while tab.parts["turn"]["progress"] == turn or "data-pick" in tab.parts["turn"]["board"]:
            tab.answer()
        assert "last-roll" not in tab.parts["turn"]["glance"]


def test_no_form_loses_what_was_typed_and_no_failure_is_silent(page, link):
    own.keep(own.Sheet(name="Ada"))
    stories = finished(id="one"), finished(id="two")
    page.set_viewport_size(PHONE)
    page.goto(link)
    for name in ("Your characters", "Make a new one", "Bind several"):
        page.locator("summary", has_text=name).click()
    page.get_by_label("Name", exact=True).fill("Bea")
    page.get_by_role("button", name="earlier").last.click()
    page.locator("summary", has_text="Ada").click()
    button(page, "Remove ada").click()
    button(page, "Yes, go ahead").click()
    button(page, "Bring back ada").click()
    expect(page.locator("summary", has_text="Ada")).to_be_visible()
    expect(page.get_by_label("Name", exact=True)).to_have_value("Bea")
    expect(page.locator("#bind [name=story]").first).to_have_attribute("data-id", "two")

    library.remove(stories[0].path)
    button(page, "Download the book").click()
    expect(page.locator("#error")).to_contain_text("is not in the library")

    page.locator("[name=turns]").evaluate("turns => turns.value = 0")
    button(page, "Begin").click()
    expect(page.locator("[name=turns]")).to_be_focused()


WORDS_IN_TROUBLE = """([words, others]) => [...document.querySelectorAll(words)].flatMap((part) => {
  const [text, range] = [part.firstChild, document.createRange()];
  const beside = [...part.parentElement.querySelectorAll(others)];
  const near = beside.map((one) => one.getBoundingClientRect());
  return [...(text?.data ?? "").matchAll(/\\w+/g)].filter(({ 0: word, index }) => {
    range.setStart(text, index);
    range.setEnd(text, index + word.length);
    const [box, ...broken] = range.getClientRects();
    const under = (o) => box.right > o.left && box.top < o.bottom && box.bottom > o.top;
    return broken.length || (box && near.some(under));
  }).map(String);
})"""


def test_on_a_phone_no_word_is_broken_or_runs_under_a_button(page, link):
    own.keep(own.Sheet(name="Wilhelmina de la Tour of the Old Harbour", age="40"))
    page.set_viewport_size(PHONE)
    visit(page, link, own=next(iter(own.kept())), bundled="laundry", model="none")
    while asked(page) != "scene":
        then(page, page.locator("#ask .usual").click)
    write(page, "I sit.")
    page.locator("#fold").evaluate("fold => fold.ariaExpanded = true")
    expect(page.locator(".card .name", has_text="understanding")).to_be_visible()
    assert page.evaluate(WORDS_IN_TROUBLE, [".prose > .voice, .card .name", ".change"]) == []
