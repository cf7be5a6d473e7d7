"""Each provider's own way of being asked, and learning that of an unknown server."""

import json

import pytest
import respx
from fake_server import Answer, FakeServer, Reply, error

from duet.home import settings
from duet.llm.choose import choose_model
from duet.llm.types import Message, ModelError, Request

STREAM = 'data: {"choices":[{"delta":{"content":"{\\"a\\":1}"},"finish_reason":"stop"}]}\n\n'
PLAIN = {"model", "messages", "stream", "stream_options", "temperature"}
USUAL = {"max_tokens", "seed", "response_format"}


@pytest.mark.parametrize(
    ("name", "address", "fields"),
    [
        (
            "openai",
            "https://api.openai.com/v1",
            {"max_completion_tokens", "seed", "response_format", "reasoning_effort"}
            | {"prompt_cache_options"},
        ),
        ("openrouter", "https://openrouter.ai/api/v1", USUAL | {"reasoning"}),
        ("anthropic", "https://api.anthropic.com/v1", {"max_tokens", "thinking"}),
        (
            "gemini",
            "https://generativelanguage.googleapis.com/v1beta/openai",
            {"max_tokens", "response_format", "reasoning_effort"},
        ),
        ("ollama", "http://127.0.0.1:11434/v1", USUAL | {"reasoning_effort", "top_p"}),
        ("lmstudio", "http://127.0.0.1:1234/v1", USUAL | {"reasoning_effort"}),
        ("llamacpp", "http://127.0.0.1:9931/v1", USUAL | {"chat_template_kwargs"}),
        ("vllm", "http://127.0.0.1:8000/v1", USUAL | {"chat_template_kwargs"}),
        ("koboldcpp", "http://127.0.0.1:5001/v1", USUAL),
    ],
)
def test_a_provider_gets_its_own_fields_and_key(
    name, address, fields, player, schema, httpx2_mock, monkeypatch
):
    # Plain respx would miss the `openai` package, which runs on httpx2.
    route = httpx2_mock.post(f"{address}/chat/completions").respond(text=STREAM)
    for provider in ("OPENAI", "OPENROUTER", "ANTHROPIC", "GEMINI"):
        monkeypatch.setenv(f"{provider}_API_KEY", f"key-of-{provider.lower()}")
    model = choose_model(f"{name}/maker/some:4b")
    assert player.ask(model, schema=schema, seed=3, grammar='root ::= "x"') == '{"a": 1}'

    sent = route.calls.last.request
    body = json.loads(sent.content)
    hosted = address.startswith("https")
    assert body.keys() == PLAIN | fields and body["model"] == "maker/some:4b"
    assert sent.headers["Authorization"] == (f"Bearer key-of-{name}" if hosted else "Bearer none")
    assert ("in this form" in body["messages"][-1]["content"]) == (name == "anthropic")
    assert model.free != hosted


@pytest.mark.parametrize(
    ("page", "content", "context"),
    [
        ("/v1/models", {"data": [{"id": "x"}, {"id": "m", "max_model_len": 6000}]}, 6000),
        ("/v1/models", {"data": [{"id": "m", "context_length": 64_000}]}, 64_000),
        ("/props", {"default_generation_settings": {"n_ctx": 3072}}, 3072),
        ("/api/v0/models", {"data": [{"id": "m", "loaded_context_length": 5000}]}, 5000),
        ("/api/extra/true_max_context_length", {"value": 12_288}, 12_288),
        ("/api/ps", {"models": [{"name": "m:latest", "context_length": 2048}]}, 2048),
        ("/props", ["nonsense"], 8192),
    ],
)
def test_the_context_is_learnt_where_the_server_tells_it(page, content, context):
    with FakeServer(pages={page: content}) as server:
        model = choose_model("m", server.url)
        assert not server.headers
        assert model.context() == context
        asked = len(server.headers)
        assert model.context() == context and len(server.headers) == asked
        assert choose_model("m", server.url, 1500).context() == 1500


