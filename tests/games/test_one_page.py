"""Each rule, ruling and house rule of One Page Game."""

import pytest
from games.quest import (
    CLIFF,
    FEAR,
    OGRE,
    QUEST,
    begun,
    called,
    dice_left,
    set_up,
    standing,
    take_out,
    told,
    tried,
    win,
)
from games.table import Table

from duet import scenarios
from duet.core.errors import IllegalAnswer


@pytest.mark.parametrize(("face", "dice"), [(1, 3), (2, 3), (3, 3), (4, 4), (5, 4), (6, 5)])
def test_a_die_gives_each_attribute_its_dice(face, dice):
    made = Table("one-page").roll(1, face, 6, 4).say("hero").last("character")
    assert made["rolls"] == {"physical": 1, "mental": face, "emotional": 6, "social": 4}
    assert made["dice"] == {"physical": 3, "mental": dice, "emotional": 5, "social": 4}


def test_a_player_may_invent_a_character_with_up_to_three_items():
    table = Table("one-page").roll(1, 1, 1, 1).say("hero", hero="own")
    gear = [{"name": name} for name in ("saw", "map", "wit", "cat")]
    with pytest.raises(IllegalAnswer, match="0 to 3"):
        table.say("character", name="Kit", gear=gear)
    made = table.say("character", name="Kit", gear=gear[:3]).last("character")
    assert (made["name"], made["gear"]) == ("Kit", ["saw", "map", "wit"])


def test_two_characters_cannot_share_a_name():
    table = Table("one-page", players=2, scenario=QUEST).roll(1, 1, 1, 1).say("hero")
    with pytest.raises(IllegalAnswer, match="taken"):
        table.roll(1, 1, 1, 1).say("hero", hero="own").say("character", name="ADA")


@pytest.mark.parametrize("face", range(1, 11))
def test_the_table_of_results(face):
    table = tried(begun(), face)
    bonuses = {8: 1, 9: 1, 10: 2}.get(face, 0)
    assert table.last("outcome") == {"result": face, "success": face >= 5, "bonuses": bonuses}
    told(table)
    assert len(table.events("harm")) == (face in (1, 2))
    assert len(table.events("complication")) == (face in (3, 4))
    assert len(table.events("spend")) == bonuses


def test_a_harm_is_named_and_costs_a_die_of_the_attribute_used():
    table = tried(begun(), 2, attribute="mental").say("harm", name="headache")
    assert table.last("harm") == {
        "character": "Ada", "attribute": "mental", "name": "headache", "left": 3,
    }  # fmt: skip
    assert dice_left(table) == [3, 3, 5, 3]


def test_bonuses_do_not_buy_off_a_harm():
    table = tried(told(tried(begun(), 1)), 10)
    assert table.open("target") == [CLIFF, OGRE, FEAR, "keep"]
    assert dice_left(told(table))[0] == 2


def test_a_three_or_four_adds_a_new_environmental_complication_of_cost_one():
    table = tried(begun(), 3, target=OGRE)
    with pytest.raises(IllegalAnswer, match="something new"):
        table.say("complication", name="Cliff")
    table.say("complication", name="hail")
    added = {"id": "c4", "name": "hail", "kind": "environmental", "cost": 1, "foe": False}
    assert table.last("complication") == added
    assert standing(table) == [CLIFF, OGRE, FEAR, "c4"]


def test_the_default_name_for_a_complication_is_never_one_already_used():
    table = begun(scenario=QUEST.model_copy(update={"sparks": ("a" * 59 + " long way down",)}))
    for _ in range(3):
        told(tried(table, 3))
    assert len({e["name"] for e in table.events("complication")}) == 3


def test_in_an_older_story_a_plain_success_passes_only_terrain():
    table = told(tried(begun(rules=2), 7, target=FEAR))
    assert standing(table) == [CLIFF, OGRE, FEAR]
    assert standing(told(tried(table, 5, target=CLIFF))) == [OGRE, FEAR]
    with pytest.raises(IllegalAnswer):
        called(table, target=CLIFF)


@pytest.mark.parametrize("attribute", ["physical", "mental", "emotional", "social"])
def test_any_attribute_meets_any_type_with_one_unmodified_die(attribute):
    table = called(begun(), attribute, OGRE).say("confirm")
    assert (table.need.seat, table.need.count, table.need.sides) == ("p1", 1, 10)
    assert table.roll(4).last("outcome")["result"] == 4


def test_a_pool_is_the_dice_left_and_the_highest_counts():
    table = told(tried(begun(roll="pool"), 1, 2, 2, 1, attribute="mental"))
    assert tried(table, 1, 8, 3, attribute="mental").last("outcome")["result"] == 8


def test_the_player_may_overrule_the_call_before_the_roll():
    table = called(begun(), "physical", OGRE)
    assert table.need.seat == "p1"
    action = table.say("confirm", attribute="social", target="none").last("action")
    assert (action["attribute"], action["target"], action["overruled"]) == ("social", None, True)


def test_bonuses_may_be_split_and_paid_toward_a_dearer_complication():
    table = tried(begun(), 10).say("spend", target=OGRE).say("spend", target=FEAR)
    assert standing(told(table)) == [CLIFF, OGRE]
    assert standing(tried(table, 8).say("spend", target=OGRE)) == [CLIFF]


def test_a_kept_bonus_is_spent_later_without_a_roll():
    table = told(tried(begun(), 8).say("spend", target="keep"))
    told(table.say("deed", move="spend").say("spend", target=FEAR))
    assert (standing(table), len(table.events("action"))) == ([CLIFF, OGRE], 1)
    with pytest.raises(IllegalAnswer, match="no bonuses"):
        table.say("deed", move="spend")


