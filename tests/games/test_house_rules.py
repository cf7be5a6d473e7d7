"""The house rules that make the board follow the story, and what is left without them."""

import pytest
from games.quest import CLIFF, FEAR, OGRE, begun, called, set_up, standing, take_out, told, tried
from games.table import Table, prepared

from duet.core.errors import IllegalAnswer

GATE, CARTER = "c1", "c2"
WITHOUT_MOMENTUM = [{"momentum": "off"}, {"house": "off"}, {"rules": 1}]


def at_the_mill(players=1, **setup):
    return begun(players, prepared("one-page"), **setup)


def cross_the_yard(table):
    told(tried(table, 8, target=GATE))
    while standing(table) and not table.state.results:
        tried(table, 10, target=standing(table)[0])
        while table.need.kind == "spend":
            table.say("spend")
        told(table)
    return table


def board(table):
    return [(c.name, c.kind, c.owed) for c in table.state.standing]


def rows(*entries):
    cells = ((*entry.split(), "no") for entry in entries)
    return [dict(zip(("name", "kind", "cost", "foe"), row, strict=False)) for row in cells]


def gear(table):
    return table.state.heroes[0].character.gear


def test_a_plain_success_shakes_a_foe_and_the_next_pays_toward_it():
    table = begun()
    for face in (5, 1, 7, 6, 5):
        told(tried(table, face, target=OGRE))
    assert [event["paid"] for event in table.events("momentum")] == [False, True, False, True]
    assert standing(table) == [CLIFF, FEAR]
    assert [event["bonuses"] for event in table.events("outcome")] == [0] * 5


def test_each_complication_keeps_its_own_mark_which_the_board_shows():
    table = told(tried(told(tried(begun(2, rules=2), 5, target=OGRE)), 5, target=FEAR))
    items = table.game.board(table.state).groups[1].items
    assert [item.note for item in items] == ["", "shaken", "shaken"]
    assert standing(told(tried(table, 5, target=FEAR))) == [CLIFF, OGRE]


@pytest.mark.parametrize("setup", WITHOUT_MOMENTUM)
def test_without_momentum_plain_successes_leave_a_foe_as_it_was(setup):
    table = begun(**setup)
    before = board(table)
    for _ in range(3):
        told(tried(table, 7, target=OGRE))
    assert board(table) == before and not table.events("momentum")
    assert "Momentum" not in table.game.house_rules(table.setup)


def test_with_the_house_rules_off_only_bonuses_change_the_board():
    table = told(tried(at_the_mill(house="off"), 7, target=GATE))
    assert standing(table) == [GATE, CARTER] and "turn" not in called(table).open("move")
    cross_the_yard(table.say("confirm", move="talk").say("talk"))
    assert not table.events("gear") and not table.events("advantage")
    assert [c["name"] for c in table.last("scene")["complications"]][-1] == "heavy bar"

    table = set_up(take_out(begun(house="off")))
    assert len(table.last("scene")["complications"]) == 3


def test_a_bonus_is_named_and_goes_by_default_to_what_the_deed_aimed_at():
    table = told(tried(begun(), 10, target=OGRE))
    assert standing(table) == [CLIFF, FEAR] and table.last("spend")["luck"]
    table = tried(at_the_mill(), 10, target=CARTER).say("spend").say("spend")
    first, second = (event["luck"] for event in table.events("spend"))
    assert first != second == "a sneezing horse"


@pytest.mark.parametrize(
    ("setup", "faces", "call", "kind"),
    [
        ({}, [7], {"gear": "g1"}, "reroll"),
        ({}, [2], {"gear": "g1"}, "reroll"),
        ({}, [4], {"gear": "g1"}, "reroll"),
        ({"roll": "pool"}, [7, 2, 2], {"gear": "g1"}, "reroll"),
        ({}, [8], {"target": OGRE}, "spend"),
        ({}, [8], {}, "spend"),
        ({}, [6], {}, "resolution"),
    ],
)
def test_a_question_with_one_sensible_answer_stops_only_a_script(setup, faces, call, kind):
    need = tried(begun(**setup), *faces, **call).need
    assert (need.kind, need.stops) == (kind, "in a pipe")


def test_an_attribute_s_last_die_is_not_risked_for_a_better_failure():
    last_die = told(tried(told(tried(begun(), 1)), 1))
    assert tried(last_die, 4, gear="g1").need.defaults() == {"reroll": "keep"}
    assert tried(begun(), 4, gear="g1").need.defaults() == {"reroll": "reroll"}


def test_the_player_who_tells_the_last_blow_leaves_it_to_the_scenario_and_it_closes_the_scene():
    table = told(tried(at_the_mill(), 5, target=GATE))
    tried(table, 10, target=CARTER).say("spend").say("spend")
    assert (table.need.seat, table.need.stops) == ("p1", "in a pipe")
    table.say("resolution", move="write")
    assert table.need.kind == "aftermath" and not table.events("scene_end")
    assert table.say("aftermath").events("scene_end") == [{"reason": "won"}]


