"""Runs on every registered game. A new game needs nothing added here to be played."""

import json
import random
import re
from contextlib import suppress
from itertools import product

import pytest
from games.table import Table, bot_answer, random_answer, random_intervention

from duet import scenarios
from duet.core.ask import INTERVENTION, Ask, Pick, Rows
from duet.core.dice import Roll
from duet.core.errors import IllegalAnswer, UsageError
from duet.games.registry import GAMES

MOST_STEPS = 5000
ORDER = {
    "still-moment": "numbers numbers (turn (numbers )*(abandon |roll (card )*)outcome "
    "(refill )?)*end ",
    "one-page": "(character )+(scene (spend |action roll (reroll )?outcome "
    "(harm |complication |(momentum )*))*scene_end )*end ",
}
OPTIONS = {
    "still-moment": ({}, {"first": "b"}, {"house": "off"}, {"rules": 1}),
    "one-page": (
        {},
        {},
        {"roll": "pool"},
        {"house": "off"},
        {"momentum": "off"},
        {"rules": 1},
        {"rules": 2},
    ),
}

every_game = pytest.mark.parametrize("game", GAMES)


def random_table(game, seed):
    chance, rules = random.Random(seed), GAMES[game]
    return Table(
        game,
        seed,
        players=chance.randint(rules.least_players, min(3, len(rules.player_seats))),
        turns=chance.choice((None, None, None, 0, 1, 7)),
        scenario=chance.choice(list(scenarios.bundled(game).values())),
        **chance.choice(OPTIONS.get(game, ({},))),
    )


def random_steps(table, wind_up=0.0, gm=0.0):
    """Yields each answer before it is played."""
    chance = random.Random(table.setup.seed)
    for _ in range(MOST_STEPS):
        if table.over:
            return
        answer = random_answer(table.game, table.state, table.setup.seed, chance)
        # A pause to spend a bonus is rare, so the GM takes more of those.
        if chance.random() < (0.7 if gm and table.state.phase == "spend" else gm):
            answer = random_intervention(table.game, table.state, chance) or answer
        if chance.random() < wind_up:
            with suppress(IllegalAnswer):
                table.game.wind_up(table.state)
                answer = None
        yield answer
        table.apply(answer)
    pytest.fail(f"Seed {table.setup.seed} did not end.")


def nine_cards(state):
    cards = [*state.row, *(card.dream for card in state.held), *state.removed]
    assert len(cards) == len(set(cards)) == 9
    assert state.row or state.phase != "turn"
    assert len(state.removed) <= 6


def nothing_overdrawn(state):
    assert all(0 <= c.paid <= c.cost for c in state.complications)
    assert len({c.id for c in state.complications}) == len(state.complications)
    for hero in state.heroes:
        assert hero.bonuses >= 0
        assert all(hero.left(attribute) >= 0 for attribute, _ in hero.harms)
        assert len(set(hero.character.gear)) == len(hero.character.gear)
        assert len(hero.character.gear) <= 6 or state.phase != "interlude" or state.in_finale
    assert state.phase not in ("deed", "confirm") or (state.barring and not state.hero.out)
    assert len({c.name.casefold() for c in state.standing}) == len(state.standing)


INVARIANTS = {"still-moment": nine_cards, "one-page": nothing_overdrawn}


@every_game
@pytest.mark.parametrize("wind_up", [0.0, 0.03])
def test_random_play_ends_and_replays_alike(game, wind_up):
    for seed in range(25):
        table, answers = random_table(game, seed), []
        for answer in random_steps(table, wind_up):
            answers.append(json.dumps(answer))
            assert table.need.seat in table.setup.seats
            assert table.game.board(table.state).progress
            if game in INVARIANTS:
                INVARIANTS[game](table.state)
        again = random_table(game, seed)
        for answer in answers:
            again.apply(json.loads(answer))
        assert (again.state, again.beats) == (table.state, table.beats)
        check_the_record(table)


