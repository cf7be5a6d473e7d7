"""Play in a terminal, from the first screen to the last."""

import contextlib
import shlex
from collections.abc import Iterator
from pathlib import Path

from duet.core.errors import Cancelled, DuetError
from duet.export.live import current_path
from duet.home import paths
from duet.home.files import DiskError
from duet.llm import budget, choose
from duet.session import polish, setup
from duet.session.faults import CannotShow
from duet.session.models import ModelOptions, spent_on
from duet.session.opening import Opening
from duet.session.plan import Plan, make_header
from duet.story import library
from duet.ui.terminal import boards, choosing, show_commands
from duet.ui.terminal.interrupts import Leave, echoing
from duet.ui.terminal.play_loop import PlayLoop
from duet.ui.terminal.terminal import Terminal

_OTHER_WAYS = "Nothing was downloaded or spent. To choose another partner, run: duet setup"


def begin(plan: Plan, options: ModelOptions) -> None:
    with _attended(options) as (terminal, opening):
        _begin(terminal, opening, plan)
        _play_on(terminal, opening)


def resume(log: Path, options: ModelOptions) -> None:
    with _attended(options) as (terminal, opening):
        opening.resume(log, options)
        _play_on(terminal, opening)


def latest_or_new() -> None:
    """Offer the latest unfinished story, or else the shelf. A script gets the usual story."""
    options = ModelOptions()
    with _attended(options) as (terminal, opening):
        entry = library.latest_unfinished()
        if entry and terminal.keyboard.confirm(
            f"Go on with “{entry.title}” ({entry.progress})? n starts a new story.", "go on"
        ):
            opening.resume(entry.log, options)
        else:
            at_terminal = terminal.output.at_terminal
            _begin(terminal, opening, choosing.story(terminal) if at_terminal else Plan())
        _play_on(terminal, opening)


def set_up() -> None:
    with _attended(ModelOptions()) as (terminal, _):
        choosing.partner(terminal)
        if variable := choose.by_variable():
            terminal.output.say(f"{variable} is set, and outranks it until you unset it.", "yellow")


def _begin(terminal: Terminal, opening: Opening, plan: Plan) -> None:
    if terminal.output.at_terminal and not plan.follows and setup.is_due(terminal.options):
        make_header(plan, {})  # A mistyped flag is reported before any question.
        choosing.partner(terminal)
    opening.begin(plan, terminal.options)


@contextlib.contextmanager
def _attended(options: ModelOptions) -> Iterator[tuple[Terminal, Opening]]:
    """Leaving, in whatever way, is not an error."""
    terminal, leaving = Terminal(options), contextlib.suppress(Leave, Cancelled)
    quiet = echoing(False, terminal.output.smart)
    with terminal.interrupts.caught(), quiet, leaving, Opening() as opening:
        yield terminal, opening
    if terminal.output.fault:
        raise CannotShow(terminal.output.fault)


def _play_on(terminal: Terminal, opening: Opening) -> None:
    """This story, and each that the player chooses at the end of the one before."""
    plan = _play(terminal, opening)
    while plan:
        terminal.new_title = terminal.draft = ""
        with Opening() as opening:
            opening.begin(plan, terminal.options, as_chosen=True)
            plan = _play(terminal, opening)


def _play(terminal: Terminal, opening: Opening) -> Plan | None:
    for doubt in opening.doubts:
        terminal.output.say(doubt, "yellow")
    if not (opening.finished or choosing.agreed_models(terminal, opening)):
        terminal.output.say(_OTHER_WAYS)
        return None
    session = terminal.view.session = opening.start(
        terminal.view, terminal.consent, terminal.output.at_terminal
    )
    terminal.interrupts.cancel = session.cancel
    with contextlib.ExitStack() as afterwards:
        untitled = session.story.scenario.prepare
        afterwards.push(lambda kind, error, trace: _last_screen(terminal, error, untitled))
        afterwards.callback(session.close)
        afterwards.callback(terminal.output.status, "Saving…")
        afterwards.callback(terminal.view.settle)
        _first_screen(terminal)
        return PlayLoop(terminal).play()


def _first_screen(terminal: Terminal) -> None:
    output, story = terminal.output, terminal.session.story
    output.gap()
    title = story.game.title if story.scenario.prepare else story.title  # It has none yet.
    boards.heading(output, title, "" if title == story.game.title else story.game.title, "═")
    output.say(story.header.scenario.premise)
    output.gap()
    show_commands.players(terminal)
    if not story.steps:
        output.say(story.game.blurb, "dim")
    output.say("Enter alone always does something sensible. /help lists the commands.", "dim")
    for notice in terminal.session.notices:
        terminal.view.notice(notice)
    if story.steps:
        show_commands.story_so_far(terminal)
    output.gap()


def _last_screen(terminal: Terminal, error: BaseException | None, untitled: bool) -> None:
    """`untitled`: its files were named for its premise, before a model gave it a title."""
    output, story = terminal.output, terminal.session.story
    log, transcript = story.path, terminal.session.transcript
    if terminal.new_title or (untitled and story.title != story.header.title):
        try:
            log = library.rename(log, story.title)
            transcript = current_path(log)
        except DuetError as fault:
            output.say(f"The story has its new title, but its files keep their names. {fault}")
    in_library = log.parent.resolve() == paths.stories().resolve()
    name = shlex.quote(str(log)) if not in_library else log.stem
    output.gap()
    unsaved = ", up to the step that could not be written" if isinstance(error, DiskError) else ""
    output.say(f"Your story is saved{unsaved}.", "bold")
    lines = {"Transcript": str(transcript)}
    if story.finished:
        lines["As a book"] = f"duet export {name} --style story --format epub"
        if polish.can_retell(terminal.session):
            lines["Retold"] = f"duet export {name} --polish --format epub"
        lines["A sequel"] = f"duet sequel {name}"
    else:
        lines["To go on"] = f"duet resume {name}"
    for label, text in lines.items():
        # Never wrapped, so that it can be copied.
        output.write(f"  {label + ':':<12}{output.paint(text)}\n")
    cost = budget.describe(spent_on(story))
    output.say(cost, first=f"  {'Cost:':<12}")
