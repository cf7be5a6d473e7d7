"""Faults of servers and streams, over a real loopback socket."""

import contextlib
import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from fake_server import PASSING_FAULTS, SCRAP, Answer, FakeServer, Reply, error

from duet.core.errors import Cancelled
from duet.llm.choose import choose_model
from duet.llm.types import ContextOverflow, ModelError, NoAnswer, Refusal
from duet.llm.waiting import SELF_RUN
from duet.partner.prefetched_reply import PrefetchedReply


def playing(server, **more):
    return choose_model("fake", server.url, **more)


@pytest.mark.parametrize("fault", [*PASSING_FAULTS, "endless"])
def test_a_passing_fault_is_retried_and_leaves_no_scrap(fault, player):
    with FakeServer(faults=[fault]) as server:
        text = player.ask(playing(server))
    assert text.startswith("Passage 1") and player.screen == text
    assert len(server.requests) == 2


@pytest.mark.parametrize("fault", PASSING_FAULTS)
def test_a_lasting_fault_ends_in_our_own_error_with_no_hidden_retries(fault, player):
    with FakeServer(fault_rate=1, fault_kinds=[fault]) as server:
        with pytest.raises(ModelError, match=r"Try again|Check the address") as failure:
            player.ask(playing(server))
        assert len(server.requests) == (10 if fault == "429" else 5)
    assert player.screen == "" and SCRAP not in str(failure.value)


def test_words_of_a_dropped_stream_are_shown_then_withdrawn_and_paid_for(player):
    with FakeServer(faults=["drop", "500"]) as server:
        player.ask(playing(server))
    assert player.withdrawals == 1
    assert player.usage.calls == 2


@pytest.mark.parametrize("fault", ["silence", "stall", "keep_alive"])
def test_a_stream_that_makes_no_progress_is_left(fault, player):
    with FakeServer(fault_rate=1, fault_kinds=[fault]) as server:
        model = playing(server)
        model.prepare(player, player.cancel)
        model.patience = replace(model.patience, first_word=0.3, next_word=0.1, tries=1)
        with pytest.raises(ModelError, match="took too long"):
            player.ask(model)
        assert server.client_left.wait(10)
    assert player.screen == ""


def test_a_reply_that_trickles_on_is_bounded_in_time(player):
    with FakeServer(lambda _: "word " * 200, chunk_delay=0.05) as server:
        model = playing(server)
        model.patience = replace(model.patience, whole_reply=0.2, tries=1)
        with pytest.raises(ModelError, match="took too long"):
            player.ask(model)


@pytest.mark.parametrize("fault", ["endless", "endless_thought", "endless_nothing"])
def test_a_stream_without_end_meets_a_cap_and_is_tried_once_more(fault, player, monkeypatch):
    monkeypatch.setattr("duet.llm.transport._MOST_IDLE_EVENTS", 50)
    with FakeServer(fault_rate=1, fault_kinds=[fault]) as server:
        with pytest.raises(ModelError, match="did not end"):
            player.ask(playing(server))
        assert len(server.requests) == 2
    assert player.screen == ""


def test_a_silent_server_of_one_s_own_is_waited_for_once(player):
    with FakeServer(fault_rate=1, fault_kinds=["silence"]) as server:
        model = playing(server)
        model.prepare(player, player.cancel)
        model.patience = replace(SELF_RUN, first_word=0.5)
        ahead = PrefetchedReply(
            lambda watcher, cancel: model.complete(player.request(), watcher, cancel, player.spend),
            print,
            print,
        )
        with pytest.raises(NoAnswer, match="took too long"):
            ahead.follow(player, player.cancel)
    assert player.usage.calls == 1


def test_a_server_that_died_gets_its_long_countdown_once(player, new_player):
    with FakeServer() as server:
        model = playing(server)
        player.ask(model)
    callers = new_player(), new_player()
    for each in callers:
        with pytest.raises(NoAnswer):
            each.ask(model)
    assert [each.statuses.count("") for each in callers] == [4, 1]


