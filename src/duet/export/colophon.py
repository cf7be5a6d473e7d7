"""The note at the end of a book: who wrote how much of it."""

from collections import Counter

from duet.core.beat import SCENARIO
from duet.core.text import listed
from duet.export.front_matter import in_words, model_name
from duet.story import reading
from duet.story.story import Story


def sentences(story: Story) -> tuple[str, ...]:
    letters, edited = Counter[str](), False
    for beat in reading.beats(story):
        if byline := beat.byline:
            writer = "a person"
            if byline.author == SCENARIO:
                writer = "the scenario"
            elif byline.model:
                writer = f"the language model {model_name(byline.model)}"
                if (name := model_name(byline.model)) != in_words(name):
                    writer = in_words(name).replace("built-in", "built-in language")
            letters[writer] += len(beat.text)
            edited = edited or (byline.edited and writer != "a person")
    told = f"This story was made by playing {story.game.title}, in which dice decide what succeeds."
    if not letters:
        return (told,)
    (first, most), *others = letters.most_common()
    shares = (
        f"{_share(most, letters.total())} of its text comes from {first}",
        *(f"{_share(count, letters.total()).lower()} from {writer}" for writer, count in others),
    )
    return told, f"{listed(shares)}." + " A person edited some of the rest." * edited


def _share(count: int, total: int) -> str:
    if count == total:
        return "All"
    return "Under 1%" if count * 100 < total else f"{min(count / total, 0.99):.0%}"
