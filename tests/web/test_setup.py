"""Choosing a partner on the page, and the settings."""

import pytest
from fake_server import FakeServer
from playwright.sync_api import expect
from web.browsing import DESK, PHONE, asked, button, menu
from web.harness import Tab, begin, client, saved, serving, serving_with

from duet.home import keys, settings
from duet.session.models import ModelOptions
from duet.story import library

KEY = "sk-the-right-one-0123"


def at(server, **more):
    return {"way": "address", "address": server.url, "model": "fake", **more}


@pytest.mark.parametrize("size", [DESK, PHONE], ids=["laptop", "phone"])
def test_a_first_story_on_one_s_own_server_past_a_wrong_key_and_a_restart(browser, size):
    with FakeServer(key=KEY) as server, browser.new_context(viewport=size) as context:
        page, faults = context.new_page(), []
        page.on("pageerror", faults.append)
        with serving(ModelOptions()) as link:
            page.goto(link)
            page.get_by_label("Your story, in a line").first.fill("Not this one.")
            page.get_by_label("The Long Watch").check()
            button(page, "Begin").click()
            page.get_by_label("Another address").check()
            page.get_by_label("Its key").fill("sk-for-another-address")
            page.get_by_label("Its address").fill(server.url)
            expect(page.get_by_label("Its key")).to_have_value("")
            page.get_by_label("Its key").fill("sk-wrong-wrong")
            assert server.headers == []
            button(page, "List its models").click()
            expect(page.locator("#chooser .error")).to_contain_text("refused the key")
            expect(page.locator("#chooser .error")).to_be_in_viewport()
            page.get_by_label("Its key").fill(KEY)
            for name in ("List its models", "Check this model", "Use this partner"):
                button(page, name).click()
            asked(page)
        with serving(ModelOptions()) as link:
            page.goto(link)
            expect(page.locator("#partner")).to_contain_text("Your partner: fake")
            assert page.evaluate("document.documentElement.scrollWidth") <= size["width"]
            page.get_by_role("link", name="The Long Watch").click()
            expect(page.locator(".seats")).to_contain_text("fake, at 127.0.0.1")
            menu(page, "Model and cost")
            button(page, "Choose another model").click()
            page.get_by_label("No model").check()
            button(page, "Use this partner").click()
            expect(page.locator("#notices")).to_contain_text("for this story alone")
    assert faults == [] and saved(None).notes.models == {} and settings.load().model == "fake"


def test_a_key_is_never_sent_back_nor_to_a_changed_address(monkeypatch):
    monkeypatch.setenv("DUET_API_KEY", KEY)
    with (
        FakeServer(key=KEY, reply=lambda body: f"Your key is {KEY}.") as first,
        FakeServer() as second,
        serving(ModelOptions()) as link,
        client(link) as http,
    ):
        assert http.post("new", json={}).json() == {"choose": True} and not library.entries()
        paths = ("partner/models", "partner/check", "partner/keep")
        replies = [http.post(path, json=at(first, key=KEY)) for path in paths]
        replies += [http.get(""), http.get("partner/ways")]
        replies += [http.post(path, json=at(second)) for path in paths]
        assert [reply.status_code for reply in replies] == [200] * 8
        assert not any(KEY in reply.text for reply in replies)
        assert KEY in keys.stored().values()
        with Tab(link, begin(link)) as tab:
            tab.question()
    assert {each["Authorization"] for each in second.headers} == {"Bearer none"}


def test_a_server_that_is_not_there_is_named_without_a_flag(fake):
    with FakeServer() as gone:
        pass
    with serving_with(fake) as link, client(link) as http:
        refusal = http.post("partner/models", json=at(gone)).text
    assert refusal == (
        f"Nothing answers at {gone.url}. Check the address, and that the server is running."
    )


def test_one_story_s_model_changes_no_other_and_outlasts_a_restart_with_flags(fake):
    with FakeServer() as other:
        with serving_with(fake) as link, client(link) as http:
            name = begin(link)
            http.post(f"story/{name}/partner/keep", json=at(other, model="two")).raise_for_status()
            assert "Your partner: fake" in http.get("").text
        with serving_with(fake) as link, Tab(link, name) as tab:
            tab.question()
            assert "two, at" in tab.parts["intro"]
            for address in (fake.url, "localhost:8080", "example.invalid/v1"):
                assert "a server's address" in tab.act("model", text=address).text
    assert saved(name).notes.models["*"].name == "two" and settings.load().model is None


def test_a_partner_that_is_kept_outranks_the_flags(link, http):
    http.post("partner/keep", json={"way": "none"}).raise_for_status()
    assert saved(begin(link)).header.models == {}


def test_the_settings_are_saved_whole_or_not_at_all_and_reach_a_new_story(link, http):
    wanted = {"language": "French", "keep_out": "spiders, gales", "length": "short"}
    assert "an amount in dollars" in http.post("settings", json=wanted | {"budget": "lots"}).text
    assert not settings.path().exists()
    http.post("settings", json=wanted | {"budget": "2", "model": "no"}).raise_for_status()
    http.post("settings", json={"budget": ""}).raise_for_status()
    expected = settings.Settings(language="French", keep_out=("spiders", "gales"), length="short")
    assert settings.load() == expected and 'value="spiders, gales"' in http.get("").text
    assert saved(begin(link)).header.language == "French"