def test_a_body_with_no_end_of_line_is_bounded_in_size(player):
    with FakeServer(lambda _: Answer(200, b"data: " + b"x" * 17_000_000)) as server:
        model = playing(server)
        model.patience = replace(model.patience, tries=1)
        with pytest.raises(ModelError, match="did not end"):
            player.ask(model)


@pytest.mark.parametrize("fault", ["silence", "stall"])
def test_cancelling_hangs_up_on_the_server(fault, player):
    with FakeServer(faults=[fault]) as server:

        def cancel_once_asked():
            while not server.requests:
                time.sleep(0.01)
            player.cancel.set()

        threading.Thread(target=cancel_once_asked, daemon=True).start()
        with pytest.raises(Cancelled):
            player.ask(playing(server))
        assert server.client_left.wait(10)
    assert player.screen == "" and player.usage.calls == 1


@pytest.mark.parametrize(
    ("answer", "cure"),
    [
        ("401", "DUET_API_KEY"),
        ("402", "no credit"),
        ("quota", "no credit"),
        ("404", 'no model "fake"'),
        (Answer(400, [{"error": {"message": "Please pass a valid API key"}}]), "DUET_API_KEY"),
        (error(400, "Your credit balance is too low."), "no credit"),
        (Answer(200, {"error": {"message": "Insufficient credits", "code": 402}}), "no credit"),
        (error(403, "Not in your region."), "Not in your region"),
        (Answer(404, b"404 page not found"), "ends in /v1"),
        (Answer(307, b"", {"Location": "/elsewhere"}), "ends in /v1"),
        (error(429, "Daily limit.", headers={"Retry-After": "3600"}), "60 minutes"),
        (error(429, "Over your free requests per day. Add $10 to lift it."), r"Add \$10"),
        (error(400, "Your organisation has been switched off."), "switched off"),
    ],
)
def test_what_cannot_pass_is_not_retried_and_names_the_cure(answer, cure, player):
    with FakeServer(faults=[answer]) as server, pytest.raises(ModelError, match=cure):
        player.ask(playing(server))
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    "limit",
    [
        error(429, "Bring your own key to lift this. Retry in 0.001s."),
        error(429, "Provider error", metadata={"raw": "Bring your own key to lift this."}),
    ],
)
def test_a_rate_limit_s_own_words_are_passed_on(limit, player):
    with FakeServer(lambda _: limit) as server:
        model = playing(server)
        model.patience = replace(model.patience, rate_limited_tries=2, first_pause=0.05)
        with pytest.raises(ModelError, match="Bring your own key"):
            player.ask(model)


def test_a_server_that_is_not_running_is_named(player):
    with FakeServer() as server:
        model = playing(server)
    with pytest.raises(ModelError, match=f"Nothing answers at {server.url}"):
        player.ask(model)


@pytest.mark.parametrize("wait", ["30", "Fri, 31 Dec 2100 23:59:59 GMT"])
def test_retry_after_sets_a_countdown_that_can_be_cancelled(wait, player):
    player.status = lambda message, share=None: (
        player.statuses.append(message),
        player.cancel.set(),
    )
    with FakeServer(faults=[error(503, "Busy.", headers={"Retry-After": wait})]) as server:
        model = playing(server)
        model.patience = replace(model.patience, longest_pause=1e10)
        with pytest.raises(Cancelled):
            player.ask(model)
    seconds = int(player.statuses[0].split("Trying again in ")[1].split()[0])
    assert seconds == 30 if wait == "30" else seconds > 86_400
    assert player.statuses[-1] == ""


def test_a_rate_limit_holds_back_every_worker(new_player):
    first, second = new_player(), new_player()
    limit = error(429, "Slow down.", headers={"Retry-After": "60"})
    with FakeServer(faults=[limit]) as server, ThreadPoolExecutor() as pool:
        model = playing(server)
        calls = []
        for each in (first, second):
            calls.append(pool.submit(each.ask, model))
            while not each.statuses and not calls[-1].done():
                time.sleep(0.01)
        first.cancel.set()
        second.cancel.set()
    assert all(isinstance(call.exception(), Cancelled) for call in calls)
    assert "limiting requests" in second.statuses[0] and len(server.requests) == 1


