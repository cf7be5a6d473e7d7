"""A simulated person, who types at a human pace and notes how long each answer takes to begin."""

import sys
import time
from dataclasses import dataclass, field

from duet.core.errors import IllegalAnswer
from duet.core.game import Over
from duet.partner.perform import Nobody
from duet.session import speaking
from duet.session.plan import make_header
from duet.session.session import Session
from duet.story import library, reading
from duet.story.story import Story

TYPING_WPM = 40
READING_WPM = 240
SECONDS_TO_CHOOSE = 1.5


@dataclass
class Move:
    words: str
    board: list[str] = field(default_factory=list)
    """What the dice decided before it was answered."""
    wait: float | None = None
    by_model: bool = False


class Player(Nobody):
    """Also the session's View. One that is not `paced` answers at once."""

    def __init__(self, plan, model, paced=True, replies=True):
        header, _ = make_header(plan, {"*": model})
        self.story = Story.create(library.new_path(header.title), header)
        self.session = Session(self.story, {"*": model}, self, brisk=True, replies=replies)
        self.moves, self.waited_to_begin = [], 0.0
        self._paced, self._entered, self._first_word = paced, 0.0, None
        self._reading_until = time.perf_counter() + _to_read(header.scenario.premise)

    def play(self, words_for):
        """`words_for(ask)` gives what to type, "" for Enter, or None to stop."""
        try:
            ask = self._advance()
            while not isinstance(ask, Over) and (words := words_for(ask)) is not None:
                if self._paced:
                    self._read_and_type(ask, words)
                self._enter(words)
                ask = self._advance()
        finally:
            self.session.close()
        return self

    def _advance(self):
        began = time.perf_counter()
        ask = self.session.advance()
        self.waited_to_begin += (time.perf_counter() - began) * (not self.moves)
        return ask

    def _read_and_type(self, ask, text):
        self.session.idle()
        unread = max(self._reading_until - time.perf_counter(), 0)
        self._pause(unread + _to_read(ask.question) + SECONDS_TO_CHOOSE)
        self._reading_until, words = 0.0, text.split()
        for count in range(1, len(words) + 1):
            self._pause(60 / TYPING_WPM)
            self.session.idle(" ".join(words[:count]) + " " * (count < len(words)))
        self._pause(0.3 if words else 0)

    def _pause(self, seconds):
        """Time in which Duet has nothing to do changes nothing, and is skipped."""
        end = time.perf_counter() + seconds
        while time.perf_counter() < end:
            time.sleep(0.02)
            if self.session.prefetcher.is_idle:
                return

    def _enter(self, words):
        session, answer = self.session, {"move": "write", "text": words} if words else {}
        self.moves += [Move(words)] * bool(words)
        self._entered = time.perf_counter()
        try:
            speaking.submit(session, session.head, answer)
        except IllegalAnswer as refusal:  # Such as words that a story with a child may not have.
            self.notice(str(refusal))
            speaking.submit(session, session.head, answer | {"text": "I say nothing."})

    def words(self, text):
        if text.strip():
            self._first_word = self._first_word or time.perf_counter()

    def withdraw(self):
        self._first_word = None

    def notice(self, text):
        print(f"  notice: {text}", file=sys.stderr)

    def played(self, node):
        waiting = self.moves[-1] if self.moves and self.moves[-1].wait is None else Move("")
        for beat in reading.beats_of(self.story, node):
            if beat.succeeded is not None:
                waiting.board.append(beat.text)
            if beat.byline and beat.byline.author != "human":
                shown, self._first_word = self._first_word or time.perf_counter(), None
                self._reading_until = max(shown, self._reading_until) + _to_read(beat.text)
                if waiting.wait is None:
                    waiting.wait = shown - self._entered
                    waiting.by_model = beat.byline.author == "model"


def _to_read(text):
    return len(text.split()) * 60 / READING_WPM
