"""The small windows that open over the table. Each is a macro of `panels.html`."""

from collections.abc import Callable

from duet import export
from duet.core.errors import UsageError
from duet.story import branches, reading
from duet.ui import controls
from duet.ui.rulebook import HEADINGS
from duet.ui.table import Table
from duet.ui.web import views


def _edit(table: Table, step: int | None) -> tuple[object, ...]:
    node = controls.passage(table, step)
    return node.step.id, reading.text_of(table.story, node)


def _last_words(table: Table) -> str:
    return reading.text_of(table.story, controls.passage(table))


_ARGUMENTS: dict[str, Callable[[Table, int | None], tuple[object, ...]]] = {
    "edit": _edit,
    "retell": lambda table, _: (controls.tellings(table), _last_words(table), bool(table.models)),
    "veil": lambda table, _: (_last_words(table),),
    "facts": lambda table, _: (table.story.facts(), table.story.notes.limits, table.keep_out),
    "branches": lambda table, _: (branches.roads(table.story),),
    "aside": lambda table, _: (),
    "why": lambda table, _: (table.story, *controls.why(table)),
    "recap": lambda table, _: (table.story, controls.recap(table)),
    "model": lambda table, _: (table, controls.cost(table)),
    "end": lambda table, _: (),
    "rules": lambda table, _: (table.story.game, HEADINGS),
    "download": lambda table, _: (export.STYLES, export.FORMATS),
}
UNCHANGING = ("rules", "download")
"""These can be drawn while the story's own thread is at work."""


def draw(table: Table, name: str, step: int | None = None) -> str:
    if name not in _ARGUMENTS:
        raise UsageError("There is no such panel.")
    return views.part("panels", name, *_ARGUMENTS[name](table, step))
