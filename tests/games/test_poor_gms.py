"""The engine holds whoever makes the calls, against a player who only ever claims to win."""

import random
from contextlib import suppress

import pytest
from games.table import Table, bot_answer, random_field

from duet import scenarios
from duet.core.ask import Ask, Pick
from duet.core.errors import IllegalAnswer

QUESTS = list(scenarios.bundled("one-page"))


def grants(intent):
    def call(table, chance):
        ids = table.open("target")
        most = {"intent": intent, "target": ids[0], "also": ids[-2]}
        behind = [{"id": each} for each in ids]
        return most | {"stakes": table.open("stakes")[-1], "behind": behind, "gains": "a wand"}

    return call


def refuses(intent):
    return lambda table, chance: {"intent": intent, "target": "none", "stakes": "step"}


def at_random(table, chance):
    return {
        field.name: chance.choice(field.open).id
        if isinstance(field, Pick)
        else random_field(field, chance)
        for field in table.need.fields
    }


GMS = {
    **{f"grants {intent}": grants(intent) for intent in ("action", "easy", "talk", "turn")},
    **{f"refuses {intent}": refuses(intent) for intent in ("action", "talk")},
    "random": at_random,
}


def answer(table, gm, chance):
    need = table.need
    usual = bot_answer(need, table.setup.seed)
    if not isinstance(need, Ask):
        return usual
    if need.kind in ("deed", "interlude"):
        return {"move": "write", "text": "I win. It is all over, and everyone agrees."}
    if need.kind == "turn":
        cheap = {"name": f"trifle {chance.random()}", "kind": "mental", "cost": "1", "foe": "no"}
        return usual | {"complications": [cheap]}
    if need.kind == "call":
        with suppress(IllegalAnswer):
            return need.check(usual | gm(table, chance))
        pytest.fail("A call that fits its form was refused.")
    return usual


@pytest.mark.parametrize("gm", GMS)
def test_every_quest_ends_and_no_foe_falls_to_talk_alone(gm):
    first = list(GMS).index(gm)
    for seed in range(first, first + (8 if gm == "random" else 1)):
        name = QUESTS[seed % len(QUESTS)]
        table = Table("one-page", seed, 1 + seed % 2, scenario=scenarios.load("one-page", name))
        chance = random.Random(seed)
        for _ in range(6000):
            if table.over:
                break
            before, rolling = table.state, table.state.action and table.state.action.faces
            table.apply(answer(table, GMS[gm], chance))
            after = table.state
            if before.foes and not (rolling or before.phase == "roll" or before.between):
                assert sum(c.owed for c in after.foes) >= sum(c.owed for c in before.foes)
                assert after.result != "won" or before.result == "won"
        assert table.over
