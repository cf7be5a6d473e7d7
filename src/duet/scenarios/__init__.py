"""Reads scenarios and character cards from files. Knows no game."""

from duet.scenarios.cards import card_file, read_card
from duet.scenarios.casting import cast_card
from duet.scenarios.library import bundled, covers, from_premise, load, parse

__all__ = [
    "bundled",
    "card_file",
    "cast_card",
    "covers",
    "from_premise",
    "load",
    "parse",
    "read_card",
]