def test_in_an_older_story_a_turn_of_events_keeps_the_cost_still_owed():
    table = told(tried(told(tried(begun(rules=2), 8, target=OGRE)), 5, target=FEAR))
    called(table).say("confirm", move="turn")
    for cheaper in (
        rows("cliff environmental 1", "price mental 1"),
        rows("cliff environmental 2", "price mental 1"),
        rows("price mental 3"),
    ):
        with pytest.raises(IllegalAnswer, match="add up to 3, with 1 Environmental"):
            table.say("turn", goal="Parley", complications=cheaper)
    new = rows("din environmental 1", "price mental 1", "fear emotional 1")
    event = table.say("turn", goal="Parley", complications=new).last("turn_of_events")
    assert event["goal"] == "Parley" and len(table.events("action")) == 2
    assert [c["id"] for c in event["complications"]] == standing(table) == ["c4", "c5", "c6"]
    assert [c.shaken for c in table.state.standing] == [False, False, True]


def test_a_prepared_turn_brings_its_own_complications_at_the_old_costs():
    table = at_the_mill().say("deed").say("call", intent="turn", turn="Slip through the orchard")
    table.say("confirm").say("turn")
    assert board(table) == [("thorn hedge", "environmental", 1), ("watchful gander", "mental", 2)]


def test_the_first_rules_have_no_turn_of_events():
    table = begun(2, rules=1)
    assert "turn" not in table.say("deed").open("intent")
    assert table.say("call").open("move") == ["roll", "talk"]


def test_a_victory_brings_its_prize_and_eases_the_finale():
    table = cross_the_yard(at_the_mill())
    assert gear(table) == ("rope", "lamp", "iron key")
    assert table.last("advantage") == {"names": ["heavy bar"]}
    assert board(table) == [("slick planks", "environmental", 1)]


def test_in_an_older_story_a_defeat_costs_an_item_and_eases_nothing():
    table = take_out(at_the_mill(rules=2))
    assert table.last("gear") == {"character": "Ada", "name": "lamp", "gained": False}
    assert "heavy bar" in [name for name, *_ in board(table.say("setup"))]


def test_in_an_older_story_a_seventh_item_displaces_the_first_that_was_picked_up():
    table = begun(rules=2)
    for item in "abcdef":
        table.gm("gear", item=item)
    assert gear(table) == ("rope", "a", "b", "d", "e", "f")
    assert gear(table.gm("gear", item="ROPE")) == ("a", "b", "d", "e", "f")


def test_a_gm_adds_and_retires_complications():
    table = begun().gm("add", name="wolves", kind="physical", cost="3").gm("retire", target=OGRE)
    assert standing(table) == [CLIFF, FEAR, "c4"] and board(table)[-1] == ("wolves", "physical", 3)
    with pytest.raises(IllegalAnswer, match="already has"):
        table.gm("add", name="Wolves")
    for target in standing(table):
        table.gm("retire", target=target)
    assert table.events("scene_end") == [{"reason": "won"}]


def test_a_target_that_is_retired_before_a_reroll_is_paid_nothing_more():
    table = tried(told(tried(begun(rules=2), 5, target=FEAR)), 6, target=FEAR, gear="g1")
    told(table.gm("retire", target=FEAR))
    assert len(table.events("momentum")) == 1 and table.state.complication(FEAR).owed == 0


@pytest.mark.parametrize("result", ["won", "lost", "withdrew"])
def test_a_gm_closes_a_scene_at_once_or_after_the_result_in_hand(result):
    assert begun().gm("close", result=result).events("scene_end") == [{"reason": result}]
    table = tried(begun(), 1).gm("close", result=result)
    assert not table.events("scene_end")
    assert table.say("harm").say("resolution").events("scene_end") == [{"reason": result}]


def test_a_gm_calls_on_any_hero_for_a_roll():
    table = begun(2).gm("roll", hero="p2", attribute="mental", target=OGRE)
    assert (table.need.kind, table.need.seat) == ("confirm", "p2")
    action = table.say("confirm").last("action")
    assert (action["character"], action["attribute"], action["target"]) == ("Bo", "mental", OGRE)


def test_a_roll_that_is_called_for_in_mid_talk_waits_and_loses_a_target_that_has_gone():
    table = called(begun(2)).say("confirm", move="turn").gm("roll", hero="p2", target=OGRE)
    table.say("turn", complications=rows("din environmental 1", "price mental 3")).say("talk")
    assert table.say("confirm").last("action")["target"] is None

    table = called(begun(2)).say("confirm", move="talk").gm("roll", hero="p2").say("talk")
    assert "roll" not in told(table.say("confirm").roll(5)).open("move")


def test_heroes_talk_to_each_other_for_free():
    table = begun(2).say("deed").say("call", intent="p2")
    assert (table.need.seat, table.need.passage.voice) == ("p2", "Bo")
    assert table.say("banter").need.seat == "p1" and not table.events("action")


def test_whoever_is_out_may_call_the_others_back_after_each_action():
    table = begun(2)
    for _ in range(2):
        told(tried(told(tried(table, 1)), 5))
    tried(table, 1).say("harm").say("resolution").say("watch")
    tried(table, 5).say("resolution").say("resolution").say("watch", next="withdraw")
    assert table.events("scene_end") == [{"reason": "withdrew"}]


def test_the_seed_draws_each_scene_from_those_that_may_stand_in_its_place():
    quest = prepared("one-page", whole=True)
    routes = {
        tuple(scene.title for scene in Table("one-page", seed, scenario=quest).state.route)
        for seed in range(12)
    }
    assert routes == {("The Yard", "The Wheel"), ("The Loft", "The Wheel")}
