"""A page that lists the sessions in a folder, with their totals."""

from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import quote

from duet.core.text import counted, listed
from duet.export.markdown import plain
from duet.export.styles import begins_turn, rules_shown
from duet.story import reading
from duet.story.story import Story

_HEADINGS = ("Session", "Turns", "Words", "Ending", "Main rules shown")
_ENDINGS = {"rules": "by the rules", "agreed": "agreed"}
_UNFINISHED = "unfinished"


@dataclass(frozen=True, slots=True)
class Row:
    """All that is kept of a session once it is written, so that a batch's memory stays flat."""

    name: str
    file: str
    turns: int
    words: int
    ending: str
    rules: tuple[str, ...]


def row(story: Story, file: str) -> Row:
    shown = rules_shown(story)
    ends = (b.ending for node in story.branch[::-1] for b in node.beats if b.ending)
    return Row(
        story.name,
        file,
        sum(map(begins_turn, story.branch)),
        sum(len(reading.text_of(story, node).split()) for node in story.passages),
        _ENDINGS[next(ends)] if story.finished else _UNFINISHED,
        tuple(rule.title for key, rule in story.game.lessons.items() if rule.main and key in shown),
    )


def render(rows: Sequence[Row], spent: str, format: str) -> bytes:
    """`format` is `html` or `md`."""
    totals = _totals(rows, spent)
    lines = (
        (
            quote(row.file, errors="replace"),
            row.name,
            (str(row.turns), f"{row.words:,}", row.ending, " · ".join(row.rules) or "none"),
        )
        for row in rows
    )
    if format == "html":
        from duet.export import html

        page = {"style": "index", "language": "en", "headings": _HEADINGS}
        return html.fill("index.html", totals=totals, rows=lines, **page)
    table = (
        f"| {' | '.join(_HEADINGS)} |\n|---|--:|--:|---|---|\n",
        *(
            f"| [{plain(name)}]({link}) | {' | '.join(map(plain, cells))} |\n"
            for link, name, cells in lines
        ),
    )
    return "\n\n".join(("# Sessions", *map(plain, totals), "".join(table))).encode()


def _totals(rows: Sequence[Row], spent: str) -> list[str]:
    endings = dict.fromkeys((*_ENDINGS.values(), _UNFINISHED), 0)
    for each in rows:
        endings[each.ending] += 1
    turns, words = sum(each.turns for each in rows), sum(each.words for each in rows)
    return [
        f"{counted(len(rows), 'session')}: {turns:,} turns and {words:,} words in all.",
        f"Endings: {listed(f'{number} {ending}' for ending, number in endings.items() if number)}.",
        f"They took {spent}.",
    ]
