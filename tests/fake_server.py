"""An OpenAI-compatible server on loopback, for tests and benchmarks. It runs no model.

    with FakeServer(faults=["500", None, "drop"]) as server:
        run("--base-url", server.url, "--model", "fake")
        server.requests  # the JSON body of each chat request

`reply` takes a request's body and gives text, a `Reply` or an `Answer`. Every word that a fault
sends is `SCRAP`, so that a test can look for it where it must not be.
"""

import contextlib
import itertools
import json
import random
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SCRAP = "SCRAP"
PASSING_FAULTS = (
    *("429", "500", "503", "hang_up", "drop", "unfinished", "empty", "html"),
    *("bad_json", "bad_utf8", "no_choices", "error_in_stream"),
)
SLOW_FAULTS = ("silence", "stall", "keep_alive", "endless", "endless_thought", "endless_nothing")
FINAL_FAULTS = ("401", "402", "404", "quota", "overflow", "refusal")


@dataclass
class Reply:
    text: str
    finish: str = "stop"
    reasoning: str = ""
    usage: dict | None = None


@dataclass
class Answer:
    """An HTTP response, sent as it is. A body that is not bytes is sent as JSON."""

    status: int
    body: object
    headers: dict = field(default_factory=dict)


def error(status, message, code=None, headers=None, **more):
    return Answer(status, {"error": {"message": message, "code": code, **more}}, headers or {})


_ANSWERS = {
    "429": error(429, "Slow down.", "rate_limit_exceeded", {"Retry-After": "0"}),
    "500": error(500, "Something broke.", None, {"Retry-After": "0"}),
    "503": Answer(503, b"<html>Busy</html>", {"Retry-After": "0"}),
    "html": Answer(200, f"<html>{SCRAP}</html>".encode(), {"Content-Type": "text/html"}),
    "401": error(401, "Incorrect API key provided.", "invalid_api_key"),
    "402": error(402, "Insufficient credits.", 402),
    "404": error(404, "The model does not exist.", "model_not_found"),
    "quota": error(429, "You exceeded your current quota.", "insufficient_quota"),
    "overflow": error(400, "The request exceeds the context.", "context_length_exceeded"),
}
_THINGS = ["lantern", "heron", "river", "gate", "ember", "stone", "willow", "bell", "moth", "cloud"]
_DEEDS = ["waits", "trembles", "glows", "drifts", "leans", "hums", "fades", "turns", "settles"]
_PLACES = ["beside", "beyond", "under", "behind", "above", "near", "past"]


def prose(number):
    pick = random.Random(number).choice
    sentences = (
        f"The {pick(_THINGS)} {pick(_DEEDS)} {pick(_PLACES)} the {pick(_THINGS)}." for _ in range(3)
    )
    return f"Passage {number} begins. {' '.join(sentences)}"


def text_in(message):
    parts = message["content"]
    return parts if isinstance(parts, str) else "".join(part["text"] for part in parts)


def filled_in(sketch, rng):
    """An answer to a form that is given in words."""
    sketch = re.sub(r'"<[^>]*>"', lambda _: json.dumps(instance({"type": "string"}, rng)), sketch)
    sketch = re.sub(r'"[^"]*"(\|"[^"]*")+', lambda ids: rng.choice(ids[0].split("|")), sketch)
    return sketch.replace(", ...]", "]").replace("true|false", "true")


