"""People met, clues found, promises made, and gear won and lost."""

import re
from collections.abc import Iterator

from duet.core.game import JournalEntry
from duet.core.text import shorten
from duet.story import reading
from duet.story.story import Story, ask_of

SECTIONS = ("People", "Clues", "Promises", "Gear")
_PROMISE = re.compile(
    r"\b(?:I|we)(?: do| solemnly)? (?:promise|swear|vow)\b(?! at)"
    r"|\b(?:promises|swears|vows) (?:to|that|he|she|they)\b"
    r"|\b(?:my|our) word\b(?= |[.,])(?<!Upon my word)|\bcross my heart\b",
    re.IGNORECASE,
)


def journal(story: Story, passages: int | None = None) -> dict[str, list[str]]:
    """The sections that have entries. What a veiled passage told is not among them.

    With `passages`, it is the journal as it stood before the passage of that number.
    """
    told = story.passages[:passages]
    state = story.head.state if len(told) == len(story.passages) else _before(story, len(told))
    entries = [
        entry
        for entry in (*story.game.journal(state), *_promises(story, len(told)))
        if entry.passage is None or not story.notes.veiled(told[entry.passage].step)
    ]
    found = {name: [entry.text for entry in entries if entry.section == name] for name in SECTIONS}
    return {name: texts for name, texts in found.items() if texts}


def _before(story: Story, passage: int) -> object:
    return story.branch[story.depth(story.passages[passage].step.parent) or 0].state


def _promises(story: Story, passages: int) -> Iterator[JournalEntry]:
    """They are read from the words as they stand, so that an edit or a veil reaches them."""
    for node in story.passages[:passages]:
        text, passage = reading.text_of(story, node), ask_of(node).passage
        if passage and passage.voice != "GM" and (found := _PROMISE.search(text)):
            # The sentence before a bare "I promise" says what is promised.
            before = re.split(r"(?<=[.!?])\s+", text[max(0, found.start() - 300) : found.start()])
            after = re.split(r"(?<=[.!?])\s+", text[found.start() : found.start() + 300])[0]
            lead = " ".join(before[-2:] if len(after) < 20 and len(before[-1]) < 3 else before[-1:])
            words = (lead + after).replace('"', "")
            yield JournalEntry("Promises", f"{passage.voice}: {shorten(words, 160)}")
