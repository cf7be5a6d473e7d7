"""Commands that steer the partner: remarks, facts, limits and length."""

from duet.core.errors import Cancelled
from duet.core.text import listed, normal
from duet.home.settings import LENGTHS
from duet.llm.types import ModelError
from duet.session import controls
from duet.ui.terminal.lists import numbered, place
from duet.ui.terminal.terminal import Terminal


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
        numbered(terminal, facts, "/fact TEXT pins a fact, and /fact remove N unpins one.")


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
        numbered(terminal, own, "/limit SUBJECT keeps it out, and /limit remove N allows it again.")


def out_of_character(terminal: Terminal, words: str) -> None:
    try:
        reply = controls.out_of_character(terminal.session, words)
    except (ModelError, Cancelled):
        terminal.output.say("Your question is kept, though it has no answer.")
        raise
    show_reply(terminal, reply)


def show_reply(terminal: Terminal, reply: str) -> None:
    if reply:
        terminal.output.say("Your partner, outside the story", "magenta")
        terminal.output.say(reply, first="  ")
    else:
        terminal.output.say("Noted, outside the story.")


def length(terminal: Terminal, wanted: str) -> None:
    if wanted:
        controls.length(terminal.session, wanted)
    now = terminal.session.story.notes.length or "match"
    how = "about as long as yours" if now == "match" else now
    terminal.output.say(f"Your partner's passages are {how}.")
    if not wanted:
        terminal.output.say(f"/length takes {listed(LENGTHS, 'or')}.", "dim")


def _verb(words: str) -> tuple[str, str]:
    first, _, rest = words.partition(" ")
    if normal(words) in ("", "list", "show"):
        return "list", ""
    verb = normal(first)
    return (verb, rest.strip()) if verb in ("add", "remove") else ("add", words)


def _among(texts: list[str], wanted: str, what: str) -> int:
    """The place, from 1, of an entry given by its number or its words."""
    places = {normal(text): place for place, text in enumerate(texts, 1)}
    return places.get(normal(wanted)) or place(wanted, len(texts), what)
