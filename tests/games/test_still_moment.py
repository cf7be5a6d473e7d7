"""Each rule, ruling and house rule of A Still Moment in Nature."""

import pytest
from games.table import Table

from duet import scenarios
from duet.core.errors import IllegalAnswer

WILL = ["understanding", "impression", "heartache"]
HOPE = ["insight", "heart", "resolve"]
FEAR = ["shut-down", "soul", "action"]
DREAMS = WILL + HOPE + FEAR
J, S = "jason", "samantha"


def dealt(a="123", b="123", **setup):
    return Table("still-moment", **setup).say("numbers", numbers=a).say("numbers", numbers=b)


def reach(table, character=J, dream=None):
    table.say("turn", character=character, dream=dream or table.open("dream")[0])
    return table.say("scene").say("reply")


def rolled(table, *faces, character=J, dream=None):
    return reach(table, character, dream).say("more", move="roll").roll(*faces)


def gain(table, character=J, dream=None):
    return rolled(table, 6, 6, character=character, dream=dream).say("resolution")


def holding(*dreams, **setup):
    table = dealt(**setup)
    for dream in dreams:
        gain(table, J, dream)
    return table


def emptied(characters, **setup):
    table = dealt(**setup)
    for character, dream in zip(characters, DREAMS, strict=True):
        gain(table, character, dream)
    return table


def shown(table, kind):
    groups = table.game.board(table.state).groups
    return [[item.id for item in group.items] for group in groups if group.kind == kind]


def row(table):
    return {dream for nature in shown(table, "row") for dream in nature}


def test_nine_dreams_in_three_natures_begin_in_the_row():
    table = dealt("321")
    assert shown(table, "row") == [WILL, HOPE, FEAR]
    assert shown(table, "hand") == [[], []]


def test_each_player_deals_one_two_and_three():
    assert dealt("132", "321").events("numbers") == [
        {"seat": "a", "will": 1, "hope": 3, "fear": 2},
        {"seat": "b", "will": 3, "hope": 2, "fear": 1},
    ]
    with pytest.raises(IllegalAnswer, match="123"):
        dealt("333")


@pytest.mark.parametrize(("first", "seats"), [("a", "aba"), ("b", "bab")])
def test_the_turn_passes(first, seats):
    assert "".join(e["seat"] for e in holding(*WILL, first=first).events("turn")) == seats


def test_numbers_belong_to_players_and_cards_to_characters():
    table = gain(dealt("123", "321"), J, "heart")
    rolled(table, 2, 1, character=J, dream="impression")
    assert (table.need.seat, table.last("roll")["total"]) == ("b", 2 + 3)
    assert table.open("card") == ["heart", "stop"]


def test_the_other_characters_cards_are_no_help():
    table = rolled(holding("heart"), 1, 1, character=S)
    assert table.need.kind == "resolution"


def test_a_dream_out_of_the_row_cannot_be_tried():
    with pytest.raises(IllegalAnswer, match="not in the row"):
        holding("heart").say("turn", character=S, dream="heart")


def test_the_other_answers_first_and_the_acting_player_calls_the_tipping_point():
    table = dealt().say("turn", character=S).say("scene", move="roll")
    for _ in range(5):
        assert (table.need.seat, table.need.passage.voice) == ("b", "Jason")
        table.say("reply")
        assert (table.need.seat, table.need.passage.voice) == ("a", "Samantha")
        table.say("more", move="write")
    assert [e["kind"] for e in table.events("prose")] == ["scene", "reply"] * 5 + ["scene"]


@pytest.mark.parametrize(
    ("dream", "faces", "total"),
    [
        ("impression", (5, 1), 6),
        ("impression", (4, 4), 5),
        ("heart", (2, 4), 6),
        ("soul", (2, 2), 5),
    ],
)
def test_the_higher_die_and_the_number_must_make_six(dream, faces, total):
    table = rolled(dealt(), *faces, dream=dream)
    assert table.last("roll") == {"dice": list(faces), "total": total}
    assert table.last("outcome") == {"positive": total >= 6}
    assert shown(table, "hand")[0] == ([dream] if total >= 6 else [])
    assert (dream in row(table)) == (total < 6)


@pytest.mark.parametrize("face", [1, 6])
def test_the_other_player_tells_the_result_and_leaves_the_actor_alone(face):
    ask = rolled(dealt(), face, face).need
    assert (ask.kind, ask.seat, ask.passage.voice) == ("resolution", "b", "Samantha")
    assert ask.passage.leave_alone == ("Jason",)


