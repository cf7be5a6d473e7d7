"""The small windows that open over the table. Each is a macro of `panels.html`."""

from collections.abc import Callable

from duet import export
from duet.core.errors import UsageError
from duet.session import controls
from duet.session.rulebook import HEADINGS
from duet.session.session import Session
from duet.story import branches, reading
from duet.ui.web import views


def _edit(session: Session, step: int | None) -> tuple[object, ...]:
    node = controls.passage(session, step)
    return node.step.id, reading.text_of(session.story, node)


def _last_words(session: Session) -> str:
    return reading.text_of(session.story, controls.passage(session))


_ARGUMENTS: dict[str, Callable[[Session, int | None], tuple[object, ...]]] = {
    "edit": _edit,
    "retell": lambda session, _: (
        controls.tellings(session),
        _last_words(session),
        bool(session.models),
    ),
    "veil": lambda session, _: (_last_words(session),),
    "facts": lambda session, _: (
        session.story.facts(),
        session.story.notes.limits,
        session.keep_out,
    ),
    "branches": lambda session, _: (branches.others(session.story),),
    "aside": lambda session, _: (),
    "why": lambda session, _: (session.story, *controls.why(session)),
    "recap": lambda session, _: (session.story, controls.recap(session)),
    "model": lambda session, _: (session, controls.cost(session)),
    "end": lambda session, _: (),
    "rules": lambda session, _: (session.story.game, HEADINGS),
    "download": lambda session, _: (export.STYLES, export.FORMATS),
}
UNCHANGING = ("rules", "download")
"""These can be drawn while the story's own thread is at work."""


def draw(session: Session, name: str, step: int | None = None) -> str:
    if name not in _ARGUMENTS:
        raise UsageError("There is no such panel.")
    return views.part("panels", name, *_ARGUMENTS[name](session, step))
