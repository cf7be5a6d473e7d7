"""Cards, lorebooks and the player's own characters, on the page."""

import base64

from scenarios.making import book, card
from web.harness import begin, saved


def upload(file):
    return {"name": file[0], "content": base64.b64encode(file[1]).decode()}


def cast_of(link, **wanted):
    scenario = saved(begin(link, **wanted)).header.scenario
    return scenario, [who.name for who in scenario.characters]


def test_the_form_takes_cards_lorebooks_and_a_greeting(link):
    vey = upload(card("Vey", scenario="A dome.", first_mes="One.", alternate_greetings=["Two."]))
    lore = [upload(book({"keys": ["dome"], "content": "It leaks."}))]
    wanted = {"card": [upload(card("Ola")), vey], "lore": lore, "greeting": "2", "bundled": "pond"}
    scenario, names = cast_of(link, **wanted)
    assert (names, scenario.premise, scenario.first_day) == (
        ["Ola", "Vey"],
        "A dome.",
        "Vey: “Two.”",
    )
    assert scenario.lore[0].text == "It leaks."
    assert cast_of(link, card=[vey], card_scenario="false")[1] == ["Jason", "Vey"]
    assert cast_of(link, card=[vey], bundled="laundry")[1] == ["Ruth", "Vey"]


def test_a_character_is_kept_played_and_removed(link, http):
    sheet = {"name": "Ina", "description": "A <i>diver</i>.", "pronouns": ""}
    http.post("characters/keep", json=sheet).raise_for_status()
    again = http.post("characters/keep", json=sheet | {"description": "", "new": "true"})
    assert again.status_code == 422 and "already" in again.text
    page = http.get("").text
    assert '<option value="ina">Ina' in page and "A &lt;i&gt;diver" in page
    assert cast_of(link, own="ina", bundled="laundry")[1] == ["Ina", "Idris"]
    assert cast_of(link, own_card=upload(card("Ola")), bundled="laundry")[1] == ["Ola", "Idris"]
    http.post("characters/remove", json={"name": "ina"}).raise_for_status()
    refused = http.post("new", json={"own": "ina"})
    assert refused.status_code == 422 and "no character called" in refused.text


def test_letters_that_were_guessed_are_shown_before_the_story_begins(link, http):
    name, content = card("Søren")
    wanted = {"own_card": upload((name, content.decode().encode("cp1252"))), "bundled": "laundry"}
    (doubt,) = http.post("new", json=wanted).json()["confirm"]
    assert "Windows-1252, with the letters ø" in doubt
    assert cast_of(link, **wanted, agreed=[doubt])[1] == ["Søren", "Idris"]
