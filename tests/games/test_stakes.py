"""Stakes, foes, heads, prices and the time between scenes."""

import pytest
from games.quest import CLIFF, FEAR, OGRE, QUEST, SCENE, begun, standing, told
from games.table import prepared

from duet.core.errors import IllegalAnswer
from duet.games.one_page.scenario import Obstacle, Scene

LAIR = Scene(
    title="The Lair",
    goal="End it",
    fixed=True,
    complications=(
        Obstacle(name="dark"),
        Obstacle(name="jaws", kind="physical", cost=2),
        Obstacle(name="guile", kind="mental"),
        Obstacle(name="pride", kind="emotional"),
    ),
)
DARK, JAWS, GUILE, PRIDE = "c1", "c2", "c3", "c4"
PLAIN = {"attribute": "physical", "target": "none", "gear": "none", "stakes": "step"}


def in_the_lair(**setup):
    return begun(scenario=QUEST.but(scenes=(LAIR,)), **setup)


def call(table, **fields):
    return table.say("deed").say("call", **{**PLAIN, **fields})


def move(table, face, **fields):
    """To the player's next question, which may be between scenes."""
    call(table, **fields).say("confirm")
    return settled(table.roll(face) if face else table)


def settled(table):
    while table.need.kind not in ("deed", "interlude", "drop"):
        table.say(table.need.kind)
    return table


def at_a_head(table, **fields):
    for _ in range(3):
        move(table, 3, **fields)
    return table


def gear(table, at=0):
    return table.state.heroes[at].character.gear


def test_a_success_passes_both_things_that_it_bears_on_whatever_their_type():
    table = move(begun(), 5, target=CLIFF, also=FEAR)
    assert standing(table) == [OGRE]
    assert table.last("action")["targets"] == [CLIFF, FEAR]


def test_a_success_that_stakes_the_goal_wins_with_things_still_standing():
    assert not move(begun(), 4, stakes="goal").events("scene_end")
    table = move(begun(), 5, stakes="goal")
    assert table.events("scene_end") == [{"reason": "won"}] and table.last("action")["for_goal"]
    assert not table.events("price")


def test_a_finale_has_a_foe_that_cannot_be_passed():
    table = move(in_the_lair(), 7, target=DARK, also=GUILE)
    assert [c["foe"] for c in table.last("scene")["complications"]] == [False, True, True, True]
    assert standing(table) == [JAWS, GUILE, PRIDE] and table.state.complication(GUILE).shaken


def test_the_goal_is_at_stake_only_if_a_success_would_leave_half_the_foe_or_less():
    table = move(in_the_lair(), 8, target=GUILE)
    assert table.say("deed").open("stakes") == ["step"]
    settled(table.say("call", **PLAIN | {"target": PRIDE}).say("confirm").roll(5))
    move(table, 5, target=JAWS, stakes="goal")
    assert not table.last("action")["for_goal"]
    assert move(table, 5, target=PRIDE, stakes="goal").events("scene_end") == [{"reason": "won"}]


def test_what_is_easy_passes_one_thing_with_no_roll_but_never_a_foe():
    table = move(in_the_lair(), None, intent="easy", target=DARK, also=GUILE)
    assert standing(table) == [JAWS, GUILE, PRIDE] and not table.events("action")
    assert not table.state.complication(GUILE).shaken
    assert call(table, intent="easy", target=GUILE).need.defaults()["move"] == "roll"


def test_something_won_earlier_pays_against_a_foe_once_and_only_on_a_success():
    table = begun(scenario=QUEST.but(scenes=(SCENE, LAIR)))
    told(move(table, 5, stakes="goal", gains="true name")).say("scene", cued=True)
    assert not move(table, 3, target=GUILE, edge="x1").events("edge")
    move(table, 5, target=GUILE, edge="x1")
    assert table.events("edge") == [{"name": "true name", "target": GUILE}]
    assert GUILE not in standing(table) and not table.say("deed").open("edge")


def test_a_call_leaves_things_behind_but_not_a_foe_and_not_the_last():
    everything = [{"id": each} for each in (DARK, JAWS, GUILE)]
    table = call(in_the_lair(), intent="talk", behind=everything)
    assert table.events("left_behind") == [{"targets": [DARK]}]
    assert standing(call(begun(), intent="talk", behind=everything)) == [FEAR]


def test_the_call_names_the_harm_and_the_trouble_so_that_nothing_more_is_asked():
    names = {"harm": "split lip", "trouble": "barking dog"}
    for face, kind, name in ((1, "harm", "split lip"), (3, "complication", "barking dog")):
        table = call(begun(), **names).say("confirm").roll(face)
        assert (table.need.kind, table.last(kind)["name"]) == ("resolution", name)


def test_trouble_need_not_be_cleared():
    table = move(move(move(begun(), 3), 5, target=CLIFF, also=FEAR), 10, target=OGRE)
    assert standing(table) == ["c4"] and table.events("scene_end") == [{"reason": "won"}]


