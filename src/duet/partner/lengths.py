"""How much the partner writes, when the player has said."""

from dataclasses import replace

from duet.partner.templates import Prompt
from duet.story.story import Story

_WORDS = {"short": 20, "medium": 60, "long": 130}
_MORE_SENTENCES = {"short": -1, "medium": 1, "long": 3}
"""A small model heeds no number of words, so its grammar gives the length."""


def words(story: Story, matching: int) -> int:
    return _WORDS.get(story.notes.length, matching)


def fitted(story: Story, prompt: Prompt) -> Prompt:
    """A passage's prompt, with directions that leave room for the length that is wanted."""
    if (wanted := story.notes.length) not in _WORDS:
        return prompt
    old, more = prompt.directions, _MORE_SENTENCES[wanted]
    counts = {
        name: max(n + more, 1) for name in ("sentences", "speech") if (n := getattr(old, name))
    }
    new = old.model_copy(update={**counts, "words": max(old.words or 0, _WORDS[wanted])})
    return replace(prompt, directions=new)
