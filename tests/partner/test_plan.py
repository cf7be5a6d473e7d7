"""Who answers, decided with no model at hand."""

from dataclasses import replace

import pytest
from games.table import prepared

from duet.core.ask import Ask, Choice, Passage, Pick, Situation
from duet.core.material import Line, Material
from duet.llm.types import SMALL, Abilities
from duet.partner.plan import Choose, Fill, Read, Seated, Table, Wait, Write, plan

NONE, LITTLE, LARGE = Seated(), Seated(SMALL), Seated(Abilities())
WAY = Pick("way", "Way", (Choice("up", "Up"), Choice("down", "Down")), "up")
FORM = Ask("gm", "form", "0", "Which way?", (WAY,))
TELLING = Ask("gm", "telling", "0", "What happens?", passage=Passage("telling", "GM"))


class Ready(Situation):
    def material(self):
        return Material((((Line("The wheel turns.", "wheel"),),),))


READY = replace(TELLING, situation=Ready())


@pytest.fixture
def decide(sit):
    story = sit("one-page", None, scenario=prepared("one-page")).story

    def decided(ask, seated, chosen=None, **settings):
        people = {"p1"} if seated.abilities else {"p1", "gm"}
        return plan(Table(story, people, **settings), seated, ask, story.branch, chosen)

    return decided


@pytest.mark.parametrize(
    ("ask", "none", "little", "large"),
    [
        (replace(FORM, seat="p1"), Wait, Wait, Wait),
        (replace(FORM, seat="p1", stops="never"), Choose, Choose, Choose),
        (FORM, Choose, Choose, Choose),
        (replace(FORM, needs="taste"), Choose, Choose, Fill),
        (replace(FORM, needs="judgement"), Choose, Fill, Fill),
        (replace(FORM, needs="invention"), Wait, Fill, Fill),
        (TELLING, Wait, Write, Write),
        (READY, Read, Read, Write),
    ],
)
def test_on_a_screen(decide, ask, none, little, large):
    found = [type(decide(ask, seated, brisk=True)) for seated in (NONE, LITTLE, LARGE)]
    assert found == [none, little, large]


def test_with_no_model_a_script_answers_for_the_gm_and_may_hand_a_passage_over(decide):
    assert decide(READY, NONE) == Wait()
    assert decide(READY, NONE, {}).shares.prepared == "The wheel turns."


def test_a_line_keeps_its_id_whether_it_is_read_or_given_as_a_note(decide):
    read, noted = decide(READY, LITTLE).shares, decide(READY, LARGE).shares
    assert (read.told, read.notes) == (("wheel",), ())
    assert (noted.told, noted.notes, noted.prepared) == (("wheel",), ("The wheel turns.",), "")


def test_a_line_on_a_subject_that_is_kept_out_is_left_to_the_model(decide):
    planned = decide(READY, LITTLE, keep_out=["wheels"])
    assert isinstance(planned, Write) and planned.shares.lines == planned.shares.told == ()
