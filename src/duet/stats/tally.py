"""Counts that can be added together, and the estimates that they give."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from math import ceil, sqrt

from duet.core.study import Key, Observed

Z = 1.96
"""Every interval is of 95%."""
Value = tuple[int, int] | int | None


@dataclass(frozen=True, slots=True)
class Share:
    hits: int
    of: int

    @property
    def value(self) -> float | None:
        return self.hits / self.of if self.of else None

    @property
    def interval(self) -> tuple[float, float] | None:
        """Wilson's, which holds at 0% and at 100%."""
        if not self.of:
            return None
        seen, spare = self.hits / self.of, Z**2 / self.of
        centre, half = seen + spare / 2, sqrt(seen * (1 - seen) * spare + spare**2 / 4)
        return max(0, (centre - half) / (1 + spare)), min(1, (centre + half) / (1 + spare))


@dataclass(frozen=True, slots=True)
class Spread:
    counts: Mapping[int, int]
    """The games of each length, shortest first."""

    @property
    def of(self) -> int:
        return sum(self.counts.values())

    @property
    def value(self) -> int | None:
        return self.at(0.5)

    @property
    def mean(self) -> float | None:
        return sum(n * games for n, games in self.counts.items()) / self.of if self.of else None

    @property
    def interval(self) -> tuple[int | None, int | None] | None:
        """The median's, from order statistics."""
        margin = Z / 2 / sqrt(self.of or 1)
        return (self.at(0.5 - margin), self.at(0.5 + margin)) if self.of else None

    def at(self, share: float) -> int | None:
        """The length that so many of the games do not exceed."""
        rank = min(ceil(round(share * self.of, 6)), self.of)
        reached = zip(self.counts, accumulate(self.counts.values()), strict=True)
        return next((length for length, games in reached if games >= rank), None)


@dataclass(frozen=True, slots=True)
class Difference:
    """The second variant's share, or mean length, less the first's."""

    value: float
    interval: tuple[float, float]

    @property
    def is_clear(self) -> bool:
        return self.interval[0] > 0 or self.interval[1] < 0


@dataclass(slots=True)
class Tally:
    games: int = 0
    seen: list[Counter[tuple[Key, Value]]] = field(default_factory=list)
    """For each variant, how often each figure had each value."""
    pairs: Counter[tuple[Key, Value, Value]] = field(default_factory=Counter)
    """The same for two variants on one seed. A merge turns them into `moments`."""
    moments: dict[Key, list[int]] = field(default_factory=dict)

    def add(self, games: Sequence[Observed]) -> None:
        """One seed's game, in each variant."""
        self.games += 1
        self.seen = self.seen or [Counter() for _ in games]
        for counts, game in zip(self.seen, games, strict=True):
            counts.update(game.items())
        if games[1:]:
            self.pairs.update((k, v, games[1][k]) for k, v in games[0].items() if k in games[1])

    def merge(self, other: "Tally") -> None:
        self.games += other.games
        self.seen = self.seen or [Counter() for _ in other.seen]
        for counts, more in zip(self.seen, other.seen, strict=True):
            counts.update(more)
        for (key, first, second), games in other.pairs.items():
            sums, values = self.moments.setdefault(key, [0] * 20), (*_ratio(first), *_ratio(second))
            for at, product in enumerate(a * b for a in (1, *values) for b in values):
                sums[at] += games * product

    def figures(self, variant: int) -> dict[Key, Share | Spread]:
        values = defaultdict[Key, dict[Value, int]](dict)
        for (key, value), games in self.seen[variant].items():
            values[key][value] = games
        return {key: _figure(counts) for key, counts in values.items()}

    def difference(self, key: Key) -> Difference | None:
        """By the delta method on seeds in pairs, as two games of one seed share their dice."""
        sums = self.moments.get(key, [0] * 4)
        if not (sums[1] and sums[3]) or self.games < 2:
            return None
        first, second = sums[0] / sums[1], sums[2] / sums[3]
        slopes = (-1 / sums[1], first / sums[1], 1 / sums[3], -second / sums[3])
        products = (a * b for a in slopes for b in slopes)
        variance = sum(each * total for each, total in zip(products, sums[4:], strict=True))
        half = Z * sqrt(max(variance, 0) * self.games / (self.games - 1))
        return Difference(second - first, (second - first - half, second - first + half))


def _ratio(value: Value) -> tuple[int, int]:
    return (0, 0) if value is None else value if isinstance(value, tuple) else (value, 1)


def _figure(counts: Mapping[Value, int]) -> Share | Spread:
    if ratios := [(value, games) for value, games in counts.items() if isinstance(value, tuple)]:
        return Share(*(sum(value[at] * games for value, games in ratios) for at in (0, 1)))
    return Spread(dict(sorted((n, games) for n, games in counts.items() if isinstance(n, int))))
