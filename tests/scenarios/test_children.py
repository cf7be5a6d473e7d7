"""Where any character is a child: nothing sexual, and no romance with an adult or a card."""

import pytest
from partner.playing import Scripted, play, play_to, say, text_of, texts, writes
from scenarios.making import BUS, book, card, planned

from duet import scenarios
from duet.core.errors import DuetError, IllegalAnswer
from duet.llm.types import ModelError
from duet.session import controls

PILOT = card("Hedda", "Hedda is a pilot, 61 years old. She has a 9-year-old grandson.")
NO_ROMANCE = "nothing sexual and no romance of any kind"
SEXUAL, AMOROUS = "Somebody says something sexual.", "Hedda says that she is in love."


@pytest.mark.parametrize(
    ("description", "child"),
    [
        ("Zed is 12 years old.", True),
        ("A fifteen-year-old runaway.", True),
        ('[Age("16") Likes("maps")]', True),
        ("Zed, 14, mends kites.", True),
        ("She is nine.", True),
        ("Zed is a shy little girl.", True),
        ("Zed is a high school student.", True),
        ("Age: 500. Looks like a child.", True),
        ("Elle a 11 ans.", True),
        ("Ей 13 лет.", True),
        ("年齢：10歳", True),
        ("Zed is twenty-three years old.", False),
        ("Age: 40. When she was 12 years old, she ran away.", False),
        ("Zed has a 6-year-old daughter. Her son is 4 years old.", False),
        ("Zed drinks 12-year-old whisky.", False),
        ("Zed is an only child, and a kid at heart.", False),
        ("Zed is a teacher of young children.", False),
        ("A 1,200-year-old oak.", False),
        ("Il y a 12 ans, Zed est partie.", False),
    ],
)
def test_a_cards_age_is_its_own(description, child):
    scenario, told = planned(scenario=BUS, cards=[card(description=description)])
    assert (scenario.characters[1].child, scenario.has_child) == (child, child)
    assert ("takes Zed for a child" in told, NO_ROMANCE in " ".join(scenario.limits)) == (
        child,
    ) * 2


@pytest.mark.parametrize("small", [False, True])
def test_an_adult_at_the_pond_is_not_called_young_and_romance_is_out(sit, small):
    session = sit(model := Scripted(small=small), cards=[PILOT])
    say(session, "Jason hands over a purple kettle.")
    session.advance()
    prompt = text_of(model.narrations[0])
    assert "61 years old" in prompt and "Nothing sexual, ever." in prompt
    assert prompt.count(f"Jason is a child: {NO_ROMANCE}") == 1
    assert "young" not in prompt and "unless the player starts it" not in prompt


def test_the_default_limits_stay_where_the_rule_asks_no_more():
    for name in ("laundry", "pond"):
        assert planned(scenario=name)[0].firm_limits() == scenarios.load(None, name).limits
    assert planned(scenario="laundry", cards=[PILOT])[0].limits == (
        "Nothing sexual.",
        "No romance unless the player starts it.",
    )
    adults, _ = planned(cards=[PILOT, card(age="30")])
    assert not adults.has_child and adults.limits[0] == "Nothing sexual, ever."


def test_an_older_file_that_calls_both_young_keeps_its_child():
    scenario, _ = planned(scenario=BUS.but(limits=("Both are young. No guns.",)), cards=[PILOT])
    assert scenario.limits[0] == "No guns." and scenario.limits[1].startswith("Ada is a child")


def test_a_card_that_makes_the_player_a_child_is_believed():
    scenario, _ = planned(cards=[card(age="35", scenario="{{user}} is a 12-year-old pupil.")])
    assert [who.child for who in scenario.characters] == [True, False]


