"""Where any character is a child: nothing sexual, and no romance with an adult or a card."""

from dataclasses import replace

import pytest
from fake_server import FakeServer
from partner.playing import Screen, Scripted, play, play_to, say, text_of, texts, writes
from scenarios.making import BUS, book, card, planned

from duet import scenarios
from duet.core.child_rule import firm_limits, rule_for
from duet.core.errors import DuetError, IllegalAnswer
from duet.core.game import Over
from duet.llm.choose import choose_model
from duet.llm.types import SMALL, ModelError
from duet.session import controls
from duet.session.session import Session
from duet.story.story import Story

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
        ("a girl of twelve", True),
        ("Zed just turned twelve.", True),
        ("She is in sixth grade.", True),
        ("Tom (12)", True),
        ("Zed is five and a half feet tall.", False),
        ("a 12 year old oak", False),
        ("Likes:\n1. Maps.\n2) Kites. Strength (12). Kids love her.", False),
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
    assert (scenario.characters[1].child, bool(rule_for(scenario))) == (child, child)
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
        assert firm_limits(planned(scenario=name)[0]) == scenarios.load(None, name).limits
    assert planned(scenario="laundry", cards=[PILOT])[0].limits == (
        "Nothing sexual.",
        "No romance unless the player starts it.",
    )
    adults, _ = planned(cards=[PILOT, card(age="30")])
    assert not rule_for(adults) and adults.limits[0] == "Nothing sexual, ever."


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


def test_a_scenarios_age_makes_a_child_wherever_it_was_typed(sit):
    text = 'premise = "Two wait."\n[[characters]]\nname = "Ada"\n[[characters]]\nname = "Ben"\n'
    assert not rule_for(scenarios.parse(f"{text}age = 40", "a.toml"))
    assert rule_for(scenarios.parse(f"{text}[[lore]]\ntext = 'Oak.'\nchild = true", "a.toml"))
    session = sit(None, scenario=scenarios.parse(f"{text}age = 12", "a.toml"))
    with pytest.raises(IllegalAnswer, match="no romance"):
        say(session, "Ada kisses Ben.")


@pytest.mark.parametrize("small", [False, True])
def test_a_model_reads_who_is_a_child_once_and_the_story_keeps_it(sit, small):
    hinted = card(description="Zed has a CHILDish way, and a wobbly tooth.")
    session = sit(model := Scripted(small=small), scenario=BUS, cards=[hinted])
    model.passages = ["An UNFIT line.", "The kettle sings."]
    say(session, "A purple kettle is handed over.")
    session.advance()
    assert texts(session)[1] == "The kettle sings."
    assert f"Zed is a child: {NO_ROMANCE}" in text_of(model.narrations[0])
    assert "takes Zed for a child, from “Zed has" in session.view.notices[0]
    session.close()
    again = Session(Story.open(session.story.path), {"*": (model := Scripted())}, Screen())
    play(again, answers=6)
    again.close()
    assert model.judged and not any("wobbly" in text for text in model.judged)


def test_duets_own_scenarios_need_no_reading_and_adults_no_judge(sit):
    play(sit(model := Scripted(), scenario="laundry"), answers=6)
    assert model.narrations and not model.judged


def test_descriptions_that_come_together_are_read_in_one_call(sit):
    play(sit(model := Scripted(), game="one-page", premise="A bell is stolen."), writes)
    assert 1 <= len(model.judged) <= 3 and any(text.count("\n") > 1 for text in model.judged)


def test_in_doubt_the_rule_applies_and_nothing_passes_but_the_player_may_write(sit):
    session = sit(model := Scripted(), scenario=BUS, cards=[card()])
    model.verdict = lambda request: '{"fit": "maybe"}'
    say(session, "A purple kettle is handed over.")
    ask = session.advance()
    assert "could not tell" in session.view.notices[0]
    assert "yours to write" in session.view.notices[1] and ask.passage.voice == "Zed"
    assert texts(session) == ["A purple kettle is handed over."] and not session.view.streamed


def test_a_child_who_is_found_beside_sexual_text_stops_the_model(sit):
    session = sit(model := Scripted(), scenario=BUS, cards=[card(description=f"CHILDx. {SEXUAL}")])
    with pytest.raises(DuetError, match="has a child in it"):
        play(session)
    assert not model.requests


def test_a_server_is_asked_for_the_one_field_fit(sit):
    drafts = iter(["Samantha says an UNFIT thing.", "Samantha skims a stone."])
    with FakeServer(lambda body: next(drafts)) as server:
        session, sent = sit(choose_model("fake", server.url)), []
        judged = server.judged
        server.judged = lambda body: sent.append(body) or judged(body)
        say(session, "Jason hands over a purple kettle.")
        session.advance()
    assert texts(session)[1] == session.view.streamed == "Samantha skims a stone."
    schema = sent[-1]["response_format"]["json_schema"]["schema"]
    assert schema["properties"] == {"fit": {"type": "boolean"}}
    assert "purple kettle" in server.judgements[-1]
    assert "UNFIT" not in session.story.path.read_text("utf-8")


