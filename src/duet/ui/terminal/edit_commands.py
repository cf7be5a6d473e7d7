"""Commands that change what was told, or what the partner remembers."""

import os
import re
from collections.abc import Callable
from difflib import get_close_matches
from functools import partial

from duet.core.beat import TEXT
from duet.core.errors import DuetError, IllegalAnswer
from duet.core.text import counted, gist, shorten
from duet.session import controls
from duet.story import branches, reading
from duet.story.story import Node, ask_of
from duet.ui.terminal import editor, show_commands
from duet.ui.terminal.input_request import InputRequest
from duet.ui.terminal.interrupts import echoing
from duet.ui.terminal.lists import numbered, place
from duet.ui.terminal.terminal import Terminal

_PASSAGES_LISTED = 12
_NUMBERED = re.compile(r"(\d+) ?:(.*)", re.DOTALL)
_ASKS_TO_SEE = ("list", "show", "help", "view")
_OF_COMMANDS = ("all", "undo", "redo", "remove", "lift", "cancel", "off", "edit", "last", "passage")
_LEAST_SUMMARY = 3
"""In words."""


def undo(terminal: Terminal, _: str) -> None:
    with terminal.view.notices_after():
        undone = controls.undo(terminal.session)
        terminal.output.say(undone.message)
    if undone.passage:
        terminal.view.show_passage(undone.passage)
    elif undone.words and terminal.output.smart:
        terminal.draft = undone.words
        terminal.output.say("Your words are back in the prompt. Ctrl-U clears it.", "dim")
    else:
        terminal.output.say(undone.words, "dim", "You had written: ", "  ")


def redo(terminal: Terminal, _: str) -> None:
    controls.redo(terminal.session)
    terminal.output.say("Redone.")
    show_commands.story_so_far(terminal)


def branch(terminal: Terminal, number: str) -> None:
    found = branches.others(terminal.session.story)
    if not found:
        raise IllegalAnswer("There is only one road so far. To make another, /undo and play on.")
    if number:
        controls.switch(terminal.session, found[place(number, len(found), "branch") - 1].tip)
        terminal.output.say("You are on that branch now. The one that you left is in /branches.")
        show_commands.story_so_far(terminal)
        return
    lines = (f"From {r.forks_at}, {counted(r.steps, 'step')}. {r.opening}" for r in found)
    numbered(terminal, lines, "/branches N goes to one.")


def retell(terminal: Terminal, words: str) -> None:
    node, hint = _named(terminal, words)
    with terminal.view.notices_after():
        terminal.view.show_passage(controls.retell(terminal.session, hint, node.step.id))


def more(terminal: Terminal, _: str) -> None:
    story = terminal.session.story
    latest = reading.partners_latest(story)
    before = reading.text_of(story, latest) if latest else ""
    terminal.view.show_more(controls.more(terminal.session), before)


def tellings(terminal: Terminal, words: str) -> None:
    node, number = _named(terminal, words)
    versions = controls.tellings(terminal.session, node.step.id)
    if number:
        chosen = place(number, len(versions), "telling")
        terminal.view.show_passage(controls.choose_telling(terminal.session, chosen, node.step.id))
        return
    now = reading.text_of(terminal.session.story, node)
    lines = (f"{told.whole} (in use)" if told.whole == now else told.whole for told in versions)
    which = "".join(words.partition(":")[:2])
    numbered(
        terminal,
        lines,
        f"/tellings {which}{' ' * bool(which)}N chooses one, and /retell makes another.",
    )


def edit(terminal: Terminal, words: str) -> None:
    story = terminal.session.story
    if _lists(terminal, words):
        return
    node, words = _named(terminal, f"{words}:" if words.isdecimal() else words)
    before = reading.text_of(story, node)
    text = words or _rewritten(terminal, before)
    with terminal.view.notices_after():
        if _saved(terminal, before, text, partial(controls.edit, step=node.step.id)):
            terminal.output.say(f"Edited. {_voice(node)}: {gist(text, 60)}")


def veil(terminal: Terminal, words: str) -> None:
    if _lists(terminal, words):
        return
    with terminal.view.notices_after():
        node, told_anew, wiped = _withdraw(terminal, words)
    try:
        if told_anew:
            terminal.view.show_passage(controls.retell(terminal.session, step=node.step.id))
    finally:
        if wiped:
            terminal.view.show_from(node)


