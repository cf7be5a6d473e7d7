"""A visit from the first screen to the last."""

import contextlib
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence

from duet.core.errors import Cancelled, DuetError
from duet.export.live import current_path
from duet.home import paths
from duet.home.files import DiskError
from duet.llm import budget
from duet.llm.types import Model, Usage
from duet.session.session import Session
from duet.story import library
from duet.story.story import Story
from duet.ui.terminal import boards, show_commands
from duet.ui.terminal.interrupts import Leave, echoing
from duet.ui.terminal.play_loop import PlayLoop
from duet.ui.terminal.terminal import Terminal

Opener = Callable[[], tuple[Story, Sequence[str]]]
"""Gives the story, and what the player should be told about it."""

_OTHER_WAYS = (
    "Nothing was downloaded or spent. You can choose a model with --model or --base-url "
    "(`duet models` lists the built-in ones), or play without one: duet play --model none"
)


@contextlib.contextmanager
def attended(terminal: Terminal) -> Iterator[None]:
    """Leaving, in whatever way, is not an error."""
    leaving = contextlib.suppress(Leave, Cancelled)
    with terminal.interrupts.caught(), echoing(False, terminal.output.smart), leaving:
        yield


def offer_latest(terminal: Terminal) -> library.Entry | None:
    """The unfinished story that the player wants to go on with, if any."""
    entry = library.latest_unfinished()
    if entry is None:
        return None
    question = f"Go on with “{entry.title}” ({entry.progress})? n starts a new story."
    return entry if terminal.keyboard.confirm(question, "go on") else None


def visit(
    terminal: Terminal, models: Mapping[str, Model], open_story: Opener, keep_out: Sequence[str]
) -> None:
    """Closes the models and the story, whatever happens."""
    with contextlib.ExitStack() as unseated:
        for model in models.values():
            unseated.callback(model.close)
        if not terminal.agree_to(models.values()):
            terminal.output.say(_OTHER_WAYS)
            return
        story, notices = open_story()
        unseated.callback(story.close)
        session = terminal.view.session = Session(story, models, terminal.view, keep_out)
        unseated.pop_all()
    terminal.interrupts.cancel = session.cancel
    with contextlib.ExitStack() as afterwards:
        afterwards.push(lambda kind, error, trace: _last_screen(terminal, error))
        afterwards.callback(session.close)
        afterwards.callback(terminal.output.status, "Saving…")
        afterwards.callback(terminal.view.settle)
        _first_screen(terminal, notices)
        PlayLoop(terminal).play()


def _first_screen(terminal: Terminal, notices: Sequence[str]) -> None:
    output, story = terminal.output, terminal.session.story
    output.gap()
    game = "" if story.game.title == story.notes.title else story.game.title
    boards.heading(output, story.notes.title, game, "═")
    output.say(story.header.scenario.premise)
    output.gap()
    show_commands.players(terminal)
    if not story.steps:
        output.say(story.game.blurb, "dim")
    output.say("Enter alone always does something sensible. /help lists the commands.", "dim")
    for notice in notices:
        terminal.view.notice(notice)
    if story.torn:
        terminal.view.notice(
            "The last line of this story's file was cut short, so it was set aside. "
            "Everything before it is here."
        )
    if story.steps:
        show_commands.story_so_far(terminal)
    output.gap()


def _last_screen(terminal: Terminal, error: BaseException | None) -> None:
    output, story = terminal.output, terminal.session.story
    log, transcript = story.path, terminal.session.transcript
    if terminal.new_title:
        try:
            log = library.rename(log, terminal.new_title)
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
    else:
        lines["To go on"] = f"duet resume {name}"
    for label, text in lines.items():
        # Never wrapped, so that it can be copied.
        output.write(f"  {label + ':':<12}{output.paint(text)}\n")
    cost = budget.describe(Usage(**story.notes.spent.model_dump(exclude={"type"})))
    output.say(cost, first=f"  {'Cost:':<12}")
