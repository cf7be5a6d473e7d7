"""A report for the terminal, with histograms."""

import textwrap
from collections.abc import Iterator

from rich.cells import cell_len, set_cell_size

from duet.stats.report import NAMES, Report, Row

_BINS = 14
_EIGHTHS = " ▏▎▍▌▋▊▉"
_CELL, _NARROW_CELL, _CHANGE = 20, 17, 14


def render(report: Report, width: int = 80) -> str:
    width = max(min(width, 100), 72) - 1
    lines = textwrap.wrap(report.headline, width)
    for name, variant in zip(NAMES, report.variants, strict=False):
        lead = f"{name}: " * report.compares
        lines += textwrap.wrap(lead + variant.in_words(), width, subsequent_indent="   ")
    figures = 2 * _NARROW_CELL + _CHANGE if report.compares else _CELL
    labels = min(max(cell_len(row.label) for row in report.rows) + 2, width - figures)
    for at, (section, rows) in enumerate(report.sections().items()):
        lines += "", section
        if report.compares and not at:
            lines.append(
                " " * labels + "".join(f"{n:>7}".ljust(_NARROW_CELL) for n in NAMES) + "  B − A"
            )
        for row in rows:
            lines += _row(row, labels, not report.compares)
        for row in (row for row in rows if row.is_length and not at):
            lines += "", f"{row.label}, in {report.unit}", *_histogram(row, width)
    lines += "", *textwrap.wrap(report.legend, width)
    return "".join(f"{line.rstrip()}\n" for line in lines)


def _row(row: Row, labels: int, alone: bool) -> Iterator[str]:
    label = f"  {row.label}"
    if cell_len(label) > labels:
        yield label
        label = ""
    line = set_cell_size(label, labels)
    for value, interval in row.cells:
        cell = f"{value:>7} {interval if alone else interval.strip('()')}"
        line += cell.ljust(_CELL if alone else _NARROW_CELL)
    if row.difference:
        line += "{:>7} {}".format(*row.change) + "*" * row.difference.is_clear
    if alone and not row.is_length and (figure := row.figures[0]):
        line += " " + _bar((figure.value or 0) * 16)
    yield line


def _histogram(row: Row, width: int) -> Iterator[str]:
    bins, variants = row.histogram(_BINS), len(row.figures)
    room, tallest = min((width - 11) // variants - 8, 40), max(max(each) for _, each in bins)
    if variants > 1:
        yield " " * 10 + "".join(f"{name:>6}".ljust(room + 8) for name in NAMES)
    for label, shares in bins:
        bars = (f"{share:6.1%} {_bar(share / tallest * room)}".ljust(room + 8) for share in shares)
        yield f"{label:>9} {''.join(bars)}"


def _bar(cells: float) -> str:
    whole, eighths = divmod(round(cells * 8), 8)
    return "█" * whole + _EIGHTHS[eighths].strip()
