"""Chance as a pure function of the seed, so that trying again meets the same dice."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from hashlib import sha256
from typing import TypeVar

T = TypeVar("T")


def draw(seed: int, *key: object, below: int) -> int:
    """A number from 0 to `below` - 1. Hashed, because `random` may change between Pythons."""
    digest = sha256("/".join(map(str, (seed, *key))).encode()).digest()
    return int.from_bytes(digest) % below


def draw_from(items: Sequence[T], seed: int, *key: object) -> T:
    return items[draw(seed, *key, below=len(items))]


def shuffled(items: Sequence[T], seed: int, *key: object) -> list[T]:
    return [items[index] for index in _order(len(items), seed, *map(str, key))]


@lru_cache(maxsize=512)
def _order(count: int, seed: int, *key: str) -> list[int]:
    return sorted(range(count), key=lambda index: draw(seed, *key, index, below=2**32))


@dataclass(frozen=True, slots=True)
class Roll:
    """Dice that a game needs. The answer is `{"faces": [...]}`."""

    seat: str
    purpose: str
    number: int
    """The turn or action that the dice belong to."""
    sides: int
    count: int
    first_index: int = 0
    about: str = field(default="", compare=False)
    """What it is for, to finish the sentence `Roll one die…`."""

    def faces(self, seed: int) -> list[int]:
        indexes = range(self.first_index, self.first_index + self.count)
        return [1 + draw(seed, self.number, self.purpose, i, below=self.sides) for i in indexes]
