"""Work done while a person reads and types."""

import json
import threading

import pytest
from partner.sitting import (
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
from duet.story import log
from duet.story.records import Summary
from duet.ui import controls

games = pytest.mark.parametrize("game", GAMES)


def begins(request, start):
    *earlier, last = start.messages
    return (
        len(request.messages) == len(start.messages)
        and list(request.messages[:-1]) == earlier
        and (last.content == "." or request.messages[-1].content.startswith(last.content))
    )


def is_fold(request):
    return not request.voice and not request.schema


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
    table = sit(game, model, turns=12)
    play(table, lambda ask: idle(table, "I was about to"))
    assert model.requests and not model.warmed and not model.ahead


@games
def test_a_model_that_is_not_downloaded_yet_does_nothing_ahead(sit, game):
    model = Scripted(free=True)
    model.download_notice = lambda: "2 GB"
    table = sit(game, {"*": Scripted(), "b" if game == "still-moment" else "gm": model}, turns=2)
    play(table, lambda ask: idle(table))
    assert model.requests and not model.warmed and not model.ahead


@games
@pytest.mark.parametrize("guided", [False, True])
def test_what_is_read_ahead_is_the_start_of_the_real_request(sit, game, guided):
    model = Scripted(guided=guided, free=True)
    table = sit(game, model, turns=6)
    checked = 0
    while not isinstance(ask := table.advance(), Over):
        model.warmed.clear()
        before, calls = table.story.path.read_bytes(), len(model.requests)
        text = f"At step {table.head} I lift the heavy lid and look inside."
        idle(table, text[:-4] if writes(ask) else "")
        assert table.story.path.read_bytes() == before

        table.submit(table.head, {"text": text} if writes(ask) else {})
        table.advance()
        if model.warmed and model.requests[calls:]:
            assert any(begins(request, model.warmed[0]) for request in model.requests[calls:])
            checked += 1
    assert checked >= 3


def test_the_draft_is_read_ahead_but_for_its_last_word(sit):
    model = Scripted(guided=True, free=True)
    table = sit("still-moment", model)
    play(table, writes)
    idle(table, "I skim a ZSTONE acro")
    assert "I skim a ZSTONE" in text_of(model.warmed[-1])
    assert "ZSTONE acro" not in text_of(model.warmed[-1])


def test_what_was_written_ahead_is_shown_only_when_due_and_not_asked_for_twice(sit):
    model = Scripted(free=True)
    table = sit("one-page", model)
    play_to(table, "hero")
    idle(table)
    setup, scene = model.ahead
    assert setup.schema and scene.voice
    assert not beats(table, "scene") and not table.screen.streamed
    play_to(table, "deed")
    assert not model.requests and [table.screen.streamed] == texts(table)


def test_a_reply_begun_for_another_choice_is_never_used(sit):
    model = Scripted(free=True)
    model.passages = ["For the ZDEFAULT hero."]
    table = sit("one-page", model)
    other = play_to(table, "hero").fields[0].choices[1]
    idle(table)
    assert not model.passages
    table.submit(table.head, {"hero": other.id})
    play(table, answers=8)
    assert other.label in text_of(model.requests[0])
    assert "ZDEFAULT" not in table.story.path.read_text("utf-8") + model.sent_since()


def test_a_draft_is_forgotten_once_it_is_sent_and_veiled(sit):
    model = Scripted(free=True)
    table = sit("still-moment", model)
    play(table, writes)
    idle(table, "A ZSPIDER drops down.")
    table.submit(table.head, {"text": "A ZSPIDER drops down."})
    controls.veil(table)
    model.warmed.clear()
    model.ahead.clear()
    play(table, lambda ask: idle(table), answers=8)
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
        table = sit(game, Steady(free=True), turns=8)
        play(table, lambda ask: pause(table))
        return [node.state for node in table.story.branch]

    assert states(idle) == states(lambda table: None)


def test_a_fold_done_ahead_is_logged_and_spares_the_wait(sit):
    model = Scripted(context=4096, free=True)
    table = sit("still-moment", model, turns=40)
    play(table, lambda ask: idle(table))
    logged = [r for _, r in log.read(table.story.path).records if isinstance(r, Summary)]
    assert logged and len(logged) == sum(map(is_fold, model.ahead))
    assert not any(map(is_fold, model.requests))


@pytest.mark.parametrize("change", [controls.undo, controls.veil])
def test_a_fold_that_was_overtaken_is_thrown_away(sit, change):
    model = Gated(context=4096)
    table = sit("still-moment", model, turns=200)
    play(table, lambda ask: idle(table, until=model.begun) or model.begun.is_set())
    change(table)
    model.go.set()
    idle(table)
    assert any(map(is_fold, model.ahead)) and not table.story.notes.summaries


def test_a_real_call_stops_the_work_ahead_and_does_not_wait_for_it(sit):
    model = Gated(context=4096)
    table = sit("still-moment", model, turns=200)
    play(table, lambda ask: idle(table, until=model.begun) or model.begun.is_set())
    calls = len(model.requests)
    play(table, answers=4)
    assert len(model.requests) > calls and model.cancel.is_set()
    assert not any(map(is_fold, model.ahead))
    model.go.set()


def test_a_fault_ahead_is_silent_and_play_goes_on(sit, capsys):
    model = Scripted(guided=True, free=True)
    model.warm = fail
    table = sit("still-moment", model, turns=2)
    play(table, lambda ask: idle(table))
    assert table.story.finished and not table.screen.notices and capsys.readouterr().err == ""


def fail(*_):
    raise ModelError("Down.")
