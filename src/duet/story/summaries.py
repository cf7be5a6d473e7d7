"""A person's correction of a summary, and keeping a summary through a change to a passage in it."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

from duet.core import sentences
from duet.core.text import gist, has_words, stems
from duet.story import reading
from duet.story.records import Summary
from duet.story.story import Story
from duet.story.veils import quotes

FEW = 2
"""So many summaries are simply made again. Each takes a call."""
_ADDED = 400
_CORRECTED: WeakKeyDictionary[Story, tuple[tuple[int, int], list[Summary]]] = WeakKeyDictionary()
"""The summaries that corrections have just replaced, and the moment of the story then."""


def correct(story: Story, summary: Summary, text: str) -> None:
    _CORRECTED[story] = _moment(story), [*_replaced(story), summary]
    story.note(Summary(through=summary.through, text=text))


def undo_correction(story: Story) -> bool:
    """False unless a correction is the last thing that was done."""
    summary, replaced = story.summary(), _replaced(story)
    if not (summary and replaced and summary.through == replaced[-1].through):
        return False
    story.note(replaced.pop())
    return True


def _replaced(story: Story) -> list[Summary]:
    moment, replaced = _CORRECTED.get(story, (None, []))
    return replaced if moment == _moment(story) else []


def _moment(story: Story) -> tuple[int, int]:
    return story.head.step.id, story.revision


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

    latest = {summary.through: summary for summary in cancelled}.values()
    # The model's own is kept under a correction, to tell whose each sentence is.
    wanted = (each for each in cancelled if (not veiled if each.model else each in latest))
    kept = map(mend, wanted)
    return [summary for summary in kept if summary.text]
