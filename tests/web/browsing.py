"""A player's hands on the page, in the system's Chromium."""

import shutil

from playwright.sync_api import expect
from web.harness import begin

NAMES = ("chromium", "chromium-browser", "google-chrome")
CHROMIUM = next(filter(None, map(shutil.which, NAMES)), None)
expect.set_options(timeout=30_000)
PHONE = {"width": 390, "height": 800}
DESK = {"width": 1280, "height": 800}


def visit(page, link, **wanted):
    name = begin(link, **wanted)
    page.goto(f"{link}story/{name}/")
    return name


def asked(page):
    return page.wait_for_selector("#ask, .the-end").get_attribute("data-kind")


def then(page, act):
    """Does something that answers the question, and gives the kind of the next."""
    before = page.wait_for_selector("#ask")
    act()
    before.wait_for_element_state("hidden")
    return asked(page)


def enter(page):
    return then(page, lambda: page.keyboard.press("Enter"))


def press(page, name):
    return then(page, page.get_by_role("button", name=name).first.click)


def write(page, text):
    page.fill("#ask textarea", text)
    return press(page, "Add to the story")


def finish_by_keyboard(page):
    assert any(enter(page) is None for _ in range(40))
    expect(page.get_by_role("heading", name="The end")).to_be_visible()


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def menu(page, name):
    button(page, "More").click()
    page.get_by_role("button", name=name).click()