def test_each_card_is_settled_by_its_own_die_and_only_the_rescuer_is_removed():
    table = rolled(holding(*HOPE), 3, 1, dream="impression")
    table.say("card", card="heart").roll(2)
    assert table.last("card") == {"dream": "heart", "die": 2, "total": 3 + 1}
    assert table.open("card") == ["insight", "resolve", "stop"]
    table.say("card", card="resolve").roll(5)
    assert table.last("outcome") == {"positive": True}
    assert shown(table, "hand")[0] == ["insight", "impression"]
    assert row(table) == set(DREAMS) - {"insight", "impression", "resolve"}


def test_each_card_in_a_chain_has_its_own_die():
    table = rolled(holding(*HOPE), 1, 1).say("card")
    first = table.need
    second = table.roll(1).say("card").need
    assert any(first.faces(seed) != second.faces(seed) for seed in range(9))


def test_a_player_may_let_a_miss_stand():
    table = rolled(holding("heart"), 1, 1).say("card", card="stop")
    assert table.last("outcome") == {"positive": False}
    assert shown(table, "hand")[0] == ["heart"]


def test_no_card_is_offered_after_a_positive_roll():
    assert rolled(holding("heart"), 6, 1).need.kind == "resolution"


def test_an_empty_row_is_refilled_by_the_acting_player_from_the_larger_hand():
    table = emptied([S] * 5 + [J] * 4)
    assert (table.need.seat, table.open("dream")) == ("a", DREAMS[:5])
    with pytest.raises(IllegalAnswer, match="Samantha, who holds more"):
        table.say("refill", dream="action")
    table.say("refill", dream="heart")
    assert table.last("refill") == {"character": S, "dream": "heart"}
    assert row(table) == {"heart"}


def test_with_equal_hands_any_card_may_return_but_the_newest_is_not_the_default():
    table = emptied([J] * 6 + [S] * 3).say("refill").say("offer", ending="decline")
    rolled(table, 1, 1, character=J).say("card").roll(6).say("resolution").say("refill")
    just_won = row(table).pop()
    gain(table, S)
    assert [len(hand) for hand in shown(table, "hand")] == [4, 4]
    assert len(table.open("dream")) == 8
    assert table.need.defaults()["dream"] != just_won
    assert row(table.say("refill", dream=just_won)) == {just_won}


def test_abandonment_gains_the_dream_then_the_exit_is_told_and_a_new_day_begins():
    table = reach(dealt(), J, "impression").say("more", move="abandon")
    assert (table.events("roll"), table.last("outcome")) == ([], {"positive": True})
    reach(table.say("resolution").say("exit"))
    told = [(e["seat"], e["kind"]) for e in table.events("prose")]
    assert told[2:4] == [("b", "resolution"), ("a", "exit")]
    assert [e["title"] for e in table.events("chapter")] == ["Day 1", "Day 2"]


def test_abandonment_is_back_four_turns_later():
    table = reach(dealt()).say("more", move="abandon").say("resolution").say("exit")
    for lying in ("face-down", "sideways", "face-up"):
        assert table.game.board(table.state).groups[-1].items[0].state == lying
        with pytest.raises(IllegalAnswer, match="turn 5"):
            reach(table).say("more", move="abandon")
        table.say("more").roll(6, 6).say("resolution")
    assert "abandon" in reach(table).open("move")


def test_abandonment_cannot_follow_a_miss():
    with pytest.raises(IllegalAnswer):
        rolled(holding("heart"), 1, 1).say("card", card="abandon")


def test_the_sixth_removal_ends_the_game_with_the_dream_gained_and_no_refill():
    table = holding("heart")
    for _ in range(5):
        rolled(table, 1, 1).say("card").roll(6).say("resolution")
    gain(gain(table, S), S)
    assert not table.events("end")
    rolled(table, 1, 1).say("card").roll(6).say("resolution")
    assert table.events("end") == [{"reason": "rules"}]
    assert (row(table), table.events("refill")) == (set(), [])
    assert sum(map(len, shown(table, "hand"))) == 3


def test_each_player_tells_a_part_of_the_epilogue():
    table = holding("heart").apply(None).say("epilogue").say("epilogue")
    parts = {(e["seat"], e["voice"]) for e in table.events("prose") if e["kind"] == "epilogue"}
    assert parts == {("a", "Jason"), ("b", "Samantha")}
    assert table.over


def test_a_turn_that_has_begun_is_finished_before_the_end():
    table = reach(dealt()).apply(None).say("more").roll(6, 6)
    assert not table.events("end")
    assert table.say("resolution").events("end") == [{"reason": "agreed"}]