@pytest.mark.parametrize(("face", "result"), [(5, "won"), (4, "lost")])
def test_the_roll_after_a_third_failure_settles_the_scene_at_the_price_named(face, result):
    table = at_a_head(in_the_lair(), price="Rope")
    assert "Rope" in table.beats[-1].text and table.beats[-1].type == "head"
    move(table, face)
    assert table.last("action")["for_goal"] and table.last("scene_end") == {"reason": result}
    assert table.events("price") == [{"name": "Rope"}] and gear(table) == ()
    assert gear(table.gm("gear", item="rope")) == ()
    assert "price" in [entry.kind for entry in table.game.journal(table.state)]


def test_withdrawing_from_a_head_spares_the_price():
    assert not at_a_head(begun()).say("deed", move="withdraw").events("price")


def test_each_further_hero_allows_a_failure_and_the_printed_game_has_no_head():
    table = at_a_head(begun(2))
    assert not table.events("head") and move(table, 3).events("head")
    table = begun(house="off")
    for _ in range(5):
        told(table.say("deed").say("call", gear="none").say("confirm").roll(3))
    assert not table.events("head") and len(table.state.barring) == 8


def test_being_taken_out_leaves_its_harm_for_good():
    table = begun()
    for harm in ("bruise", "sprain", "crushed hand"):
        move(table, 1, harm=harm)
    assert table.events("price") == [{"name": "Ada's crushed hand"}]


def test_a_turn_need_not_cost_the_same_but_a_foe_keeps_what_it_is_owed():
    table = move(move(in_the_lair(), 3), 5, target=DARK)
    rows = [
        {"name": name, "kind": "mental", "cost": "1", "foe": "no"} for name in ("dark", "terms")
    ]
    call(table, intent="turn").say("confirm").say("turn", goal="Parley", complications=rows)
    assert [c.name for c in table.state.standing] == ["terms", "jaws", "guile", "pride"]
    assert (sum(c.owed for c in table.state.foes), table.state.failures) == (4, 1)


@pytest.mark.parametrize(("intent", "reason"), [("leave", "withdrew"), ("lost", "lost")])
def test_a_call_may_end_the_scene_that_the_player_s_words_have_ended(intent, reason):
    assert move(begun(), None, intent=intent).events("scene_end") == [{"reason": reason}]


def test_between_scenes_the_heroes_talk_with_no_dice_until_they_go_on():
    table = move(begun(), 5, stakes="goal").say("interlude", move="write")
    assert table.open("intent") == ["talk", "question", "onward", "rules"]
    table.say("onward").say("talk").say("interlude", move="write")
    table.say("onward", intent="onward", where="the old mill")
    assert (table.need.kind, table.state.heading) == ("scene", "the old mill")


def test_what_is_taken_or_left_on_the_way_out_changes_hands():
    table = move(begun(), 5, stakes="goal").say("interlude", move="write")
    table.say("onward", intent="onward", gains="two caps", loses="g1")
    assert gear(table) == ("two caps",)


def test_the_prize_goes_to_whoever_won_the_scene():
    table = move(begun(2, prepared("one-page")), 5, stakes="goal")
    assert table.last("gear") == {"character": "Ada", "name": "iron key", "gained": True}


def test_a_prize_that_is_lost_eases_nothing():
    table = move(begun(1, prepared("one-page")), 5, stakes="goal").gm("gear", item="key")
    assert gear(table) == ("rope", "lamp") and not told(table).events("advantage")


def test_a_gm_who_names_part_of_two_items_is_asked_which():
    table = begun().gm("gear", item="rope ladder").gm("gear", item="iron ladder")
    with pytest.raises(IllegalAnswer, match="rope ladder or iron ladder"):
        table.gm("gear", item="ladder")


def test_with_a_seventh_item_the_player_chooses_what_to_drop_once_the_scene_is_over():
    table = begun()
    for item in "abcdef":
        table.gm("gear", item=item)
    assert table.need.kind == "deed"
    move(table, 5, stakes="goal")
    assert (table.need.seat, gear(table.say("drop", item="g1"))) == ("p1", tuple("abcdef"))


def test_a_gm_titles_and_ends_a_scene_that_is_their_own():
    table = begun(1, prepared("one-page")).say("deed", move="withdraw")
    settled(table).say("interlude").say("title", title="The Cellar").say("setup").say(
        "scene", text="A cellar."
    )
    assert table.last("chapter") == {"title": "Scene 2: The Cellar"}
    need = table.gm("close", result="won").need
    assert (need.kind, need.seat, need.stops) == ("aftermath", "gm", "always")
    assert "ZTURNS" not in str(need.situation.material())


def test_an_ending_says_what_happened():
    lost = told(move(at_a_head(in_the_lair()), 1))
    assert "lost, and with it the goal (End it)" in lost.beats[-1].text
    assert "last roll" in lost.need.situation.variables()["endings"][-1].how
    assert (
        "as long as it was to be"
        in told(call(begun(turns=1)).say("confirm").roll(5)).beats[-1].text
    )
