"""`duet list`, `rename`, `remove`, `restore` and `recover`."""

import json
import shutil
import sys
from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from duet.cli.options import NamedStory, StoryArgument
from duet.core.text import counted, one_line, printable

if TYPE_CHECKING:
    from duet.story.index import Entry


def list_stories(
    as_json: Annotated[bool, typer.Option("--json", help="As a JSON array, for scripts.")] = False,
    removed: Annotated[bool, typer.Option("--removed", help="List removed stories.")] = False,
) -> None:
    """List your stories, the latest first."""
    from duet.story import library, series

    entries = library.removed() if removed else library.entries()
    if as_json:
        rows = [_as_json(e) | {"follows": series.follows(e, entries) or None} for e in entries]
        print(json.dumps(rows, indent=2, ensure_ascii=False))
    elif entries:
        width = shutil.get_terminal_size().columns
        for group in series.grouped(entries):
            print("\n".join(line for each in group for line in _as_lines(each, width, group)))
    elif removed:
        print("No story has been removed.", file=sys.stderr)
    else:
        print("There are no stories yet. Start one with: duet play", file=sys.stderr)


def rename(
    story: NamedStory,
    title: Annotated[list[str], typer.Argument(metavar="TITLE", help="The new title.")],
) -> None:
    """Give a story a new title, and its files a name to match."""
    from duet.session import keeping
    from duet.story import library

    path = keeping.rename(library.find(story), " ".join(title))
    print(printable(f"The story is now {path.stem}, in {path.parent}"))


def remove(story: NamedStory) -> None:
    """Put a story aside. `duet restore` brings it back."""
    from duet.session import keeping
    from duet.story import library

    path = library.find(story)
    name = keeping.remove(path).stem
    print(printable(f"Removed {path.stem}. To bring it back, run: duet restore {name}"))


def restore(
    story: Annotated[str, typer.Argument(metavar="STORY", help="As in `duet list --removed`.")],
) -> None:
    """Bring back a removed story."""
    from duet.story import library

    print(f"Restored {library.restore(story).stem}.")


def recover(story: StoryArgument = None) -> None:
    """Copy all that can be saved of a damaged story into a new one."""
    from duet.session import keeping
    from duet.story import library

    path = library.find(story)
    copy = keeping.recovered(path)
    if copy is None:
        print(printable(f"{path.stem} is sound, so there is nothing to recover."))
        return
    if copy.may_unveil:
        print(f"Warning: {keeping.MAY_UNVEIL}", file=sys.stderr, flush=True)
    print(f"Recovered {counted(copy.steps, 'step')}. The original was not changed.")
    for line in copy.account:
        print(printable(f"  {line}"))
    print(f"To go on, run: duet resume {copy.path.stem}")


def _as_json(entry: "Entry") -> dict[str, object]:
    from duet.export.live import current_path

    return {
        "name": entry.name,
        "title": entry.title,
        "game": entry.game or None,
        "finished": entry.finished,
        "progress": entry.progress,
        "excerpt": entry.excerpt,
        "last_played": entry.last_played.isoformat(timespec="seconds"),
        "log": str(entry.log),
        "transcript": str(current_path(entry.log)),
        "problem": entry.problem or None,
    }


def _as_lines(entry: "Entry", width: int, series: list["Entry"]) -> list[str]:
    """Two lines a story. The name is never cut, so that it can be copied."""
    from rich.cells import cell_len, set_cell_size

    name, when = one_line(entry.name), _day(entry.last_played)
    if entry.problem:
        return [name, f"  does not open · {when} · try duet recover"]
    room, title = width - cell_len(name) - 3, entry.title
    if cell_len(title) > room:
        title = f"{set_cell_size(title, room - 1).rstrip()}…" if room > 8 else ""
    progress = "finished" if entry.finished else entry.progress
    place = f"part {entry.evening} · " * (entry.evening > 1 or series[-1].evening > 1)
    return [f"{name}  {title}".rstrip(), f"  {place}{entry.game} · {progress} · {when}"]


def _day(moment: datetime) -> str:
    moment, today = moment.astimezone(), datetime.now().astimezone().date()
    near = {0: "today", 1: "yesterday"}.get((today - moment.date()).days)
    return f"{near} {moment:%H:%M}" if near else f"{moment.day} {moment:%b %Y}"