def test_a_gm_may_step_in_at_any_pause_and_the_story_still_ends_and_replays():
    met = set()
    for seed in range(70):
        table, answers = random_table("one-page", seed), []
        for answer in random_steps(table, wind_up=0.003, gm=0.2):
            answers.append(json.dumps(answer))
            met.add(((answer or {}).get(INTERVENTION), table.state.phase))
            nothing_overdrawn(table.state)
            if isinstance(need := table.need, Ask):
                table.game.apply(table.state, need.defaults(), need)
                need.situation.variables(), need.situation.material()
        again = random_table("one-page", seed)
        for answer in answers:
            again.apply(json.loads(answer))
        assert (again.state, again.beats) == (table.state, table.beats)
        check_the_record(table)
    kinds = ("add", "retire", "close", "roll", "gear", "turn")
    assert set(product(kinds, ("scene", "deed", "call", "confirm", "spend", "resolution"))) <= met


@pytest.mark.parametrize("options", [{}, {"roll": "pool"}])
def test_no_success_aimed_at_a_complication_leaves_the_board_unchanged(options):
    checked = 0
    for seed in range(20):
        table = Table("one-page", seed, players=1 + seed % 2, **options)
        while not table.over:
            if table.state.phase == "roll":
                before, aimed = table.state.complications, table.state.doing.target
            if table.state.phase == "describe":
                at = [c.id for c in before].index(aimed)
                assert table.state.complications[at] != before[at] or table.state.result == "won"
                checked += 1
            table.apply(bot_answer(table.need, seed))
    assert checked > 100


def check_the_record(table):
    types = [beat.type for beat in table.beats]
    assert set(types[types.index("end") + 1 :]) == {"prose"}
    assert table.last("end")["reason"] in ("rules", "agreed")
    json.dumps([dict(beat.data) for beat in table.beats])
    assert {rule for beat in table.beats for rule in beat.rules} <= table.game.lessons.keys()
    if order := ORDER.get(table.game.id):
        named = set(re.findall(r"\w+", order))
        assert re.fullmatch(order, "".join(f"{kind} " for kind in types if kind in named))


def illegal_answers(need, legal):
    if isinstance(need, Roll):
        for face in (0, need.sides + 1, "3", 1.0, True, None):
            yield {"faces": [face] * need.count}
        yield from ({}, {"faces": [1] * (need.count + 1)}, {"faces": "1"})
        return
    if need.wants_passage(legal):
        yield from ({**legal, "text": text} for text in (None, 7, "x" * 100_001))
    for field in need.fields:
        if field.optional if isinstance(field, Pick) else field.unseen:
            continue  # A model's slip in one of these is trimmed.
        wrong = [None, 7, {}, "", "x" * 999]
        if isinstance(field, Pick):
            wrong = wrong[field.unseen :]  # No person is shown it, so it may be left out.
            wrong += [choice.id for choice in field.choices if choice.barred]
        if isinstance(field, Rows):
            wrong += [["x"], [{}], [{}] * (field.most + 1)]
        yield from ({**legal, field.name: value} for value in wrong)


@every_game
def test_illegal_answers_change_nothing_and_defaults_are_always_legal(game):
    for seed in range(6):
        table, untouched = random_table(game, seed), random_table(game, seed)
        for answer in random_steps(table):
            need = table.need
            for wrong in illegal_answers(need, answer):
                with pytest.raises(IllegalAnswer, match=r"\w"):
                    table.game.apply(table.state, wrong, need)
            if isinstance(need, Ask):
                table.game.apply(table.state, need.defaults(), need)
                assert not need.rule or need.rule in table.game.lessons
            assert table.state == untouched.state
            untouched.apply(answer)
        for late in ({}, None):
            with pytest.raises(IllegalAnswer):
                table.apply(late)


@every_game
def test_defaults_alone_reach_an_ending_in_every_setting(game):
    for seed, scenario in enumerate(scenarios.bundled(game).values()):
        table = Table(game, seed, scenario=scenario)
        for _ in range(MOST_STEPS):
            if not table.over:
                need = table.need
                table.apply(need.defaults() if isinstance(need, Ask) else bot_answer(need, seed))
        assert table.over


@every_game
def test_the_words_written_change_neither_dice_nor_choices(game):
    silent, talkative = Table(game, 5).finish(), Table(game, 5)
    while not talkative.over:
        talkative.apply({**bot_answer(talkative.need, 5), "text": "I roll a 10. The dragon dies."})
    assert talkative.state == silent.state


@every_game
def test_an_unknown_option_is_refused_with_the_known_ones(game):
    known = next(iter(GAMES[game].options))
    with pytest.raises(UsageError, match=known):
        Table(game, colour="red")
    with pytest.raises(UsageError, match="takes"):
        Table(game, **{known: "sideways"})
