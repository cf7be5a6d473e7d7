"""Commands that change what was told, or what the partner remembers."""

import os
import re
from collections.abc import Callable, Iterable
from functools import partial

from duet.core.errors import DuetError, IllegalAnswer
from duet.core.text import counted, gist
from duet.session import controls
from duet.story import branches, reading
from duet.story.story import Node, ask_of
from duet.ui.terminal import editor, show_commands
from duet.ui.terminal.input_request import InputRequest
from duet.ui.terminal.interrupts import echoing
from duet.ui.terminal.terminal import Terminal

_PASSAGES_LISTED = 12


def undo(terminal: Terminal, _: str) -> None:
    terminal.output.say(controls.undo(terminal.session))


def redo(terminal: Terminal, _: str) -> None:
    controls.redo(terminal.session)
    terminal.output.say("Redone.")
    show_commands.story_so_far(terminal)


def branch(terminal: Terminal, number: str) -> None:
    found = branches.others(terminal.session.story)
    if not found:
        raise IllegalAnswer("There is only one road so far. To make another, /undo and play on.")
    if number:
        controls.switch(terminal.session, found[_place(number, len(found), "branch") - 1].tip)
        terminal.output.say("You are on that branch now. The one that you left is in /branches.")
        show_commands.story_so_far(terminal)
        return
    lines = (f"From {r.forks_at}, {counted(r.steps, 'step')}. {r.opening}" for r in found)
    _numbered(terminal, lines, "/branches N goes to one.")


def retell(terminal: Terminal, hint: str) -> None:
    node = controls.retell(terminal.session, hint)
    terminal.view.show_passage(node)


def tellings(terminal: Terminal, number: str) -> None:
    versions = controls.tellings(terminal.session)
    if number:
        chosen = _place(number, len(versions), "telling")
        terminal.view.show_passage(controls.choose_telling(terminal.session, chosen))
        return
    now = reading.text_of(terminal.session.story, controls.passage(terminal.session))
    lines = (f"{told.whole} (in use)" if told.whole == now else told.whole for told in versions)
    _numbered(terminal, lines, "/tellings N chooses one, and /retell makes another.")


def edit(terminal: Terminal, words: str) -> None:
    story = terminal.session.story
    told = [node for node in reversed(story.passages) if reading.text_of(story, node)]
    if words.casefold() == "list":
        lines = (f"{_voice(n)}: {gist(reading.text_of(story, n), 60)}" for n in told)
        _numbered(terminal, list(lines)[:_PASSAGES_LISTED], "/edit N changes one. 1 is the latest.")
        return
    # `/edit 3 swans flew by` is a passage, so a number before words takes a colon.
    if older := re.fullmatch(r"(\d+)(?::(.*))?", words, re.DOTALL):
        node, words = told[_place(older[1], len(told), "passage") - 1], older[2] or ""
    else:
        node = controls.passage(terminal.session)
    before = reading.text_of(story, node)
    text = words.strip() or _rewritten(terminal, before)
    if _saved(terminal, before, text, partial(controls.edit, step=node.step.id)):
        terminal.output.say(f"Edited. {_voice(node)}: {gist(text, 60)}")


def veil(terminal: Terminal, subject: str) -> None:
    node = controls.passage(terminal.session)
    told_anew = controls.veil(terminal.session, subject)
    wiped = terminal.view.wipe(node)
    kept_out = " That subject will be kept out of this story." if subject else ""
    how = "" if told_anew else " /edit writes it anew."
    terminal.output.say(f"The last passage is withdrawn.{kept_out}{how}", "yellow")
    if told_anew:
        retell(terminal, "")
    if wiped:
        story = terminal.session.story
        for beat in reading.beats(story, story.depth(node.step.id) or 0):
            if not beat.byline:
                terminal.view.show(beat)


def summary(terminal: Terminal, words: str) -> None:
    folded = terminal.session.story.summary()
    if folded is None:
        raise IllegalAnswer("There is no summary yet: your partner still has every word.")
    if not words:
        terminal.output.say(folded.text, first="  ")
        terminal.output.say("/summary edit corrects it.", "dim")
        return
    text = _rewritten(terminal, folded.text) if words.casefold() == "edit" else words
    if _saved(terminal, folded.text, text, controls.correct_summary):
        terminal.output.say("The summary is corrected.")