def test_a_kept_bonus_is_one_characters_and_lapses_with_the_scene():
    table = told(tried(begun(2), 8).say("spend", target="keep"))
    assert "spend" not in table.open("move")
    assert "spend" in told(tried(table, 5)).open("move")
    set_up(table.say("deed", move="withdraw")).say("scene")
    assert (table.need.seat, "spend" in table.open("move")) == ("p1", False)


def test_gear_that_fits_gives_one_reroll_and_the_new_die_stands():
    table = tried(begun(), 7, gear="g1").say("reroll", reroll="reroll").roll(1)
    assert table.last("reroll") == {"gear": "rope", "index": 0, "die": 1}
    assert table.need.kind == "harm"


def test_a_reroll_needs_gear_and_may_be_declined():
    assert tried(begun(), 1).need.kind == "harm"
    assert tried(begun(), 1, gear="g1").say("reroll", reroll="keep").need.kind == "harm"
    with pytest.raises(IllegalAnswer):
        called(begun(), gear="g2")


def test_a_pool_rerolls_one_die_only():
    table = tried(begun(roll="pool"), 6, 2, 3, gear="g1").say("reroll").roll(1)
    assert (table.last("reroll")["index"], table.last("outcome")["result"]) == (1, 6)


@pytest.mark.parametrize("intent", ["talk", "question"])
def test_talk_and_questions_are_free(intent):
    table = begun(2, turns=1).say("deed").say("call", intent=intent).say("talk")
    assert (table.need.seat, table.need.kind, table.events("action")) == ("p1", "deed", [])


def test_the_player_may_overrule_talk_and_action_either_way():
    table = called(begun()).say("confirm", move="talk").say("talk")
    assert not table.events("action")
    assert table.say("deed", move="roll").say("confirm").events("action")


def test_the_gm_tells_failures_and_the_player_may_tell_successes():
    table = tried(begun(), 1).say("harm")
    assert table.need.seat == "gm"
    tried(told(table), 5).say("resolution", move="write")
    told(tried(table, 5))
    tellers = [e["seat"] for e in table.events("prose") if e["kind"] == "resolution"]
    assert tellers == ["gm", "p1", "gm"]


def test_whoever_is_taken_out_sits_out_the_scene_and_is_back_in_the_next():
    table = begun(2)
    for _ in range(3):
        told(tried(told(tried(table, 1)), 5))
    assert table.last("harm")["left"] == 0
    win(table).say("scene")
    assert [e["character"] for e in table.events("action")[-3:]] == ["Bo"] * 3
    assert dice_left(table) == [3, 4, 5, 3]
    told(tried(told(tried(table, 5)), 5))
    assert {e["character"] for e in table.events("action")[-2:]} == {"Ada", "Bo"}


@pytest.mark.parametrize(
    ("play", "reason", "next_size"),
    [
        (win, "won", 3),
        (take_out, "lost", 4),
        (lambda table: table.say("deed", move="withdraw"), "withdrew", 4),
    ],
)
def test_the_story_goes_on_from_any_end_of_a_scene_and_a_setback_shows(play, reason, next_size):
    table = play(begun())
    assert table.events("scene_end") == [{"reason": reason}]
    if reason != "won":
        set_up(table)
    assert len(table.events("scene")[1]["complications"]) == next_size


@pytest.mark.parametrize(("play", "result"), [(win, "won"), (take_out, "lost")])
def test_the_last_scene_ends_the_quest_and_shapes_the_epilogue(play, result):
    table = play(win(begun()).say("scene"))
    assert table.events("end") == [{"reason": "rules"}]
    assert table.need.situation.variables()["result"] == result
    assert table.say("epilogue").over


def test_an_action_that_has_begun_is_finished_before_the_end():
    table = told(called(begun()).apply(None).say("confirm").roll(5))
    assert table.events("scene_end") == [{"reason": "withdrew"}]
    assert table.events("end") == [{"reason": "agreed"}]


@pytest.mark.parametrize("turns", [0, 1, 9])
def test_a_limit_on_turns_counts_actions(turns):
    table = Table("one-page", turns=turns).finish()
    assert len(table.events("action")) == turns
    assert table.events("end") == [{"reason": "agreed"}]


@pytest.mark.parametrize(
    ("rows", "fault"),
    [
        ([("a", "mental", "2"), ("b", "mental", "1")], "budget is 2"),
        ([("a", "social", "1")], "environmental"),
        ([("a", "mental", "1"), ("A", "physical", "1")], "same name"),
        ([], "from 1"),
    ],
)
def test_the_gm_sets_a_scene_inside_its_budget(rows, fault):
    table = Table("one-page").roll(1, 1, 1, 1).say("hero").say("title")
    rows = [dict(zip(("name", "kind", "cost"), row, strict=True), foe="no") for row in rows]
    with pytest.raises(IllegalAnswer, match=fault):
        table.say("setup", complications=rows)


def test_the_default_quest_is_four_scenes_that_build_to_the_printed_dragon():
    scenes = scenarios.load("one-page", "dragon").route(seed=1)
    assert (len(scenes), scenes[-1].fixed) == (4, True)
    assert [(o.kind, o.name, o.cost) for o in scenes[-1].complications] == [
        ("environmental", "dangerous lair", 1),
        ("environmental", "slippery floor", 1),
        ("physical", "huge", 2),
        ("physical", "breath", 1),
        ("physical", "claws", 1),
        ("physical", "flight", 1),
        ("mental", "manipulator", 1),
        ("emotional", "hoard greed", 1),
        ("emotional", "aura of fear", 1),
    ]
