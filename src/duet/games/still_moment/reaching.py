"""Who a scene is written as, and which Dream it reaches for, read from its words."""

import re
import tomllib
from functools import cache
from pathlib import Path

from duet.core.answer import Filled
from duet.core.material import FITS, Words
from duet.games.still_moment.state import State


def read(state: State, words: Words) -> Filled:
    """With nothing to go on, it is taken for small talk, or else for the best odds."""
    usual, row = state.usual[state.seat], state.row_in_order()
    other = state.scenario.characters[1 - usual]
    # "Ada waves" is Ada's deed. "Ada, wait" and "ada is that you" are said to her.
    deed = rf"\s*{re.escape(other.name)} (?!(?:is|was|has|does|yes|thanks|whats|its|lets)\b)\w+s\b"
    swaps = not state.kept and re.match(deed, words.text, re.IGNORECASE)
    near = words.nearness([(state.title(dream), *_examples()[dream]) for dream in row])
    otherwise = "understanding" if "understanding" in row else row[0]
    return {
        "character": (other if swaps else state.scenario.characters[usual]).id,
        "dream": row[near.index(max(near))] if max(near) >= FITS / 3 else otherwise,
    }


@cache
def _examples() -> dict[str, list[str]]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
