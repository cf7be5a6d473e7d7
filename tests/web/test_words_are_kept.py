"""Any mix of answers, controls, failures, stale requests and restarts, as a page sends them.

Accepted words are always in the log, veiled words are in no later request or export, and what the
page shows is what the log holds.
"""

import html
import itertools
import re
import tempfile
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule
from partner.playing import TELLTALE, Scripted, text_of, writes
from story.telling import header

from duet import export
from duet.core.ask import Ask
from duet.core.errors import Cancelled, IllegalAnswer
from duet.games.registry import GAMES
from duet.llm.types import ModelError
from duet.session.consent import Consent
from duet.session.models import ModelOptions
from duet.session.opening import Opening
from duet.story import branches, reading
from duet.story.loop import Stale
from duet.story.story import Story
from duet.story.verify import verify
from duet.ui.web import actions
from duet.ui.web.story_worker import StoryWorker

ANY = st.integers(0, 999)
NAMES = ("Z" + "".join(letters) for letters in itertools.product("ABCDEFGHIJ", repeat=6))


class Teller(Scripted):
    """Each passage has a word of its own, which its summaries and asides all repeat."""

    def __init__(self, requests, faults):
        super().__init__(context=2600)
        self.sent, self.faults = requests, faults

    def complete(self, request, watcher, cancel, spend):
        self.sent.append(text_of(request))
        if self.faults:
            watcher.words("ZHALF of a reply")
            raise self.faults.pop()
        self.passages = [f"{next(NAMES)} stirs."]
        return super().complete(request, watcher, cancel, spend)


