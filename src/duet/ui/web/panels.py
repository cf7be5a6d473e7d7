"""The small windows that open over the table. Each is a macro of `panels.html`."""

from functools import partial
from typing import Any

from duet import export
from duet.core.errors import UsageError
from duet.core.game import Game
from duet.core.journal import SECTIONS
from duet.home import settings
from duet.session import calls, controls, journal, polish
from duet.session.rulebook import HEADINGS
from duet.session.session import Session
from duet.story import branches, past, reading
from duet.story.journal import journal_of
from duet.ui.web import views
from duet.ui.web.sitting import Sitting


def unchanging(game: Game[Any], name: str) -> str:
    """Those that can be drawn while the story's own thread is at work. Empty for any other."""
    show = partial(views.part, "panels", name)
    if name == "download":
        return download()
    return show(game, HEADINGS) if name == "rules" else ""


def download(sitting: Sitting | None = None) -> str:
    """Without the story's own thread, it offers no retelling."""
    is_retold = bool(sitting and sitting.retold())
    styles = (*[polish.RETOLD] * is_retold, *export.STYLES)
    offer = polish.offer(sitting.session) if sitting and not is_retold else ""
    author = settings.load().author or ""
    return views.part("panels", "download", styles, export.FORMATS, author, offer)


def draw(session: Session, name: str, step: int | None = None) -> str:
    story, show = session.story, partial(views.part, "panels", name)
    match name:
        case "edit":
            node = controls.passage(session, step)
            words = reading.text_of(story, node)
            return show(node.step.id, words, controls.version(words))
        case "passage" | "veil":
            node = controls.passage(session, step)
            return show(node.step.id, reading.text_of(story, node))
        case "retell":
            node = controls.passage(session, step)
            words, tellings = reading.text_of(story, node), controls.tellings(session, step)
            return show(node.step.id, words, tellings, bool(session.models))
        case "read_out":
            nodes = (node for node in story.branch if node.step.id == step)
            return show(
                step, " ".join(words for n in nodes for words in reading.read_out(story, n))
            )
        case "length":
            return show(story.notes.length)
        case "facts":
            return show(story.facts(), story.notes.limits, session.keep_out)
        case "branches":
            return show(branches.others(story))
        case "why":
            return show(story, *controls.why(session))
        case "recap":
            so_far = controls.recap(session)
            return show(story, so_far, controls.version(so_far.summary))
        case "model":
            return show(session, controls.cost(session))
        case "journal":
            evenings = [(each, past.entries_of(each)) for each in past.earlier(story)]
            return show(journal_of(story), SECTIONS, journal.is_behind(session), evenings)
        case "journal_entry" if step is not None and 0 <= step < len(journal_of(story).entries):
            return show(journal_of(story).entries[step])
        case "call":
            return show(calls.last(session), calls.NO_CALL)
        case "gm":
            return show(session.interventions())
        case "aside" | "end" | "oracle":
            return show()
    raise UsageError("There is no such panel.")
