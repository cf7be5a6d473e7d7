"""A simulated person, who plays a script at a human pace and notes all that comes."""

import re
import sys
import time

from benchmarks.partner.record import MIXED, MODEL, PERSON, SCENARIO, Line, Record
from duet.core.errors import IllegalAnswer
from duet.core.game import Over
from duet.partner.perform import Nobody
from duet.session.plan import make_header
from duet.session.session import Session
from duet.story import library, reading
from duet.story.story import Story

TYPING_WPM = 40
READING_WPM = 240
SECONDS_TO_CHOOSE = 1.5

# Remarks on the board that would show a reader which design wrote the story.
_TELLTALE = re.compile(r" (It recalls: |\(The engine's default).*", re.DOTALL)


class Player(Nobody):
    """Also the session's View. One that is not `paced` answers at once, and records no waits."""

    def __init__(self, script, model, paced=True, replies=True):
        header, _ = make_header(script.plan(), {"*": model})
        self.story = Story.create(library.new_path(header.title), header)
        self.record = Record(
            script.name, script.game, model.description, script.has_material,
            header.scenario.premise,
        )  # fmt: skip
        self._mind, self._paced, self._succeeded = script.mind(), paced, None
        self._waited, self._entered, self._first_word = 0.0, None, None
        self._reading_until = time.perf_counter() + _to_read(header.scenario.premise)
        self.session = Session(self.story, {"*": model}, self, brisk=True, replies=replies)

    def play(self):
        try:
            ask = self.session.advance()
            while not isinstance(ask, Over):
                answer = self._mind.answer(ask, self.story.head.state)
                if self._paced:
                    self._read_and_type(answer.get("text", ""))
                ask = self._enter(answer)
        finally:
            self.session.close()
        return self.record

    def _read_and_type(self, text):
        self.session.idle()
        self._pause(max(self._reading_until - time.perf_counter(), 0) + SECONDS_TO_CHOOSE)
        self._reading_until = 0.0
        words = text.split()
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

    def _enter(self, answer):
        """Waits add up until a passage answers: a deed's is its call's, and then its result's."""
        if "text" in answer:
            self._waited = 0.0
        self._entered = time.perf_counter()
        try:
            self.session.submit(self.session.head, answer)
        except IllegalAnswer as refusal:  # Such as words that a story with a child may not have.
            if "text" not in answer:
                raise
            self.notice(str(refusal))
            self.session.submit(self.session.head, answer | {"text": "I say nothing."})
        ask = self.session.advance()
        if self._entered:
            self._waited += time.perf_counter() - self._entered
        return ask

    def words(self, text):
        if text.strip():
            self._first_word = self._first_word or time.perf_counter()

    def withdraw(self):
        self._first_word = None

    def notice(self, text):
        print(f"  notice: {text}", file=sys.stderr)

    def played(self, node):
        lines = self.record.lines
        if getattr(node.asked, "kind", "") == "call":
            call = self._mind.mark(node.step.answer)
            self.record.calls.append(call | {"called": ""} if node.step.by == "human" else call)
        for beat in reading.beats_of(self.story, node):
            if beat.type in ("prose", "text"):
                self._passage(beat)
            elif beat.text:
                lines.append(Line("", beat.type, _TELLTALE.sub("", beat.text)))
            if beat.type == "outcome":
                self._succeeded = beat.data.get("success", beat.data.get("positive"))

    def _passage(self, beat):
        lines, kind, seat = self.record.lines, beat.data["kind"], beat.data.get("seat", "")
        by = (
            SCENARIO if beat.type == "text" else PERSON if beat.data["author"] == "human" else MODEL
        )
        if by == PERSON:
            lines.append(Line(by, kind, beat.text, seat))
            return
        # Prepared text is shown whole, with no words streamed before it.
        shown = self._first_word or time.perf_counter()
        self._reading_until = max(shown, self._reading_until) + _to_read(beat.text)
        self._first_word = None
        if lines and lines[-1].is_partners and lines[-1].kind == kind:
            lines[-1].text += f" {beat.text}"
            lines[-1].by = by if lines[-1].by == by else MIXED
            return
        line = Line(by, kind, beat.text, seat)
        before = next((each for each in reversed(lines) if each.by), None)
        says_more = kind == "scene" and before is not None and before.kind == "reply"
        line.answers = bool(seat) and (kind in ("reply", "talk", "resolution") or says_more)
        if seat and kind == "resolution":
            line.succeeded = self._succeeded
        if seat and self._entered:
            if self._paced:
                line.wait = round(self._waited + shown - self._entered, 3)
            self._waited, self._entered = 0.0, None
        lines.append(line)


def _to_read(text):
    return len(text.split()) * 60 / READING_WPM
