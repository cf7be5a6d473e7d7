"""Reads scenarios, character cards and lorebooks from files. Knows no game."""

from duet.scenarios.cards import read_card
from duet.scenarios.casting import Allowance, Guests, cast
from duet.scenarios.documents import File, card_file
from duet.scenarios.library import bundled, covers, from_premise, load, parse
from duet.scenarios.lorebooks import read_lorebook

__all__ = [
    "Allowance",
    "File",
    "Guests",
    "bundled",
    "card_file",
    "cast",
    "covers",
    "from_premise",
    "load",
    "parse",
    "read_card",
    "read_lorebook",
]
