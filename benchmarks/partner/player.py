"""A simulated person at a Table, who reads and types at a human pace and notes what comes."""

import time
from dataclasses import dataclass, field

from duet.core.ask import Ask
from duet.partner import memory, requests
from duet.partner.partner import Nobody
from duet.session.session import Session
from duet.story import reading

TYPING_WPM = 40
READING_WPM = 240
SECONDS_TO_CHOOSE = 1.5


@dataclass
class Sample:
    """One passage by the model."""

    who: str
    game: str
    kind: str
    text: str
    wait: float | None = None
    """Enter to the first word, if it follows a person's answer."""
    turn: int = 0
    part: str = "story"
    after_fold: bool = False
    positive: bool | None = None
    shows: tuple[str, str] | None = None
    """What a success would show, and what a miss would."""
    leave_alone: str = ""
    pronoun: str = ""
    """That of the character to leave alone, unless someone else in the cast shares it."""
    verdicts: dict[str, bool] = field(default_factory=dict)


class Player(Nobody):
    def __init__(self, story, model):
        self.samples, self.requests, self.part = [], [], "story"
        self.waits_for_a_call = []
        self._entered = self._first_word = self._summary = None
        self.sit(story, model)

    def sit(self, story, model):
        self.session = Session(story, {"*": model}, self)
        self._summary = story.summary()
        self._entered = None
        premise = len(story.header.scenario.premise.split())
        self._reading_until = time.perf_counter() + premise * 60 / READING_WPM
        self.ask = self.session.advance()

    def choose(self, **answer):
        self._read()
        self._pause(SECONDS_TO_CHOOSE)
        self._enter(answer)

    def write(self, text):
        self._read()
        self._pause(SECONDS_TO_CHOOSE)
        words = text.split()
        for count in range(1, len(words) + 1):
            self._pause(60 / TYPING_WPM)
            self.session.idle(" ".join(words[:count]) + " " * (count < len(words)))
        self._pause(0.3)
        self._enter({"move": "write", "text": text})

    def _read(self):
        self.session.idle()
        self._pause(self._reading_until - time.perf_counter())
        self._reading_until = 0.0

    def _pause(self, seconds):
        """Time in which Duet has nothing to do changes nothing, and is skipped."""
        end = time.perf_counter() + seconds
        while time.perf_counter() < end:
            time.sleep(0.02)
            if self.session.prefetcher.is_idle:
                return

    def _enter(self, answer):
        self._entered = time.perf_counter()
        self.session.submit(self.session.head, answer)
        self.ask = self.session.advance()

    def words(self, text):
        self._first_word = self._first_word or time.perf_counter()

    def withdraw(self):
        self._first_word = None

    def notice(self, text):
        print(f"  notice: {text}")

    def played(self, node):
        if getattr(node.asked, "kind", "") == "call" and node.step.model and self._entered:
            self.waits_for_a_call.append(time.perf_counter() - self._entered)
        if not (node.has_passage and node.step.model):
            return
        story, ask = self.session.story, node.asked
        sample = _sample(story.game.id, ask, reading.text_of(story, node))
        sample.pronoun = _own_pronoun(story.game.cast(node.state), sample.leave_alone)
        sample.part, sample.after_fold = self.part, story.summary() != self._summary
        if self._entered:
            sample.wait = self._first_word - self._entered
            self.requests.append(self._request_of(ask))
        began = max(self._first_word, self._reading_until)
        self._reading_until = began + len(sample.text.split()) * 60 / READING_WPM
        self._entered, self._first_word, self._summary = None, None, story.summary()
        self.samples.append(sample)

    def _request_of(self, ask):
        talk = self.session.partner.conversation()
        return requests.for_passage(talk, memory.place_at(talk, len(talk.story.branch) - 2), ask)


def _own_pronoun(cast, name):
    own = {who.pronoun for who in cast if who.name == name}
    return "".join(own - {who.pronoun for who in cast if who.name != name})


def _sample(game, ask: Ask, text):
    facts = ask.facts
    sample = Sample("duet", game, ask.kind, text, turn=facts.get("turn", facts.get("actions", 0)))
    sample.leave_alone = ask.passage.leave_alone[0]
    if ask.kind == "resolution" and game == "one-page":
        name = facts["hero"].name
        sample.positive = facts["band"] not in ("harm", "complication")
        sample.shows = (f"{name} succeeds.", f"{name} fails.")
    elif ask.kind == "resolution":
        sample.positive, sample.shows = facts["positive"], facts["results"]
    return sample
