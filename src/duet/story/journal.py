"""What the players know: the game's entries, a model's notes on play, and the player's last word.

Entries of one kind and name add up, a sentence at a time, so that each sentence can go with the
passage that it came from.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from weakref import WeakKeyDictionary

from duet.core.journal import SECTIONS, EntryKind, JournalEntry
from duet.core.text import has_words, normal, stems
from duet.story import reading
from duet.story.records import ROOT, Jotting, Noted
from duet.story.story import Node, Story

_FRESH = 8
"""What was noted within so many passages is still in a reader's mind."""
_MOST_REMINDERS = 5
_STANDS: WeakKeyDictionary[Story, tuple[int, dict[tuple[int, int, str], bool]]]
_STANDS = WeakKeyDictionary()
"""Whether each note stands, as of a story's revision. Every call to a model needs the journal."""


@dataclass(frozen=True, slots=True)
class Journal:
    entries: tuple[JournalEntry, ...]
    """In the order of SECTIONS. Each one's `passage` is the last that added to it."""
    present: str
    """Who is with the players now, if that is known."""
    unnoted: tuple[Node, ...]
    """The passages that no model has noted as they now stand."""
    corrected: frozenset[JournalEntry]
    passages: int

    def sections(self) -> dict[str, list[str]]:
        lines = {kind: [e.line for e in self.entries if e.kind == kind] for kind in SECTIONS}
        return {SECTIONS[kind]: some for kind, some in lines.items() if some}

    def that_matter(self, lately: str) -> list[str]:
        """Prices and corrections always do, and an older entry when its name comes up."""
        firm = [e for e in self.entries if e.kind == "price" or e in self.corrected]
        old = (e for e in self.entries if e.passage in range(self.passages - _FRESH))
        heard = stems(lately)
        named = [e for e in old if e not in firm and _comes_up(e, lately, heard)]
        return [entry.line for entry in (*firm, *named[:_MOST_REMINDERS])]


def journal(story: Story, passages: int | None = None) -> dict[str, list[str]]:
    return journal_of(story, passages).sections()


def journal_of(story: Story, passages: int | None = None) -> Journal:
    """With `passages`, as it stood before the passage of that number."""
    told = story.passages[:passages]
    numbers = {node.step.id: number for number, node in enumerate(told)}
    notes = [n for n in story.noted if n.through in numbers and _stands(story, n, numbers)]
    notes.sort(key=lambda note: note.through)
    parts: dict[tuple[str, str], list[JournalEntry]] = {}
    for entry in (*from_before(story), *_of_the_game(story, told)):
        parts.setdefault(_key(entry.kind, entry.name), []).append(entry)
    for note in notes:
        for jotting in note.entries:
            if jotting.kind == "settled":
                parts.pop(_key("thread", jotting.name), None)
            else:
                entry = JournalEntry(
                    jotting.kind, jotting.name, jotting.text, numbers[note.through]
                )
                parts.setdefault(_key(entry.kind, entry.name), []).append(entry)
    corrected = _correct(story, parts)
    cover = story.notes.veils.cover
    whole = {key: _added_up(some, cover) for key, some in parts.items() if some}
    covered = {at for n in notes for at in range(numbers[n.step], numbers[n.through] + 1)}
    return Journal(
        tuple(entry for kind in SECTIONS for entry in whole.values() if entry.kind == kind),
        notes[-1].present if notes and _same_scene(story, notes[-1], told) else "",
        tuple(n for at, n in enumerate(told) if at not in covered and reading.text_of(story, n)),
        frozenset(whole[key] for key in corrected & whole.keys()),
        len(told),
    )


def latest_entries(story: Story, most: int = 6) -> list[JournalEntry]:
    """For a screen that has the heroes' gear in sight already."""
    held = {normal(item) for who in story.game.cast(story.head.state) for item in who.gear}
    entries = (e for e in journal_of(story).entries if normal(e.name) not in held)
    return sorted(entries, key=lambda e: (e.passage or 0, e.kind == "thread"), reverse=True)[:most]


