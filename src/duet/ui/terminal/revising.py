"""Commands that change what was told, or what the partner remembers."""

import contextlib
import os
import re
from collections.abc import Iterable, Iterator

from duet.core.beat import PROSE
from duet.core.errors import DuetError, IllegalAnswer
from duet.core.text import counted, gist
from duet.story import branches, reading
from duet.story.story import Node, ask_of
from duet.ui import controls
from duet.ui.terminal import editor, looking
from duet.ui.terminal.desk import Desk
from duet.ui.terminal.interrupts import echoing
from duet.ui.terminal.keyboard import Prompt

_PASSAGES_LISTED = 12


def undo(desk: Desk, _: str) -> None:
    desk.paper.say(controls.undo(desk.table))


def redo(desk: Desk, _: str) -> None:
    controls.redo(desk.table)
    desk.paper.say("Redone.")
    looking.story_so_far(desk)


def roads(desk: Desk, number: str) -> None:
    found = branches.roads(desk.table.story)
    if not found:
        raise IllegalAnswer("There is only one road so far. To make another, /undo and play on.")
    if number:
        controls.switch(desk.table, found[_place(number, len(found), "branch") - 1].tip)
        desk.paper.say("You are on that branch now. The one that you left is in /branches.")
        looking.story_so_far(desk)
        return
    lines = (f"From {r.leaves_at}, {counted(r.steps, 'step')}. {r.opening}" for r in found)
    _numbered(desk, lines, "/branches N goes to one.")


def retell(desk: Desk, hint: str) -> None:
    node = controls.retell(desk.table, hint)
    desk.screen.show_passage(node)


def tellings(desk: Desk, number: str) -> None:
    versions = controls.tellings(desk.table)
    if number:
        chosen = _place(number, len(versions), "telling")
        desk.screen.show_passage(controls.choose_telling(desk.table, chosen))
        return
    now = reading.text_of(desk.table.story, controls.passage(desk.table))
    lines = (f"{told.text} (in use)" if told.text == now else told.text for told in versions)
    _numbered(desk, lines, "/tellings N chooses one, and /retell makes another.")


def edit(desk: Desk, words: str) -> None:
    story = desk.table.story
    told = [node for node in reversed(story.passages) if reading.text_of(story, node)]
    if words.casefold() == "list":
        lines = (f"{_voice(n)}: {gist(reading.text_of(story, n), 60)}" for n in told)
        _numbered(desk, list(lines)[:_PASSAGES_LISTED], "/edit N changes one. 1 is the latest.")
        return
    # `/edit 3 swans flew by` is a passage, so a number before words takes a colon.
    if older := re.fullmatch(r"(\d+)(?::(.*))?", words, re.DOTALL):
        node, words = told[_place(older[1], len(told), "passage") - 1], older[2] or ""
    else:
        node = controls.passage(desk.table)
    before = reading.text_of(story, node)
    text = words.strip() or _rewritten(desk, before)
    if text in ("", before):
        desk.paper.say("Nothing was changed.")
        return
    with _shown_if_refused(desk, text):
        controls.edit(desk.table, text, node.step.id)
    desk.paper.say(f"Edited. {_voice(node)}: {gist(text, 60)}")


def veil(desk: Desk, subject: str) -> None:
    node = controls.passage(desk.table)
    told_anew = controls.veil(desk.table, subject)
    wiped = desk.screen.wipe(node)
    kept_out = " That subject will be kept out of this story." if subject else ""
    how = "" if told_anew else " /edit writes it anew."
    desk.paper.say(f"The last passage is withdrawn.{kept_out}{how}", "yellow")
    if told_anew:
        retell(desk, "")
    if wiped:
        story = desk.table.story
        for beat in reading.beats(story, story.depth(node.step.id) or 0):
            if beat.type != PROSE:
                desk.screen.show(beat)


def summary(desk: Desk, words: str) -> None:
    folded = desk.table.story.summary()
    if folded is None:
        raise IllegalAnswer("There is no summary yet: your partner still has every word.")
    if not words:
        desk.paper.say(folded.text, first="  ")
        desk.paper.say("/summary edit corrects it.", "dim")
        return
    text = _rewritten(desk, folded.text) if words.casefold() == "edit" else words
    if text in ("", folded.text):
        desk.paper.say("Nothing was changed.")
        return
    with _shown_if_refused(desk, text):
        controls.correct_summary(desk.table, text)
    desk.paper.say("The summary is corrected.")


def fact(desk: Desk, words: str) -> None:
    verb, rest = _verb(words)
    facts = [pinned.text for pinned in desk.table.story.facts()]
    if verb == "add":
        controls.pin(desk.table, rest)
        desk.paper.say("Pinned. Your partner will always have it in mind.")
    elif verb == "remove":
        desk.paper.say(f"Unpinned: {controls.unpin(desk.table, _among(facts, rest, 'fact'))}")
    else:
        _numbered(desk, facts, "/fact TEXT pins a fact, and /fact remove N unpins one.")


def limit(desk: Desk, words: str) -> None:
    verb, rest = _verb(words)
    table, own = desk.table, desk.table.story.notes.limits
    if verb == "add":
        controls.keep_out(table, rest)
        desk.paper.say("That will be kept out of this story.")
    elif verb == "remove":
        subject = own[_among(own, rest, "limit") - 1]
        controls.keep_out(table, subject, allow=True)
        desk.paper.say(f"Allowed again: {subject}")
    else:
        for subject in table.story.header.setting.limits:
            desk.paper.say(f"{subject} (from the setting)", first="  • ")
        for subject in table.keep_out:
            desk.paper.say(f"{subject} (from your settings)", first="  • ")
        _numbered(desk, own, "/limit SUBJECT keeps it out, and /limit remove N allows it again.")


def out_of_character(desk: Desk, words: str) -> None:
    if reply := controls.out_of_character(desk.table, words):
        desk.paper.say("Your partner, outside the story", "magenta")
        desk.paper.say(reply, first="  ")
    else:
        desk.paper.say("Noted, outside the story.")


@contextlib.contextmanager
def _shown_if_refused(desk: Desk, text: str) -> Iterator[None]:
    """Words written in an editor have never been on the screen, and would be lost."""
    try:
        yield
    except DuetError:
        desk.paper.say("These words were not saved:", "yellow")
        desk.paper.say(text, first="  ")
        raise


def _rewritten(desk: Desk, text: str) -> str:
    if not desk.paper.at_terminal:
        raise IllegalAnswer("Without a terminal, give the new words on the same line.")
    if program := os.environ.get("VISUAL") or os.environ.get("EDITOR"):
        with echoing(True, desk.paper.smart):
            return editor.edited(program, text).strip()
    how = "Change the words, then press Enter." if desk.paper.smart else "Type the new words."
    desk.paper.say(how, "bold")
    return desk.keyboard.read(Prompt("leave it as it was", text)).strip()


def _voice(node: Node) -> str:
    passage = ask_of(node).passage
    return passage.voice if passage else ""


def _numbered(desk: Desk, lines: Iterable[str], how: str) -> None:
    number = 0
    for number, line in enumerate(lines, 1):
        desk.paper.say(line, first=f"{number:>3} ")
    desk.paper.say(how if number else f"You have none yet. {how}", "dim")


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