def instance(schema, rng, root=None):
    """A value that fits a JSON schema."""
    root = root or schema
    if "$ref" in schema:
        return instance(root["$defs"][schema["$ref"].rsplit("/", 1)[1]], rng, root)
    if "const" in schema:
        return schema["const"]
    if "enum" in schema:
        return rng.choice(schema["enum"])
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        return instance(rng.choice(choices), rng, root)
    kind = schema.get("type", "string")
    match rng.choice(kind) if isinstance(kind, list) else kind:
        case "object":
            return {k: instance(v, rng, root) for k, v in schema.get("properties", {}).items()}
        case "array":
            count = schema.get("minItems") or min(2, schema.get("maxItems", 2))
            return [instance(schema.get("items", {}), rng, root) for _ in range(count)]
        case "integer" | "number":
            least = int(schema.get("minimum", min(1, schema.get("maximum", 1))))
            return rng.randint(least, int(schema.get("maximum", least + 2)))
        case "boolean":
            return rng.random() < 0.5
        case "null":
            return None
    words = f"The {rng.choice(_THINGS)} {rng.randrange(10_000)} {rng.choice(_DEEDS)}."
    return words.ljust(schema.get("minLength", 0), ".")[: schema.get("maxLength")]


class FakeServer:
    """`faults` are used up one a request (None is no fault); after them, `fault_rate` applies.

    `delay` is the seconds before a reply, and `chunk_delay` those between its words.
    `pages` maps any other path to its JSON. `headers` has each request's, GETs included.
    With a `key`, it refuses any other.
    """

    def __init__(
        self,
        reply=None,
        *,
        delay=0.0,
        chunk_delay=0.0,
        faults=(),
        fault_rate=0.0,
        fault_kinds=PASSING_FAULTS,
        seed=0,
        context=None,
        pages=None,
        key=None,
    ):
        self.reply = reply or self.default_reply
        self.delay, self.chunk_delay = delay, chunk_delay
        self.faults, self.fault_rate, self.fault_kinds = list(faults), fault_rate, fault_kinds
        self.pages = {"/v1/models": {"data": [{"id": "fake", "max_model_len": context}]}}
        self.pages.update(pages or {})
        self.key = key
        self.requests, self.headers, self.faults_sent = [], [], []
        self.judgements, self.unfit = [], ["UNFIT"]
        """The words that its judge finds unfit. With None, `reply` answers for the judge too."""
        self.most_at_once = 0
        self.client_left = threading.Event()
        self.closing = threading.Event()
        self._at_once = 0
        self._rng = random.Random(seed)
        self._numbers = itertools.count(1)
        self._lock = threading.Lock()

    def __enter__(self):
        self._http = _Listener(("127.0.0.1", 0), _Handler)
        self._http.fake = self
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._http.shutdown()
        self._http.server_close()

    def default_reply(self, body):
        number = next(self._numbers)
        if wanted := body.get("response_format", {}).get("json_schema"):
            return json.dumps(instance(wanted["schema"], random.Random(number)))
        if sketch := text_in(body["messages"][-1]).partition("else, in this form: ")[2]:
            return filled_in(sketch, random.Random(number))
        return prose(number)

    def judged(self, body):
        """The answer, if it is one of the judge's questions. They are kept out of `requests`."""
        question = re.search(r'Answer {"(fit|child)": true}', str(body["messages"][0]["content"]))
        if not question or self.unfit is None:
            return None
        self.judgements.append(text := body["messages"][-1]["content"])
        fit = not any(word in text for word in self.unfit)
        return json.dumps({question[1]: question[1] == "fit" and fit})

    @contextlib.contextmanager
    def _serving(self, body):
        with self._lock:
            self.requests.append(body)
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
            fault = None
            if self.faults:
                fault = self.faults.pop(0)
            elif self._rng.random() < self.fault_rate:
                fault = self._rng.choice(self.fault_kinds)
            if fault:
                self.faults_sent.append(fault)
        try:
            yield fault
        except ConnectionError:
            self.client_left.set()
        finally:
            with self._lock:
                self._at_once -= 1


