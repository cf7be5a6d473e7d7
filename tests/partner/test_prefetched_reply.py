"""Replies that are begun before they are asked for."""

import threading

import pytest
from games.table import RELEASED
from partner.playing import Scripted, beats, idle, play, say, text_of, texts, writes

from duet import scenarios
from duet.core.errors import Cancelled
from duet.llm.types import ModelError
from duet.session import controls

START, REST = "A ZHERON lands", " among the reeds."
EARLY = START + REST


def sit_as_adults(sit, model, **plan):
    """In a story with a child, nothing is shown as it comes."""
    adults = scenarios.load("still-moment", str(RELEASED / "laundry"))
    return sit("still-moment", model, scenario=adults, **plan)


class Held(Scripted):
    """The first passage that it writes ahead stops after START, until `go` is set."""

    def __init__(self, name="held", fails=False):
        super().__init__(name, free=True)
        self.fails = fails
        self.begun, self.go, self.ended = (threading.Event() for _ in range(3))
        self.request = self.watcher = self.cancel = None

    def complete(self, request, watcher, cancel, spend):
        if threading.current_thread() is threading.main_thread() or self.request:
            return super().complete(request, watcher, cancel, spend)
        self.request, self.watcher, self.cancel = request, watcher, cancel
        try:
            watcher.words(START)
            self.begun.set()
            assert self.go.wait(20)
            if self.fails:
                raise ModelError("Down.")
            watcher.words(REST)
            return EARLY  # Even if it was cancelled, as a reply may be about to end.
        finally:
            self.ended.set()


def begin(session, model):
    idle(session, until=model.begun)
    assert model.begun.is_set() and model.request.speaker


def finish(session, model):
    model.go.set()
    assert model.ended.wait(20)
    idle(session)


def before_the_roll(sit, model):
    """The person has written, the partner has answered, and the result is being written ahead."""
    session = sit_as_adults(sit, model)
    model.passages = ["She points at a ZWASP on his sleeve."]
    say(session, "I watch a ZSPIDER spin.")
    assert session.advance().defaults()["move"] == "roll"
    begin(session, model)
    return session


def roll(session):
    session.submit(session.head, {})
    session.advance()


def when_words_come(session, act):
    """Returns the pieces that the screen is given."""
    pieces, show = [], session.view.words

    def words(text):
        show(text)
        pieces.append(text)
        act()

    session.view.words = words
    return pieces


def kept(session, model):
    """All that is on disk, and all that was sent in play."""
    files = (session.story.path, session.transcript)
    return "".join(file.read_text("utf-8") for file in files) + model.sent_since()


def test_a_finished_reply_is_shown_when_due_and_costs_no_second_call(sit):
    model = Held()
    session = before_the_roll(sit, model)
    finish(session, model)
    assert "ZHERON" not in kept(session, model) + session.view.streamed
    calls = len(model.requests)
    session.submit(session.head, {})
    pieces = when_words_come(session, lambda: None)
    session.advance()
    assert pieces[0] == texts(session)[2] == EARLY
    assert model.request.messages not in [r.messages for r in model.requests[calls:]]


def test_an_unfinished_reply_is_shown_so_far_and_then_as_it_comes(sit):
    model = Held()
    session = before_the_roll(sit, model)
    pieces = when_words_come(session, model.go.set)
    roll(session)
    assert pieces[:2] == [START, REST] and texts(session)[2] == EARLY
    assert not session.view.withdrawals and not model.cancel.is_set()


def test_a_handed_over_passage_is_the_one_begun_ahead(sit):
    model = Held()
    session = sit_as_adults(sit, model)
    play(session, writes)
    begin(session, model)
    when_words_come(session, model.go.set)
    session.submit(session.head, {"text": ""})
    (passage,) = beats(session, "prose")
    assert (passage.text, passage.data["seat"], passage.data["author"]) == (EARLY, "a", "model")
    assert session.view.streamed == EARLY and not model.requests


