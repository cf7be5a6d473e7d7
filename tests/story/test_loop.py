"""The turn loop, as a screen calls it."""

from threading import Event

import pytest
from story.telling import new_story, step

from duet.core.dice import Roll
from duet.core.errors import Cancelled, DuetError, IllegalAnswer
from duet.core.game import Over
from duet.partner import bot
from duet.partner.plan import Table
from duet.story import reading
from duet.story.loop import Played, Stale, advance, submit
from duet.story.story import Story


class Partner:
    def __init__(self, table=None):
        self.table = table

    def answer(self, ask, chosen):
        if self.table and self.table.stops_at(ask):
            return None
        return Played({**(chosen or bot.choose(ask, 1)), "text": "Mine."}, "model", "m")


def go_on(story, people=("a", "p1"), partner=None, cancel=None):
    partner = partner or Partner(Table(story, people))
    return advance(story, people, partner, lambda node: None, cancel or Event())


def answer(story, **fields):
    return submit(story, story.head.step.id, fields, Partner())


@pytest.mark.parametrize("game", ["still-moment", "one-page"])
def test_empty_answers_hand_every_passage_over_and_reach_the_end(game):
    with new_story(game) as story:
        while not isinstance(go_on(story), Over):
            answer(story)
        assert {b.data["author"] for b in reading.beats(story) if b.type == "prose"} == {"model"}


def test_a_step_is_on_disk_before_it_is_shown():
    with new_story(turns=2) as story:
        seen = []

        def shown(node):
            seen.append(Story.read(story.path).head.step == node.step)

        advance(story, (), Partner(), shown, Event())
        assert seen == [True] * len(story.steps)


def test_an_answer_to_an_old_question_is_refused():
    with new_story() as story:
        answer(story)
        with pytest.raises(Stale):
            submit(story, 0, {}, Partner())
        assert len(story.steps) == 1


def test_cancelling_plays_nothing_more():
    cancel = Event()
    cancel.set()
    with new_story() as story, pytest.raises(Cancelled):
        go_on(story, (), cancel=cancel)
    assert not story.steps


def test_a_failed_narration_keeps_the_dice_as_they_fell():
    class Failing(Partner):
        def answer(self, ask, chosen):
            if ask.kind == "resolution":
                raise DuetError("The model is away.")
            return super().answer(ask, chosen)

    with new_story() as story, pytest.raises(DuetError, match="away"):
        go_on(story, (), Failing())
    assert Story.read(story.path).head.step.by == "dice"


@pytest.mark.parametrize("typed", ["6 1", "6,1", " 6, 1, ", "６ １", "61"])
def test_real_dice_are_typed_in_and_marked(typed):
    with new_story(typed_dice=True) as story:
        while go_on(story).kind != "dice":
            answer(story)
        for wrong in ("6", "7 1", "six one", "-1 2", "1 2 3"):
            with pytest.raises(IllegalAnswer, match="2 numbers"):
                answer(story, faces=wrong)
        roll = reading.beats_of(story, answer(story, faces=typed))[0]
        assert (roll.data["dice"], roll.data["typed"]) == ([6, 1], True)


def test_a_zero_on_a_ten_sided_die_is_ten():
    with new_story("one-page", typed_dice=True) as story:
        while "10-sided" not in go_on(story).question:
            answer(story)
        assert answer(story, faces="0").step.answer == {"faces": [10]}


def test_dice_cannot_be_typed_into_a_story_that_rolls_its_own():
    with new_story() as story:
        while not isinstance(story.head.need, Roll):
            step(story)
        with pytest.raises(IllegalAnswer, match="Duet rolls"):
            answer(story, faces="6 6")


def test_real_dice_are_asked_for_with_their_purpose_and_may_be_left_to_duet():
    with new_story("one-page", typed_dice=True) as story:
        assert "Physical, Mental, Emotional and Social" in go_on(story).question
        assert answer(story, faces="2345").step.answer == {"faces": [2, 3, 4, 5]}
        while (ask := go_on(story)).kind != "dice":
            answer(story)
        assert f"{story.head.state.doing.attribute.title()} action" in ask.question
        assert answer(story, faces="Roll for me.").step.by == "dice"