def test_the_last_day_is_the_default_and_is_one_more_turn_each():
    table = emptied([J] * 9).say("refill").say("offer")
    gain(gain(table).say("refill")).say("refill").say("one_more")
    assert [e["seat"] for e in table.events("turn")[9:]] == ["b", "a"]
    assert table.events("chapter")[-2]["title"] == table.setup.scenario.last_day
    assert table.events("end") == [{"reason": "agreed"}]


def test_the_last_day_is_offered_only_once():
    table = emptied([J] * 9).say("refill").say("offer", ending="decline")
    assert gain(table).say("refill").need.kind == "turn"


def test_a_limit_on_turns_replaces_the_last_day():
    table = emptied([J] * 9, turns=14).say("refill").finish()
    assert len(table.events("turn")) == 14
    assert table.events("end") == [{"reason": "agreed"}]


def test_a_day_opens_before_its_first_turn_is_asked_for_and_has_three_turns():
    assert [each["title"] for each in dealt().events("chapter")] == ["Day 1"]
    assert holding(*DREAMS[:2]).last("chapter")["title"] == "Day 1"
    assert holding(*DREAMS[:3]).last("chapter")["title"] == "Day 2"
    assert holding(*DREAMS[:8]).last("chapter")["title"] == "Day 3"
    for as_it_was in ({"house": "off"}, {"rules": 2}):
        assert holding(*DREAMS[:8], **as_it_was).last("chapter")["title"] == "Day 1"


@pytest.mark.parametrize(
    ("opening", "read"), [("Rain fills the gutter.", "Rain fills the gutter."), ("", "the shelter")]
)
def test_a_story_from_a_premise_opens_with_its_scene(opening, read):
    table = Table("still-moment", scenario=scenarios.from_premise("still-moment", "A late bus."))
    blank = dict.fromkeys(("about", "voice", "wants", "topic", "secret"), "tired")
    people = [{"name": name, **blank} for name in ("Ada", "Ben")]
    table.say("outline", place="the shelter", opening=opening, people=people)
    table.say("numbers").say("numbers")
    assert read in table.beats[-1].text and table.need.kind == "turn"


def test_one_more_turn_is_offered_before_a_planned_ending_and_not_before_an_asked_one():
    table = gain(holding("heart", turns=1).say("one_more", ending="more")).say("one_more")
    assert (len(table.events("turn")), table.need.kind) == (2, "epilogue")
    assert holding("heart", turns=1, rules=2).need.kind == "epilogue"
    asked = rolled(dealt(), 6, 6).apply(None).say("resolution")
    assert asked.need.kind == "epilogue"


def test_the_dream_and_before_a_first_roll_the_numbers_may_be_changed():
    table = reach(dealt(), J, "heart").say("more", move="dream").say("dream", dream="soul")
    table.say("more", move="numbers").say("numbers", numbers="231").say("more").roll(5, 1)
    assert table.last("roll")["total"] == 6 and shown(table, "hand") == [["soul"], []]
    assert "numbers" in reach(table.say("resolution")).open("move")
    assert "numbers" not in reach(holding(*WILL[:2])).open("move")


def test_a_card_keeps_its_number_whoever_plays_and_whatever_has_gone():
    def numbers(table):
        groups = table.game.board(table.state).groups
        on_board = {i.id: str(i.number) for g in groups for i in g.items if i.number}
        assert on_board == {c.id: c.aliases[0] for c in table.need.fields[1].open}
        return on_board.items()

    assert numbers(holding("insight", "soul", "action", b="321")) < numbers(dealt())


def test_a_card_recalls_the_passage_that_won_it():
    table = holding("soul").say("turn", character=J, dream="heart").say("scene", text="I confess.")
    table.say("reply").say("more").roll(6, 6).say("resolution")
    rolled(table, 1, 1).say("card", card="heart").roll(6)
    passages = [beat.text for beat in table.beats if beat.type == "prose"]
    assert passages[table.need.recalls] == "I confess."


@pytest.mark.parametrize(("kept", "other"), [(J, S), (S, J)])
def test_keep_holds_each_player_to_one_character(kept, other):
    table = dealt(keep=kept)
    with pytest.raises(IllegalAnswer, match="keep"):
        table.say("turn", character=other)
    turns = table.finish().events("turn")
    assert {(e["seat"], e["character"]) for e in turns} == {("a", kept), ("b", other)}


def test_the_pond_keeps_sex_and_unasked_romance_out():
    limits = " ".join(dealt().setup.scenario.limits).lower()
    assert "sexual" in limits
    assert "romance" in limits