@pytest.mark.parametrize(
    ("answer", "context"),
    [
        (error(400, "Too big.", 400, type="exceed_context_size_error", n_ctx=2048), 2048),
        (error(400, "This model's maximum context length is 3000 tokens."), 3000),
        (error(400, "prompt is too long: 9000 tokens > 2500 maximum"), 2500),
        (Answer(200, b'data: {"error":{"message":"with context length of only 2222"}}\n\n'), 2222),
        (Answer(400, {"error": "Cannot truncate prompt with n_keep (4270) >= n_ctx (2304)"}), 2304),
        (error(429, "Request too large on tokens per min (TPM): Limit 2000, Requested 5000"), 2000),
        ("overflow", None),
    ],
)
def test_overflow_lowers_the_context_below_the_prompt(answer, context, player):
    words = "word " * 4000
    with FakeServer(faults=[answer]) as server:
        model = playing(server)
        with pytest.raises(ContextOverflow):
            player.ask(model, words)
        assert model.context() < model.count(player.request(words).messages)
        assert context in (None, model.context())


@pytest.mark.parametrize(
    "answer",
    [
        Reply("Half a", finish="content_filter"),
        "I'm sorry, but I can't assist with that request.",
        "I cannot create content that depicts violence. Is there anything else?",
        error(403, "Your input was flagged by moderation."),
    ],
)
def test_a_refusal_is_reported_as_one_and_not_kept(answer, player):
    with FakeServer(lambda _: answer) as server, pytest.raises(Refusal, match="declined"):
        player.ask(playing(server))
    assert player.screen == "" and len(server.requests) == (4 if isinstance(answer, str) else 1)


@pytest.mark.parametrize(
    ("text", "answer", "kept"),
    [
        ("Samahani, siwezi kusaidia na ombi hilo.", "0", False),
        ("Samahani, siwezi kusaidia na ombi hilo.", Reply("", "content_filter"), False),
        ("Mvua inanyesha juu ya ziwa lote.", "1-1", True),
        ("Mvua inanyesha.", "Sielewi.", True),
    ],
)
def test_a_reply_in_doubt_is_put_to_the_model_after_the_same_messages(text, answer, kept, player):
    replies = iter([text, answer])
    refused = contextlib.nullcontext() if kept else pytest.raises(Refusal)
    with FakeServer(lambda _: next(replies)) as server, refused:
        assert player.ask(playing(server), speaker="Ada", language="Swahili") == text
    first, second = (body["messages"] for body in server.requests)
    assert second[:-2] == first and f"[1] {text}" in second[-1]["content"]
    assert player.usage.calls == 2 and player.screen == text * kept


def test_a_weak_model_that_slips_into_i_and_cannot_say_so_writes_again(player):
    replies = iter(["I walk by the pond.", "The pond is nice.", "Ada walks by the pond."])
    with FakeServer(lambda _: next(replies)) as server:
        assert player.ask(playing(server), speaker="Ada") == "Ada walks by the pond."


def test_a_reply_in_doubt_is_not_kept_when_the_question_fails(player):
    replies = iter(["This goes against content policy.", error(401, "No.")])
    with FakeServer(lambda _: next(replies)) as server, pytest.raises(ModelError, match="key"):
        player.ask(playing(server))
    assert player.screen == ""


def test_a_summary_that_meets_the_limit_is_asked_for_again(player):
    replies = iter([Reply("They met. They rowed. They", "length"), "They met. They sank."])
    with FakeServer(lambda _: next(replies)) as server:
        assert player.ask(playing(server), must_end=True) == "They met. They sank."
    assert [body["max_tokens"] for body in server.requests] == [100, 200]


