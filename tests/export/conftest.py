import itertools
import sys
from contextlib import ExitStack, suppress
from threading import Event

import pytest

from duet.partner import bot
from duet.session.plan import Plan, make_header
from duet.story.loop import Played, advance
from duet.story.records import ModelName
from duet.story.story import Story


class Writer:
    """The bot's choices, with numbered passages or the given ones."""

    def __init__(self, story, texts):
        self.story, self.texts = story, texts

    def answer(self, ask, chosen):
        answer = bot.choose(ask, self.story.header.seed)
        if not ask.wants_passage(answer):
            return Played(answer, "bot")
        number = len(self.story.passages)
        text = f"Passage {number}: the *{ask.passage.kind}*, told as {ask.passage.voice}."
        text = self.texts[number % len(self.texts)] if self.texts else text
        return Played({**answer, "text": text, "cued": True}, "bot", "stand-in")


class Enough(Exception):
    pass


@pytest.fixture
def play(tmp_path):
    """Plays a new story, or more of `story`, for `steps` or to its end. `after` sees each step."""
    numbers = itertools.count(1)

    def play(game="still-moment", *, story=None, texts=(), steps=None, after=None, **plan):
        if story is None:
            header, _ = make_header(Plan(game=game, **{"seed": 5, "people": 0, **plan}), {})
            header = header.model_copy(update={"models": {"*": ModelName(name="stand-in")}})
            story = Story.create(tmp_path / f"story-{next(numbers)}.jsonl", header)
            opened.enter_context(story)
        last = sys.maxsize if steps is None else len(story.steps) + steps

        def played(node):
            if after:
                after()
            if len(story.steps) >= last:
                raise Enough

        with suppress(Enough):
            if steps != 0:
                advance(story, (), Writer(story, texts), played, Event())
        return story

    with ExitStack() as opened:
        yield play