class Table(RuleBasedStateMachine):
    @initialize(game=st.sampled_from(list(GAMES)), seed=ANY)
    def begin(self, game, seed):
        self.folder = tempfile.TemporaryDirectory()
        self.path = Path(self.folder.name, "s.jsonl")
        Story.create(self.path, header(game, seed=seed)).close()
        self.requests, self.faults, self.tickets = [], [], []
        self.accepted, self.standing, self.veiled = set(), set(), set()
        """Words that were taken; those of them that undo leaves alone; and those withdrawn."""
        self.open()
        self.play(5)

    def open(self):
        options = ModelOptions()
        object.__setattr__(options, "choose", lambda _: {"*": Teller(self.requests, self.faults)})
        with Opening() as opening:
            opening.resume(self.path, options)
            self.worker = StoryWorker(opening, Consent())
        self.settle()
        self.worker.look(lambda sitting: sitting.view.draw_whole()).result()  # It opens at its end.

    def teardown(self):
        if hasattr(self, "worker"):
            self.worker.close("")
            assert verify(self.path).steps == len(self.story.steps)
            self.folder.cleanup()

    @property
    def story(self):
        return self.session.story

    @property
    def turn(self):
        return self.worker.feed._parts["turn"]

    def settle(self):
        self.session = self.worker._submit(lambda sitting: sitting.session).result()
        self.tickets.append(self.turn["ticket"])

    def do(self, do, ticket=None, **more):
        """Whether it was taken."""
        action = actions.Action(ticket=ticket or self.turn["ticket"], do=do, **more)
        try:
            self.worker.act(
                action.ticket, lambda sitting: actions.perform(sitting, action, None)
            ).result()
        except IllegalAnswer:
            return False
        finally:
            self.settle()
        return True

    def passage(self, which):
        told = list(reading.told(self.story))
        return told[which % len(told)]

    def has_passages(self):
        return any(reading.told(self.story))

    @rule(answers=st.integers(1, 5))
    def play(self, answers):
        for _ in range(answers):
            need = self.story.head.need
            if 'id="ask"' not in self.turn["html"]:
                self.do("again")
            elif isinstance(need, Ask) and writes(need):
                word = next(NAMES)
                assert self.do("answer", answer={"text": word})
                self.accepted.add(word)
            else:
                self.do("answer")

    @rule(fault=st.sampled_from([ModelError("The model is away."), Cancelled()]))
    def the_next_call_fails(self, fault):
        self.faults[:] = [fault]

    @rule(do=st.sampled_from(["again", "take-over", "redo", "more", "ideas"]))
    def press(self, do):
        self.do(do)

    @rule()
    def undo(self):
        last = self.story.undoing.changes[-1:]
        answers = (n for n in reversed(self.story.branch) if n.step.by == "human")
        told = next((self.story.notes.telling(node.step) for node in answers), None)
        if self.do("undo") and last == self.story.undoing.changes[-1:]:
            assert self.turn["draft"] == ("" if told.model else told.text)

    @precondition(lambda self: branches.others(self.story))
    @rule(which=ANY)
    def switch(self, which):
        roads = branches.others(self.story)
        assert self.do("branch", number=roads[which % len(roads)].tip)

    @rule(do=st.sampled_from(["aside", "pin", "keep-out"]), end=st.sampled_from(".?"))
    def steer(self, do, end):
        if self.do(do, text=(word := next(NAMES)) + end):
            self.accepted.add(word)
            self.standing.add(word)

    @precondition(has_passages)
    @rule(which=ANY)
    def edit_and_press_any_old_button(self, which):
        node, word = self.passage(which), next(NAMES)
        assert self.do("edit", step=node.step.id, text=word)
        self.accepted.add(word)
        self.do("again")
        assert reading.text_of(self.story, node) == word

    @precondition(has_passages)
    @rule(which=ANY)
    def retell(self, which):
        head = self.story.head
        self.do("retell", step=self.passage(which).step.id)
        assert head in self.story.branch

    @precondition(has_passages)
    @rule(which=ANY)
    def veil(self, which):
        node = self.passage(which)
        others = {n: reading.text_of(self.story, n) for n in self.story.passages if n is not node}
        self.veiled |= set(TELLTALE.findall(reading.text_of(self.story, node)))
        self.requests.clear()
        assert self.do("veil", step=node.step.id)
        assert others == {n: reading.text_of(self.story, n) for n in others}

    @rule(which=ANY, do=st.sampled_from(["answer", "veil", "undo"]))
    def a_tab_that_is_behind_is_refused(self, which, do):
        before, ticket = self.path.read_bytes(), self.tickets[which % len(self.tickets)]
        try:
            assert ticket == self.turn["ticket"] or not self.do(do, ticket, answer={"text": "No."})
        except Stale:
            assert self.path.read_bytes() == before

    @rule()
    def a_sync_tool_replaces_the_log(self):
        (copy := self.path.with_suffix(".new")).write_bytes(self.path.read_bytes())
        copy.replace(self.path)

    @rule()
    def restart(self):
        self.worker.close("")
        self.open()

    @invariant()
    def the_three_promises_hold(self):
        on_disk, log = Story.read(self.path), self.path.read_text("utf-8")
        assert self.accepted <= set(TELLTALE.findall(log)) and "ZHALF" not in log
        asides = [b.text for b in reading.beats(on_disk) if b.data.get("author") == "human"]
        kept = " ".join([*asides, *on_disk.notes.limits, *(f.text for f in on_disk.facts())])
        assert all(kept.count(word) == 1 for word in self.standing)

        feed = self.worker.feed
        seen = [*self.requests, *feed._steps, str(feed._parts)]
        seen += [self.session.transcript.read_text("utf-8")]
        seen += [export.render(on_disk, "full", "json").decode()]
        assert self.veiled.isdisjoint(TELLTALE.findall(" ".join(seen)))

        shown = html.unescape(re.sub("<[^>]*>", " ", " ".join(feed._steps)))
        held = " ".join(beat.text for beat in reading.beats(on_disk))
        assert TELLTALE.findall(shown) == TELLTALE.findall(held)
        assert (self.turn["head"], len(feed._steps)) == (on_disk.head.step.id, len(on_disk.branch))


TestTable = Table.TestCase
TestTable.settings = settings(max_examples=8, stateful_step_count=25)
