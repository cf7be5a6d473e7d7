"""What a prompt holds of earlier evenings. Both parts have a fixed share of its room.

The digest is always sent. Everything else that was told is looked up when its words come up.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from math import log
from typing import Any

from duet.core.journal import JournalEntry
from duet.core.limits import touched
from duet.core.text import normal, shorten, stems
from duet.story import past
from duet.story.records import Evening
from duet.story.story import Story

_FOR_A_QUESTION, _IN_PASSING = 10, 3
"""How many lines are recalled. A few words alone are taken for a question."""
_FEW_WORDS = 3
_MOST_LOOKED_AT = 300
_MOST_TERMS = 16
_OWN_WORDS, _NOTED = 1.5, 1.3
"""How much more a line counts if the player stated it, or the journal has it."""
_FIRST_MENTION = 1.4
"""A thing is most often explained where it first comes up."""


@dataclass(frozen=True, slots=True)
class _Archive:
    lines: list[str]
    searched: list[str]
    where: list[tuple[int, float]]
    """Each line's evening, and how much it counts."""


class Recall:
    def __init__(self, story: Story, keep_out: Callable[[], Sequence[str]]) -> None:
        self._story, self._keep_out = story, keep_out
        self._made_for: object = None
        self._archive = _Archive([], [], [])

    def digest(self, room: int) -> dict[str, Any]:
        """`room` is the prompt's, in tokens. This takes about a sixth, at four characters each."""
        story, evenings = self._story, past.earlier(self._story)
        known = past.still_known(story)[::-1]
        known.sort(key=lambda entry: entry.kind not in ("thread", "price"))
        stated = sorted((-w, n, line) for n, e in enumerate(evenings) for w, line in e.stated)
        ending = evenings[-1].epilogue.split("\n\n")
        return {
            "evenings": len(evenings),
            "title": evenings[-1].title,
            "ending": self._that_fit((shorten(each, room // 5) for each in ending), room // 5),
            "known": self._that_fit(map(_line, known), room // 4),
            "stated": self._that_fit((line for *_, line in stated), room // 4),
        }

    def last_evening(self, room: int) -> list[str]:
        """As much of it as fits in half the room: how it began, and most of how it ended."""
        lines = past.earlier(self._story)[-1].told.split("\n")
        end = self._that_fit(reversed(lines), room * 6 // 5)[::-1]
        return [*self._that_fit(lines[: len(lines) - len(end)], room * 2 // 5), *end]

    def come_up(self, words: str, room: int) -> list[tuple[int, str]]:
        """The lines that bear most on some words, in order, each with its evening's number."""
        archive, names = self._read(), self._story.notes.names
        terms = sorted(stems(words[-1000:]) - names, key=lambda term: (-len(term), term))
        scores = _scores(archive, terms[: _MOST_TERMS * 2])
        asks = len(terms) <= _FEW_WORDS or "?" in normal(words)
        best = sorted(scores, key=lambda at: (-scores[at], -at))
        best = best[: _FOR_A_QUESTION if asks else _IN_PASSING]
        places = {archive.lines[at]: at for at in _with_answers(archive, best)}
        kept = sorted(places[line] for line in self._that_fit(places, room // 8))
        return [(archive.where[at][0], archive.lines[at]) for at in kept]

    def _that_fit(self, lines: Iterable[str], most: int) -> list[str]:
        """Up to `most` bytes, which follow tokens in any script better than characters do."""
        kept, subjects = list[str](), self._keep_out()
        for line in map(self._story.notes.veils.cover, lines):
            if line and not touched(line, subjects):
                if (most := most - len(line.encode(errors="replace"))) < 0:
                    break
                kept.append(line)
        return kept

    def _read(self) -> _Archive:
        story = self._story
        made_for = (past.withdrawn(story), len(story.notes.veils), story.scenario.sequel)
        if made_for != self._made_for:
            evenings = enumerate(past.earlier(story), 1)
            rows = [(line, (n, weight)) for n, e in evenings for line, weight in _lines_of(e)]
            lines = [line for line, _ in rows]
            searched = [line.lower() if line.isascii() else normal(line) for line in lines]
            self._archive = _Archive(lines, searched, [where for _, where in rows])
            self._made_for = made_for
        return self._archive


def _lines_of(evening: Evening) -> Iterator[tuple[str, float]]:
    own = {line.partition(": ")[0] for _, line in evening.stated}
    for line in evening.told.split("\n"):
        yield line, _OWN_WORDS if line.partition(": ")[0] in own else 1
    yield from ((fact, _OWN_WORDS) for fact in evening.facts)
    yield from ((shorten(_line(entry), 500), _NOTED) for entry in past.entries_of(evening))


def _scores(archive: _Archive, terms: Sequence[str]) -> dict[int, float]:
    """A word counts for more the fewer lines have it."""
    hits = {t: [at for at, line in enumerate(archive.searched) if t in line] for t in terms}
    scores: dict[int, float] = {}
    for term in sorted(filter(hits.__getitem__, terms), key=lambda term: len(hits[term]))[
        :_MOST_TERMS
    ]:
        found = hits[term]
        if len(found) <= _MOST_LOOKED_AT:  # A plain search also finds `cat` in `scatter`.
            found = [at for at in found if term in stems(archive.lines[at])]
        for at in found:
            worth = log(1 + len(archive.lines) / len(found)) * archive.where[at][1]
            scores[at] = scores.get(at, 0) + worth * (_FIRST_MENTION if at == found[0] else 1)
    return scores


def _with_answers(archive: _Archive, best: list[int]) -> Iterator[int]:
    for at in best:
        yield at
        if archive.lines[at].rstrip("\"”'’").endswith("?") and at + 1 < len(archive.lines):
            yield at + 1


def _line(entry: JournalEntry) -> str:
    label = {"thread": "Still open: ", "price": "Lost for good: "}.get(entry.kind, "")
    return label + ": ".join(filter(None, (entry.name, entry.text)))
