"""Whether a model has only written an earlier passage again."""

import re

from duet.story import reading
from duet.story.story import Story

_PASSAGES_COMPARED = 60


def is_repeated(story: Story, text: str) -> bool:
    return story.notes.veils.cover(text) != text or any(
        is_copy(text, earlier)
        for node in story.passages[-_PASSAGES_COMPARED:]
        for earlier in (reading.text_of(story, node), *story.notes.veiled(node.step))
    )


def is_copy(text: str, earlier: str) -> bool:
    """True if nearly every run of four words in `text` is in `earlier` too."""
    words, old = (re.findall(r"\w+", each[:4000].casefold()) for each in (text, earlier))
    runs = set(zip(words, words[1:], words[2:], words[3:], strict=False))
    if not runs:
        return bool(words) and words == old
    return len(runs & set(zip(old, old[1:], old[2:], old[3:], strict=False))) >= 0.7 * len(runs)
