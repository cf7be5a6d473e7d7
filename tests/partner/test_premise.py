"""A story that is prepared from a premise, and saved as a scenario."""

import pytest
from fake_server import FakeServer
from games.table import Table
from partner.mill import CALL, act, answer, in_view, talk, to
from partner.playing import GAMES, Scripted, beats, play, say, text_of
from typer.testing import CliRunner

from duet import scenarios
from duet.cli.main import app
from duet.story.story import Story
from duet.story.verify import verify

PREMISE = "Owls have taken the moon."
PLACES = ["The Hedge", "The Barn", "The Belfry", "The Roost"]
QUEST = {
    "title": "Moonlifters",
    "foe": "Old Hoot",
    "truth": "ZTRUTH: the moon is an egg.",
    "scenes": [{"title": place} for place in PLACES],
    "heroes": [
        {"name": "Vole", "about": "She knows every ditch", "gear": "twine, thimble and nerve"},
        {"name": "Moth", "about": "He misses the light", "gear": "wings"},
    ],
}
SCENE = {
    "place": "A gap in the hawthorn.",
    "person": "Shrew",
    "wants": "to be left alone",
    "voice": "shrilly",
    "goal": "Get through the hedge",
    "clue": "ZSHELL lies in the grass.",
    "complications": [{"name": "long thorns"}, {"name": "bad temper"}],
}
PEOPLE = [
    {"name": name, "about": f"{name} keeps bees.", "voice": "softly", "wants": "to sleep"}
    | {"topic": "the swarm", "secret": f"Z{name.upper()} cannot read."}
    for name in ("Ilse", "Kofi")
]
MEETINGS = {"title": "Dark Nights", "place": "the orchard", "people": PEOPLE}


def saved(session, tmp_path):
    path = tmp_path / "mine.toml"
    arguments = ["scenario", "save", str(path), session.story.name]
    CliRunner().invoke(app, arguments, catch_exceptions=False)
    report = CliRunner().invoke(app, ["scenario", "check", str(path)], catch_exceptions=False)
    assert "Note:" not in report.stdout
    return scenarios.load(None, str(path))


def test_a_quest_gets_its_own_title_heroes_people_and_clue_and_keeps_its_truth(sit):
    model = Scripted()
    model.forms = [QUEST, SCENE]
    session = sit("one-page", model, premise=PREMISE)
    heroes = to(session, "hero").fields[0]
    assert [choice.label for choice in heroes.open][:2] == ["Vole", "Moth"]
    to(session, "deed")
    assert session.story.title == "Moonlifters" and "Moonlifters" in session.transcript.read_text()
    assert beats(session, "character")[0].data["gear"] == ["twine", "thimble", "nerve"]
    assert beats(session, "chapter")[0].text == "Scene 1: The Hedge"
    assert "bad temper" in beats(session, "scene")[0].text
    assert not in_view(session)

    model.forms = [CALL | {"intent": "question", "clue": session.story.head.state.findable[0].name}]
    talk(session, "I look about.")
    assert in_view(session) == {"ZSHELL"}
    assert sit("one-page", Scripted(), resume=session).story.scenario == session.story.scenario


INES = {
    "name": "Ines Marlow",
    "pronoun": "she",
    "about": "A tuner",
    "gear": "roll of levers, mutes and forks; perfect ear",
}
HOOT = {"name": "Old Hoot", "about": "An owl", "hides": "ZHIDES an egg. " * 40}
SITUATION = QUEST | {"people": [HOOT], "heroes": [INES, QUEST["heroes"][0]]}
FOES = [{"name": name, "kind": "physical", "foe": "yes"} for name in ("beak", "claws", "wings")]


def test_the_hero_whom_a_premise_names_is_played_whole_and_with_no_question(sit):
    model = Scripted()
    model.forms = [SITUATION | {"truth": "ZTRUTH is long. " * 200}, SCENE]
    session = sit("one-page", model, premise="1926. I am Ines Marlow, a piano tuner.")
    assert session.advance().kind == "deed" and len(model.requests) == 3
    (hero,) = session.story.game.cast(session.story.head.state)
    assert (hero.name, hero.pronoun) == ("Ines Marlow", "she")
    assert hero.gear == ("roll of levers, mutes and forks", "perfect ear")
    assert all(word in text_of(model.requests[-1]) for word in ("ZTRUTH", "ZHIDES"))
    assert not in_view(session)


