from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from duet.core.ask import Pick
from duet.core.dice import Roll
from duet.core.errors import IllegalAnswer
from duet.core.game import Over
from duet.games.registry import GAMES
from duet.session.plan import Plan, make_header
from duet.ui.terminal.answers import key_of, read_passage, read_picks


def asks(game_id, seed=1, **options):
    """Every question of a game that is played by defaults."""
    game, (header, _) = GAMES[game_id], make_header(Plan(game_id, seed, options=options), {})
    state = game.start(header.setup())
    while not isinstance(need := game.need(state), Over):
        if isinstance(need, Roll):
            state, _ = game.apply(state, {"faces": need.faces(seed)})
        else:
            yield need
            state, _ = game.apply(state, need.defaults())


def first(game_id, kind, **options):
    return next(ask for ask in asks(game_id, **options) if ask.kind == kind)


NUMBERS, TURN, MORE = (first("still-moment", kind) for kind in ("numbers", "turn", "more"))
CONFIRM, DEED = first("one-page", "confirm"), first("one-page", "deed")
ROW = [choice.id for choice in TURN.fields[1].open]


@pytest.mark.parametrize(
    ("ask", "lines", "answer"),
    [
        (NUMBERS, ["1 3 2", "132", "1,3,2", " 1-3-2 ", "１３２"], {"numbers": "132"}),
        (
            TURN,
            ["j4", "J 4", "4 jason", "Jason, 4.", "4j"],
            {"character": "jason", "dream": ROW[3]},
        ),
        (TURN, ["s2", "samantha 2", "SAM and 2"], {"character": "samantha", "dream": ROW[1]}),
        (TURN, ["hide your soul", "HIDE", "soul", "hid"], {"dream": "soul"}),
        (TURN, ["sam hide your soul", "hide s"], {"character": "samantha", "dream": "soul"}),
        (TURN, ["", "  "], {}),
        (CONFIRM, ["m 2", "M2", "mental against 2"], {"attribute": "mental", "target": "c2"}),
        (CONFIRM, ["s0g1", "g1 0 soc"], {"attribute": "social", "target": "none", "gear": "g1"}),
        (CONFIRM, ["no gear", "g0"], {"gear": "none"}),
        (CONFIRM, ["t", "Talk"], {"move": "talk"}),
        (CONFIRM, ["y", "Yes"], {}),
    ],
)
def test_picks_are_read_as_people_type_them(ask, lines, answer):
    assert [read_picks(ask.fields, line) for line in lines] == [answer] * len(lines)


@pytest.mark.parametrize(
    ("ask", "lines"),
    [
        (NUMBERS, ["113", "1 2", "4", "1 2 3 4"]),
        (TURN, ["j10", "j0", "1 2", "jason samantha", "x", "j4 please", "!", "9" * 5000]),
        (CONFIRM, ["n", "no", "m p", "9", "g7", "I attack the dragon"]),
    ],
)
def test_anything_else_is_refused(ask, lines):
    for line in lines:
        with pytest.raises(IllegalAnswer):
            read_picks(ask.fields, line)


def test_a_start_that_fits_two_choices_names_both():
    with pytest.raises(IllegalAnswer, match=r"Strengthen.* or .*Suppress|Suppress.* or "):
        read_picks(TURN.fields, "j s")


def test_a_barred_choice_gives_its_reason():
    with pytest.raises(IllegalAnswer, match="you keep Jason"):
        read_picks(first("still-moment", "turn", keep="jason").fields, "s4")
    with pytest.raises(IllegalAnswer, match="holds no bonuses"):
        read_passage(DEED, "spend")


def test_names_are_found_without_their_accents_and_in_any_script():
    jason, samantha = TURN.fields[0].choices
    who = replace(
        TURN.fields[0], choices=(replace(jason, label="Éloïse"), replace(samantha, label="美咲"))
    )
    assert read_picks([who], "eloise") == {"character": "jason"}
    assert read_picks([who, TURN.fields[1]], "美咲1") == {"character": "samantha", "dream": ROW[0]}


@pytest.mark.parametrize("game", GAMES)
def test_every_key_that_is_shown_gives_its_choice(game):
    for ask in asks(game):
        picks = [field for field in ask.shown_fields if isinstance(field, Pick) and not ask.passage]
        for pick in picks:
            for choice in pick.open:
                assert read_picks(picks, key_of(picks, pick, choice)) == {pick.name: choice.id}


@given(st.sampled_from([NUMBERS, TURN, CONFIRM]), st.text("jsmg0124 ,é²٣\x1b") | st.text())
def test_any_line_is_refused_or_legal(ask, line):
    try:
        answer = read_picks(ask.fields, line)
    except IllegalAnswer:
        return
    assert ask.check(ask.defaults() | answer).items() >= answer.items()


def test_free_text_is_written_and_moves_are_named_exactly():
    assert read_passage(MORE, "") == {}
    assert read_passage(MORE, "Abandon") == read_passage(MORE, "flip") == {"move": "abandon"}
    for text in ("I abandon the boat", "Abandon.", "Nod", "roll over"):
        assert read_passage(MORE, text) == {"move": "write", "text": text}


@pytest.mark.parametrize(
    ("word", "meant"),
    [("abandn", "abandon"), ("aban", "abandon"), ("r", "roll"), ("quit", "/quit")],
)
def test_a_near_miss_is_queried(word, meant):
    with pytest.raises(IllegalAnswer, match=f"Did you mean {meant}"):
        read_passage(MORE, word)
