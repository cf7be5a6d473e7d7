"""The `story` style: the prose alone, arranged to be read as a short story."""

import re
from dataclasses import dataclass, field, replace
from itertools import pairwise

from duet.core import quotations
from duet.core.beat import TABLE_TALK, Beat
from duet.core.text import has_words
from duet.export.parts import Chapter, Narration, Part, Pause, Remark
from duet.story import reading, table_talk
from duet.story.story import Story

_NUMBERED = re.compile(r"\w+ \d+(?:: (.*))?", re.DOTALL)
"""How games head their chapters: `Day 2`, or `Scene 2: The Gorge`."""
FIRST_PERSON = re.compile(r"\b(?:I|[Mm][ey]|[Mm]yself|[Ww]e|[Oo]ur|us)\b|^[\W_]*i\b|\bi ")


@dataclass(slots=True)
class _Draft:
    """A chapter, before it is known whether anything is told in it."""

    heading: str = ""
    parts: list[Narration | Pause] = field(default_factory=list)
    cards: list[tuple[bool, str]] = field(default_factory=list)
    """Each turn's card, after whether it was missed."""


def parts_of(story: Story) -> list[Part]:
    parts: list[Part] = []
    titles: list[str] = []
    for draft in _drafts(story):
        if told := _without_idle_pauses(draft.parts):
            if draft.heading:
                parts.append(_chapter(draft, titles))
            parts += told
    if not parts:
        return [Remark("No passage has been written. The full style shows the dice and choices.")]
    return parts if story.finished else [*parts, Remark("The story is not finished yet.")]


def _drafts(story: Story) -> list[_Draft]:
    drafts, passage_before = [_Draft()], False
    for beat in _without_table_talk(list(reading.beats(story))):
        draft = drafts[-1]
        if beat.heading == "chapter":
            drafts.append(_Draft(beat.text))
            passage_before = False
        elif beat.heading:
            draft.cards += ((True, title) for title, _ in beat.cards[:1])
            draft.parts += [Pause()] * passage_before  # A chapter's opening leads straight on.
        elif beat.succeeded and draft.cards:
            draft.cards[-1] = (False, draft.cards[-1][1])
        elif beat.byline and (text := table_talk.split(beat.text)[0]):
            passage_before = passage_before or bool(beat.byline.seat)
            _add(draft.parts, _narration(story, replace(beat, text=text)))
    return drafts


def _without_table_talk(beats: list[Beat]) -> list[Beat]:
    """A question that the GM took to be about the game goes, with its answer."""
    steps = [(b.byline.step, b.byline.kind) for b in beats if b.byline and b.byline.seat]
    out = {step for pair in pairwise(steps) if pair[1][1] == TABLE_TALK for step, _ in pair}
    return [beat for beat in beats if not (beat.byline and beat.byline.step in out)]


def _narration(story: Story, beat: Beat) -> Narration:
    assert beat.byline is not None
    voice = "" if beat.byline.seat == story.game.gm_seat else beat.byline.voice
    named = bool(voice) and _needs_a_name(beat.text, voice)
    return Narration(beat.text, voice, named, beat.byline.author == "human")


def _needs_a_name(text: str, voice: str) -> bool:
    """Whether a reader could not tell whose passage it is, or who its "I" is."""
    narrated = quotations.narration(text)
    names = (voice, *(word for word in voice.split() if word.istitle() and word != "The"))
    named = any(has_words(narrated, name, keep_case=True) for name in names)
    return bool(FIRST_PERSON.search(narrated)) or not named


def _add(parts: list[Narration | Pause], told: Narration) -> None:
    last = parts[-1] if parts else None
    goes_on = isinstance(last, Narration) and last.voice == told.voice
    named_already = goes_on and not FIRST_PERSON.search(quotations.narration(told.text))
    parts.append(replace(told, named=False) if named_already else told)


def _without_idle_pauses(parts: list[Narration | Pause]) -> list[Narration | Pause]:
    kept: list[Narration | Pause] = []
    for part, following in zip(parts, [*parts[1:], Pause()], strict=False):
        if isinstance(part, Narration) or (kept and isinstance(following, Narration)):
            kept.append(part)
    return kept


def _chapter(draft: _Draft, titles: list[str]) -> Chapter:
    """One that has only a number takes the title of a card, best one that was won in it."""
    numbered = _NUMBERED.fullmatch(draft.heading)
    if not numbered:
        return Chapter(draft.heading)
    cards = sorted(draft.cards, key=lambda card: (card[1] in titles, card[0]))
    title = numbered[1] or next((title for _, title in cards), draft.heading)
    titles.append(title)
    return Chapter(title, len(titles))
