"""Reads settings and character cards from files."""

from duet.scenarios.library import bundled, game_of, load
from duet.scenarios.reader import parse

__all__ = ["bundled", "game_of", "load", "parse"]
