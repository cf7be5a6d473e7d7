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
from duet.story import library
from duet.story.story import Story
from duet.ui.table import Table
from duet.ui.terminal import boards, looking
from duet.ui.terminal.desk import Desk
from duet.ui.terminal.interrupts import Leave, echoing
from duet.ui.terminal.sitting import Sitting

Opener = Callable[[], tuple[Story, Sequence[str]]]
"""Gives the story, and what the player should be told about it."""

_OTHER_WAYS = (
    "Nothing was downloaded or spent. You can choose a model with --model or --base-url "
    "(`duet models` lists the built-in ones), or play without one: duet play --model none"
)


@contextlib.contextmanager
def attended(desk: Desk) -> Iterator[None]:
    """Leaving, in whatever way, is not an error."""
    leaving = contextlib.suppress(Leave, Cancelled)
    with desk.interrupts.caught(), echoing(False, desk.paper.smart), leaving:
        yield


def offer_latest(desk: Desk) -> library.Entry | None:
    """The unfinished story that the player wants to go on with, if any."""
    entry = library.latest_unfinished()
    if entry is None:
        return None
    question = f"Go on with “{entry.title}” ({entry.progress})? n starts a new story."
    return entry if desk.keyboard.confirm(question, "go on") else None


def visit(
    desk: Desk, models: Mapping[str, Model], open_story: Opener, keep_out: Sequence[str]
) -> None:
    """Closes the models and the story, whatever happens."""
    with contextlib.ExitStack() as unseated:
        for model in models.values():
            unseated.callback(model.close)
        if not desk.agree_to(models.values()):
            desk.paper.say(_OTHER_WAYS)
            return
        story, notices = open_story()
        unseated.callback(story.close)
        table = desk.screen.table = Table(story, models, desk.screen, keep_out)
        unseated.pop_all()
    desk.interrupts.cancel = table.cancel
    with contextlib.ExitStack() as afterwards:
        afterwards.push(lambda kind, error, trace: _last_screen(desk, error))
        afterwards.callback(table.close)
        afterwards.callback(desk.paper.status, "Saving…")
        afterwards.callback(desk.screen.settle)
        _first_screen(desk, notices)
        Sitting(desk).play()


def _first_screen(desk: Desk, notices: Sequence[str]) -> None:
    paper, story = desk.paper, desk.table.story
    paper.gap()
    game = "" if story.game.title == story.notes.title else story.game.title
    boards.heading(paper, story.notes.title, game, "═")
    paper.say(story.header.setting.premise)
    paper.gap()
    looking.players(desk)
    if not story.steps:
        paper.say(story.game.blurb, "dim")
    paper.say("Enter alone always does something sensible. /help lists the commands.", "dim")
    for notice in notices:
        desk.screen.notice(notice)
    if story.torn:
        desk.screen.notice(
            "The last line of this story's file was cut short, so it was set aside. "
            "Everything before it is here."
        )
    if story.steps:
        looking.story_so_far(desk)
    paper.gap()


def _last_screen(desk: Desk, error: BaseException | None) -> None:
    paper, story = desk.paper, desk.table.story
    log, transcript = story.path, desk.table.transcript
    if desk.new_title:
        try:
            log = library.rename(log, desk.new_title)
            transcript = current_path(log)
        except DuetError as fault:
            paper.say(f"The story has its new title, but its files keep their names. {fault}")
    in_library = log.parent.resolve() == paths.stories().resolve()
    name = shlex.quote(str(log)) if not in_library else log.stem
    paper.gap()
    unsaved = ", up to the step that could not be written" if isinstance(error, DiskError) else ""
    paper.say(f"Your story is saved{unsaved}.", "bold")
    lines = {"Transcript": str(transcript)}
    if story.finished:
        lines["As a book"] = f"duet export {name} --style story --format epub"
    else:
        lines["To go on"] = f"duet resume {name}"
    for label, text in lines.items():
        # Never wrapped, so that it can be copied.
        paper.write(f"  {label + ':':<12}{paper.paint(text)}\n")
    cost = budget.describe(Usage(**story.notes.spent.model_dump(exclude={"type"})))
    paper.say(cost, first=f"  {'Cost:':<12}")
