"""The games that Duet ships. Cheap to import: `registry` loads them."""

NAMES = ("still-moment", "one-page")
"""Each has a folder here, whose `game.py` holds its `GAME`, and a folder in `prompts/`."""
DEFAULT_GAME = NAMES[0]
