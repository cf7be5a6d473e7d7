"""How much the partner writes. The moment sets the length, and the player's taste scales it."""

from dataclasses import dataclass

from duet.partner.directions import Directions
from duet.story.story import Story

_WORDS = {"short": 20, "medium": 60, "long": 130}
_SCALES = {"short": 0.5, "medium": 1.0, "long": 1.7}
_MORE_SENTENCES = {"short": -1, "medium": 1, "long": 3}
"""A small model heeds no number of words, so its grammar gives the length."""
_GREATEST_MOMENT = 220


@dataclass(frozen=True, slots=True)
class Length:
    wanted: str
    """What the player has asked for, if they have."""
    usual: int
    """Words in an everyday passage."""
    scale: float

    def span(self, least: int, most: int) -> str:
        """A prompt's range for some moment, as it is for this player."""
        low, high = (max(5 * round(words * self.scale / 5), 5) for words in (least, most))
        return f"{low} to {high} words" if low < high else f"about {high} words"

    def most_tokens(self, directions: Directions, small: bool, room: int) -> int:
        """A capable model is left room for a great moment, whichever this is."""
        asked = max(directions.words or 0, _WORDS.get(self.wanted, 0)) or self.usual
        great = 0 if small else min(100 + round(3 * _GREATEST_MOMENT * self.scale), room // 10)
        return max(min(100 + 3 * asked, room // 5), great)

    def fitted(self, directions: Directions) -> Directions:
        more = _MORE_SENTENCES.get(self.wanted, 0)
        counts = {name: getattr(directions, name) for name in ("sentences", "speech")}
        return directions.model_copy(update={k: max(n + more, 1) for k, n in counts.items() if n})


def of(story: Story, written: int) -> Length:
    """`written` is about how many words a person has been writing, from 20 to 120."""
    if (wanted := story.notes.length) in _WORDS:
        return Length(wanted, _WORDS[wanted], _SCALES[wanted])
    return Length("", written, max(0.85 + written / 200, 1))
