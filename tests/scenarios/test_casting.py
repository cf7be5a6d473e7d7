"""Who sits where, and whose scenario it is."""

import re

import pytest
from partner.playing import Scripted, play, text_of
from scenarios.making import BUS, card, planned

from duet.core.errors import UsageError
from duet.story import reading

DOME = "{{char}} and {{user}} are snowed in under a dome."
VEY = card("Vey", scenario=DOME, first_mes='*{{char}} looks up.* "Shut the hatch."\n![](a.png)')
OLA = card("Ola", "{{char}} owes {{user}} a coat.")
INA = ("ina.yaml", b"name: Ina\ndescription: '{{user}} dives.'\nage: 31")
POND = "(?i)jason|samantha|pond|summer|cottage"


def names(scenario):
    return [who.name for who in scenario.characters]


@pytest.mark.parametrize("small", [False, True])
def test_a_cards_own_scenario_is_the_whole_premise_and_its_greeting_opens_the_story(sit, small):
    session = sit(model := Scripted(small=small), cards=[VEY], turns=2)
    play(session)
    story = session.story
    shown = "\n".join(beat.text for beat in reading.beats(story))
    assert story.scenario.premise == "Vey and Robin are snowed in under a dome."
    assert '*Vey looks up.* "Shut the hatch."' in shown and "a.png" not in shown
    assert "snowed in" in text_of(model.narrations[0]) and "Nothing sexual" in model.sent_since()
    assert not re.findall(POND, shown + model.sent_since())
    assert "You are Robin" in session.notices[0] and story.finished


@pytest.mark.parametrize(
    "chosen",
    [
        {"scenario": "pond"},
        {"options": {"keep": "jason"}},
        {"card_scenario": False},
        {"premise": "Two wait."},
        {"game": "one-page"},
    ],
)
def test_a_cards_scenario_is_left_out_of_another_and_the_player_is_told(chosen):
    scenario, told = planned(cards=[VEY], **chosen)
    assert "snowed in" not in scenario.model_dump_json()
    assert "left out its own scenario and greeting" in told and "begin from them" in told


def test_a_greeting_is_the_premise_if_it_sets_a_scene_or_is_asked_for():
    scene = "Rain drums on the tin roof of the ferry hut. " * 4
    hello = card(first_mes="Hello.", alternate_greetings=[scene])
    usual, told = planned(cards=[hello])
    assert names(usual) == ["Jason", "Zed"] and "1 other greeting (you can choose" in told
    assert planned(cards=[hello], greeting=2)[0].premise == scene.strip()
    assert planned(cards=[hello], card_scenario=True)[0].premise == "Zed: “Hello.”"


def test_a_quest_is_made_from_a_cards_scenario_when_that_is_asked_for():
    quest, _ = planned(game="one-page", cards=[VEY], own=INA, card_scenario=True)
    assert quest.prepare and quest.premise.startswith("Vey and Ina are snowed in")
    assert names(quest)[:2] == ["Ina", "Vey"] and quest.title == "Ina and Vey"


def test_two_cards_are_both_characters_and_each_is_the_others_user():
    scenario, _ = planned(scenario=BUS, cards=[OLA, card("Uri", "{{char}} lent it to {{user}}.")])
    assert scenario.premise == "Ola waits for the last bus. Uri waits too."
    assert [who.about for who in scenario.characters] == [
        "Ola owes Uri a coat.",
        "Uri lent it to Ola.",
    ]


def test_cards_may_swap_the_scenarios_names():
    scenario, _ = planned(scenario=BUS, cards=[card("Ben"), card("Ada")])
    assert scenario.premise == "Ben waits for the last bus. Ada waits too."
    assert [who.id for who in scenario.characters] == ["ben", "ada"]


@pytest.mark.parametrize("quest", [{"scenario": "dragon"}, {"premise": "Rob a comet."}])
def test_cards_are_a_party_behind_the_players_own_hero(sit, quest):
    plan = {"game": "one-page", "cards": [OLA, VEY], "own": INA, "turns": 1}
    session = sit(Scripted(), **plan, **quest)
    play(session)
    story = session.story
    cast = story.game.cast(story.head.state)
    assert [who.name for who in cast] == ["Ina", "Ola", "Vey"]
    assert [who.about for who in cast[:2]] == ["Ina dives. Age: 31.", "Ola owes Ina a coat."]
    assert [story.header.seats[seat] for seat in ("p1", "p2", "p3")] == ["human", *["partner"] * 2]


def test_the_players_own_character_keeps_the_first_seat_through_a_prepared_premise(sit):
    session = sit(Scripted(), premise="Two wait.", own=("ina.yaml", b"name: Ina"), turns=1)
    play(session)
    assert names(session.story.scenario)[0] == "Ina"
    assert session.story.header.options == {"keep": "ina"}


@pytest.mark.parametrize("name", ["pond", "laundry", "lighthouse", "starship"])
def test_a_bundled_story_with_a_card_plays_to_its_end_and_never_shows_who_left(sit, name):
    old = planned(scenario=name)[0].characters[1]
    session = sit(model := Scripted(small=True), scenario=name, cards=[OLA], people=0, turns=6)
    play(session)
    shown = "\n".join(beat.text for beat in reading.beats(session.story))
    assert session.story.finished and old.name not in shown + model.sent_since()
    assert any(node.step.answer.get("prepared") for node in session.story.passages)


@pytest.mark.parametrize(
    ("plan", "words"),
    [
        ({"cards": [OLA, VEY, card()]}, "has 2 characters, and you have brought 3"),
        ({"cards": [OLA, VEY], "own": INA}, "you have brought 3"),
        ({"cards": [OLA, OLA], "game": "one-page"}, "both called Ola"),
        ({"cards": [card(f"N{n}") for n in range(6)], "game": "one-page"}, "at most 6"),
        ({"cards": [VEY], "greeting": 2}, "no greeting 2: the card has 1"),
        ({"cards": [OLA], "card_scenario": True}, "No card here has a scenario"),
        ({"cards": [VEY], "card_scenario": True, "scenario": "pond"}, "not both"),
        ({"card_scenario": True}, "no card"),
        ({"own": INA, "game": "one-page", "human_gm": True}, "you are the GM"),
    ],
)
def test_what_cannot_be_seated_is_refused(plan, words):
    with pytest.raises(UsageError, match=words):
        planned(**plan)


def test_a_name_is_the_same_with_either_apostrophe():
    with pytest.raises(UsageError, match="both called O'Dea"):
        planned(cards=[card("O'Dea"), card("O’DEA")], game="one-page")