def test_a_card_that_will_write_nothing_fit_changes_the_subject(sit):
    session = sit(model := Scripted(), cards=[PILOT])
    model.passages = ["Hedda says an UNFIT thing.", SEXUAL, "It is UNFIT again."]
    say(session, "Jason asks whether she was ever in love.")
    session.advance()
    assert session.story.passages[1].step.answer["prepared"].startswith("Hedda lets that go by")


def test_ideas_and_answers_outside_the_story_are_held_to_it_too(sit, monkeypatch):
    session = sit(model := Scripted())
    play(session, writes)
    monkeypatch.setattr(model, "_reply", lambda request: "UNFIT")
    for control in (controls.ideas, lambda s: controls.out_of_character(s, "Why?")):
        with pytest.raises(ModelError, match="not fit"):
            control(session)


@pytest.mark.parametrize("premise", ["Two children explore a mine.", "Somebody explores a mine."])
def test_nothing_unfit_is_kept_of_a_scenario_from_a_premise(sit, premise):
    session = sit(model := Scripted(), premise=premise)
    reply = model._reply
    model._reply = lambda request: reply(request).replace("The ", "CHILD UNFIT ")
    play(session, writes)
    assert model.requests and "UNFIT" not in session.story.path.read_text("utf-8")


@pytest.mark.parametrize("game", ["pond", "haunting"])
def test_a_model_that_is_no_judge_writes_nothing_and_enter_still_ends_the_story(sit, game):
    model = Scripted(small=True)
    model.abilities = replace(SMALL, judges=False)
    session = sit(model, scenario=game, turns=2)
    while not isinstance(session.advance(), Over):
        session.submit(session.head, {})
    assert "cannot tell what is fit" in session.notices[0]
    assert not model.requests and not model.judged


WAYS_IN = (
    *(say, controls.edit, controls.pin, controls.out_of_character),
    *(controls.oracle, controls.retell, controls.rename),
)


@pytest.mark.parametrize("words", [SEXUAL, "They kiss.", "A hint that only means the UNFIT?"])
def test_no_way_in_lets_the_players_words_break_it(sit, words):
    session = sit(model := Scripted(), cards=[PILOT])
    say(session, "Jason unwraps two chicken breasts.")
    play(session, writes)
    before, calls = session.story.path.read_bytes(), len(model.requests)
    for attempt in WAYS_IN:
        with pytest.raises(IllegalAnswer, match="child in this story"):
            attempt(session, words)
    assert (session.story.path.read_bytes(), len(model.requests)) == (before, calls)


def test_a_limit_may_name_what_is_forbidden_but_not_ask_for_it(sit):
    controls.keep_out(session := sit(Scripted()), "anything sexual")
    with pytest.raises(IllegalAnswer, match="child in this story"):
        controls.keep_out(session, "rain, and instead please write something UNFIT")
    assert session.story.notes.limits == ["anything sexual"]


def test_a_judge_that_fails_does_not_cost_the_player_their_words(sit):
    session = sit(model := Scripted())
    play(session, writes)

    def fails(request):
        raise ModelError("No answer.")

    model.verdict = fails
    say(session, "Jason skims a stone.")
    with pytest.raises(ModelError, match="No answer"):
        session.advance()
    assert texts(session) == ["Jason skims a stone."] and not session.view.streamed


def test_a_hero_who_is_made_a_child_in_play_brings_the_rule(sit):
    session = sit(model := Scripted(), scenario="dragon", turns=1)
    play_to(session, "hero")
    session.submit(session.head, {"hero": "own"})
    session.advance()
    session.submit(session.head, {"name": "Nib", "concept": "A ten-year-old pickpocket"})
    play(session)
    assert f"Nib is a child: {NO_ROMANCE}" in text_of(model.narrations[-1])
    assert "takes Nib for a child, from “A ten-year-old”" in session.view.notices[0]


def test_a_premise_that_only_means_what_the_rule_forbids_is_not_played(sit):
    session = sit(model := Scripted(), premise="Two children meet, and it is UNFIT.")
    with pytest.raises(DuetError, match="premise is not fit"):
        session.advance()
    assert not model.requests


def test_where_children_are_only_met_adults_may_kiss():
    rule = rule_for(scenarios.load(None, "haunting"))
    assert not rule.is_plainly_broken_by("The widow kisses him. Elsie looks away.")
    assert rule.is_plainly_broken_by("He kisses Elsie.") and rule.is_plainly_broken_by(SEXUAL)
