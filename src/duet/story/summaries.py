"""Keeping a summary through a change to a passage in it, where making it again would cost more."""

from collections.abc import Sequence

from duet.core import sentences
from duet.core.text import gist, has_words, stems
from duet.story import reading
from duet.story.records import Summary
from duet.story.story import Story
from duet.story.veils import quotes

FEW = 2
"""So many summaries are simply made again. Each takes a call."""
_ADDED = 400


def mended(
    story: Story, cancelled: Sequence[Summary], old: str, new: str, veiled: bool
) -> list[Summary]:
    """Those that should stand, now that `new` has taken the place of `old`.

    A person's correction always does. A model's may say veiled things in other words, so never
    outlasts a veil.
    """
    if len(cancelled) <= FEW and all(summary.model for summary in cancelled):
        return []
    lost = stems(old) - stems(new) - story.notes.names
    nowhere = lost - stems(" ".join(reading.text_of(story, node) for node in story.passages))
    by_models = {s.strip() for each in cancelled if each.model for s in sentences.split(each.text)}
    cut = [each.strip() for each in sentences.split(old) if not has_words(new, each)]
    added = gist("".join(each for each in sentences.split(new) if not has_words(old, each)), _ADDED)

    def goes(sentence: str) -> bool:
        shared = stems(sentence) & lost
        if sentence.strip() in by_models:
            return bool(shared if veiled else shared & nowhere or len(shared) > 1)
        repeats = any(has_words(sentence, each) or quotes(sentence, each) for each in cut)
        return bool(shared and repeats) or (veiled and bool(shared & nowhere))

    def mend(summary: Summary) -> Summary:
        text = "".join(each for each in sentences.split(summary.text) if not goes(each)).strip()
        text += f"\nEarlier, as it is now told: {added}" * bool(added)
        return summary.model_copy(update={"text": text.strip()})

    kept = (mend(summary) for summary in cancelled if not (veiled and summary.model))
    return [summary for summary in kept if summary.text]
