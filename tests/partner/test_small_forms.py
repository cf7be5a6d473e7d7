"""What holds a small model to a form: short names, and the shapes of its sentences."""

import random
import re

import pytest
from partner import gbnf

from duet.core.ask import Ask, Text
from duet.core.errors import IllegalAnswer
from duet.partner import grammar
from duet.partner.directions import Directions
from duet.partner.forms import form_for
from duet.partner.templates import Prompt


def lines(*labels):
    fields = tuple(Text("name", "A name", "ready") for at in range(len(labels)))
    ask = Ask("gm", "setup", "key", "Name them.", fields, needs="invention")
    return form_for(ask, Prompt("", Directions(lines=labels)), small=True, words_only=False)


def samples(rules):
    return [gbnf.sample(rules, random.Random(seed)) for seed in range(60)]


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("hungry troll.", "hungry troll"),
        ("starving wolf at the near end and", "starving wolf"),
        ("old guard who never sleeps", "old guard"),
        ("black dog guarding the gate", "black dog"),
        ("smell of the swamp", "smell"),
        ("wall of fire", "wall of fire"),
        ("slowly rising water", "slowly rising water"),
        ("rusty iron anchor", "rusty iron anchor"),
        ("tall toppled inner tower", "tall toppled inner tower"),
    ],
)
def test_a_name_ends_where_the_model_runs_on(written, name):
    assert lines("Danger:").read(f"Danger: the {written}") == {"name": name}


def test_a_long_name_is_cut_short_and_a_missing_one_is_refused():
    assert lines("Foe:").read("Foe: long dark damp tunnel of doom") == {
        "name": "long dark damp tunnel"
    }
    with pytest.raises(IllegalAnswer, match="2 are needed"):
        lines("Goal:", "Foe:").read("Goal: Get in")


def test_a_menu_allows_its_words_alone():
    words = {"Athletics", "Small talk", 'a | "b" \\ é'}
    assert set(samples(grammar.one_of(words))) == words


def test_a_passage_is_held_to_whole_sentences_and_its_speaker_and_to_no_other_word():
    texts = samples(grammar.passage('Old "Red"', sentences=2, speech=1))
    assert all(re.fullmatch(r'Old "Red" [^"]+\. "[A-Z][^"]+[.!?]"', text) for text in texts)
    assert len({text.split()[2] for text in texts}) > 20
    assert not any('"' in text for text in samples(grammar.passage("", sentences=3, speech=0)))


def test_lines_fill_a_form_in_order_and_a_name_is_cut_short():
    fields = (Text("goal", "The goal", "ready", 100), Text("name", "A name", "ready"))
    ask = Ask("gm", "setup", "key", "Name them.", fields, needs="invention")
    form = form_for(ask, Prompt("", Directions(lines=("Goal:", "Foe:"))), True, words_only=False)
    assert all(re.fullmatch(r"Goal: .+\nFoe: .+", text) for text in samples(form.grammar))
    reply = "Goal: Get in, and out again.\nFoe: The old guard, who never sleeps"
    assert form.read(reply) == {"goal": "Get in, and out again", "name": "old guard"}
