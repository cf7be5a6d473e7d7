"""Commands about the sitting itself: the model, the files, and ending."""

from pathlib import Path

from duet import export as exports
from duet.core.errors import IllegalAnswer
from duet.core.text import listed, one_line
from duet.story import library
from duet.story.records import EVERY_SEAT, Title
from duet.ui.terminal import looking
from duet.ui.terminal.desk import Desk
from duet.ui.terminal.interrupts import Leave


def leave(desk: Desk, _: str) -> None:
    raise Leave


def end(desk: Desk, _: str) -> None:
    if desk.table.story.finished:
        raise IllegalAnswer("The story is over already.")
    desk.table.end()
    if not desk.table.story.head.beats:
        desk.paper.say("The story will end once this turn is finished. /undo takes that back.")


def model(desk: Desk, words: str) -> None:
    table = desk.table
    if not words:
        looking.players(desk)
        seats = listed(table.story.header.seats)
        desk.paper.say(f"/model SPEC switches, and /model SEAT=SPEC one of {seats}.", "dim")
        return
    seat, _, spec = words.partition("=") if "=" in words.split()[0] else (EVERY_SEAT, "", words)
    name, _, last = spec.strip().rpartition(" ")
    name, url = (name, last) if name and "://" in last else (spec, None)
    if not name.strip():
        raise IllegalAnswer("Name a model, such as /model local or /model gm=ollama/qwen3:4b.")
    chosen = desk.choose_model(name.strip(), url, table)
    if chosen is None and seat != EVERY_SEAT:
        raise IllegalAnswer("One seat cannot go without a model. For all, type /model none.")
    others = {} if seat == EVERY_SEAT else table.models
    try:
        if chosen is None or desk.agree_to([chosen]):
            table.use_models(others | ({seat.lower(): chosen} if chosen else {}))
    finally:
        if chosen and chosen not in table.models.values():
            chosen.close()
    looking.players(desk)


def export(desk: Desk, words: str) -> None:
    style, format = "story", ""
    while (word := words.partition(" ")[0].lower()) in (*exports.STYLES, *exports.FORMATS):
        style, format = (word, format) if word in exports.STYLES else (style, word)
        words = words[len(word) :].strip()
    try:
        path = Path(words.strip("\"'")).expanduser() if words else None
        if path and not path.suffix and not path.is_dir():
            raise IllegalAnswer(
                f"/export takes a style ({listed(exports.STYLES, 'or')}), a format "
                f"({listed(exports.FORMATS, 'or')}) and a file such as story.html, in that order."
            )
        suffix = path.suffix[1:].lower() if path else ""
        format = format or (suffix if suffix in exports.FORMATS else "md")
        with desk.table.working():
            saved = exports.save(desk.table.story, style, format, path)
    except exports.NotOurs:
        raise IllegalAnswer(
            "That file holds work that is not Duet's, so it was left alone. Name another file."
        ) from None
    except (OSError, RuntimeError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise IllegalAnswer(f"Could not write there: {cause}. Name another file.") from error
    desk.paper.write(desk.paper.paint(f"Written: {saved.absolute()}\n"))


def rename(desk: Desk, words: str) -> None:
    title = one_line(words)
    if not 0 < len(title) <= library.TITLE_LIMIT:
        raise IllegalAnswer(
            f"Give a title of up to {library.TITLE_LIMIT} characters after /rename."
        )
    with desk.table.working():
        desk.table.story.note(Title(text=title))
    desk.new_title = title
    desk.paper.say(f"The story is now called “{title}”.")
