"""What holds a small model to a form: short names, and the shapes of its sentences."""

import random
import re

import pytest
from partner import gbnf

from duet.core.ask import Ask, Text
from duet.core.errors import IllegalAnswer
from duet.partner import grammar, released_grammar
from duet.partner.directions import Directions
from duet.partner.forms import form_for
from duet.partner.templates import Prompt


def blanks(*labels):
    fields = tuple(Text(f"f{at}", "A name", "ready") for at in range(len(labels)))
    ask = Ask("gm", "setup", "key", "Name them.", fields, needs="invention")
    return form_for(ask, Prompt("", Directions(blanks=labels)), small=True, words_only=False)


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
    assert blanks("Danger: the").read(f"Danger: the {written}") == {"f0": name}


def test_a_goal_is_kept_whole():
    reply = "Goal: Get to the vault and open it.\nDanger: the troll in the cellar"
    assert blanks("Goal:", "Danger: the").read(reply) == {
        "f0": "Get to the vault and open it",
        "f1": "troll",
    }


def test_a_long_name_is_cut_short_and_a_missing_one_is_refused():
    assert blanks("Danger: the").read("Danger: the long dark tunnel of doom") == {
        "f0": "long dark tunnel"
    }
    with pytest.raises(IllegalAnswer, match="2 are needed"):
        blanks("Goal:", "Danger: the").read("Goal: Get in")


def test_blanks_have_a_line_for_each_label_and_no_more_words_than_allowed():
    for text in samples(released_grammar.blanks(["Goal:", 'Old "Red" is left with a'], 2)):
        assert re.fullmatch(r'Goal:( \S+){1,2}\nOld "Red" is left with a( \S+){1,2}', text)


def test_a_menu_allows_its_words_alone():
    words = {"Athletics", "Small talk", 'a | "b" \\ é'}
    assert set(samples(grammar.one_of(words))) == words


def test_a_sentence_begins_with_one_of_its_openings():
    texts = samples(released_grammar.prose(["Ahead is|The way leads", "Zoë"]))
    found = [re.fullmatch(r"(Ahead is|The way leads) [^.]+\. Zoë [^.]+\.", text) for text in texts]
    assert {match[1] for match in found} == {"Ahead is", "The way leads"}


def test_a_sentence_has_one_comma_at_most_and_a_short_one_has_none():
    texts = samples(released_grammar.prose(["Kit"]))
    assert {text.count(",") for text in texts} == {0, 1}
    assert not any(re.search(r"\s\s| [-,.]", text) for text in texts)
    assert all(
        re.fullmatch(r"Kit [^,.]+\.", text) for text in samples(released_grammar.prose(["Kit."]))
    )


def test_the_model_fills_a_gap_in_an_opening():
    for text in samples(released_grammar.prose(["Kit tries to …, but."])):
        assert re.fullmatch(r"Kit tries to [^,.…]+, but [^,.]+\.", text)


def test_an_optional_sentence_is_there_or_leaves_no_space():
    texts = samples(released_grammar.prose(["Kit.", "She.?"]))
    found = [re.fullmatch(r"Kit [^,.]+\.( She [^,.]+\.)?", text) for text in texts]
    assert {bool(match[1]) for match in found} == {True, False}


@pytest.mark.parametrize(
    ("openings", "begins"), [("", "[A-Z]"), ("No way|Sorry", "(No way|Sorry)")]
)
def test_speech_is_quoted_whole_after_a_sentence_or_after_says(openings, begins):
    texts = samples(released_grammar.prose(["Kit", f'"{openings}']))
    found = [re.fullmatch(f'Kit [^"]+([.,]) "{begins}[^"]*[.!?]"', text) for text in texts]
    assert {match[1] for match in found} == {".", ","}


def test_speech_can_tell_the_time_without_ending_its_sentence():
    texts = samples(released_grammar.prose(['"']))
    assert any(re.search(r" [ap]\.m\.(,| [a-z])", text) for text in texts)
    assert not any(re.search(r"(?<! [ap])\.m", text) for text in texts)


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
