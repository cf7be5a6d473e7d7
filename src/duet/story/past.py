"""Packing a finished story, with all that it followed, for its sequel's header.

Only what the player can still read is packed, so nothing veiled or untold goes with it.
"""

import re
from collections.abc import Collection, Iterator

from duet.core import sentences
from duet.core.journal import SECTIONS, EntryKind, JournalEntry
from duet.core.text import gist, has_words, normal, one_line, stems
from duet.story import reading
from duet.story.journal import from_before, journal_of
from duet.story.records import Evening, Jotting, Past
from duet.story.story import Story, ask_of

_AT_HAND: dict[EntryKind, int] = dict.fromkeys(SECTIONS, 6) | {"person": 12, "thread": 8}
"""So many of each kind, the latest, begin the next journal. The rest stay with their evenings."""
_LONGEST_ENTRY = 360
_LONGEST_LINE = 280
_MOST_STATED = 24
_NAME_OR_NUMBER = re.compile(r"(?<=[\w,] )(?!I\b)[A-ZÀ-Þ]\w+|\d+")


def packed(story: Story, children: Collection[str]) -> Past:
    before = story.header.follows
    carried = {_key(each): each.text for each in (before.known if before else ())}
    held = {normal(item) for who in story.game.cast(story.head.state) for item in who.gear}
    entries = [
        Jotting(kind=each.kind, name=each.name, text=each.text)
        for each in journal_of(story).entries
        if each.kind != "thing" or each.passage is not None or normal(each.name) not in held
    ]
    new = [each for each in entries if each.text != carried.get(_key(each))]
    added = (_with_text(e, e.text.removeprefix(carried.get(_key(e), "")).strip()) for e in new)
    evening = Evening(
        id=story.header.identity,
        name=story.name,
        title=story.title,
        entries=tuple(added),
        epilogue=_epilogue(story),
        told="\n".join(_lines(story)),
        stated=tuple(sorted(_stated(story), reverse=True)[:_MOST_STATED]),
    )
    return Past(
        evenings=(*earlier(story), evening),
        known=tuple(_at_hand([*(each for each in entries if each not in new), *new])),
        facts=tuple(fact.text for fact in story.facts()),
        limits=tuple(story.notes.limits),
        children=tuple(n for n in sorted(children) if not n or has_words(evening.told, n)),
    )


def earlier(story: Story) -> list[Evening]:
    """The evenings before this one, without what it has since settled, corrected or veiled."""
    if not story.header.follows:
        return []
    sequel, evenings = story.scenario.sequel, list(story.header.follows.evenings)
    if sequel:
        looked_back = {"recap": sequel.previously, "facts": sequel.facts}
        evenings[-1] = evenings[-1].model_copy(update=looked_back)
    gone = withdrawn(story)
    if not (gone or story.notes.veils):
        return evenings
    return [_without(evening, gone, story) for evening in evenings]


def entries_of(evening: Evening) -> list[JournalEntry]:
    return [JournalEntry(e.kind, e.name, e.text) for e in evening.entries if e.kind != "settled"]


def still_known(story: Story) -> list[JournalEntry]:
    """What the journal began with, less what no longer holds."""
    gone = withdrawn(story)
    return [e for e in from_before(story) if (e.kind, normal(e.name)) not in gone]


def withdrawn(story: Story) -> set[tuple[str, str]]:
    """The earlier entries that no longer hold, by kind and name."""
    on_the_branch = (note for note in story.noted if story.depth(note.through) is not None)
    settled = (each for note in on_the_branch for each in note.entries if each.kind == "settled")
    return {
        *(("thread", normal(each.name)) for each in settled),
        *((each.kind, normal(each.name)) for each in story.corrections),
    }


def _without(evening: Evening, gone: Collection[tuple[str, str]], story: Story) -> Evening:
    cover = story.notes.veils.cover
    entries = (_with_text(e, cover(e.text)) for e in evening.entries if _key(e) not in gone)
    words = {
        "entries": tuple(entries),
        "recap": cover(evening.recap),
        "facts": tuple(each for each in evening.facts if cover(each) == each),
        "epilogue": cover(evening.epilogue),
        "stated": tuple(each for each in evening.stated if cover(each[1]) == each[1]),
    }
    if story.notes.veils:
        words["told"] = "\n".join(filter(None, map(cover, evening.told.split("\n"))))
    return evening.model_copy(update=words)


def _at_hand(entries: list[Jotting]) -> Iterator[Jotting]:
    """A long entry keeps how it began, and what is newest."""
    for kind, most in _AT_HAND.items():
        for entry in [each for each in entries if each.kind == kind][-most:]:
            first, *rest = sentences.split(entry.text) or [""]
            while rest[1:] and len(first + "".join(rest)) > _LONGEST_ENTRY:
                del rest[0]
            yield _with_text(entry, first + "".join(rest))


def _epilogue(story: Story) -> str:
    last = (node for node in story.passages if ask_of(node).kind == "epilogue")
    return "\n\n".join(filter(None, (reading.text_of(story, node) for node in last)))


def _lines(story: Story) -> Iterator[str]:
    """The premise and all that was told, a few sentences to a line, each under its voice."""
    told = ((beat.byline.voice, beat.text) for beat in reading.beats(story) if beat.byline)
    for name, text in (("", story.notes.veils.cover(story.scenario.premise)), *told):
        voice, line = f"{name}: " * bool(name), ""
        for sentence in sentences.split(one_line(text)):
            if line and len(line + sentence) > _LONGEST_LINE:
                yield voice + line.strip()
                line = ""
            line += sentence
        if line:
            yield voice + line.strip()


def _stated(story: Story) -> Iterator[tuple[int, str]]:
    """A person's sentences, weighed by how much they bring that the story did not have."""
    seen = stems(story.scenario.premise) | story.notes.names
    for beat in reading.beats(story):
        if not beat.byline:
            continue
        for sentence in sentences.split(beat.text) if beat.byline.author == "human" else ():
            new = stems(sentence) - seen
            names = [word for word in _NAME_OR_NUMBER.findall(sentence) if stems(word) <= new]
            if new and "?" not in sentence:
                weight = min(len(new), 4) + 3 * min(len(names), 2) + 2 * has_words(sentence, "my")
                yield weight, f"{beat.byline.voice}: {gist(sentence, 200)}"
        seen |= stems(beat.text)


def _with_text(entry: Jotting, text: str) -> Jotting:
    return entry if text == entry.text else entry.model_copy(update={"text": text})


def _key(entry: Jotting) -> tuple[str, str]:
    return entry.kind, normal(entry.name)