def test_a_story_s_files_take_the_title_that_the_model_gave_it(home):
    with FakeServer() as server:
        arguments = ["play", "one-page", "--premise", "1926. A piano plays."]
        arguments += ["--base-url", server.url, "--model", "fake"]
        CliRunner().invoke(app, arguments, input="/quit\n", catch_exceptions=False)
    (log,) = (home / "stories").glob("*.jsonl")
    assert "1926" not in log.stem and "1926" not in Story.read(log).title


@pytest.mark.parametrize(("wanted", "scenes"), [(1, 3), (6, 6), (99, 8)])
def test_each_scene_is_made_from_where_the_player_goes_until_the_finale(
    sit, tmp_path, wanted, scenes
):
    model = Scripted()
    model.forms = [SITUATION, SCENE | {"title": "Place 1"}]
    session = sit("one-page", model, premise="I am Ines Marlow.")
    for number in range(2, scenes + 1):
        scene = SCENE | {"title": f"Place {number}", "finale": "no"}
        scene |= {"dilemma": "ZEARLY"} if number >= 3 else {}
        finale = scene | {"finale": "yes", "complications": FOES, "dilemma": "ZCHOICE"}
        to(session, "deed")
        # An answer that the rules bar is asked for again.
        tries = [finale, scene] if number >= wanted else [scene, finale]
        model.forms = [CALL | {"intent": "leave", "where": f"ZWAY {number}"}, *tries]
        mark = len(model.requests)
        say(session, "I go on.")
        to(session, "deed")
        assert f"ZWAY {number}" in model.sent_since(mark)
    state = session.story.head.state
    assert state.in_finale and sum(c.cost for c in state.foes) == 4
    assert "ZCHOICE" in text_of(model.narrations[-1]) and state.quest.dilemma == "ZCHOICE"
    titles = [f"Place {number}" for number in range(1, scenes + 1)]
    assert [beat.text.partition(": ")[2] for beat in beats(session, "chapter")] == titles
    assert [scene.title for scene in saved(session, tmp_path).scenes] == titles
    assert verify(session.story.path).steps


def test_a_wordy_preparation_still_plays_to_the_end_in_a_context_of_4096_tokens(sit):
    model, long = Scripted(context=4096), "The owls have their reasons for it all. " * 40
    people = [{"name": f"Owl {n}", "about": long, "wants": long, "hides": long} for n in range(5)]
    scene = SCENE | dict.fromkeys(("place", "wants", "voice", "clue", "second_clue"), long)
    model.forms = [SITUATION | {"truth": long, "people": people}, scene]
    session = sit("one-page", model, premise=PREMISE)
    play(session)
    assert session.story.finished and session.story.summary()


def test_a_small_model_prepares_each_scene_only_when_play_reaches_it(sit):
    session = sit("one-page", Scripted(small=True), premise=PREMISE)
    for reached in (1, 2):
        to(session, "deed")
        scenes = session.story.scenario.scenes
        assert [not scene.prepare for scene in scenes] == [at < reached for at in range(3)]
        assert scenes[reached - 1].people and scenes[reached - 1].clues
        answer(session, "deed", move="withdraw")
    play(session)
    assert session.story.finished and len(beats(session, "scene_end")) == 3


SKETCHES = {
    "one-page": "Player: a beekeeper\nStarts at: my allotment\nWants to: catch my bee thief\n"
    "Culprit: a ZJAM maker who hates bees\nCarries: smoker, veil\nTitle: Sum up the premise",
    "still-moment": "Player: Ilse, a beekeeper\nMeets: a thief\nPlace: an allotment\n"
    "Sight: The hives (three of them hum\nTalk of: honey\nTitle: The Night Bus",
}
PLACE = "Place: the shed\nSight: Tools hang in rows\nBystander: an old gardener"