def noted(story: Story, read: Sequence[Node], entries: Iterable[Jotting], present: str) -> Noted:
    """What a model found in some passages, as a line for the log."""
    first, last = story.passages.index(read[0]), story.passages.index(read[-1])
    return Noted(
        step=read[0].step.id,
        through=read[-1].step.id,
        words=_fingerprint(story, story.passages[first : last + 1]),
        entries=tuple(entries),
        present=present,
    )


def _fingerprint(story: Story, passages: Sequence[Node]) -> str:
    """A model has read the earlier passages too, so a veil over any of those changes it."""
    veiled = (step for step in story.notes.veiled_steps() if step <= passages[-1].step.id)
    words = (sorted(veiled), [reading.text_of(story, node) for node in passages])
    return sha256(repr(words).encode()).hexdigest()[:12]


def _stands(story: Story, note: Noted, numbers: dict[int, int]) -> bool:
    if _STANDS.get(story, (-1, {}))[0] != story.revision:
        _STANDS[story] = story.revision, {}
    known, key = _STANDS[story][1], (note.step, note.through, note.words)
    if key not in known:
        read = story.passages[numbers.get(note.step, len(numbers)) : numbers[note.through] + 1]
        known[key] = bool(read) and _fingerprint(story, read) == note.words
    return known[key]


def from_before(story: Story) -> Iterator[JournalEntry]:
    past, sequel = story.header.follows, story.scenario.sequel
    for each in past.known if past else ():
        if each.kind != "settled":
            yield JournalEntry(each.kind, each.name, each.text)
    yield from (JournalEntry(e.kind, e.name, e.text) for e in (sequel.known if sequel else ()))


def _of_the_game(story: Story, told: Sequence[Node]) -> Iterator[JournalEntry]:
    later = story.passages[len(told) :]
    now = story.branch[story.depth(later[0].step.parent) or 0] if later else story.head
    for entry in story.game.journal(now.state):
        if entry.passage is None or entry.passage >= len(told):
            yield replace(entry, passage=None)
        elif _was_told(story, entry, told[entry.passage]):
            yield entry


def _was_told(story: Story, entry: JournalEntry, node: Node) -> bool:
    if story.notes.veiled(node.step):
        return False
    telling = story.notes.telling(node.step)
    if not entry.if_told or telling.prepared:
        return True
    if entry.kind == "person":
        return has_words(telling.whole, entry.name)
    return stems(entry.text) - stems(entry.name) <= stems(telling.whole)


def _correct(
    story: Story, parts: dict[tuple[str, str], list[JournalEntry]]
) -> set[tuple[str, str]]:
    """The player's words take the place of all that an entry had by then. Returns which have."""
    latest = {_key(each.kind, each.name): each for each in story.corrections}
    for key in latest.keys() & parts.keys():
        correction, first = latest[key], parts[key][0]
        steps = (
            ROOT if e.passage is None else story.passages[e.passage].step.id for e in parts[key]
        )
        since = [e for e, step in zip(parts[key], steps, strict=True) if step > correction.at]
        if len(since) == len(parts[key]):
            del latest[key]  # What it corrected has been undone.
        else:
            parts[key] = (
                [replace(first, text=correction.text), *since] if correction.text else since
            )
    return {key for key, correction in latest.items() if correction.text}


def _added_up(parts: Sequence[JournalEntry], cover: Callable[[str], str]) -> JournalEntry:
    *earlier, last = list(filter(None, dict.fromkeys(cover(part.text) for part in parts))) or [""]
    text = " ".join([*(each + "." * each[-1].isalnum() for each in earlier), last])
    return JournalEntry(parts[0].kind, parts[0].name, text, parts[-1].passage)


def _same_scene(story: Story, note: Noted, told: Sequence[Node]) -> bool:
    start, later = story.depth(note.through) or 0, story.passages[len(told) :]
    since = story.branch[start : story.depth(later[0].step.id) if later else None]
    return not any(beat.heading == "chapter" for node in since for beat in node.beats)


def _comes_up(entry: JournalEntry, text: str, heard: set[str]) -> bool:
    """A person goes by any part of their name."""
    name = stems(entry.name)
    if entry.kind == "person" or not name:
        return bool(name & heard) or has_words(text, entry.name)
    return len(name & heard) * 2 > len(name)


def _key(kind: EntryKind, name: str) -> tuple[str, str]:
    return kind, normal(name)
