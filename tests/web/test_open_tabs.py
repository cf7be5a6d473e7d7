"""An edit that is left open never brings back words that have since been changed or veiled."""

from playwright.sync_api import expect
from web.browsing import asked, button, enter, visit, write
from web.harness import passages, saved

from duet.session import controls


def change(page, words, how):
    page.locator("#steps .prose", has_text=words).locator(".change").click()
    page.locator("#panel").get_by_role("button", name=how).click()


def test_a_veil_closes_an_edit_in_another_tab_and_its_draft_is_gone(context, page, link):
    name = visit(page, link)
    while asked(page) != "scene":
        enter(page)
    page.fill("#ask textarea", "((one moment))")
    page.keyboard.press("Enter")
    expect(page.locator("#steps")).to_contain_text("one moment")
    expect(page.locator("#ask textarea")).to_have_value("")
    write(page, "A wasp lands.")
    other = context.new_page()
    other.goto(page.url)
    change(other, "A wasp lands.", "Edit")
    other.fill("#panel textarea", "A wasp lands, and stings.")

    change(page, "A wasp lands.", "Veil")
    button(page, "Veil it").click()
    expect(other.locator("#panel")).to_be_hidden()
    other.locator("#steps .veiled button").click()
    other.locator("#panel").get_by_role("button", name="Edit").click()
    expect(other.locator("#panel textarea")).to_have_value("")
    assert "wasp" not in other.content() and passages(name)[0] == ""


def test_an_edit_begun_before_a_veil_is_refused(tab):
    tab.answer(text="A wasp lands. ((sorry))")
    step = saved(tab.name).passages[0].step.id
    version = controls.version("A wasp lands.")
    assert version in tab.http.get(f"panel/edit/{step}").text
    tab.do("veil", step=step)
    refused = tab.act("edit", step=step, text="A wasp lands twice.", version=version)
    assert "changed since you began" in refused.text and passages(tab.name)[0] == ""