@pytest.mark.parametrize("finished", [False, True])
def test_a_passage_that_the_person_writes_after_all_leaves_no_trace(sit, finished):
    model = Held()
    session = sit_as_adults(sit, model)
    play(session, writes)
    begin(session, model)
    if finished:
        finish(session, model)
    pieces = when_words_come(session, lambda: None)
    session.submit(session.head, {"text": "I skim a stone."})
    session.advance()
    assert model.cancel.is_set()
    finish(session, model)
    play(session, answers=6)
    assert texts(session)[0] == "I skim a stone."
    assert "ZHERON" not in kept(session, model) + "".join(pieces)


def test_typing_stops_the_passage_that_was_begun_for_handing_over(sit):
    model = Held()
    session = sit_as_adults(sit, model)
    play(session, writes)
    begin(session, model)
    idle(session, "I skim a stone and ")
    assert model.cancel.is_set() and "I skim a stone" in text_of(model.warmed[-1])
    model.go.set()


def test_stopping_takes_back_the_words_and_the_next_try_is_a_new_call(sit):
    model = Held()
    session = before_the_roll(sit, model)
    show = session.view.words
    when_words_come(session, session.cancel.set)
    with pytest.raises(Cancelled):
        roll(session)
    assert model.cancel.is_set() and session.view.withdrawals == 1 and len(texts(session)) == 2
    session.view.words = show
    finish(session, model)
    session.advance()
    assert len(texts(session)) > 2 and "ZHERON" not in kept(session, model)


@pytest.mark.parametrize("in_view", [False, True])
def test_a_reply_that_fails_is_asked_for_again_and_no_scrap_is_kept(sit, in_view):
    model = Held(fails=True)
    session = before_the_roll(sit, model)
    if not in_view:
        finish(session, model)
    model.passages = ["She shrugs."]
    pieces = when_words_come(session, model.go.set)
    roll(session)
    assert texts(session)[2] == "She shrugs." and "ZHERON" not in kept(session, model)
    assert (START in pieces) == in_view == bool(session.view.withdrawals)


def test_a_fault_that_lasts_is_reported_by_the_real_call(sit):
    model = Held(fails=True)
    session = before_the_roll(sit, model)
    finish(session, model)
    model.passages = [ModelError("Still down.")]
    with pytest.raises(ModelError, match="Still down"):
        roll(session)
    assert len(texts(session)) == 2


@pytest.mark.parametrize("change", [controls.veil, controls.undo])
def test_a_reply_begun_from_withdrawn_words_is_never_used(sit, change):
    model = Held()
    session = before_the_roll(sit, model)
    assert "ZWASP" in text_of(model.request)
    change(session)
    calls, ahead = len(model.requests), len(model.ahead)
    finish(session, model)
    play(session, lambda ask: idle(session), answers=6)
    assert "ZHERON" not in kept(session, model)
    later = model.requests[calls:] + model.ahead[ahead:]
    assert later and not any("ZWASP" in text_of(request) for request in later)


def test_a_new_model_writes_its_own_reply(sit):
    old, new = Held(), Scripted("new")
    session = before_the_roll(sit, old)
    session.use_models({"*": new})
    assert old.cancel.is_set() and old.closed
    finish(session, old)
    roll(session)
    assert beats(session, "prose")[2].data["model"] == "new" and "ZHERON" not in kept(session, new)


def test_leaving_stops_the_reply_without_waiting_for_it(sit):
    model = Held()
    session = before_the_roll(sit, model)
    session.close()
    assert model.cancel.is_set() and not model.ended.is_set()
    saved = session.story.path.read_bytes()
    model.go.set()
    assert model.ended.wait(20) and session.story.path.read_bytes() == saved


@pytest.mark.parametrize(
    "change", [controls.veil, controls.undo, lambda session: controls.edit(session, "She waves.")]
)
def test_withdrawing_words_stops_the_reply_at_once_so_that_no_retry_sends_them(sit, change):
    model = Held()
    session = before_the_roll(sit, model)
    change(session)
    stopped = model.cancel.is_set()
    model.go.set()
    assert stopped


def test_the_countdown_of_a_reply_that_is_being_waited_for_is_shown(sit):
    model = Held()
    session = before_the_roll(sit, model)
    model.watcher.status("Trying again in 9 s.")
    said = []
    session.view.status = lambda message, share=None: said.append(message)
    when_words_come(session, model.go.set)
    roll(session)
    assert said.count("Trying again in 9 s.") == 1 and said[-1] == ""