def fact(terminal: Terminal, words: str) -> None:
    verb, rest = _verb(words)
    facts = [pinned.text for pinned in terminal.session.story.facts()]
    if verb == "add":
        controls.pin(terminal.session, rest)
        terminal.output.say("Pinned. Your partner will always have it in mind.")
    elif verb == "remove":
        terminal.output.say(
            f"Unpinned: {controls.unpin(terminal.session, _among(facts, rest, 'fact'))}"
        )
    else:
        _numbered(terminal, facts, "/fact TEXT pins a fact, and /fact remove N unpins one.")


def limit(terminal: Terminal, words: str) -> None:
    verb, rest = _verb(words)
    session, own = terminal.session, terminal.session.story.notes.limits
    if verb == "add":
        controls.keep_out(session, rest)
        terminal.output.say("That will be kept out of this story.")
    elif verb == "remove":
        subject = own[_among(own, rest, "limit") - 1]
        controls.keep_out(session, subject, allow=True)
        terminal.output.say(f"Allowed again: {subject}")
    else:
        for subject in session.story.scenario.limits:
            terminal.output.say(f"{subject} (from the scenario)", first="  • ")
        for subject in session.keep_out:
            terminal.output.say(f"{subject} (from your settings)", first="  • ")
        _numbered(
            terminal, own, "/limit SUBJECT keeps it out, and /limit remove N allows it again."
        )


def out_of_character(terminal: Terminal, words: str) -> None:
    if reply := controls.out_of_character(terminal.session, words):
        terminal.output.say("Your partner, outside the story", "magenta")
        terminal.output.say(reply, first="  ")
    else:
        terminal.output.say("Noted, outside the story.")


def _saved(terminal: Terminal, before: str, text: str, save: Callable[..., object]) -> bool:
    if text in ("", before):
        terminal.output.say("Nothing was changed.")
        return False
    try:
        save(terminal.session, text)
    except DuetError:  # Words written in an editor were never on the screen, and would be lost.
        terminal.output.say("These words were not saved:", "yellow")
        terminal.output.say(text, first="  ")
        raise
    return True


def _rewritten(terminal: Terminal, text: str) -> str:
    if not terminal.output.at_terminal:
        raise IllegalAnswer("Without a terminal, give the new words on the same line.")
    if program := os.environ.get("VISUAL") or os.environ.get("EDITOR"):
        with echoing(True, terminal.output.smart):
            return editor.edited(program, text).strip()
    how = "Change the words, then press Enter." if terminal.output.smart else "Type the new words."
    terminal.output.say(how, "bold")
    return terminal.keyboard.read(InputRequest("leave it as it was", text)).strip()


def _voice(node: Node) -> str:
    passage = ask_of(node).passage
    return passage.voice if passage else ""


def _numbered(terminal: Terminal, lines: Iterable[str], how: str) -> None:
    number = 0
    for number, line in enumerate(lines, 1):
        terminal.output.say(line, first=f"{number:>3} ")
    terminal.output.say(how if number else f"You have none yet. {how}", "dim")


def _verb(words: str) -> tuple[str, str]:
    first, _, rest = words.partition(" ")
    if words.casefold() in ("", "list"):
        return "list", ""
    verb = first.casefold()
    return (verb, rest.strip()) if verb in ("add", "remove") else ("add", words)


def _among(texts: list[str], wanted: str, what: str) -> int:
    """The place, from 1, of an entry given by its number or its words."""
    places = {text.casefold(): place for place, text in enumerate(texts, 1)}
    return places.get(wanted.casefold()) or _place(wanted, len(texts), what)


def _place(number: str, count: int, what: str) -> int:
    if number.isdecimal() and len(number) < 9 and 1 <= int(number) <= count:
        return int(number)
    if not count:
        raise IllegalAnswer(f"There is no {what} yet.")
    raise IllegalAnswer(f"Give the number of a {what}, from 1 to {count}.")
