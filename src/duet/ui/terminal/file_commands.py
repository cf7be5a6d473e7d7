"""Commands about the model, the files, and ending."""

from pathlib import Path

from duet import export as exports
from duet.core.errors import DuetError, IllegalAnswer
from duet.core.text import listed, one_line
from duet.scenarios import writing
from duet.session import controls, polish, setup
from duet.session.polish import RETOLD
from duet.ui.terminal import show_commands
from duet.ui.terminal.interrupts import Leave
from duet.ui.terminal.terminal import Terminal


def leave(terminal: Terminal, _: str) -> None:
    raise Leave


def end(terminal: Terminal, _: str) -> None:
    if terminal.session.story.finished:
        raise IllegalAnswer("The story is over already.")
    terminal.session.end()
    if not terminal.session.story.head.beats:
        terminal.output.say("The story will end once this turn is finished. /undo takes that back.")


def model(terminal: Terminal, words: str) -> None:
    session = terminal.session
    if not words:
        show_commands.players(terminal)
        seats = listed(session.story.header.seats)
        terminal.output.say(f"/model SPEC switches, and /model SEAT=SPEC one of {seats}.", "dim")
        return
    name, _, last = words.rpartition(" ")
    name, url = (name, last) if name and "://" in last else (words, None)
    models = session.models_with(name, terminal.options, url)
    if terminal.agree_to(models.values()):
        session.use_models(models)
        terminal.output.say(f"{setup.FOR_ONE_STORY} `duet setup` chooses for new ones.", "dim")
    show_commands.players(terminal)


def export(terminal: Terminal, words: str) -> None:
    style, format = "story", ""
    while (word := words.partition(" ")[0].lower()) in (*exports.STYLES, *exports.FORMATS, RETOLD):
        style, format = (style, word) if word in exports.FORMATS else (word, format)
        words = words[len(word) :].strip()
    try:
        path = Path(words.strip("\"'")).expanduser() if words else None
        if path and not path.suffix and not path.is_dir():
            raise IllegalAnswer(
                f"/export takes a style ({listed(exports.STYLES, 'or')}), a format "
                f"({listed(exports.FORMATS, 'or')}) and a file such as story.html, in that order."
            )
        format = format or ("epub" if style == RETOLD and not path else exports.format_of(path))
        if style == RETOLD:
            saved = polish.save(terminal.session, format, path)
        else:
            with terminal.session.working():
                saved = exports.save(terminal.session.story, style, format, path)
    except exports.NotOurs:
        raise IllegalAnswer(
            "That file holds work that is not Duet's, so it was left alone. Name another file."
        ) from None
    except (OSError, RuntimeError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise IllegalAnswer(f"Could not write there: {cause}. Name another file.") from error
    terminal.output.write(terminal.output.paint(f"Written: {saved.absolute()}\n"))


def rename(terminal: Terminal, words: str) -> None:
    terminal.new_title = controls.rename(terminal.session, words)
    terminal.output.say(f"The story is now called “{terminal.new_title}”.")


def scenario(terminal: Terminal, words: str) -> None:
    story = terminal.session.story
    name = one_line(words).strip("\"'") or str(story.path.with_suffix(".toml"))
    try:
        path = writing.save(text := writing.as_toml(story.scenario), name)
    except DuetError as error:  # A file that cannot be written is no reason to stop playing.
        raise IllegalAnswer(str(error)) from error
    terminal.output.write(terminal.output.paint(f"Written: {path.absolute()}\n"))
    for cut in writing.cuts_in(text):
        terminal.output.say(f"Not all fits: {cut}", "yellow")
    terminal.output.say("It holds the story's secrets, so do not read it yet.", "dim")
