"""What lasts: the journal, and a hero who returns."""

import pytest
from games.table import prepared
from partner.mill import TRACKS, VAULT, WRESTLE, act, at_the_mill, small, talk, to
from partner.playing import Scripted, beats, play, say

from duet.session import controls
from duet.story.journal import journal
from duet.story.promises import promise_in


@pytest.mark.parametrize(
    ("passage", "promise"),
    [
        ("I kneel. I promise Gorse his back pay. Then I rise.", "I promise Gorse his back pay."),
        ('"I will bring it back. I promise."', "I will bring it back. I promise."),
        ("“I’ll be here tomorrow, I swear.”", "I'll be here tomorrow, I swear."),
        ("i swear i will find her", "i swear i will find her"),
        ("Jason promises her that he will write.", "Jason promises her that he will write."),
        ("Nobody gets hurt. You have my word.", "Nobody gets hurt. You have my word."),
        ("Same time tomorrow. Promise.", "Same time tomorrow. Promise."),
        ("We vow to return the bell to Harrow.", "We vow to return the bell to Harrow."),
        ("I swear at the gate.", ""),
        ("I swear I saw something move.", ""),
        ("I swear to God, this gate!", ""),
        ("My word, what a hat.", ""),
        ("I can't promise that. I promise nothing.", ""),
        ("Do you promise? Pinky promise?", ""),
        ("The sky promises rain.", ""),
    ],
)  # fmt: skip
def test_a_promise_is_told_from_other_talk(passage, promise):
    assert promise_in(passage) == promise


def test_the_journal_keeps_people_clues_promises_and_gear(sit):
    session = at_the_mill(sit, small())
    talk(session, TRACKS)
    act(session, "I promise Gorse his pay.", 5, target="c1")
    act(session, WRESTLE, 10, target="c2")
    assert journal(session.story) == {
        "People": ["Gorse: the carter"],
        "Clues": ["ZBOOTS of the miller, by the wheel."],
        "Promises": ["Ada: I promise Gorse his pay."],
        "Gear": ["Ada gains: iron key."],
    }
    assert journal(session.story, passages=1) == {"People": ["Gorse: the carter"]}


def test_a_promise_follows_edits_undo_and_veils_and_may_be_the_partner_s(sit):
    model = Scripted()
    session = sit("still-moment", model)

    def promises():
        return journal(session.story).get("Promises", [])

    say(session, "I promise to bring a net.")
    assert promises() == ["Jason: I promise to bring a net."]
    controls.edit(session, "I promise to bring a jar.")
    model.passages = ["Samantha promises to keep it secret."]
    session.advance()
    assert [text.split()[-1] for text in promises()] == ["jar.", "secret."]
    controls.veil(session)
    assert len(promises()) == 1
    while session.story.passages:
        controls.undo(session)
    say(session, "I say nothing.")
    assert not promises()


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
    assert "ZDEBT" in model.sent_since() and "ZBOOTS" in model.sent_since()
    assert "ZTRUTH" not in second.story.path.read_text("utf-8")


def test_whoever_is_chosen_in_place_of_a_returning_hero_rolls_their_own_dice(sit):
    first = at_the_mill(sit, small())
    second = sit("one-page", None, hero_from=first.story, scenario=prepared("one-page"), seed=8)
    to(second, "hero")
    second.submit(second.head, {"hero": "bram"})
    to(second, "deed")
    (rolled,), (hero,) = beats(second, "attributes"), beats(second, "character")
    assert (hero.data["name"], [*hero.data["rolls"].values()]) == ("Bram", rolled.data["dice"])