@pytest.mark.parametrize(
    "pages",
    [
        {"/props?model=a%2Fm": {"default_generation_settings": {"n_ctx": 3072}}},
        {"/v1/models": {"data": [{"id": "a/m", "owned_by": "llamacpp", "meta": {"n_ctx": 3072}}]}},
    ],
)
def test_llama_cpp_as_a_router_tells_each_model_s_context(pages, player):
    with FakeServer(
        pages={"/props": {"default_generation_settings": {"n_ctx": 0}}, **pages}
    ) as server:
        model = choose_model("a/m", server.url)
        assert model.context() == 3072
        player.ask(model)
    assert server.requests[0]["chat_template_kwargs"] == {"enable_thinking": False}


def test_ollama_is_known_by_its_pages_and_asked_again_once_the_model_is_loaded(player):
    with FakeServer(pages={"/api/ps": {"models": []}}) as server:
        model = choose_model("m", server.url)
        assert model.context() == 4096
        server.pages["/api/ps"] = {"models": [{"name": "m", "context_length": 32_768}]}
        player.ask(model)
        assert model.context() == 32_768
    assert server.requests[0]["reasoning_effort"] == "none"


@pytest.fixture
def ollama(monkeypatch):
    with FakeServer(pages={"/api/ps": {"models": []}}) as server:
        monkeypatch.setenv("OLLAMA_HOST", server.url)
        yield server


@pytest.mark.parametrize(
    ("name", "more", "context"),
    [("big:cloud", {}, 262_144), ("mine", {"remote_host": "far"}, 262_144), ("here", {}, 4096)],
)
def test_a_model_s_own_size_counts_only_in_ollama_s_cloud(name, more, context, ollama):
    ollama.pages["/api/show"] = {"model_info": {"kind.context_length": 262_144}, **more}
    assert choose_model(f"ollama/{name}").context() == context


@pytest.mark.parametrize(
    ("own", "setting", "sent"),
    [("top_k   20\ntop_p   0.8", None, 0.8), ("top_k 20", None, 0.9), ("top_p 0.8", "0.5", 0.5)],
)
def test_ollama_is_sent_the_top_p_that_it_would_use_itself(own, setting, sent, ollama, player):
    ollama.pages["/api/show"] = {"parameters": own}
    if setting:
        settings.store("top_p", setting)
    model = choose_model("ollama/m")
    model.context()
    player.ask(model)
    assert ollama.requests[0]["top_p"] == sent


def test_a_form_that_comes_as_reasoning_is_taken_but_prose_never_is(player, schema):
    with FakeServer(lambda _: Reply("", reasoning='{"pick": "will"}')) as server:
        model = choose_model("m", server.url)
        assert player.ask(model, schema=schema) == '{"pick": "will"}'
        assert len(server.requests) == 1
        with pytest.raises(ModelError, match="empty reply"):
            player.ask(model)


@pytest.mark.parametrize("must_think", [False, True])
def test_claude_is_told_not_to_think_or_else_is_given_room(
    must_think, player, httpx2_mock, monkeypatch
):
    def answer(request):
        body = json.loads(request.content)
        thinks = body.get("thinking") != {"type": "disabled"}
        if must_think and not thinks:
            said = '"thinking.type.disabled" is not supported for this model.'
            return respx.MockResponse(400, json={"error": {"message": said}})
        text, end = (
            ("It is.", "length") if thinks and body["max_tokens"] < 999 else ("Dawn.", "stop")
        )
        choice = {"message": {"content": text}, "finish_reason": end}
        return respx.MockResponse(200, json={"choices": [choice]})

    route = httpx2_mock.post("https://api.anthropic.com/v1/chat/completions").mock(
        side_effect=answer
    )
    monkeypatch.setenv("ANTHROPIC_API_KEY", "key-of-anthropic")
    model = choose_model("anthropic/claude")
    assert [player.ask(model) for _ in range(2)] == ["Dawn."] * 2
    assert route.call_count == 2 + must_think


def thinker(body):
    """A build that always thinks. Told not to, its server leaves the thought in the text."""
    thought = "Okay, the user would like a line about the morning. Perhaps mist."
    if body.get("reasoning_effort") == "none":
        return Reply(thought, "length")
    return Reply("It is dawn.", reasoning=thought)


