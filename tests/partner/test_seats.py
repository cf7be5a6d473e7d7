"""Any seat, anyone."""

import threading

import pytest
from fake_server import FakeServer
from partner.playing import GAMES, Scripted, beats, play, play_to, say, text_of, texts, writes

from duet.core.errors import Cancelled, IllegalAnswer, UsageError
from duet.llm.choose import choose_model
from duet.story.loop import Stale
from duet.story.story import ask_of


def authors(session):
    return {(beat.data["seat"], beat.data["author"]) for beat in beats(session, "prose")}


@pytest.mark.parametrize("game", GAMES)
def test_a_whole_game_against_a_server(sit, game):
    with FakeServer() as server:
        session = sit(game, choose_model("fake", server.url), turns=4)
        play(session)
    calls = len(server.requests) + len(server.judgements)
    assert session.story.finished and session.story.notes.spent.calls == calls
    assert all(text in session.transcript.read_text("utf-8") for text in texts(session))


@pytest.mark.parametrize("small", [False, True])
def test_companions_act_in_turn_and_spend_their_own_bonuses(sit, small):
    session = sit("one-page", Scripted(small=small), companions=2, turns=24)
    asked = set()
    play(session, lambda ask: asked.add(ask.seat))
    hero, *companions = [beat.data["name"] for beat in beats(session, "character")]

    assert asked == {"p1"}
    assert [beat.data["character"] for beat in beats(session, "action")][:3] == [hero, *companions]
    assert {beat.data["character"] for beat in beats(session, "spend")} & set(companions)
    assert authors(session) == {("p1", "human"), ("p2", "model"), ("p3", "model"), ("gm", "model")}


def test_the_partner_is_held_back_from_the_other_characters(sit):
    model = Scripted()
    session = sit("one-page", model, companions=1, turns=2)
    play(session)
    hero, companion = [beat.data["name"] for beat in beats(session, "character")]
    assert {request.speaker for request in model.narrations} == {"GM", companion}
    assert all(hero in request.other_speakers for request in model.narrations)


def test_a_human_gm_runs_the_game_for_the_model(sit):
    model = Scripted()
    session = sit("one-page", model, human_gm=True, turns=6)
    asked = set()
    play(session, lambda ask: asked.add((ask.seat, ask.kind)))
    assert {("gm", "setup"), ("gm", "scene"), ("gm", "call"), ("gm", "resolution")} <= asked
    assert authors(session) == {("gm", "human"), ("p1", "model")}
    assert model.requests[:-1] == model.narrations  # The last writes up the journal.
    assert texts(session)[0] in text_of(model.requests[0])


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("with_model", [False, True])
def test_two_people_share_a_keyboard(sit, game, with_model):
    model = Scripted()
    session = sit(game, model if with_model else None, people=2, turns=4)
    play(session)
    players = session.story.game.player_seats[:2]
    assert session.story.finished and {(seat, "human") for seat in players} <= authors(session)
    assert bool(model.narrations) == (with_model and game == "one-page")


@pytest.mark.parametrize("game", GAMES)
def test_an_empty_passage_is_handed_to_the_partner(sit, game):
    model = Scripted()
    session = sit(game, model)
    play(session, writes)
    model.passages = ["Written for you."]
    session.submit(session.head, {})
    assert session.story.head.step.by == "human"
    assert (texts(session)[-1], beats(session, "prose")[-1].data["author"]) == (
        "Written for you.",
        "model",
    )


def test_typed_dice_are_checked_and_marked_and_only_for_people(sit):
    session = sit("one-page", Scripted(), typed_dice=True, companions=1)
    play_to(session, "deed")
    play_to(session, "dice")
    for wrong in ("11", "4 4", "ten", "-1"):
        with pytest.raises(IllegalAnswer):
            session.submit(session.head, {"faces": wrong})
    session.submit(session.head, {"faces": "5"})
    play(session, lambda ask: ask.kind == "dice" or len(beats(session, "roll")) > 1)
    own, companion = beats(session, "roll")[:2]
    assert own.faces == (5,) and own.data["typed"] and "typed" not in companion.data


def test_each_seat_may_have_its_own_model(sit):
    gm, others = Scripted("big"), Scripted("little", small=True)
    session = sit("one-page", {"gm": gm, "*": others}, companions=1, turns=4)
    play(session)
    wrote = {(ask_of(node).seat, node.step.model) for node in session.story.passages}
    assert wrote == {("gm", "big"), ("p2", "little"), ("p1", "")}
    assert [session.who_plays(seat) for seat in ("gm", "p1", "p2")] == ["big", "you", "little"]
    with pytest.raises(UsageError, match="p5"):
        sit("one-page", {"p5": gm})


@pytest.mark.parametrize("game", GAMES)
def test_a_switch_to_a_smaller_model_carries_the_story_over(sit, game):
    old, new = Scripted("old"), Scripted("new", context=2048)
    session = sit(game, old, turns=40, companions=2 * (game == "one-page"))
    say(session, "I bury a ZLOCKET.")
    play(session, lambda ask: len(session.story.passages) > 45)
    with pytest.raises(UsageError, match="nobody"):
        session.use_models({"nobody": new})
    calls = len(old.requests)
    session.use_models({"*": new})
    play(session, answers=6)

    assert old.closed and len(old.requests) == calls and not new.closed
    assert "ZLOCKET" in text_of(new.narrations[-1])
    assert sit(game, new, resume=session).story.notes.models["*"].name == "new"


def test_with_the_model_switched_off_people_take_every_seat(sit):
    session = sit("one-page", Scripted())
    say(session, "I knock.")
    session.use_models({})
    assert session.advance().seat == "gm"


def test_an_answer_to_an_old_question_is_refused(sit):
    session = sit("still-moment", Scripted())
    play(session, writes)
    head = session.head
    session.submit(head, {"text": "Once."})
    with pytest.raises(Stale):
        session.submit(head, {"text": "Twice."})
    assert texts(session) == ["Once."]


def test_closing_the_table_stops_a_reply_and_keeps_none_of_it(sit):
    begun, stopped = threading.Event(), []

    class Slow(Scripted):
        def complete(self, request, watcher, cancel, spend):
            if not request.speaker:
                return super().complete(request, watcher, cancel, spend)
            begun.set()
            stopped.append(cancel.wait(20))
            raise Cancelled

    def answer():
        with pytest.raises(Cancelled):
            session.advance()

    session = sit("still-moment", Slow())
    say(session, "Hello.")
    thread = threading.Thread(target=answer)
    thread.start()
    begun.wait(20)
    session.close()
    thread.join()
    assert stopped == [True] and texts(session) == ["Hello."]


def test_a_stop_between_an_answer_and_the_reply_is_not_lost(sit):
    model = Scripted()
    session = sit("still-moment", model)
    say(session, "Hello.")
    session.cancel.set()
    with pytest.raises(Cancelled):
        session.advance()
    assert not model.requests
    session.advance()
    assert len(texts(session)) == 2
