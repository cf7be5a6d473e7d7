"""How long a terse player waits for the model's own words, beside plain chat in the same run."""

import time
from contextlib import closing, suppress
from math import ceil
from statistics import median
from threading import Event

from benchmarks.partner.player import Player
from duet.llm.types import Message, Refusal, Request
from duet.llm.waiting import Unwatched
from duet.session.plan import Plan

PREMISE = "I guard a museum at night, and one of the paintings is different every morning."
# Off the prepared path, so that the model has to answer.
QUEST = (
    "is there honey in these hills",
    "i juggle three stones",
    "whats your cat called",
    "i tickle the wolf",
    "got any spare buttons",
    "i count the clouds",
)
ADULT = (
    "ever been to peru",
    "i balance a coin on my nose",
    "whats the capital of mars",
    "my uncle breeds ferrets",
    "can you knit",
)
CHILD = (
    "is there wifi here",
    "have you been on a plane",
    "i put on my wool hat",
    "where does that path go",
    "is that your bike",
)
_CHAT = """We are playing a storytelling game. {premise}
I play {mine}. You play {yours}. Lines in square brackets come from the dice. Never act for my \
character. Write two or three sentences at a time, in the present tense."""
_REPLY_TOKENS = 110


class _Timed(Unwatched):
    def __init__(self):
        self.began, self.first = time.perf_counter(), None

    def words(self, text):
        if self.first is None and text.strip():
            self.first = time.perf_counter() - self.began


def measure(new_model, say):
    say("A premise")
    premise = Player(Plan("one-page", 1, premise=PREMISE), new_model()).play(_typing(()))
    ours, first, whole = [], [], []
    for game, name, moves in (("one-page", "dragon", QUEST), ("still-moment", "laundry", ADULT)):
        say(name)
        player = Player(Plan(game, 1, scenario=name), new_model()).play(_typing(moves))
        ours += _model_s(player, say)
        say(f"{name}, in plain chat")
        with closing(new_model()) as model:
            for to_the_first_word, to_the_last in _chat(model, player):
                first.append(to_the_first_word)
                whole.append(to_the_last)
    say("pond")
    pond = Player(Plan("still-moment", 1, scenario="pond"), new_model()).play(_typing(CHILD))
    rows = (
        ("First word of the model's answer, median", median, ours, first, 1.5),
        ("The same, 95th percentile", _slowest, ours, first, 2),
        ("With a child, against chat's whole reply", median, _model_s(pond, say), whole, 1.5),
        (
            "To a premise's first move, against the same",
            median,
            [premise.waited_to_begin],
            whole,
            3,
        ),
    )
    lines = ["| Wait | Duet | Chat | Ratio | Target |", "|---|---|---|---|---|"]
    for title, of, duet, chat, target in rows:
        a, b = of(duet or [float("nan")]), of(chat)
        sizes = f"{a:.1f} s ({len(duet)}) | {b:.1f} s ({len(chat)})"
        lines.append(f"| {title} | {sizes} | {a / b:.1f} | {target} |")
    return "\n".join(lines)


def _typing(moves):
    """One move at each question that takes one, but a turn of one's own is rolled for after two."""
    left = list(moves)

    def words_for(ask):
        if not (ask.passage or ask.opens_a_passage):
            return ""
        if not left:
            return None
        if ask.kind == "resolution":
            return "fine"
        return "" if ask.kind == "more" and (len(moves) - len(left)) % 2 == 0 else left.pop(0)

    return words_for


def _model_s(player, say):
    answered = [move for move in player.moves if move.wait is not None]
    for move in answered:
        say(f"  {move.wait:4.1f} s, {'model' if move.by_model else 'prepared'}: {move.words}")
    return [move.wait for move in answered if move.by_model]


def _chat(model, player):
    """The same moves and dice, with Duet's server, sampling and prefix cache."""
    story = player.story
    mine, *others = story.game.cast(story.head.state)
    voice, about = (others[0].name, others[0].about) if others else ("GM", "")
    system = _CHAT.format(premise=story.scenario.premise, mine=mine.name, yours=f"{voice} {about}")
    messages = [Message("system", system)]
    # As in any chat after its first message, the system prompt is already in the cache.
    model.warm(Request((*messages, Message("user", ".")), 1), Event())
    for move in (move for move in player.moves if move.by_model):
        messages.append(Message("user", "\n".join([move.words, *(f"[{x}]" for x in move.board)])))
        timed, reply = _Timed(), "Hm."
        request = Request(tuple(messages), _REPLY_TOKENS, seed=1, speaker=voice, as_itself=True)
        with suppress(Refusal):  # Chat speaks as "I", which Duet may take for declining.
            reply = model.complete(request, timed, Event(), lambda _: None)
        messages.append(Message("assistant", reply))
        if timed.first:
            yield timed.first, time.perf_counter() - timed.began


def _slowest(waits):
    return sorted(waits)[ceil(0.95 * len(waits)) - 1]