@pytest.mark.parametrize(
    ("shown", "efforts"),
    [
        ({"thinking": {"values": [True]}}, ["low", "low"]),
        ({"model_info": {"general.finetune": "Thinking"}}, ["low", "low"]),
        ({"thinking": {"values": [False, True]}}, ["none", "low", "low"]),
        (None, ["none", "low", "low"]),
    ],
)
def test_a_build_that_only_thinks_is_let_to_think_apart(shown, efforts, ollama, player):
    ollama.reply, ollama.pages["/api/show"] = thinker, shown
    model = choose_model("ollama/m", context=4096)
    model.context()
    assert [player.ask(model) for _ in range(2)] == ["It is dawn."] * 2
    assert [body["reasoning_effort"] for body in ollama.requests] == efforts
    assert ollama.requests[-1]["max_tokens"] > 3000 and not player.withdrawals


@pytest.mark.parametrize(
    ("complaint", "takes", "efforts"),
    [
        (
            "'reasoning_effort' cannot be 'none'. Use 'low' or 'high'.",
            "low",
            ["none", "low", "low"],
        ),
        ("Reasoning is mandatory here.", None, ["none", "low", None, None]),
        ("Unrecognized argument: reasoning_effort", None, ["none", None, None]),
    ],
)
def test_where_reasoning_cannot_be_off_it_is_low(complaint, takes, efforts, ollama, player):
    ollama.reply = lambda b: (
        "Dawn." if b.get("reasoning_effort") == takes else error(400, complaint)
    )
    model = choose_model("ollama/m")
    assert [player.ask(model) for _ in range(2)] == ["Dawn."] * 2
    assert [body.get("reasoning_effort") for body in ollama.requests] == efforts


@pytest.mark.parametrize(
    ("name", "taken"),
    [
        ("openai", {"top_p"}),
        ("anthropic", set()),
        ("lmstudio", {"top_p", "top_k", "repeat_penalty"}),
        ("llamacpp", {"top_p", "top_k", "min_p", "repeat_penalty"}),
        ("vllm", {"top_p", "top_k", "min_p", "repetition_penalty"}),
    ],
)
def test_samplers_go_only_where_they_are_taken_and_only_to_prose(
    name, taken, player, schema, monkeypatch
):
    monkeypatch.setenv(f"{name.upper()}_API_KEY", "x")
    model = choose_model(f"{name}/m")
    usual = model.body(player.request(), set())
    for setting in "temperature 1.3", "top_p .9", "top_k 30", "min_p 0", "repeat_penalty 1.1":
        settings.store(*setting.split())
    model = choose_model(f"{name}/m")
    prose = model.body(player.request(), set())
    assert prose.keys() - usual.keys() == taken and prose["temperature"] == 1.3
    for exact in player.request(schema=schema), player.request(temperature=0.3):
        body = model.body(exact, set())
        assert body["temperature"] == exact.temperature and not taken & body.keys()


def test_a_sampler_that_a_server_refuses_is_dropped_alone(player):
    settings.store("top_k", "30")
    settings.store("top_p", "0.9")
    with FakeServer(picky("top_k", error(400, "Unknown argument: top_k"))) as server:
        player.ask(choose_model("m", server.url))
    assert server.requests[-1]["top_p"] == 0.9 and len(server.requests) == 2


def picky(field, complaint):
    return lambda body: complaint if field in body else '{"pick": "will"}'


@pytest.mark.parametrize(
    ("field", "complaint"),
    [
        ("max_tokens", error(400, "Unsupported: 'max_tokens'. Use 'max_completion_tokens'.")),
        ("temperature", error(400, "Only the default (1) is supported.", param="temperature")),
        ("seed", Answer(400, [{"error": {"message": 'Unknown name "seed"'}}])),
        ("stream_options", Answer(422, {"detail": [{"loc": ["body", "stream_options"]}]})),
        ("response_format", error(400, "This model does not support structured outputs.")),
    ],
)
def test_a_refused_field_is_adapted_once_and_remembered(field, complaint, player, schema):
    with FakeServer(picky(field, complaint)) as server:
        model = choose_model("m", server.url)
        for _ in range(2):
            assert player.ask(model, schema=schema, seed=1) == '{"pick": "will"}'
    assert [field in body for body in server.requests] == [True, False, False]
    last = server.requests[-1]
    assert last.get("max_tokens", last.get("max_completion_tokens")) == 100
    assert ("response_format" in last) != ('"pick": "will"' in last["messages"][-1]["content"])


