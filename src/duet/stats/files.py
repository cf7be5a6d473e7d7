"""A report as JSON, as CSV, or as a web page with charts."""

import csv
import io
import json
from typing import Any

from duet.core.study import LENGTH
from duet.stats.report import NAMES, Report, as_data, rounded
from duet.stats.tally import Spread

_COLUMNS = (
    "variant",
    "section",
    "figure",
    "measure",
    "value",
    "interval_low",
    "interval_high",
    "of",
)


def as_json(report: Report) -> str:
    found = _variant(report, 0)
    if report.compares:
        found["versus"] = _variant(report, 1)
        found["differences"] = [
            {
                "section": row.key[0],
                "figure": row.key[1],
                "difference": rounded(change.value),
                "interval": list(map(rounded, change.interval)),
            }
            for row in report.rows
            if (change := row.difference)
        ]
    return json.dumps(found, indent=2) + "\n"


def _variant(report: Report, at: int) -> dict[str, Any]:
    variant, figures = report.variants[at], report.figures(at)
    study, setup = variant.game.study, variant.setup
    return {
        "game": variant.game_id,
        "games": len(report.seeds),
        "seed": report.seeds[0],
        "scenario": setup.scenario.title,
        "options": setup.options,
        "turns": setup.turns,
        "players": variant.players,
        "play": variant.play,
        "unit": study.unit,
        "length": figures[LENGTH],
        **study.summary(variant.game.start(setup), figures),
        "figures": [
            {"section": row.key[0], "figure": row.key[1], **as_data(figure)}
            | ({"histogram": figure.counts} if isinstance(figure, Spread) else {})
            for row in report.rows
            if (figure := row.figures[at])
        ],
    }


def as_csv(report: Report) -> str:
    """One number a row, which a spreadsheet can pivot."""
    file = io.StringIO()
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(_COLUMNS)
    for row in report.rows:
        # A spreadsheet takes a cell that begins with one of these for a formula.
        key = [f"'{text}" if text.startswith(tuple("=+-@")) else text for text in row.key]
        for name, figure in zip(NAMES, row.figures, strict=False):
            data = as_data(figure) if figure else {}
            for measure in (m for m in data if m not in ("interval", "of")):
                ends = (measure in ("share", "median") and data["interval"]) or ("", "")
                writer.writerow((name, *key, measure, data[measure], *ends, data["of"]))
        if change := row.difference:
            numbers = map(rounded, (change.value, *change.interval))
            writer.writerow(("B-A", *key, "mean" if row.is_length else "share", *numbers, ""))
    return file.getvalue()


def as_html(report: Report) -> str:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    templates = Environment(
        loader=PackageLoader("duet.stats"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return templates.get_template("report.html").render(report=report, names=NAMES) + "\n"
