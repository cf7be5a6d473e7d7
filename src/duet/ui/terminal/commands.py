"""The slash commands: one table serves /help, Tab and the dispatch."""

import difflib
from collections.abc import Callable
from dataclasses import dataclass

from duet.core.errors import IllegalAnswer
from duet.core.text import listed, shorten
from duet.ui.terminal import edit_commands, file_commands, show_commands, table_commands
from duet.ui.terminal.terminal import Terminal


@dataclass(frozen=True, slots=True)
class Command:
    name: str
    takes: str
    about: str
    act: Callable[[Terminal, str], None]


def _help(terminal: Terminal, _: str) -> None:
    output = terminal.output
    for title, group in GROUPS.items():
        output.say(title, "bold")
        for command in group:
            usage = f"{command.name} {command.takes}"
            output.flow(f"  {output.paint(f'{usage:<18}', 'yellow')}", [command.about])
    output.say(_KEYS if output.smart else _KEYS.partition(" Tab")[0], "dim")


_KEYS = (
    "Enter takes the default, or hands a passage to your partner. ? lists a question's choices. "
    "Begin a passage with // to write a slash. Tab completes a command, Alt-Enter starts a new "
    "line, and Ctrl-C stops a reply."
)
GROUPS = {
    "Look": (
        Command("/board", "", "The whole board", show_commands.board),
        Command("/why", "", "The last result, by the rules", show_commands.why),
        Command("/idea", "", "Three things to try", show_commands.ideas),
        Command("/recap", "", "The story so far", show_commands.recap),
        Command("/journal", "", "People, clues, promises and gear", show_commands.journal),
        Command("/rules", "", "All the rules", show_commands.rules),
        Command("/help", "", "This list", _help),
    ),
    "Change": (
        Command("/undo", "", "Go back to your last answer", edit_commands.undo),
        Command("/redo", "", "Go forward again", edit_commands.redo),
        Command("/retell", "[HINT]", "Have the last passage told again", edit_commands.retell),
        Command("/tellings", "[N]", "List its versions, or choose one", edit_commands.tellings),
        Command("/edit", "[N|list]", "Change the last passage, or another", edit_commands.edit),
        Command("/branches", "[N]", "List roads not taken, or take one", edit_commands.branch),
        Command("/veil", "[SUBJECT]", "Withdraw the last passage for good", edit_commands.veil),
    ),
    "Steer": (
        Command(
            "/ooc", "TEXT", "Talk to your partner out of character", edit_commands.out_of_character
        ),
        Command("/fact", "[TEXT]", "Pin a fact, or list them", edit_commands.fact),
        Command("/limit", "[SUBJECT]", "Keep a subject out, or list them", edit_commands.limit),
        Command(
            "/summary", "[edit]", "Read or correct your partner's notes", edit_commands.summary
        ),
        Command("/model", "[SPEC]", "See who is playing, or switch", file_commands.model),
    ),
    "Play": (
        Command("/oracle", "QUESTION", "A yes or a no, from one die", table_commands.oracle),
        Command("/dice", "2d6", "A roll outside the rules", table_commands.dice),
        Command("/gm", "[WHAT]", "As the GM, change the scene", table_commands.gm),
    ),
    "Keep": (
        Command("/export", "[FORMAT]", "Save as md, html, epub, pdf or json", file_commands.export),
        Command("/scenario", "[FILE]", "Save the scenario, to share", file_commands.scenario),
        Command("/rename", "TITLE", "Give the story a title", file_commands.rename),
        Command("/cost", "", "Calls, tokens and money", show_commands.cost),
        Command("/end", "", "Bring the story to its ending", file_commands.end),
        Command("/quit", "", "Save and leave", file_commands.leave),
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


def run(terminal: Terminal, line: str) -> None:
    name, *words = line.split(maxsplit=1)
    name = _OTHER_NAMES.get(name.casefold(), name.casefold())
    if command := COMMANDS.get(name):
        command.act(terminal, "".join(words))
        return
    near = [known for known in COMMANDS if known.startswith(name)]
    near = near or difflib.get_close_matches(name[:20], COMMANDS, 1, 0.7)
    guess = f"Did you mean {listed(near, 'or')}?" if near else "/help lists the commands."
    raise IllegalAnswer(
        f"{shorten(name, 30)} does nothing at this question. {guess} "
        "To begin a passage with a slash, type two."
    )