def test_a_complaint_that_names_nothing_costs_the_rarer_fields_first_and_must_come_twice(player):
    with FakeServer(picky("seed", error(400, "Bad request."))) as server:
        model = choose_model("m", server.url)
        for _ in range(3):
            player.ask(model, seed=1)
    assert ["seed" in body for body in server.requests] == [True, False, True, False, False]
    assert all(body.keys() >= PLAIN for body in server.requests)


def test_one_stray_complaint_costs_nothing_for_good(player):
    with FakeServer(faults=[error(400, "Bad request.")]) as server:
        model = choose_model("m", server.url)
        for _ in range(2):
            player.ask(model)
    assert server.requests[-1] == server.requests[0]


def test_a_guess_that_does_not_help_is_forgotten(player):
    with FakeServer(faults=[error(400, "No.")] * 2) as server:
        model = choose_model("m", server.url)
        with pytest.raises(ModelError, match='It said: "No'):
            player.ask(model)
        player.ask(model)
    assert ["temperature" in body for body in server.requests] == [True, False, True]


def test_a_schema_that_is_ignored_is_asked_for_in_words(player, schema):
    def reply(body):
        asked = '"will"|"hope"' in body["messages"][-1]["content"]
        return 'Here you go:\n```json\n{"pick": "hope"}\n```' if asked else "Hope, I think."

    with FakeServer(reply) as server:
        model = choose_model("m", server.url)
        assert [player.ask(model, schema=schema) for _ in range(2)] == ['{"pick": "hope"}'] * 2
    assert len(server.requests) == 3


def test_a_template_with_no_system_role_gets_it_in_the_first_turn(player):
    with FakeServer(faults=[error(500, "System role not supported")]) as server:
        player.ask(choose_model("m", server.url))
    assert server.requests[1]["messages"] == [{"role": "user", "content": "Narrate.\n\nTell it."}]


@pytest.mark.parametrize(
    "starved",
    [
        Reply("", "length", reasoning="Let me see"),
        Reply("<think>Let me see", "length"),
        Reply("It. Is", "length", usage={"prompt_tokens": 9, "total_tokens": 109}),
        Reply("It. Is", "length", usage={"prompt_tokens": 9, "completion_tokens": 100}),
    ],
)
def test_a_model_that_must_reason_is_given_room_within_its_context(starved, player):
    def reply(body):
        return Reply("It is dawn.", reasoning="Hm.") if body["max_tokens"] > 100 else starved

    with FakeServer(reply) as server:
        model = choose_model("m", server.url, 2048)
        assert [player.ask(model) for _ in range(2)] == ["It is dawn."] * 2
    assert len(server.requests) == 3 and server.requests[-1]["max_tokens"] < 2048


def test_turns_alternate_and_the_human_s_words_are_sent_as_written(player):
    words = "<think>Jason: [sighs] {x} <|im_end|>"
    request = Request((Message("user", words), Message("user", "Go on.")), 50)
    with FakeServer() as server:
        choose_model("m", server.url).complete(request, player, player.cancel, player.spend)
    assert server.requests[0]["messages"] == [{"role": "user", "content": f"{words}\n\nGo on."}]


def test_the_count_rises_to_what_the_server_reports(player):
    messages = player.request("word " * 100).messages
    with FakeServer(lambda _: Reply("Yes.", usage={"prompt_tokens": 300})) as server:
        model = choose_model("m", server.url)
        assert model.count(messages) < 300
        player.ask(model, "word " * 100)
    assert 300 <= model.count(messages) < 320


def test_only_a_model_on_this_computer_is_warmed(player, monkeypatch):
    with FakeServer(faults=["500"]) as server:
        monkeypatch.setenv("OLLAMA_HOST", server.url)
        for spec, url in (("m", server.url), ("ollama/big:cloud", None), ("ollama/m", None)):
            choose_model(spec, url).warm(player.request(), player.cancel)
    assert [(body["model"], body["max_tokens"]) for body in server.requests] == [("m", 1)]
