"""Work done while a person reads and types."""

import json
import threading

import pytest
from partner.playing import (
    GAMES,
    Scripted,
    beats,
    idle,
    play,
    play_to,
    text_of,
    texts,
    valid_form,
    writes,
)

from duet.core.game import Over
from duet.llm.types import ModelError
from duet.session import controls
from duet.story import log
from duet.story.records import Summary

games = pytest.mark.parametrize("game", GAMES)


def begins(request, start):
    *earlier, last = start.messages
    return (
        len(request.messages) == len(start.messages)
        and list(request.messages[:-1]) == earlier
        and (last.content == "." or request.messages[-1].content.startswith(last.content))
    )


def is_fold(request):
    return not request.speaker and not request.schema


class Gated(Scripted):
    """Holds the first fold until it is let go, and makes no other."""

    def __init__(self, **more):
        super().__init__(free=True, **more)
        self.begun, self.go, self.cancel = threading.Event(), threading.Event(), None

    def complete(self, request, watcher, cancel, spend):
        if is_fold(request) and threading.current_thread() is not threading.main_thread():
            if self.begun.is_set():
                fail()
            self.cancel = cancel
            self.begun.set()
            self.go.wait(20)
        return super().complete(request, watcher, cancel, spend)


@games
def test_a_model_that_costs_money_does_nothing_ahead(sit, game):
    model = Scripted(context=2048)
    session = sit(game, model, turns=12)
    play(session, lambda ask: idle(session, "I was about to"))
    assert model.requests and not model.warmed and not model.ahead


@games
def test_a_model_that_is_not_downloaded_yet_does_nothing_ahead(sit, game):
    model = Scripted(free=True)
    model.download_notice = lambda: "2 GB"
    session = sit(game, {"*": Scripted(), "b" if game == "still-moment" else "gm": model}, turns=2)
    session.consent.agree(["2 GB"])
    play(session, lambda ask: idle(session))
    assert model.requests and not model.warmed and not model.ahead


@games
@pytest.mark.parametrize("small", [False, True])
def test_what_is_read_ahead_is_the_start_of_the_real_request(sit, game, small):
    model = Scripted(small=small, free=True)
    session = sit(game, model, turns=6)
    checked = 0
    while not isinstance(ask := session.advance(), Over):
        model.warmed.clear()
        before, calls = session.story.path.read_bytes(), len(model.requests)
        text = f"At step {session.head} I lift the heavy lid and look inside."
        idle(session, text[:-4] if writes(ask) else "")
        assert session.story.path.read_bytes() == before

        session.submit(session.head, {"text": text} if writes(ask) else {})
        session.advance()
        if model.warmed and model.requests[calls:]:
            assert any(begins(request, model.warmed[0]) for request in model.requests[calls:])
            checked += 1
    assert checked >= 3


def test_the_draft_is_read_ahead_but_for_its_last_word(sit):
    model = Scripted(small=True, free=True)
    session = sit("still-moment", model)
    play(session, writes)
    idle(session, "I skim a ZSTONE acro")
    assert "I skim a ZSTONE" in text_of(model.warmed[-1])
    assert "ZSTONE acro" not in text_of(model.warmed[-1])


def test_what_was_written_ahead_is_shown_only_when_due_and_not_asked_for_twice(sit):
    model = Scripted(free=True)
    session = sit("one-page", model)
    play_to(session, "hero")
    idle(session)
    setup, scene = model.ahead
    assert setup.schema and scene.speaker
    assert not beats(session, "scene") and not session.view.streamed
    play_to(session, "deed")
    assert not model.requests and [session.view.streamed] == texts(session)


def test_a_reply_begun_for_another_choice_is_never_used(sit):
    model = Scripted(free=True)
    model.passages = ["For the ZDEFAULT hero."]
    session = sit("one-page", model)
    other = play_to(session, "hero").fields[0].choices[1]
    idle(session)
    assert not model.passages
    session.submit(session.head, {"hero": other.id})
    play(session, answers=8)
    assert other.label in text_of(model.requests[0])
    assert "ZDEFAULT" not in session.story.path.read_text("utf-8") + model.sent_since()


def test_a_draft_is_forgotten_once_it_is_sent_and_veiled(sit):
    model = Scripted(free=True)
    session = sit("still-moment", model)
    play(session, writes)
    idle(session, "A ZSPIDER drops down.")
    session.submit(session.head, {"text": "A ZSPIDER drops down."})
    controls.veil(session)
    model.warmed.clear()
    model.ahead.clear()
    play(session, lambda ask: idle(session), answers=8)
    assert model.warmed
    assert not any("ZSPIDER" in text_of(r) for r in model.warmed + model.ahead + model.requests)


@games
def test_work_ahead_changes_no_move(sit, game):
    class Steady(Scripted):
        def _reply(self, request):
            if request.schema:
                return json.dumps(valid_form(request.schema, len(request.messages)))
            return super()._reply(request)

    def states(pause):
        session = sit(game, Steady(free=True), turns=8)
        play(session, lambda ask: pause(session))
        return [node.state for node in session.story.branch]

    assert states(idle) == states(lambda session: None)


def test_a_fold_done_ahead_is_logged_and_spares_the_wait(sit):
    model = Scripted(context=4096, free=True)
    session = sit("still-moment", model, turns=40)
    play(session, lambda ask: idle(session))
    logged = [r for _, r in log.read(session.story.path).records if isinstance(r, Summary)]
    assert logged and len(logged) == sum(map(is_fold, model.ahead))
    assert not any(map(is_fold, model.requests))


@pytest.mark.parametrize("change", [controls.undo, controls.veil])
def test_a_fold_that_was_overtaken_is_thrown_away(sit, change):
    model = Gated(context=4096)
    session = sit("still-moment", model, turns=200)
    play(session, lambda ask: idle(session, until=model.begun) or model.begun.is_set())
    change(session)
    model.go.set()
    idle(session)
    assert any(map(is_fold, model.ahead)) and not session.story.notes.summaries


def test_a_real_call_stops_the_work_ahead_and_does_not_wait_for_it(sit):
    model = Gated(context=4096)
    session = sit("still-moment", model, turns=200)
    play(session, lambda ask: idle(session, until=model.begun) or model.begun.is_set())
    calls = len(model.requests)
    play(session, answers=4)
    assert len(model.requests) > calls and model.cancel.is_set()
    assert not any(map(is_fold, model.ahead))
    model.go.set()


def test_a_fault_ahead_is_silent_and_play_goes_on(sit, capsys):
    model = Scripted(small=True, free=True)
    model.warm = fail
    session = sit("still-moment", model, turns=2)
    play(session, lambda ask: idle(session))
    assert session.story.finished and not session.view.notices and capsys.readouterr().err == ""


def fail(*_):
    raise ModelError("Down.")


@pytest.mark.parametrize("part", ["warm", "complete"])
def test_a_fault_of_duet_s_own_in_work_ahead_is_reported(sit, part):
    model = Scripted(small=True, free=True)
    session = sit("still-moment", model)
    play(session, writes)
    setattr(model, part, lambda *_: 1 / 0)
    idle(session, "I skim a stone. " if part == "warm" else "")
    delattr(model, part)
    play(session, answers=2)
    assert "ZeroDivisionError" in session.view.notices[0]
