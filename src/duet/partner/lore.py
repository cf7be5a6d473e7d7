"""Which of a story's lore a prompt holds."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial
from typing import Protocol

from duet.core.dice import draw
from duet.core.lore_keys import Matcher, needed_word, words_in
from duet.core.scenario import Lore
from duet.core.text import counted, gist, printable
from duet.llm.types import Message, Model
from duet.story.story import Node

_SHARE = 8
"""Standing lore may take one such part of a prompt's room, and lore that comes up another."""
_ROUNDS = 3
"""How many steps away from the story's own words one entry may bring up another."""
_LONGEST_SCAN = 8000


class Heard(Protocol):
    @property
    def lately(self) -> str:
        """The model's last passage, and all since."""

    @property
    def recent(self) -> Sequence[tuple[str, str]]:
        """The last few passages, each after its voice."""


class Lorebook:
    def __init__(
        self, entries: Sequence[Lore], seed: int, model: Model, room: Callable[[], int]
    ) -> None:
        self._seed, self._model, self._room = seed, model, room
        ranked = sorted(entries, key=lambda entry: entry.rank, reverse=True)
        self._standing = [entry for entry in ranked if entry.is_standing]
        self._passing = [entry for entry in ranked if not entry.is_standing]
        self._matcher = Matcher()
        # A book may have thousands of entries, so each is looked at only when a word calls for it.
        self._by_word: dict[str, set[int]] = defaultdict(set)
        for number, entry in enumerate(self._passing):
            for key in entry.keys or ("",):
                self._by_word[needed_word(key, entry.whole_words)].add(number)
        self._reaches = {entry.scan for entry in self._passing}

    def standing(self) -> list[str]:
        """What every prompt holds."""
        return self._texts(self._that_fit(self._standing))

    def come_up(
        self, heard: Heard, branch: Sequence[Node], depth: int, known: Collection[str] = ()
    ) -> list[str]:
        """For a call after `branch[depth]`. What is `known` is in the prompt already."""
        if not self._passing:
            return []
        passages = sum(node.has_passage for node in branch[: depth + 1])
        chosen: list[Lore] = []
        tried: list[Lore] = []
        fresh, more = self._that_fit(self._standing), ""
        for _ in range(1 + _ROUNDS):
            texts = {reach: _scanned(heard, reach) + more for reach in self._reaches}
            found = [
                entry
                for entry in _without(self._likely(texts.values()), tried)
                if entry.delay <= passages
                and (entry.follows or not more)
                and self._is_called_for(entry, texts[entry.scan])
            ]
            tried += found
            lucky = [entry for entry in found if self._draw(entry.text, depth, 100) < entry.chance]
            offered = sorted(self._one_a_group(lucky, chosen, depth), key=lambda e: bool(e.keys))
            before, chosen = len(chosen), self._that_fit([*chosen, *offered], known)
            leads = "".join(f"\n{e.text}" for e in (*fresh, *chosen[before:]) if e.leads)
            if not leads or len(chosen) < before + len(offered):
                break
            fresh, more = [], (more + leads)[-_LONGEST_SCAN:]
        return [text for text in self._texts(chosen) if text not in known]

    def shortfall(self) -> Iterator[str]:
        """Sentences on what this model will never be sent."""
        kept = self._that_fit(self._standing)
        long = sum(self._cost(entry.text) > self._budget() for entry in (*kept, *self._passing))
        for count, what, kind in (
            (len(self._standing) - len(kept), "left out", "constant lore"),
            (long, "left out the end of", "lore"),
        ):
            if count:
                entries = counted(count, f"{kind} entry", f"{kind} entries")
                yield f"The lore is too long for this model: {what} {entries}."

    def _likely(self, texts: Iterable[str]) -> list[Lore]:
        words = {""}.union(*map(words_in, set(texts))) & self._by_word.keys()
        numbers = set[int]().union(*(self._by_word[word] for word in words))
        return [self._passing[number] for number in sorted(numbers)]

    def _is_called_for(self, entry: Lore, text: str) -> bool:
        if not entry.keys:
            return True
        finds = partial(
            self._matcher.finds,
            text=text,
            case_sensitive=entry.case_sensitive,
            whole_words=entry.whole_words,
        )
        if not any(map(finds, entry.keys)) or any(map(finds, entry.unless)):
            return False
        if not all(any(map(finds, keys)) for keys in entry.needs):
            return False
        also = [finds(key) for key in entry.also]
        holds = {"any": any(also), "all": all(also), "not-all": not all(also)}
        return not also or holds[entry.logic]

    def _one_a_group(self, found: list[Lore], chosen: list[Lore], depth: int) -> list[Lore]:
        for group in dict.fromkeys(name for entry in found for name in entry.groups):
            rivals = [entry for entry in found if group in entry.groups]
            taken = not rivals or any(group in entry.groups for entry in chosen)
            winner = None if taken else self._winner(rivals, group, depth)
            found = _without(found, (entry for entry in rivals if entry is not winner))
        return found

    def _winner(self, rivals: list[Lore], group: str, depth: int) -> Lore:
        if preferred := next((entry for entry in rivals if entry.preferred), None):
            return preferred
        lot = self._draw(group, depth, max(sum(entry.weight for entry in rivals), 1))
        for entry in rivals:
            if (lot := lot - entry.weight) < 0:
                break
        return entry

    def _draw(self, purpose: str, depth: int, below: int) -> int:
        return draw(self._seed, "lore", depth, purpose, below=below)

    def _that_fit(self, entries: Iterable[Lore], known: Collection[str] = ()) -> list[Lore]:
        """Up to the first that does not, so that no lesser entry takes a greater one's place."""
        kept, left = [], self._budget()
        for entry in entries:
            text = self._shortened(entry.text)
            if (left := left - (0 if text in known else self._cost(text))) < 0:
                break
            kept.append(entry)
        return kept

    def _texts(self, entries: list[Lore]) -> list[str]:
        """The highest order comes last, where a model heeds it most."""
        in_order = sorted(entries, key=lambda entry: entry.order)
        return list(dict.fromkeys(self._shortened(entry.text) for entry in in_order))

    def _shortened(self, text: str) -> str:
        budget = self._budget()
        kept = printable(text[: budget * 16])
        limit = min(len(kept), budget * 6)
        while limit > 8 and self._cost(kept) > budget:
            limit = limit * 7 // 8
            kept = gist(kept, limit)
        return kept

    def _budget(self) -> int:
        return self._room() // _SHARE

    def _cost(self, text: str) -> int:
        return self._model.count([Message("user", text)]) - self._model.count(())


def _scanned(heard: Heard, reach: int | None) -> str:
    """Speakers are named as SillyTavern names them, since some patterns look for that."""
    if reach is None:
        told = [(voice, text) for voice, text in heard.recent[-2:] if text in heard.lately]
    else:
        told = list(heard.recent[-reach:]) if reach > 0 else []
    named = "".join(f"\n\x01{voice}: {text}" for voice, text in told)
    return (heard.lately[-_LONGEST_SCAN:] if reach is None else "") + named[-_LONGEST_SCAN:]


def _without(entries: list[Lore], unwanted: Iterable[Lore]) -> list[Lore]:
    ids = set(map(id, unwanted))
    return [entry for entry in entries if id(entry) not in ids]
