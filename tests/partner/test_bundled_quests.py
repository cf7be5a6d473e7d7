"""The bundled quests, played with typed words, chosen dice and no model."""

import pytest
from games.table import Table

from duet import scenarios
from duet.games.one_page import calls, material
from duet.partner import meaning


def at(name, title, *gear):
    quest = scenarios.load("one-page", name)
    scene = next(each for each in quest.scenes if each.title == title)
    hero = quest.characters[0].but(gear=gear)
    rest = () if scene is quest.scenes[-1] else quest.scenes[-1:]
    quest = quest.but(characters=(hero,), scenes=(scene.but(instead_of="", fixed=True), *rest))
    table = Table("one-page", players=1, scenario=quest)
    return table.roll(6, 6, 6, 6).say("hero").say("scene", cued=True)


def does(table, words, face=5):
    """Returns all that the scenario has ready for the answer."""
    move, told = meaning.Move(words), []
    if table.state.between:
        table.say("interlude", move="write").say("onward", **calls.between(table.state, move))
    else:
        table.say("deed").say("call", **calls.interpret(table.state, move))
    while getattr(table.need, "kind", "") not in ("deed", "interlude"):
        if table.state.phase in ("roll", "reroll_die"):
            table.roll(face)
            continue
        if table.state.phase in ("talk", "resolution"):
            ready = material.for_moment(table.state, None)
            told += [reply.text for reply in meaning.fitting(move, ready.replies)[:1]]
            told += [slot[0].text for slots in ready.paragraphs for slot in slots if slot]
        table.say(table.need.kind)
    return " ".join(told)


def test_a_cook_who_is_won_over_lets_the_hero_pass_for_the_asking():
    table = at("haunting", "The Kitchen")
    does(table, "i eat the soup")
    assert [c.name for c in table.state.standing] == ["flooded floor"]
    assert "plank" in does(table, "can i go up now?")
    assert (table.state.result, table.state.actions) == ("won", 1)
    assert "Right to the top" in does(table, "where do i go now")
    assert "leek and potato" in does(table, "what's in the soup?")


def test_what_goes_with_a_person_does_not_outlast_them_as_the_last_thing_in_the_way():
    table = at("haunting", "The Kitchen")
    does(table, "i jump the gap")
    does(table, "i praise her cooking")
    assert table.state.result == "won"


def test_a_line_does_not_assume_what_its_own_deed_left_behind():
    assert "nothing left to shoot" not in does(
        at("dragon", "The Burned Watchtower"), "run through the gate"
    )


def test_there_is_one_parcel_in_the_willow_and_it_stays_shut():
    table = at("haunting", "The Causeway")
    assert "will not undo" in does(table, "i open the parcel")
    assert "from under the willow" in does(table, "i run for the house")
    assert "will not undo" in does(table, "i open the parcel")
    assert table.state.hero.character.gear == ("birthday parcel",)
    assert "holding up an oilcloth" not in does(table, "i look at the willow")


@pytest.mark.parametrize("gear", [(), ("blue shawl",)])
def test_the_dragon_sees_the_shawl_only_if_it_is_carried(gear):
    told = does(at("dragon", "The Dragon's Lair", *gear), "show it the shawl")
    assert ("She wore it" in told) == bool(gear)


def test_a_way_to_beat_a_foe_bears_on_what_is_left_of_them():
    table = at("dragon", "The Weighing Room")
    does(table, "you are captain marr", 8)
    assert "Is it that time" in does(table, "i give her some bread")
    assert table.state.result == "won"


@pytest.mark.parametrize(
    ("name", "title", "how"),
    [
        ("dragon", "The Dragon's Lair", "the dragon kept it dumb"),
        ("haunting", "The Nursery", "held on until the sun was on the sill"),
        ("heist", "The Private Carriage", "kept you from the ledger"),
        ("derelict", "Matron", "Matron kept it"),
    ],
)
def test_a_lost_last_scene_tells_its_price_and_its_epilogue_says_how(name, title, how):
    table = at(name, title)
    told = [does(table, "i attack", 3) for _ in range(4)]
    assert table.state.scene.paid in told[-1]
    table.say("interlude")
    assert how in material.for_moment(table.state, None).paragraphs[0][0][0].text
