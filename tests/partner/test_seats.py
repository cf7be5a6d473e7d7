"""Any seat, anyone."""

import threading

import pytest
from fake_server import FakeServer
from partner.sitting import GAMES, Scripted, beats, play, play_to, say, text_of, texts, writes

from duet.core.errors import Cancelled, IllegalAnswer, UsageError
from duet.llm.choose import choose_model
from duet.story.loop import Stale
from duet.story.story import ask_of


def authors(table):
    return {(beat.data["seat"], beat.data["author"]) for beat in beats(table, "prose")}


@pytest.mark.parametrize("game", GAMES)
def test_a_whole_game_against_a_server(sit, game):
    with FakeServer() as server:
        table = sit(game, choose_model("fake", server.url), turns=4)
        play(table)
    assert table.story.finished and table.story.notes.spent.calls == len(server.requests)
    assert all(text in table.transcript.read_text("utf-8") for text in texts(table))


@pytest.mark.parametrize("guided", [False, True])
def test_companions_act_in_turn_and_spend_their_own_bonuses(sit, guided):
    table = sit("one-page", Scripted(guided=guided), companions=2, turns=24)
    asked = set()
    play(table, lambda ask: asked.add(ask.seat))
    hero, *companions = [beat.data["name"] for beat in beats(table, "character")]

    assert asked == {"p1"}
    assert [beat.data["character"] for beat in beats(table, "action")][:3] == [hero, *companions]
    assert {beat.data["character"] for beat in beats(table, "spend")} & set(companions)
    assert authors(table) == {("p1", "human"), ("p2", "model"), ("p3", "model"), ("gm", "model")}


def test_the_partner_is_held_back_from_the_other_characters(sit):
    model = Scripted()
    table = sit("one-page", model, companions=1, turns=2)
    play(table)
    hero, companion = [beat.data["name"] for beat in beats(table, "character")]
    assert {request.voice for request in model.narrations} == {"GM", companion}
    assert all(hero in request.leave_alone for request in model.narrations)


def test_a_human_gm_runs_the_game_for_the_model(sit):
    model = Scripted()
    table = sit("one-page", model, human_host=True, turns=6)
    asked = set()
    play(table, lambda ask: asked.add((ask.seat, ask.kind)))
    assert {("gm", "setup"), ("gm", "scene"), ("gm", "call"), ("gm", "resolution")} <= asked
    assert authors(table) == {("gm", "human"), ("p1", "model")}
    assert model.requests == model.narrations
    assert texts(table)[0] in text_of(model.requests[0])


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("with_model", [False, True])
def test_two_people_share_a_keyboard(sit, game, with_model):
    model = Scripted()
    table = sit(game, model if with_model else None, people=2, turns=4)
    play(table)
    players = table.story.game.player_seats[:2]
    assert table.story.finished and {(seat, "human") for seat in players} <= authors(table)
    assert bool(model.requests) == (with_model and game == "one-page")


@pytest.mark.parametrize("game", GAMES)
def test_an_empty_passage_is_handed_to_the_partner(sit, game):
    model = Scripted()
    table = sit(game, model)
    play(table, writes)
    model.passages = ["Written for you."]
    table.submit(table.head, {})
    assert table.story.head.step.by == "human"
    assert (texts(table)[-1], beats(table, "prose")[-1].data["author"]) == (
        "Written for you.",
        "model",
    )


def test_typed_dice_are_checked_and_marked_and_only_for_people(sit):
    table = sit("one-page", Scripted(), typed_dice=True, companions=1)
    play_to(table, "confirm")
    play_to(table, "dice")
    for wrong in ("11", "4 4", "ten", "-1"):
        with pytest.raises(IllegalAnswer):
            table.submit(table.head, {"faces": wrong})
    table.submit(table.head, {"faces": "0"})
    play_to(table, "deed")
    own, companion = beats(table, "roll")
    assert own.faces == (10,) and own.data["typed"] and "typed" not in companion.data


def test_each_seat_may_have_its_own_model(sit):
    gm, others = Scripted("big"), Scripted("little", guided=True)
    table = sit("one-page", {"gm": gm, "*": others}, companions=1, turns=4)
    play(table)
    wrote = {(ask_of(node).seat, node.step.model) for node in table.story.passages}
    assert wrote == {("gm", "big"), ("p2", "little"), ("p1", "")}
    assert [table.who_plays(seat) for seat in ("gm", "p1", "p2")] == ["big", "you", "little"]
    with pytest.raises(UsageError, match="p5"):
        sit("one-page", {"p5": gm})


@pytest.mark.parametrize("game", GAMES)
def test_a_switch_to_a_smaller_model_carries_the_story_over(sit, game):
    old, new = Scripted("old"), Scripted("new", context=2048)
    table = sit(game, old, turns=40, companions=2 * (game == "one-page"))
    say(table, "I bury a ZLOCKET.")
    play(table, lambda ask: len(table.story.passages) > 45)
    with pytest.raises(IllegalAnswer):
        table.use_models({"nobody": new})
    calls = len(old.requests)
    table.use_models({"*": new})
    play(table, answers=6)

    assert old.closed and len(old.requests) == calls and not new.closed
    assert "ZLOCKET" in text_of(new.narrations[-1])
    assert sit(game, new, resume=table).story.notes.models["*"].name == "new"


def test_with_the_model_switched_off_people_take_every_seat(sit):
    table = sit("one-page", Scripted())
    say(table, "I knock.")
    table.use_models({})
    assert table.advance().seat == "gm"


def test_an_answer_to_an_old_question_is_refused(sit):
    table = sit("still-moment", Scripted())
    play(table, writes)
    head = table.head
    table.submit(head, {"text": "Once."})
    with pytest.raises(Stale):
        table.submit(head, {"text": "Twice."})
    assert texts(table) == ["Once."]


def test_closing_the_table_stops_a_reply_and_keeps_none_of_it(sit):
    begun, stopped = threading.Event(), []

    class Slow(Scripted):
        def complete(self, request, watcher, cancel, spend):
            begun.set()
            stopped.append(cancel.wait(20))
            raise Cancelled

    def answer():
        with pytest.raises(Cancelled):
            table.advance()

    table = sit("still-moment", Slow())
    say(table, "Hello.")
    thread = threading.Thread(target=answer)
    thread.start()
    begun.wait(20)
    table.close()
    thread.join()
    assert stopped == [True] and texts(table) == ["Hello."]
