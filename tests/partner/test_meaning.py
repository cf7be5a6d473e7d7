"""Matching a move to a prepared reply, with the embedder's real weights."""

from contextlib import closing
from threading import Event

import pytest

from duet.core.material import ANSWERS, FITS, PreparedReply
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


def test_a_paraphrase_gets_its_reply_and_a_neighbouring_move_is_left_to_the_model():
    assert download.add_embedder(MODEST.embedder, Unwatched(), Event()) is None
    with closing(BuiltinEmbedder(MODEST.embedder)) as embedder:
        examples = Examples(embedder)

        def reply(text, enough=ANSWERS):
            found = fitting(Move(text, examples, Event(), enough=enough), REPLIES)
            return found[0].text if found else None

        assert reply("what frightens you") == '"Geese."'
        assert reply("i give her half my sandwich") == "She takes half."
        assert reply("im sorry") == '"Never mind."'
        assert reply("where does your dad live", FITS) == '"Over the shop."'
        assert reply("where does your dad live") is None
        assert reply("i juggle three stones") is None
