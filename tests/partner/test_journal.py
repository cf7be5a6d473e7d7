"""What lasts: the journal, and a hero who returns."""

from games.table import prepared
from partner.mill import TRACKS, VAULT, WRESTLE, act, at_the_mill, small, talk, to
from partner.playing import Scripted, beats, play

from duet.story.journal import journal


def test_with_a_small_model_the_journal_has_the_scenario_s_lines_that_were_told(sit):
    session = at_the_mill(sit, small())
    talk(session, TRACKS)
    act(session, "The sky promises to clear.", 5, target="c1")
    act(session, WRESTLE, 10, target="c2")
    gear = ["Rope: Ada has it.", "Lamp: Ada has it."]
    assert journal(session.story) == {
        "People": ["Gorse: the carter"],
        "Things": [*gear, "Iron key: Ada has it."],
        "Clues": ["Tracks: ZBOOTS of the miller, by the wheel."],
    }
    assert journal(session.story, passages=1) == {"People": ["Gorse: the carter"], "Things": gear}


def test_a_hero_returns_with_their_dice_their_gear_and_what_they_learned(sit):
    first = at_the_mill(sit, small())
    talk(first, TRACKS)
    act(first, "I promise to pay the ZDEBT.", 5, target="c1")
    act(first, WRESTLE, 10, target="c2")
    act(first, VAULT, 5, target="c1")
    was = beats(first, "character")[0].data

    model = Scripted()
    plan = {"hero_from": first.story, "companions": 1, "turns": 1, "seed": 8}
    second = sit("one-page", model, **plan)
    play(second)
    hero, companion = (beat.data for beat in beats(second, "character"))
    assert (hero["name"], hero["dice"], hero["rolls"]) == ("Ada", was["dice"], was["rolls"])
    assert hero["gear"] == ["rope", "lamp", "iron key"]
    assert [beat.data["seat"] for beat in beats(second, "attributes")] == [companion["seat"]]
    assert "ZBOOTS" in model.sent_since()
    assert "ZTRUTH" not in second.story.path.read_text("utf-8")


def test_whoever_is_chosen_in_place_of_a_returning_hero_rolls_their_own_dice(sit):
    first = at_the_mill(sit, small())
    second = sit("one-page", None, hero_from=first.story, scenario=prepared("one-page"), seed=8)
    to(second, "hero")
    second.submit(second.head, {"hero": "bram"})
    to(second, "deed")
    (rolled,), (hero,) = beats(second, "attributes"), beats(second, "character")
    assert (hero.data["name"], [*hero.data["rolls"].values()]) == ("Bram", rolled.data["dice"])
