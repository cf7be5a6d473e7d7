"""The seeded dice give the odds that the board and the manual state."""

from collections import Counter
from itertools import product

import pytest
from games.table import Table

from duet.core.dice import Roll

ROLLS = 12_000
DREAM_WITH = {1: "understanding", 2: "insight", 3: "soul"}


def at_the_roll(number):
    table = Table("still-moment").say("numbers", numbers="123").say("numbers", numbers="123")
    table.say("turn", dream=DREAM_WITH[number]).say("scene").say("reply")
    return table


@pytest.mark.parametrize(("number", "odds"), [(1, 56), (2, 75), (3, 89)])
def test_a_roll_is_positive_as_often_as_stated(number, odds):
    table = at_the_roll(number)
    assert table.need.fields[0].choice("roll").note == f"{odds}%"
    roll, positive = table.say("more").need, set()
    for faces in product(range(1, 7), repeat=2):
        if table.game.apply(table.state, {"faces": list(faces)})[1][-1].data["positive"]:
            positive.add(faces)
    assert round(100 * len(positive) / 36) == odds
    seen = sum(tuple(roll.faces(seed)) in positive for seed in range(ROLLS))
    assert 100 * seen / ROLLS == pytest.approx(odds, abs=1.5)


@pytest.mark.parametrize(("number", "odds"), [(1, 33), (2, 50), (3, 67)])
def test_a_card_rescues_as_often_as_stated(number, odds):
    table = Table("still-moment").say("numbers", numbers="123").say("numbers", numbers="123")
    table.say("turn", dream="heart").say("scene").say("reply").say("more").roll(6, 6)
    table.say("resolution").say("turn", character="jason", dream=DREAM_WITH[number])
    table.say("scene").say("reply").say("more").roll(1, 1)
    assert table.need.question.endswith(f"{odds}%")
    table.say("card")
    outcomes = [table.game.apply(table.state, {"faces": [die]})[1][-1] for die in range(1, 7)]
    assert round(100 * sum(beat.data["positive"] for beat in outcomes) / 6) == odds


@pytest.mark.parametrize("sides", [6, 10])
def test_faces_are_even_from_turn_to_turn(sides):
    faces = [Roll("a", "roll", turn, sides, 1).faces(7)[0] for turn in range(ROLLS)]
    pairs = Counter(zip(faces[::2], faces[1::2], strict=True))
    due, freedom = ROLLS / 2 / sides**2, sides**2 - 1
    chi_squared = sum((pairs[p] - due) ** 2 / due for p in product(range(1, sides + 1), repeat=2))
    assert chi_squared < freedom + 4 * (2 * freedom) ** 0.5


def test_a_card_die_is_not_the_turns_first_die_again():
    first, card = Roll("a", "roll", 1, 6, 1), Roll("a", "card", 1, 6, 1)
    same = sum(first.faces(seed) == card.faces(seed) for seed in range(3000))
    assert same / 3000 == pytest.approx(1 / 6, abs=0.03)
