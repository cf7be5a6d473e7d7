"""Providers' prompt caches, as their makers describe them, and an evening's play to send them.

A token is taken to be four characters, and nothing expires.
"""

import json
import os
import random
import re
from dataclasses import dataclass, field

from partner.playing import Scripted, writes

from duet.core.game import Over
from duet.llm import dialect
from duet.llm.providers import PROVIDERS

MOVES = (
    "i ask what is really going on here, and keep my eyes on their hands while they answer",
    '"You knew, didn\'t you? You could have told me at the start." I step closer and wait.',
    "I try the other way round, quietly, and use whatever is lying about to cover the noise.",
)
_WORDS = (
    "the a lamp river quietly under turns waits her his old door of and shadow against hands "
    "nobody says morning stone with behind looks again small window it in cold remembers"
)


def tokens(text):
    return len(text) // 4


def sent(provider, model, request):
    return dialect.build(PROVIDERS[provider], model, request, set(), {})


def _texts(body):
    """The prompt up to the end of each of its texts, and whether that text has a mark."""
    so_far = ""
    for turn in body["messages"]:
        content = turn["content"]
        so_far += f"<|{turn['role']}|>"
        for part in [{"text": content}] if isinstance(content, str) else content:
            so_far += part["text"]
            yield so_far, bool(part.keys() & {"cache_control", "prompt_cache_breakpoint"})


def _schema(body):
    return json.dumps(body["response_format"]) if "response_format" in body else ""


@dataclass
class NoCache:
    """Anthropic's compatible endpoint."""

    def read(self, body):
        """The prompt's tokens, those that were cached, and those that were stored."""
        return tokens(_schema(body) + list(_texts(body))[-1][0]), 0, 0


@dataclass
class AtMarks(NoCache):
    """OpenAI's, and Claude's: four marks at most, and a schema comes before everything."""

    kept: set = field(default_factory=set)

    def read(self, body):
        marked = [_schema(body) + text for text, is_marked in _texts(body) if is_marked]
        assert len(marked) <= 4
        marked = [text for text in marked if tokens(text) >= 1024]
        cached = max((tokens(text) for text in marked if text in self.kept), default=0)
        self.kept.update(marked)
        return super().read(body)[0], cached, max(map(tokens, marked), default=0) - cached


@dataclass
class ByPrefix(NoCache):
    """Gemini's, from 4,096 tokens. A server of one's own has no least, and keeps one prompt."""

    least: int = 0
    most_kept: int = 1
    kept: list = field(default_factory=list)

    def read(self, body):
        prompt = list(_texts(body))[-1][0]
        starts = (os.path.commonprefix([prompt, old]) for old in self.kept)  # noqa: RUF071
        shared = max(map(tokens, starts), default=0)
        self.kept = [*self.kept, prompt][-self.most_kept :]
        whole = super().read(body)[0] if self.least else tokens(prompt)
        return whole, shared if shared >= self.least else 0, 0


class Obliging(Scripted):
    """Writes to the middle of the lengths that it is offered, and keeps each call's reply."""

    def __init__(self):
        super().__init__()
        self.calls = []

    def verdict(self, request):
        self.calls.append((request, reply := super().verdict(request)))
        return reply

    def _reply(self, request):
        reply = super()._reply(request)
        if not request.schema:
            asked = re.findall(r"(\d+)(?: to (\d+))? words", request.messages[-1].content)
            sizes = [int(size) for pair in asked for size in pair if size] or [60]
            words = random.Random(reply).choices(_WORDS.split(), k=sum(sizes) // len(sizes))
            reply = f"{' '.join(words).capitalize()}."
        self.calls.append((request, reply))
        return reply


def play_an_evening(session, moves):
    """The person's passages, each with the number of calls that came before it."""
    model, made = session.partner.conversation().model, []
    while not isinstance(ask := session.advance(), Over) and len(made) < moves:
        if writes(ask):
            made.append((MOVES[len(made) % len(MOVES)], len(model.calls)))
        session.submit(session.head, {"text": made[-1][0]} if writes(ask) else {})
    return made
