"""A person at a Table, with a model in memory that keeps all that it is sent."""

import itertools
import json
import random
import re
import threading
import time
import zlib

from fake_server import instance, prose
from partner import gbnf

from duet.core.ask import MOVE, WRITE
from duet.core.game import Over
from duet.core.text import folded, stems
from duet.llm import tokens
from duet.llm.types import SMALL, Abilities, ContextOverflow, Model, Usage
from duet.story import reading

GAMES = ["still-moment", "one-page"]
TELLTALE = re.compile(r"\bZ[A-Z]{3,}\b")
"""Words such as ZEBRA, which the model repeats in every summary and aside that it can."""


class SharedWords:
    """An embedder to which two texts are as near as the telling words that they share."""

    def embed(self, texts, cancel):
        import numpy as np

        rows = np.zeros((len(texts), 4096), np.float32)
        for row, text in zip(rows, texts, strict=True):
            row[
                [zlib.crc32(word.encode()) % len(row) for word in stems(text) or {folded(text)}]
            ] = 1
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)


class Scripted(Model):
    """`passages` and `forms` are used up first: each is a reply, or an error to raise."""

    def __init__(self, name="scripted", context=16_000, small=False, free=False, hears=False):
        self.name = self.description = name
        self.size, self.free = context, free
        self.abilities = SMALL if small else Abilities()
        self.true_size, self._embedder = None, SharedWords() if hears else None
        self.passages, self.forms = [], []
        self.requests, self.warmed, self.ahead = [], [], []
        self.judged, self.unfit, self.children = [], ["UNFIT"], ["CHILD"]
        """What it was asked as a judge, and the words that decide its verdicts."""
        self.closed = False
        self._numbers = itertools.count(1000 * sum(name.encode()))

    def context(self):
        return self.size

    def embedder(self):
        return self._embedder

    def count(self, messages):
        return sum(tokens.estimate(m.content) + tokens.MESSAGE_OVERHEAD for m in messages)

    def complete(self, request, watcher, cancel, spend):
        needed = self.count(request.messages) + request.max_tokens
        if is_for_the_judge(request):
            return self.verdict(request)
        assert needed <= self.size
        if self.true_size and needed > self.true_size:
            self.size = needed * 3 // 4
            raise ContextOverflow("Too long.")
        in_play = threading.current_thread() is threading.main_thread()
        (self.requests if in_play else self.ahead).append(request)
        spend(Usage(1, needed - request.max_tokens, 10))
        reply = self._reply(request)
        if isinstance(reply, Exception):
            raise reply
        watcher.words(reply)
        return reply

    def verdict(self, request):
        self.judged.append(text := request.messages[-1].content.partition("\n(It answers")[0])
        of_age = request.messages[0].content.startswith("How old")
        found = any(word in text for word in (self.children if of_age else self.unfit))
        if request.grammar:
            return ("child" if found else "adult") if of_age else "unsafe" if found else "safe"
        return json.dumps({"child": found} if of_age else {"fit": not found})

    def _reply(self, request):
        number = next(self._numbers)
        if request.speaker:
            return self.passages.pop(0) if self.passages else prose(number)
        if self.forms and (request.schema or request.grammar):
            form = self.forms.pop(0)
            return json.dumps(form) if isinstance(form, dict) else form
        if request.grammar:
            return gbnf.sample(request.grammar, random.Random(number))
        if request.schema:
            return json.dumps(valid_form(request.schema, number))
        return " ".join([f"Aside {number}.", *sorted(set(TELLTALE.findall(text_of(request))))])

    def warm(self, request, cancel):
        (self.judged if is_for_the_judge(request) else self.warmed).append(request)

    def close(self):
        self.closed = True

    @property
    def narrations(self):
        return [request for request in self.requests if request.speaker]

    def sent_since(self, mark=0):
        return "\n".join(text_of(request) for request in self.requests[mark:])


def is_for_the_judge(request):
    return request.messages[0].content.startswith(("You are a content ", "You check ", "How old "))


def valid_form(schema, number=0):
    form = instance(schema, random.Random(number))
    for row in form.get("complications", ()):
        if isinstance(row, dict):
            row["cost"] = "1"
    usual = {"intent": "action", "clue": "none", "turn": "none", "stakes": "step", "behind": []}
    usual |= dict.fromkeys(("also", "edge", "gains", "loses", "harm", "trouble", "price"), "none")
    return form | {name: usual[name] for name in usual.keys() & form.keys()}


def text_of(request):
    return "\n".join(message.content for message in request.messages)


class Screen:
    def __init__(self):
        self.streamed, self.notices, self.withdrawals = "", [], 0

    def writing(self, ask):
        self.streamed = ""

    def words(self, text):
        self.streamed += text

    def withdraw(self):
        self.withdrawals += 1

    def status(self, message, share=None):
        pass

    def played(self, node):
        pass

    def notice(self, text):
        self.notices.append(text)


def writes(ask):
    return ask.passage is not None and ask.defaults().get(MOVE, WRITE) == WRITE


def play(session, until=lambda ask: False, answers=10_000):
    """Take every default and write every passage. Returns the question that it stopped at."""
    for _ in range(answers):
        ask = session.advance()
        if isinstance(ask, Over) or until(ask):
            return ask
        words = f"My line {len(session.story.steps)} is about a kettle."
        session.submit(session.head, {"text": words} if writes(ask) else {})
    return session.advance()


def idle(session, draft="", until=None):
    """Show a question, and wait for the work ahead to be done, or for an event."""
    session.idle(draft)
    deadline = time.monotonic() + 20
    while not session.prefetcher.is_idle and not (until and until.is_set()):
        assert time.monotonic() < deadline
        time.sleep(0.001)


def play_to(session, kind):
    ask = play(session, lambda ask: ask.kind == kind)
    assert not isinstance(ask, Over)
    return ask


def say(session, text):
    """Write the next passage, without letting the partner answer yet."""
    play(session, writes)
    session.submit(session.head, {"text": text})


def play_until_folded(session):
    """Play until a summary covers everything that has been told so far."""
    story, told = session.story, len(session.story.branch)
    play(session, lambda ask: story.summary() and story.depth(story.summary().through) >= told)
    assert not story.finished


def beats(session, kind):
    return [beat for beat in reading.beats(session.story) if beat.type == kind]


def texts(session):
    return [beat.text for beat in beats(session, "prose")]
