"""Any mix of play, undo, redo, edits, veils and branches reads back as it was lived."""

import random
import tempfile
from pathlib import Path

import pytest
from games.table import random_answer
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule
from story.telling import header, new_story, play, step

from duet.core.dice import Roll
from duet.core.errors import IllegalAnswer
from duet.games.registry import GAMES
from duet.story import branches, reading
from duet.story.records import Aside, Fact, Summary, Telling, Veil
from duet.story.story import Story
from duet.story.undoing import Change
from duet.story.verify import verify

ANY = st.integers(0, 10**6)


def everything(story):
    return (
        [node.step for node in story.branch],
        story.head.state,
        story.head.need,
        list(reading.beats(story)),
        story.facts(),
        story.summary(),
        story.undoing.undone,
        branches.others(story),
    )


class Playing(RuleBasedStateMachine):
    @initialize(game=st.sampled_from(list(GAMES)), seed=ANY)
    def begin(self, game, seed):
        self.folder = tempfile.TemporaryDirectory()
        self.story = Story.create(Path(self.folder.name, "s.jsonl"), header(game, seed=seed))
        self.chance = random.Random(seed)
        self.told = {}
        """What each passage should say, kept apart from the story's own books."""
        self.veiled = set()
        self.play(12)

    def teardown(self):
        if hasattr(self, "story"):
            self.story.close()
            assert verify(self.story.path).steps == len(self.story.steps)
            self.folder.cleanup()

    def fresh_words(self):
        return f"<{self.chance.getrandbits(64)}>"

    def passage(self, which):
        return self.story.passages[which % len(self.story.passages)].step.id

    @rule(steps=st.integers(1, 12))
    def play(self, steps):
        story = self.story
        while steps and not story.finished:
            need, steps = story.head.need, steps - 1
            answer = random_answer(story.game, story.head.state, story.header.seed, self.chance)
            by = "human" if story.header.seats[need.seat] == "human" else "bot"
            answer["text"] = self.fresh_words()
            node = story.play(answer, "dice" if isinstance(need, Roll) else by)
            if node.has_passage:
                self.told[node.step.id] = answer["text"]

    @precondition(lambda self: len(self.story.steps) > 40)
    @rule()
    def agree_to_end(self):
        if self.story.game.board(self.story.head.state).progress != "Epilogue":
            self.story.play(None, "human")

    @precondition(lambda self: any(node.step.by == "human" for node in self.story.branch))
    @rule(redo=st.booleans())
    def undo(self, redo):
        before = list(self.story.branch)
        if isinstance(change := branches.undo(self.story), Change):
            self.told[change.after.step] = change.before.text
            assert self.story.branch == before
            return
        undone = [node.step.by for node in before[len(self.story.branch) :]]
        assert undone[0] == "human"
        assert "human" not in undone[1:]
        if redo:
            branches.redo(self.story)
            assert [node.step for node in self.story.branch] == [node.step for node in before]

    @precondition(lambda self: self.story.undoing.undone)
    @rule()
    def redo(self):
        if isinstance(change := self.story.undoing.undone[-1], Change):
            self.told[change.after.step] = change.after.text
        branches.redo(self.story)

    @precondition(lambda self: branches.others(self.story))
    @rule(which=ANY)
    def switch(self, which):
        roads = branches.others(self.story)
        tip = roads[which % len(roads)].tip
        branches.switch(self.story, tip)
        assert self.story.head.step.id == tip

    @precondition(lambda self: self.story.passages)
    @rule(which=ANY, edited=st.booleans())
    def edit_or_retell(self, which, edited):
        at, text, state = self.passage(which), self.fresh_words(), self.story.head.state
        self.story.note(Telling(step=at, text=text, edited=edited, model="" if edited else "m"))
        self.told[at] = text
        assert self.story.head.state == state

    @precondition(lambda self: self.story.passages)
    @rule(which=ANY)
    def veil(self, which):
        at = self.passage(which)
        self.story.note(Veil(step=at))
        self.veiled |= {self.told[at]} - {""}
        self.told[at] = ""

    @precondition(lambda self: self.story.passages)
    @rule()
    def sum_up_and_talk(self):
        """Both repeat the story's words, as a model's may."""
        at, words = self.story.head.step.id, " ".join(self.passages())
        self.story.note(Summary(through=at, text=words))
        self.story.note(Aside(at=at, text="What was that?", reply=words))

    @rule(text=st.sampled_from("abc"), removed=st.booleans())
    def pin(self, text, removed):
        self.story.note(Fact(at=self.story.head.step.id, text=text, removed=removed))
        assert (text in [fact.text for fact in self.story.facts()]) != removed

    @rule()
    def reopen(self):
        self.story.close()
        self.story = Story.open(self.story.path)

    def passages(self):
        return [text for node in self.story.passages if (text := self.told[node.step.id])]

    @invariant()
    def the_log_replays_to_the_live_story(self):
        assert everything(Story.read(self.story.path)) == everything(self.story)

    @invariant()
    def the_state_is_that_of_its_branch_alone(self):
        game = self.story.game
        state = game.start(self.story.header.setup())
        for answer in (node.step.answer for node in self.story.branch[1:]):
            state, _ = game.wind_up(state) if answer is None else game.apply(state, answer)
        assert state == self.story.head.state

    @invariant()
    def only_the_current_words_show(self):
        shown = [beat.text for beat in reading.beats(self.story) if beat.type == "prose"]
        assert shown == self.passages()
        talk = " ".join(beat.text for beat in reading.beats(self.story))
        assert not [text for text in self.veiled if text in talk]
        if summary := self.story.summary():
            assert set(summary.text.split()) <= set(shown)


TestPlaying = Playing.TestCase
TestPlaying.settings = settings(max_examples=12, stateful_step_count=25)


def test_undoing_and_trying_again_meets_the_same_dice():
    with new_story() as story:
        while not isinstance(story.head.need, Roll):
            step(story)
        faces = step(story).step.answer
        branches.undo(story)
        story.play({"move": "write", "text": "One thing more."}, "human")
        story.play({"text": "Go on."}, "bot")
        story.play({"move": "roll"}, "human")
        assert step(story).step.answer == faces


def test_a_veil_takes_the_talk_about_it_and_the_cards_memory_of_it():
    with new_story(turns=60) as story:
        while not any(beat.recalls is not None for beat in story.head.beats):
            step(story)
        recalled = story.passages[next(b.recalls for b in story.head.beats if b.type == "card")]
        mark = f"Passage {recalled.step.id}:"
        story.note(Aside(at=story.head.step.id, text="Why?", reply=mark))
        assert sum(mark in beat.text for beat in reading.beats(story)) == 3
        story.note(Veil(step=recalled.step.id))
        assert not any(mark in beat.text for beat in reading.beats(story))
        assert story.notes.tellings(recalled.step) == []


def test_there_is_nothing_to_undo_at_first_nor_to_redo_after_a_new_move():
    with new_story() as story:
        with pytest.raises(IllegalAnswer, match="nothing to undo"):
            branches.undo(story)
        branches.undo(play(story, 9))
        step(story)
        with pytest.raises(IllegalAnswer, match="nothing to redo"):
            branches.redo(story)
        assert [road.tip for road in branches.others(story)] == [9]
