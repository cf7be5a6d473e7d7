"""Matching a move to a prepared reply, with the embedder's real weights."""

from contextlib import closing
from threading import Event

import pytest
from partner.test_bundled_quests import at

from duet.core.material import ANSWERS, FITS, PreparedReply
from duet.games.one_page import calls
from duet.llm.builtin import download
from duet.llm.builtin.catalogue import MODEST
from duet.llm.builtin.embedder import BuiltinEmbedder
from duet.llm.waiting import Unwatched
from duet.partner.meaning import Examples, Move, fitting

pytestmark = pytest.mark.real_model

REPLIES = [
    PreparedReply(("What are you afraid of?", "Does anything scare you?"), '"Geese."'),
    PreparedReply(("Where do you live?", "Where is your house?"), '"Over the shop."'),
    PreparedReply(("Sorry.", "I apologise.", "I am sorry for that."), '"Never mind."'),
    PreparedReply(("I offer her my lunch.", "I share my sandwich."), "She takes half."),
]


@pytest.fixture(scope="module")
def examples():
    assert download.add_embedder(MODEST.embedder, Unwatched(), Event()) is None
    with closing(BuiltinEmbedder(MODEST.embedder)) as embedder:
        yield Examples(embedder)


def test_a_paraphrase_gets_its_reply_and_a_neighbouring_move_is_left_to_the_model(examples):
    def reply(text, enough=ANSWERS):
        found = fitting(Move(text, examples, Event(), enough=enough), REPLIES)
        return found[0].text if found else None

    assert reply("what frightens you") == '"Geese."'
    assert reply("i give her half my sandwich") == "She takes half."
    assert reply("im sorry") == '"Never mind."'
    assert reply("where does your dad live", FITS) == '"Over the shop."'
    assert reply("where does your dad live") is None
    assert reply("i juggle three stones") is None


@pytest.mark.parametrize(
    ("words", "goes"),
    [
        ("Shaken, I pocket the locket and step inside, calling for Elsie.", True),
        ("I thank him, pull on the gloves and head upstairs toward the singing.", True),
        ('"She is Letty!" I climb the attic steps with Martha.', True),
        ("I go through my pockets", False),
        ("I leave a coin on the table for him.", False),
        ('"Before I go, tell me about the Lady."', False),
        ("Before I go on, I search the desk.", False),
        ("Shall I go upstairs?", False),
    ],
)
def test_going_on_is_heard_in_any_clause_and_not_in_a_verb_alone(examples, words, goes):
    state = at("haunting", "The Dining Room").state
    call = calls.between(state, Move(words, examples, Event(), enough=ANSWERS))
    assert (call["intent"] == "onward") is goes


@pytest.mark.parametrize(
    ("words", "rolled"),
    [
        ('"Your daughter gave it to me. She is seventy, and she bakes. Come home."', True),
        ('I wrap the shawl round her claw. "You were a baker. Remember."', True),
        ('"Good evening."', False),
        ('"Which coin is oldest? I collect them."', False),
        ('"How long have you lived here?"', False),
    ],
)
def test_a_plea_to_a_foe_is_rolled_for_but_not_a_greeting_or_a_question(examples, words, rolled):
    state = at("dragon", "The Dragon's Lair").state
    call = calls.interpret(state, Move(words, examples, Event(), enough=ANSWERS))
    assert (call["intent"] == "action") is rolled