def _withdraw(terminal: Terminal, words: str) -> tuple[Node, bool, bool]:
    """Its step, whether the partner is to tell it anew, and whether the screen was wiped."""
    session, told_anew, how = terminal.session, False, ""
    kind, colon, subject = (part.strip() for part in words.partition(":"))
    if colon and (node := _read_outs(terminal).get(kind.casefold())):
        controls.veil_read_out(session, node.step.id, subject)
        which = "What the scenario read out"
    else:
        _query_a_near_miss(terminal, words)
        node, subject = _named(terminal, words)
        last = node is controls.passage(session)
        which = "The last passage" if last else f"That passage of {_voice(node)}'s"
        told_anew = controls.veil(session, subject, node.step.id)
        number = "" if last else f" {words.partition(':')[0]}"
        how = "" if told_anew else f" /edit{number} writes it anew."
    terminal.keyboard.forget()
    wiped = terminal.view.wipe(node)
    kept_out = " That subject will be kept out of this story." if subject else ""
    terminal.output.say(f"{which} is withdrawn.{kept_out}{how}", "yellow")
    return node, told_anew, wiped


def _query_a_near_miss(terminal: Terminal, words: str) -> None:
    """A veil is for good, so words that may name a passage or a command are not a subject."""
    if not words or _NUMBERED.fullmatch(words):
        return
    first, *rest = words.casefold().split()
    if number := re.match(r"\W*(\d{1,9})(?!\w)\W*(.*)", words):
        meant = (
            f"To veil passage {number[1]}, put a colon: /veil {number[1]}: {shorten(number[2], 30)}"
        )
    elif (
        ":" in first
        or not any(map(str.isalpha, words))
        or first in (*_ASKS_TO_SEE, *_OF_COMMANDS, *_read_outs(terminal))
        or (not rest and any(sorted(first) == sorted(word) for word in _ASKS_TO_SEE))
        or (not rest and get_close_matches(first[:20], _ASKS_TO_SEE, 1, 0.85))
    ):
        meant = "/veil alone withdraws the last passage, and /veil list shows the others"
    else:
        return
    raise IllegalAnswer(
        f"Nothing was veiled. {meant.strip()}\n"
        f"If that is the subject to keep out, type /veil 1: {shorten(words, 30)}"
    )


def _lists(terminal: Terminal, words: str) -> bool:
    verb, _, rest = " ".join(words.casefold().split()).partition(" ")
    if asked := verb in ("list", "show", "ls", "?") and rest in ("", "all"):
        _list(terminal, None if rest else _PASSAGES_LISTED)
    return asked


def _named(terminal: Terminal, words: str) -> tuple[Node, str]:
    """The passage that `N:` names, or else the last, and the rest of the words.

    `3 swans fly by` is all words, so a number takes a colon.
    """
    if older := _NUMBERED.fullmatch(words):
        told = list(reading.told(terminal.session.story))
        return told[place(older[1], len(told), "passage") - 1], older[2].strip()
    return controls.passage(terminal.session), words.strip()


def _list(terminal: Terminal, most: int | None) -> None:
    story = terminal.session.story
    told = list(reading.told(story))
    lines = (
        f"{_voice(n)}: {gist(reading.text_of(story, n), 60) or '(veiled)'}" for n in told[:most]
    )
    how = "/edit N changes one, as do /retell N: and /veil N:. 1 is the latest."
    how += " /edit list all has the rest." * (len(told[:most]) < len(told))
    how += "".join(
        f" /veil {kind}: withdraws the {kind}'s opening." for kind in _read_outs(terminal)
    )
    numbered(terminal, lines, how)


def _read_outs(terminal: Terminal) -> dict[str, Node]:
    """By kind, the latest step after which the scenario read something out."""
    story = terminal.session.story
    shown = story.branch if story.reads_out else ()
    return {b.byline.kind: n for n in shown for b in n.beats if b.byline and b.type == TEXT}


def summary(terminal: Terminal, words: str) -> None:
    folded = terminal.session.story.summary()
    if folded is None:
        raise IllegalAnswer("There is no summary yet: your partner still has every word.")
    if words.casefold() in ("", *_ASKS_TO_SEE):
        terminal.output.say(folded.text, first="  ")
        terminal.output.say("/summary edit corrects it.", "dim")
        return
    text = _rewritten(terminal, folded.text) if words.casefold() == "edit" else words
    if text is words and len(words.split()) < _LEAST_SUMMARY and words[-1] not in ".!。！":
        raise IllegalAnswer(
            f"That would replace the whole summary with “{shorten(words, 30)}”, so nothing was "
            "changed. /summary shows it, and /summary edit corrects it."
        )
    if _saved(terminal, folded.text, text, controls.correct_summary):
        terminal.output.say("The summary is corrected. /undo takes that back.")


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
