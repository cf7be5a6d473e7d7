import re

import pytest
from scenarios.making import card, planned

from duet import scenarios
from duet.core.child_rule import rule_for
from duet.core.errors import UsageError
from duet.games.still_moment.dreams import DREAMS
from duet.scenarios.library import parse_with_notes, scenario_text
from duet.scenarios.writing import as_toml

DUOS = scenarios.bundled("still-moment")
QUESTS = scenarios.bundled("one-page")
TYPED = scenarios.from_premise("one-page", "pirates have stolen the moon. Get it back!")
EVERY = {**DUOS, **QUESTS}


def test_each_game_has_four_settings_with_its_default_first():
    assert (next(iter(DUOS)), next(iter(QUESTS))) == ("pond", "dragon")
    assert min(len(DUOS), len(QUESTS)) >= 4
    assert [who.id for who in DUOS["pond"].characters] == ["jason", "samantha"]
    assert any([dream.id for dream in duo.dreams] == list(DREAMS) for duo in DUOS.values())


@pytest.mark.parametrize("name", EVERY)
def test_a_setting_is_short_and_complete(name):
    scenario = EVERY[name]
    assert scenarios.load(None, name.upper()) == scenario
    assert 50 <= len(scenario.premise.split()) <= 80
    assert scenario.place and scenario.tone and scenario.limits
    assert all(who.about and who.voice and who.wants for who in scenario.characters)
    assert len({who.name[0] for who in scenario.characters}) == len(scenario.characters)


@pytest.mark.parametrize("name", DUOS)
def test_two_people_have_enough_to_talk_about(name):
    scenario = DUOS[name]
    assert len(scenario.sparks) >= 12
    for who in scenario.characters:
        assert 8 <= len(who.topics) <= 10
        assert who.about.startswith(who.name)
        assert who.name not in " ".join(scenario.sparks)


OWN_TO = {
    "Jason": "Marcus|Biscuit|Troy|city advice|clean boy",
    "Samantha": "Mayor|Grandpa|a girl",
    "Ruth": "Whitby|bus time",
    "Idris": "Sami|Nabil",
    "Ewan": "Morag|Davie",
    "Clara": "Teddy|Ashby|governess",
    "Kaito": "Osaka|Sota",
    "Vesna": "Goran|Mila",
}


def shown(value, key=""):
    """Every text but the examples that a player's words are matched to."""
    if isinstance(value, dict):
        return [
            text for k, v in value.items() if k not in ("to", "asked_by") for text in shown(v, k)
        ]
    if isinstance(value, tuple):
        return [text for each in value for text in shown(each, key)]
    return [value] if isinstance(value, str) else []


@pytest.mark.parametrize("place", [0, 1])
@pytest.mark.parametrize("name", DUOS)
def test_a_guest_leaves_no_trace_of_the_character_whose_place_they_take(name, place):
    before = DUOS[name]
    old, kept = before.characters[place], before.characters[1 - place]
    guest = card(pronouns={"he": "she", "she": "he"}[old.pronoun], age="40")
    after, told = planned(scenario=name, **({"cards": [guest]} if place else {"own": guest}))
    assert f"Zed takes {old.name}'s place" in told
    assert re.search(OWN_TO[old.name], before.model_dump_json())
    texts = shown(after.model_dump())
    assert not re.findall(rf"\b(?i:{old.name})|{OWN_TO[old.name]}", " ".join(texts))
    assert not {*texts} & {old.about, old.voice, old.wants, *old.topics, *old.samples, *old.exits}
    pronouns = {"he": "he|him|his", "she": "she|her"}[old.pronoun]
    about_zed = [re.sub(r'"[^"]*"', "", text) for text in texts if "Zed" in text]
    assert not re.findall(rf"(?i)Zed.*\b(?:{pronouns})\b", "\n".join(about_zed))
    stays = after.characters[1 - place]
    assert (stays.id, stays.about, stays.topics) == (kept.id, kept.about, kept.topics)
    assert len(shown(stays.model_dump())) > 0.7 * len(shown(kept.model_dump()))
    assert (after.first_day, after.final_day) == (before.first_day, before.final_day)
    # Nothing is left to wait for a secret that has gone.
    assert scenarios.parse(as_toml(after), "saved.toml").characters[1 - place] == stays


