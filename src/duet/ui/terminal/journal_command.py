"""`/journal`: reading it, and correcting it."""

from duet.core.errors import IllegalAnswer
from duet.core.journal import SECTIONS
from duet.core.text import gist
from duet.session import journal as controls
from duet.story import past
from duet.story.journal import journal_of
from duet.ui.terminal.lists import place
from duet.ui.terminal.terminal import Terminal

_RECAPPED = 4
_HOW = "/journal N TEXT corrects an entry, and /journal remove N strikes it out."


def journal(terminal: Terminal, words: str) -> None:
    first, _, rest = words.strip().partition(" ")
    if first.casefold() in ("", "list", "show"):
        return _write_up_and_show(terminal)
    if first.casefold() == "evening":
        return _show_evening(terminal, rest.strip())
    number, text = (rest.strip(), "") if first.casefold() == "remove" else (first, rest.strip())
    if number == first and not (text and number.rstrip(":").isdecimal()):
        raise IllegalAnswer(_HOW)
    entries = journal_of(terminal.session.story).entries
    entry = entries[place(number.rstrip(":"), len(entries), "journal entry") - 1]
    controls.correct(terminal.session, entry, text)
    return terminal.output.say(f"{'Corrected' if text else 'Struck out'}: {entry.name}")


def _write_up_and_show(terminal: Terminal) -> None:
    try:
        if controls.is_behind(terminal.session):
            controls.write_up(terminal.session)
    finally:
        _show(terminal)


def _show(terminal: Terminal) -> None:
    kept, output, section = journal_of(terminal.session.story), terminal.output, ""
    if evenings := past.earlier(terminal.session.story):
        output.say("Earlier evenings (/journal evening N has more)", "bold")
        for number, each in enumerate(evenings, 1):
            recent = number > len(evenings) - _RECAPPED
            line = f"“{each.title}”. {gist(each.recap or each.epilogue, 130) * recent}"
            output.say(line, first=f"  Evening {number}: ", rest="    ")
    if kept.present:
        output.say(f"Here now: {kept.present}", rest="  ")
    for number, entry in enumerate(kept.entries, 1):
        if section != (section := SECTIONS[entry.kind]):
            output.say(section, "bold")
        output.say(entry.line, first=f"{number:>3} ")
    if kept.entries:
        output.say(_HOW, "dim")
    else:
        output.say("The journal is empty so far. It keeps people, places, things and clues.")


def _show_evening(terminal: Terminal, number: str) -> None:
    evenings, output, section = past.earlier(terminal.session.story), terminal.output, ""
    if not evenings:
        raise IllegalAnswer("This story is not a sequel, so it has no earlier evenings.")
    evening = evenings[place(number or str(len(evenings)), len(evenings), "evening") - 1]
    output.say(evening.title, "bold")
    output.say(evening.recap)
    for entry in past.entries_of(evening):
        if section != (section := SECTIONS[entry.kind]):
            output.say(section, "bold")
        output.say(entry.line, first="  ", rest="    ")
    if evening.epilogue:
        output.say("How it ended", "bold")
        output.say(evening.epilogue, first="  ", rest="  ")