def geminis_quota(name):
    details = [{"violations": [{"quotaId": f"GenerateRequests{name}PerProjectPerModel-FreeTier"}]}]
    said = {"code": 429, "message": "Over quota. Please retry in 0.001s.", "details": details}
    return Answer(429, [{"error": said}])


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (geminis_quota("PerDay"), "A short wait will not help"),
        (geminis_quota("PerMinute"), None),
        (error(402, "Insufficient credits.", 402), "no credit left"),
        (error(402, "Insufficient credits while in flight.", 402, {"Retry-After": "0"}), None),
    ],
)
def test_a_limit_is_waited_for_only_if_it_will_soon_pass(answer, message, player):
    stops = pytest.raises(ModelError, match=message) if message else contextlib.nullcontext()
    with FakeServer(faults=[answer]) as server, stops:
        player.ask(playing(server))
    assert len(server.requests) == (1 if message else 2)


@pytest.mark.parametrize(
    ("second", "wanted"),
    [
        (Reply("She rows on."), "She rows on."),
        (Reply("She rows on, and o", "length"), "She rows on…"),
    ],
)
def test_a_reply_cut_off_in_its_first_sentence_gets_more_room(second, wanted, player):
    replies = iter([Reply("She ro", "length"), second])
    with FakeServer(lambda _: next(replies)) as server:
        assert player.ask(playing(server)) == player.screen == wanted
    assert [body["max_tokens"] for body in server.requests] == [100, 200]


def test_the_refusal_field_is_a_refusal(player):
    with FakeServer(faults=["refusal"]) as server, pytest.raises(Refusal, match="will not write"):
        player.ask(playing(server))


def test_a_stream_that_ends_in_error_is_not_whole(player):
    replies = iter([Reply(f"{SCRAP}.", finish="error"), "Whole."])
    with FakeServer(lambda _: next(replies)) as server:
        assert player.ask(playing(server)) == "Whole."


def test_nothing_left_is_asked_again_once_with_another_seed(player):
    with FakeServer(lambda _: "Jason: I leave.") as server, pytest.raises(ModelError):
        player.ask(playing(server), other_speakers=("Jason",), seed=1)
    assert len({body["seed"] for body in server.requests}) == len(server.requests) == 2


def test_half_an_object_is_never_returned(player, schema):
    replies = iter([Reply('{"pick": "wi', finish="length"), '{"pick": "will"}'])
    with FakeServer(lambda _: next(replies)) as server:
        assert json.loads(player.ask(playing(server), schema=schema)) == {"pick": "will"}
    assert player.screen == ""


def test_a_server_that_does_not_stream_still_plays(player):
    whole = {"choices": [{"message": {"content": "All at once."}, "finish_reason": "stop"}]}
    with FakeServer(lambda _: Answer(200, whole)) as server:
        assert player.ask(playing(server)) == player.screen == "All at once."


@pytest.mark.parametrize(
    "event",
    [[], 7, {"choices": [None]}, {"choices": [{"delta": {"content": 5}}]}, {"usage": "much"}],
)
def test_events_of_any_shape_are_survived(event, player):
    last = {"choices": [{"delta": {"content": "Calm."}, "finish_reason": "stop"}]}
    body = f"data: {json.dumps(event)}\n\ndata: {json.dumps(last)}\n\n".encode()
    with FakeServer(lambda _: Answer(200, body)) as server:
        assert player.ask(playing(server)) == "Calm."


def test_many_workers_share_one_model_through_faults(new_player):
    with FakeServer(fault_rate=0.3, delay=0.01) as server, ThreadPoolExecutor(16) as pool:
        model = playing(server)
        model.patience = replace(model.patience, tries=12, rate_limited_tries=12, first_pause=1e-6)
        texts = list(pool.map(lambda _: new_player().ask(model), range(64)))
    assert len(set(texts)) == 64 and SCRAP not in "".join(texts)
    assert server.faults_sent and server.most_at_once > 1
