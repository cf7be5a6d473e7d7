"""The figures of one variant or two, side by side, for any format to set."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from math import ceil
from typing import Any

from duet.core.scenario import Scenario
from duet.core.study import LENGTH, Figures, Key
from duet.core.text import one_line
from duet.session.plan import Plan
from duet.stats.simulation import simulate
from duet.stats.tally import Difference, Share, Spread
from duet.stats.variants import Variant, variant

NAMES = "AB"
GAMES_FOR_A_LINE = 100
Figure = Share | Spread


@dataclass(frozen=True, slots=True)
class Row:
    key: Key
    figures: tuple[Figure | None, ...]
    """By variant. None where its scenario has no such thing."""
    difference: Difference | None

    @property
    def label(self) -> str:
        return one_line(self.key[1])

    @property
    def is_length(self) -> bool:
        return any(isinstance(figure, Spread) for figure in self.figures)

    @property
    def cells(self) -> list[tuple[str, str]]:
        """Each variant's value, and its interval or its middle 80%, in words."""
        return [_in_words(figure) for figure in self.figures]

    @property
    def change(self) -> tuple[str, str]:
        if not self.difference:
            return "", ""
        scale = 1 if self.is_length else 100
        low, high = self.difference.interval
        return f"{self.difference.value * scale:+z.1f}", f"±{(high - low) / 2 * scale:.1f}"

    def histogram(self, most: int) -> list[tuple[str, list[float]]]:
        """At most so many bins: the lengths in each, and its share of each variant's games."""
        spreads = [f if isinstance(f, Spread) else Spread({}) for f in self.figures]
        played = [spread for spread in spreads if spread.of]
        if not played:
            return []
        first, last = min(min(s.counts) for s in played), max(s.at(0.995) or 0 for s in played)
        width, longest = ceil((last - first + 1) / most), max(max(s.counts) for s in played)
        bins = []
        for low in range(first, last + 1, width):
            high = low + width - 1
            label = f"{low}–{high}" if width > 1 else str(low)
            if last <= high < longest:  # A few very long games would squeeze the rest.
                label, high = f"{low}+", longest
            games = [sum(g for n, g in s.counts.items() if low <= n <= high) for s in spreads]
            bins.append((label, [g / (s.of or 1) for g, s in zip(games, spreads, strict=True)]))
        return bins


@dataclass(frozen=True, slots=True)
class Report:
    variants: tuple[Variant, ...]
    seeds: range
    rows: tuple[Row, ...]

    @property
    def compares(self) -> bool:
        return len(self.variants) > 1

    @property
    def unit(self) -> str:
        return self.variants[0].game.study.unit + "s"

    @property
    def headline(self) -> str:
        seeds, title = self.seeds, self.variants[0].game.title
        games = f"{len(seeds):,} game{'s' * (len(seeds) > 1)}{' each' * self.compares}"
        return f"{title}: {games} with dice alone, seeds {seeds[0]} to {seeds[-1]}"

    @property
    def legend(self) -> str:
        legend = (
            f"A length is the median in {self.unit}, then the middle 80% of games. "
            "A share is followed by its 95% interval."
        )
        return legend + self.compares * (
            " B − A is in mean length, or in percentage points, with a 95% interval from the seeds"
            " in pairs. * marks one that leaves out zero."
        )

    def sections(self) -> dict[str, list[Row]]:
        sections: dict[str, list[Row]] = {}
        for row in self.rows:
            if any(figure and figure.of for figure in row.figures):
                sections.setdefault(one_line(row.key[0]), []).append(row)
        return sections

    def figures(self, variant: int) -> Figures:
        return {row.key: as_data(each) for row in self.rows if (each := row.figures[variant])}


def run(
    variants: Sequence[Variant],
    seeds: range,
    jobs: int = 1,
    progress: Callable[[int], None] = lambda done: None,
) -> Report:
    tally = simulate(variants, seeds, jobs, progress)
    found = [tally.figures(at) for at in range(len(variants))]
    # Taken in step, so that another scenario's second scene follows this one's.
    keys = dict.fromkeys(key for keys in zip_longest(*found) for key in keys if key)
    last = {key[0]: at for at, key in enumerate(keys)}
    rows = (
        Row(key, tuple(each.get(key) for each in found), tally.difference(key))
        for key in sorted(keys, key=lambda key: last[key[0]])
    )
    return Report(tuple(variants), seeds, tuple(rows))


def in_a_line(scenario: Scenario) -> str:
    """How long and how deadly a scenario is, for its writer."""
    usual = variant(Plan(scenario=scenario), None)
    report = run([usual], range(1, GAMES_FOR_A_LINE + 1))
    figures = report.figures(0)
    length, verdict = figures[LENGTH], usual.game.study.verdict(figures)
    return (
        f"In {GAMES_FOR_A_LINE} games with dice alone: about {length['median']} {report.unit} "
        f"({length['low']}–{length['high']}){'; ' * bool(verdict)}{verdict}."
    )


def as_data(figure: Figure) -> dict[str, Any]:
    if isinstance(figure, Share):
        ends = figure.interval and list(map(rounded, figure.interval))
        return {"share": rounded(figure.value), "interval": ends, "of": figure.of}
    middle = {"median": figure.value, "low": figure.at(0.1), "high": figure.at(0.9)}
    return middle | {"interval": figure.interval, "mean": rounded(figure.mean), "of": figure.of}


def rounded(number: float | None) -> float | None:
    return None if number is None else round(number, 6) + 0.0


def _in_words(figure: Figure | None) -> tuple[str, str]:
    if figure is None or not figure.of:
        return "–", ""
    if isinstance(figure, Spread):
        return str(figure.value), f"({figure.at(0.1)}–{figure.at(0.9)})"
    low, high = figure.interval or (0, 0)
    share = figure.hits / figure.of
    # Rounding must not make a rare thing impossible, nor a likely one certain.
    words = "<0.1%" if 0 < share < 0.0005 else ">99.9%" if 0.9995 <= share < 1 else f"{share:.1%}"
    return "never" if not figure.hits else words, f"({low * 100:.1f}–{high * 100:.1f})".replace(
        "100.0", "100"
    )
