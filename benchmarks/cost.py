"""What an evening costs by each provider's caching rules, beside plain chat. No model is called.

python benchmarks/cost.py [--moves N] [--evenings N] [--chat-words N]
"""

import argparse
import os
import statistics
import sys
import tempfile
from itertools import pairwise
from pathlib import Path

sys.path.remove(str(Path(__file__).parent))  # This folder has a `partner` too.
sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from caches import AtMarks, ByPrefix, NoCache, Obliging, play_an_evening, sent, tokens
from partner.playing import Screen

from duet.llm.budget import Price
from duet.llm.providers import PRICES
from duet.llm.types import Message, Request
from duet.session.plan import Plan, make_header
from duet.session.session import Session
from duet.story import library
from duet.story.story import Story

CLAUDE = Price(3, 15, cached=0.3, stored=3.75)
PROVIDERS = (
    ("OpenAI", "openai", "gpt-6-luna", AtMarks, PRICES["gpt-6-luna"]),
    ("Claude, by OpenRouter", "openrouter", "anthropic/claude", AtMarks, CLAUDE),
    ("Gemini", "gemini", "gemini", lambda: ByPrefix(4096, 8), Price(0.5, 3, cached=0.05)),
    ("Anthropic", "anthropic", "claude", NoCache, CLAUDE),
    ("Your own server", "llamacpp", "any", ByPrefix, Price(0, 0)),
)
EVENINGS = {
    "A Still Moment": {"game": "still-moment", "scenario": "lighthouse", "turns": 24},
    "The same, with a child": {"game": "still-moment", "scenario": "pond", "turns": 24},
    "A bundled quest": {"game": "one-page", "scenario": "heist"},
    "A quest from a premise": {"game": "one-page", "premise": "A pianist vanishes from a spa."},
}
CHAT_PROMPT = 400
"""Tokens, for a good GM's prompt and a premise."""


def duet(plan, moves, seed):
    model = Obliging()
    header, _ = make_header(Plan(seed=seed, **plan), {"*": model})
    story = Story.create(library.new_path(header.title), header)
    session = Session(story, {"*": model}, Screen(), (), (), True)
    try:
        return model.calls, play_an_evening(session, moves)
    finally:
        session.close()


def chat(calls, moves, words):
    """The same moves, each answered in one call: with Duet's own prose, or in so many words."""
    messages = [Message("system", "tok " * CHAT_PROMPT, 4 * CHAT_PROMPT)]
    for (move, start), (_, end) in pairwise([("Begin.", 0), *moves, ("", len(calls))]):
        told = " ".join(reply for request, reply in calls[start:end] if request.speaker)
        if told:
            messages.append(Message("user", move, len(move)))
            told = "prose" * words + "." * (words // 2) if words else told
            yield Request(tuple(messages), 1), told
            messages.append(Message("assistant", told))
        else:
            messages[-1:] = [Message(messages[-1].role, f"{messages[-1].content} {move}")]


def bill(calls, provider, model, cache, price):
    """For each call, its tokens in, those that the cache did not serve, and its dollars."""
    for request, reply in calls:
        whole, cached, stored = cache.read(sent(provider, model, request))
        yield whole, whole - cached, price.of(whole, tokens(reply), cached, stored)


def report(title, played, long_reply):
    moves = sum(len(made) for _, made in played)
    prose = sum(len(r.split()) for calls, _ in played for q, r in calls if q.speaker) / moves
    print(
        f"\n{title}: {moves / len(played):.0f} moves an evening, "
        f"{sum(len(calls) for calls, _ in played) / moves:.1f} calls and {prose:.0f} words a move\n"
    )
    print(f"| Provider | Tokens in | Uncached a move | Cost | Times chat | At {long_reply} words |")
    print("|---|---|---|---|---|---|")
    for name, provider, model, cache, price in PROVIDERS:

        def totals(evenings, at=(provider, model), cache=cache, price=price):
            rows = [row for calls in evenings for row in bill(calls, *at, cache(), price)]
            return [sum(column) / len(played) for column in zip(*rows, strict=True)]

        whole, uncached, dollars = totals(calls for calls, _ in played)
        chats = (totals(chat(*each, words) for each in played)[2] for words in (0, long_reply))
        ratios = " | ".join(f"{dollars / each:.1f}" if each else "" for each in chats)
        a_move = uncached / statistics.mean(len(made) for _, made in played)
        print(f"| {name} | {whole:,.0f} | {a_move:,.0f} | ${dollars:.3f} | {ratios} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--moves", type=int, default=30, help="at most, in an evening")
    parser.add_argument("--evenings", type=int, default=3)
    parser.add_argument("--chat-words", type=int, default=250, help="in a longer reply of chat's")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        os.environ["DUET_HOME"] = home
        for title, plan in EVENINGS.items():
            played = [duet(plan, options.moves, seed) for seed in range(1, options.evenings + 1)]
            report(title, played, options.chat_words)


if __name__ == "__main__":
    main()