@pytest.mark.parametrize(
    ("game", "lines"),
    [
        ("one-page", ["Ash, a beekeeper", "Your allotment", "Catch your bee thief"]),
        ("still-moment", ["Ilse, a beekeeper", "Sam, a thief", "the allotment"]),
    ],
)
def test_a_small_model_s_plan_is_shown_on_a_screen_and_can_be_changed(sit, game, lines):
    model = Scripted(small=True)
    model.forms = [SKETCHES[game], PLACE]
    session = sit(game, model, premise=PREMISE, brisk=True)
    plan = session.advance()
    assert [line.partition(": ")[2] for line in plan.question.split("\n")] == lines
    assert session.story.title == PREMISE.rstrip("."), "A title from the prompt is not taken."
    session.submit(session.head, {"plan": "change"})
    assert session.advance().kind == "replan"
    session.submit(session.head, {"player": "Vole, a moon keeper"})
    session.advance()
    hero = session.story.game.cast(session.story.head.state)[0]
    assert (hero.name, hero.about) == ("Vole", "A moon keeper")
    assert beats(session, "text") and not in_view(session) and not model.narrations
    assert verify(session.story.path).steps


@pytest.mark.parametrize("game", GAMES)
def test_a_pipe_is_not_asked_about_the_plan(sit, game):
    model = Scripted(small=True)
    model.forms = [SKETCHES[game], PLACE]
    assert sit(game, model, premise=PREMISE).advance().kind in ("deed", "numbers")


def test_a_sketched_quest_that_is_broken_off_has_an_ending_that_keeps_its_truth(sit):
    model = Scripted(small=True)
    model.forms = [SKETCHES["one-page"], PLACE, PLACE, PLACE]
    session = sit("one-page", model, premise=PREMISE)
    for _ in range(2):
        answer(session, "deed", move="withdraw")
        answer(session, "interlude")
    to(session, "deed")
    session.end()
    play(session)
    ending = beats(session, "text")[-1]
    assert ending.byline.author == "scenario" and "it will wait" in ending.text
    assert session.story.scenario.truth not in ending.text


def test_a_small_model_s_next_scene_is_where_the_player_goes(sit):
    model = Scripted(small=True, hears=True)
    model.forms = [SKETCHES["one-page"], PLACE, PLACE]
    session = sit("one-page", model, premise=PREMISE)
    answer(session, "deed", move="withdraw")
    answer(session, "interlude", move="write", text="I go on to the ZSHED")
    to(session, "deed")
    assert "ZSHED" in text_of(model.requests[-1])
    assert beats(session, "chapter")[-1].text == "Scene 2: The shed"


def test_two_people_are_made_from_a_premise_with_secrets_that_stay_hidden(sit):
    model = Scripted()
    model.forms = [MEETINGS]
    session = sit("still-moment", model, premise=PREMISE)
    talk(session, "I put down the smoker.")
    assert [who.name for who in session.story.scenario.characters] == ["Ilse", "Kofi"]
    assert session.story.title == "Dark Nights" and not in_view(session)
    assert "Kofi keeps bees" in text_of(model.narrations[0])


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("kind", ["capable", "small", "none"])
def test_what_was_prepared_is_saved_as_a_file_that_plays(sit, tmp_path, game, kind):
    model = None if kind == "none" else Scripted(small=kind == "small")
    session = sit(game, model, premise=PREMISE, turns=2)
    play(session)
    verify(session.story.path)
    assert (session.story.branch[1].step.by == "model") == bool(model)
    assert "default" not in {step.by for step in session.story.steps.values()}
    scenario, played = saved(session, tmp_path), session.story.scenario
    assert (scenario.title, scenario.premise) == (session.story.title, PREMISE)
    assert [who.name for who in scenario.characters] == [who.name for who in played.characters]
    assert Table(game, scenario=scenario).finish().over


def test_a_whole_quest_is_saved_whichever_scenes_were_won(sit, tmp_path):
    session = sit("one-page", Scripted(small=True), premise=PREMISE, typed_dice=True)
    to(session, "deed")
    while not beats(session, "scene_end"):
        act(session, "I charge.", 10)
    for _ in range(2):
        answer(session, "deed", move="withdraw")
    to(session, "deed")
    scenes = saved(session, tmp_path).scenes
    assert not any(scene.prepare for scene in scenes)


@pytest.mark.parametrize("game", GAMES)
def test_a_model_that_cannot_prepare_leaves_a_story_that_plays(sit, game):
    model = Scripted()
    model.forms = ["No JSON today."] * 6
    session = sit(game, model, premise=PREMISE, turns=2)
    play(session)
    assert session.story.finished and "unknown" not in session.transcript.read_text("utf-8")