class _Listener(ThreadingHTTPServer):
    request_queue_size = 256


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_GET(self):
        self.server.fake.headers.append(self.headers)
        self._page()

    def _is_let_in(self):
        key = self.server.fake.key
        return not key or self.headers["Authorization"] == f"Bearer {key}"

    def _page(self):
        if not self._is_let_in():
            return self._answer(_ANSWERS["401"])
        page = self.server.fake.pages.get(self.path)
        return self._answer(Answer(200, page) if page is not None else error(404, "No such page."))

    def do_POST(self):
        fake = self.server.fake
        fake.headers.append(self.headers)
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.close_connection = True
        if not (self.path.endswith("/chat/completions") and self._is_let_in()):
            self._page()
            return
        if verdict := fake.judged(body):
            self._stream(body, Reply(verdict))
            return
        with fake._serving(body) as fault:
            fake.closing.wait(fake.delay)
            reply = _ANSWERS.get(fault) if isinstance(fault, str) else fault or fake.reply(body)
            if reply is None:
                self._break(fault)
            elif isinstance(reply, Answer):
                self._answer(reply)
            else:
                self._stream(body, Reply(reply) if isinstance(reply, str) else reply)

    def _answer(self, answer):
        body = answer.body if isinstance(answer.body, bytes) else json.dumps(answer.body).encode()
        self._begin(answer.status, {"Content-Type": "application/json", **answer.headers})
        self._send(body)
        self._send(b"")

    def _stream(self, body, reply):
        self._begin()
        if reply.reasoning:
            self._delta({"reasoning_content": reply.reasoning})
        for word in re.findall(r"\s*\S+|\s+", reply.text):
            self._delta({"content": word})
            if self.server.fake.chunk_delay:
                self.server.fake.closing.wait(self.server.fake.chunk_delay)
        self._delta({}, reply.finish)
        read = sum(len(text_in(message)) for message in body["messages"])
        usage = {"prompt_tokens": read // 5, "completion_tokens": len(reply.text) // 5}
        self._event({"choices": [], "usage": usage if reply.usage is None else reply.usage})
        self._send(b"data: [DONE]\n\n")
        self._send(b"")

    def _break(self, fault):
        closing = self.server.fake.closing
        if fault == "silence":
            self._wait_for_the_client_to_leave()
        if fault == "hang_up":
            return
        self._begin()
        if fault not in ("empty", "no_choices", "refusal"):
            self._delta({"content": f"{SCRAP} {SCRAP}. {SCRAP} "})
        match fault:
            case "drop":
                return
            case "stall":
                self._wait_for_the_client_to_leave()
            case "keep_alive":
                while not closing.wait(0.02):
                    self._send(b": still here\n\n")
            case "endless":
                while not closing.is_set():
                    self._delta({"content": f"{SCRAP} " * 200})
            case "endless_thought" | "endless_nothing":
                thought = f"{SCRAP} " * 2000 if fault == "endless_thought" else ""
                while not closing.is_set():
                    self._delta({"reasoning_content": thought})
            case "empty":
                self._delta({"content": ""}, "stop")
            case "refusal":
                self._delta({"refusal": f"{SCRAP}: I will not write that."}, "stop")
            case "bad_json":
                self._send(b'data: {"choices": [\n\n')
            case "bad_utf8":
                self._send(b'data: {"choices": "\xff\xfe"}\n\n')
            case "no_choices":
                self._event({"choices": None})
                self._event({"choices": []})
            case "error_in_stream":
                self._event({"error": {"message": "The provider went away.", "code": 502}})
            case _:
                assert fault == "unfinished", f"No such fault: {fault}"
        self._send(b"")

    def _wait_for_the_client_to_leave(self):
        self.connection.recv(1)
        raise ConnectionResetError

    def _begin(self, status=200, headers=None):
        self.send_response(status)
        headers = headers or {"Content-Type": "text/event-stream"}
        for name, value in {**headers, "Transfer-Encoding": "chunked"}.items():
            self.send_header(name, value)
        self.send_header("Connection", "close")
        self.end_headers()

    def _delta(self, delta, finish=None):
        self._event({"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]})

    def _event(self, data):
        self._send(f"data: {json.dumps(data)}\n\n".encode())

    def _send(self, data):
        self.wfile.write(b"%x\r\n%b\r\n" % (len(data), data))
