"""Reads settings and character cards from files."""

from duet.scenarios.cards import Card, card_bytes, read_card
from duet.scenarios.casting import cast_card
from duet.scenarios.library import bundled, game_of, load
from duet.scenarios.reader import from_premise, parse

__all__ = [
    "Card",
    "bundled",
    "card_bytes",
    "cast_card",
    "from_premise",
    "game_of",
    "load",
    "parse",
    "read_card",
]
