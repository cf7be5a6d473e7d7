"""The slash commands: one table serves /help, Tab and the dispatch."""

import difflib
from collections.abc import Callable
from dataclasses import dataclass

from duet.core.errors import IllegalAnswer
from duet.core.text import listed, shorten
from duet.ui.terminal import keeping, looking, revising
from duet.ui.terminal.desk import Desk


@dataclass(frozen=True, slots=True)
class Command:
    name: str
    takes: str
    about: str
    act: Callable[[Desk, str], None]


def _help(desk: Desk, _: str) -> None:
    paper = desk.paper
    for title, group in GROUPS.items():
        paper.say(title, "bold")
        for command in group:
            usage = f"{command.name} {command.takes}"
            paper.flow(f"  {paper.paint(f'{usage:<18}', 'yellow')}", [command.about])
    paper.say(_KEYS if paper.smart else _KEYS.partition(" Tab")[0], "dim")


_KEYS = (
    "Enter takes the default, or hands a passage to your partner. ? lists a question's choices. "
    "Begin a passage with // to write a slash. Tab completes a command, Alt-Enter starts a new "
    "line, and Ctrl-C stops a reply."
)
GROUPS = {
    "Look": (
        Command("/board", "", "The whole board", looking.board),
        Command("/why", "", "The last result, by the rules", looking.why),
        Command("/idea", "", "Three things to try", looking.ideas),
        Command("/recap", "", "The story so far", looking.recap),
        Command("/rules", "", "All the rules", looking.rules),
        Command("/help", "", "This list", _help),
    ),
    "Change": (
        Command("/undo", "", "Go back to your last answer", revising.undo),
        Command("/redo", "", "Go forward again", revising.redo),
        Command("/retell", "[HINT]", "Have the last passage told again", revising.retell),
        Command("/tellings", "[N]", "List its versions, or choose one", revising.tellings),
        Command("/edit", "[N|list]", "Change the last passage, or another", revising.edit),
        Command("/branches", "[N]", "List roads not taken, or take one", revising.roads),
        Command("/veil", "[SUBJECT]", "Withdraw the last passage for good", revising.veil),
    ),
    "Steer": (
        Command("/ooc", "TEXT", "Talk to your partner out of character", revising.out_of_character),
        Command("/fact", "[TEXT]", "Pin a fact, or list them", revising.fact),
        Command("/limit", "[SUBJECT]", "Keep a subject out, or list them", revising.limit),
        Command("/summary", "[edit]", "Read or correct your partner's notes", revising.summary),
        Command("/model", "[SPEC]", "See who is playing, or switch", keeping.model),
    ),
    "Keep": (
        Command("/export", "[FORMAT]", "Save as md, html, epub or json", keeping.export),
        Command("/rename", "TITLE", "Give the story a title", keeping.rename),
        Command("/cost", "", "Calls, tokens and money", looking.cost),
        Command("/end", "", "Bring the story to its ending", keeping.end),
        Command("/quit", "", "Save and leave", keeping.leave),
    ),
}
COMMANDS = {command.name: command for group in GROUPS.values() for command in group}
_OTHER_NAMES = {
    "/": "/help",
    "/?": "/help",
    "/q": "/quit",
    "/exit": "/quit",
    "/retry": "/retell",
    "/facts": "/fact",
    "/limits": "/limit",
    "/ideas": "/idea",
}


def menu() -> dict[str, str]:
    return {name: command.about for name, command in COMMANDS.items()}


def run(desk: Desk, line: str) -> None:
    name, *words = line.split(maxsplit=1)
    name = _OTHER_NAMES.get(name.casefold(), name.casefold())
    if command := COMMANDS.get(name):
        command.act(desk, "".join(words))
        return
    near = [known for known in COMMANDS if known.startswith(name)]
    near = near or difflib.get_close_matches(name[:20], COMMANDS, 1, 0.7)
    guess = f"Did you mean {listed(near, 'or')}?" if near else "/help lists the commands."
    raise IllegalAnswer(
        f"{shorten(name, 30)} does nothing at this question. {guess} "
        "To begin a passage with a slash, type two."
    )