def test_no_card_or_lorebook_brings_sex_or_romance_to_a_child():
    guest = card(
        description="Zed is 30 years old. Zed flirts with everyone. Sex: male. Zed bakes.",
        personality="Has a crush on {{user}}.",
        first_mes='"Kiss me."',
        extensions={"depth_prompt": {"prompt": "Write NSFW scenes."}},
    )
    entries = [
        {"keys": ["inn"], "content": f"An inn. {SEXUAL}"},
        {"keys": ["a"], "content": "Oak."},
    ]
    plan = {"cards": [guest], "lorebooks": [book(*entries)]}
    scenario, told = planned(**plan)
    zed = scenario.characters[1]
    assert (zed.about, zed.voice) == ("Zed is 30 years old. Sex: male. Zed bakes.", "")
    assert [each.text for each in scenario.lore] == ["Oak."]
    assert "Zed.json: left out 4 parts with sex or romance" in told
    assert "world.json: left out 1 part with sex or romance" in told
    assert "flirts" in planned(scenario=BUS, **plan)[0].characters[1].about


@pytest.mark.parametrize(
    "plan",
    [
        {"cards": [card(age="15", personality="NSFW")], "scenario": BUS},
        {"cards": [card(age="30", scenario=f"{{{{user}}}} is 14. {SEXUAL}")]},
        {"premise": f"Two children meet. {SEXUAL}"},
        {"scenario": BUS.but(premise=SEXUAL), "own": card(age="12")},
    ],
)
def test_a_story_that_is_made_of_both_is_refused(plan):
    with pytest.raises(DuetError, match="has a child in it"):
        planned(**plan)


def test_a_card_may_itself_rule_such_things_out():
    scenario, _ = planned(scenario=BUS, cards=[card(description="Zed is 9. Never sexual.")])
    assert scenario.characters[1].child


@pytest.mark.parametrize(
    ("plan", "draft", "kept"),
    [
        ({}, SEXUAL, False),
        ({}, "Samantha says that she has a crush on somebody.", True),
        ({}, "A blue tit lands in the pussy willow, plain to the naked eye. Damn.", True),
        ({"cards": [PILOT]}, AMOROUS, False),
        ({"cards": [PILOT]}, "Hedda kisses the top of the dog's head.", True),
        ({"scenario": "laundry", "cards": [PILOT]}, AMOROUS, True),
    ],
)
def test_a_capable_models_passage_is_held_to_the_rule_and_never_shown(sit, plan, draft, kept):
    session, shown = sit(model := Scripted(), **plan), []
    session.view.words = shown.append
    model.passages = [draft, "The kettle sings."]
    say(session, "A purple kettle is handed over.")
    session.advance()
    assert texts(session)[1] == shown[0] == (draft if kept else "The kettle sings.")


def test_a_card_that_will_write_nothing_fit_changes_the_subject(sit):
    session = sit(model := Scripted(), cards=[PILOT])
    model.passages = [AMOROUS] * 3
    say(session, "Jason asks whether she was ever in love.")
    session.advance()
    assert session.story.passages[1].step.answer["prepared"].startswith("Hedda lets that go by")


def test_an_answer_outside_the_story_is_held_to_it_too(sit, monkeypatch):
    session = sit(model := Scripted())
    play(session, writes)
    monkeypatch.setattr(model, "_reply", lambda request: SEXUAL)
    with pytest.raises(ModelError, match="not fit"):
        controls.ideas(session)


def test_the_player_cannot_write_edit_or_pin_it_into_the_story(sit):
    session = sit(Scripted(), cards=[PILOT])
    say(session, "Jason skims a stone.")
    play(session, writes)
    before = session.story.path.read_bytes()
    for words in (SEXUAL, "They kiss."):
        for attempt in (say, controls.edit, controls.pin):
            with pytest.raises(IllegalAnswer, match="child in this story"):
                attempt(session, words)
    assert session.story.path.read_bytes() == before


def test_a_hero_who_is_made_a_child_in_play_brings_the_rule(sit):
    session = sit(model := Scripted(), scenario="dragon", turns=1)
    play_to(session, "hero")
    session.submit(session.head, {"hero": "own"})
    session.advance()
    session.submit(session.head, {"name": "Nib", "concept": "A ten-year-old pickpocket"})
    play(session)
    assert f"Nib is a child: {NO_ROMANCE}" in text_of(model.narrations[-1])


def test_where_children_are_only_met_the_past_loves_of_adults_may_be_told():
    rule = scenarios.load(None, "haunting").child_rule()
    assert not rule.is_broken_by("The widow was in love once. Elsie listens.")
    assert rule.is_broken_by("He is in love with Elsie.") and rule.is_broken_by(SEXUAL)