def test_only_the_pond_and_the_haunting_have_a_child_and_their_own_text_keeps_the_rule():
    assert [name for name, each in EVERY.items() if rule_for(each)] == ["pond", "haunting"]
    for scenario in (EVERY["pond"], EVERY["haunting"]):
        rule, texts = rule_for(scenario), shown(scenario.but(limits=()).model_dump())
        assert not [text for text in texts if rule.is_plainly_broken_by(text)]


@pytest.mark.parametrize("quest", QUESTS.values(), ids=QUESTS)
def test_a_quest_builds_to_a_finale(quest):
    routes = {tuple(map(id, route)): route for route in map(quest.route, range(40))}
    assert {id(scene) for route in routes.values() for scene in route} == set(map(id, quest.scenes))
    for route in routes.values():
        scenes = [scene.complications for scene in route]
        assert [sum(c.cost for c in scene) for scene in scenes] == [2, 3, 3, 10]
        terrain = [[c.cost for c in scene if c.kind == "environmental"] for scene in scenes]
        assert terrain == [[1], [1], [1], [1, 1]]
        assert [scene.fixed for scene in route] == [False, False, False, True]
    assert [len(who.gear) for who in quest.characters] == [3, 3, 3, 3]
    assert len(quest.sparks) >= 10


def test_a_typed_premise_has_a_shorter_quest_to_fall_back_on():
    assert [sum(c.cost for c in scene.complications) for scene in TYPED.scenes] == [2, 3, 3, 6]
    assert not any(scene.fixed for scene in TYPED.scenes)
    assert [len(who.gear) for who in TYPED.characters] == [3, 3, 3, 3]


def test_the_dragon_is_the_printed_one():
    found = {c.name: (c.kind, c.cost) for c in QUESTS["dragon"].scenes[-1].complications}
    assert found == {
        **dict.fromkeys(("dangerous lair", "slippery floor"), ("environmental", 1)),
        "huge": ("physical", 2),
        **dict.fromkeys(("breath", "claws", "flight"), ("physical", 1)),
        "manipulator": ("mental", 1),
        **dict.fromkeys(("hoard greed", "aura of fear"), ("emotional", 1)),
    }


def test_a_typed_premise_gives_the_title_and_is_kept():
    assert TYPED.premise == "pirates have stolen the moon. Get it back!"
    assert TYPED.title.startswith("Pirates have stolen the moon")
    assert len(scenarios.from_premise("one-page", "word " * 300).title) <= 60


@pytest.mark.parametrize(
    ("game", "premise", "words"),
    [
        ("still-moment", "", "has 0 characters"),
        ("one-page", " \n", "has 0 characters"),
        ("one-page", "x" * 2001, "1 to 2,000"),
    ],
    ids=["empty", "blank", "long"],
)
def test_a_premise_that_cannot_be_played_is_refused(game, premise, words):
    with pytest.raises(UsageError, match=words):
        scenarios.from_premise(game, premise)


@pytest.mark.parametrize("game", ["still-moment", "one-page"])
def test_a_list_shows_what_the_whole_file_says(game):
    def shown(found):
        return [(name, each.title, each.premise, each.tone) for name, each in found.items()]

    assert shown(scenarios.covers(game)) == shown(scenarios.bundled(game))


def test_each_reads_as_a_writers_copy_of_it_does():
    for name, ours in EVERY.items():
        assert parse_with_notes(scenario_text(name), name) == (ours, [])


SCENES = {f"{name}/{s.title}": s for name, quest in QUESTS.items() for s in quest.scenes}


@pytest.mark.parametrize("name", SCENES)
def test_a_scene_has_ways_to_win_a_price_and_talk_after_every_ending(name):
    scene = SCENES[name]
    assert len({each.works for each in scene.attempts if each.wins}) >= 2
    assert scene.turns
    assert scene.price and scene.paid and scene.onward
    for ending in ("won", "lost", "left"):
        assert getattr(scene, ending)
        assert len(scene.replies_due({ending}, over=True)) >= 2
    assert {each.after for each in scene.later} > {"won"}


@pytest.mark.parametrize("name", QUESTS)
def test_a_finale_has_a_foe_and_lines_wait_only_for_gear_that_can_be_had(name):
    scenes = QUESTS[name].scenes
    assert all(c.foe == (c.kind != "environmental") for c in scenes[-1].complications)
    for at, scene in enumerate(scenes):
        prizes = {"", *(each.prize for each in scenes[: at + 1])}
        assert {each.needs for each in (*scene.attempts, *scene.replies, *scene.later)} <= prizes
