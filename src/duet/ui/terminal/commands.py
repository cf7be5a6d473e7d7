"""The slash commands: one table serves /help, Tab and the dispatch."""

import difflib
from collections.abc import Callable
from dataclasses import dataclass

from duet.core.errors import IllegalAnswer
from duet.core.text import listed, shorten
from duet.story import free_rolls
from duet.ui.terminal import (
    edit_commands,
    file_commands,
    journal_command,
    show_commands,
    steer_commands,
    table_commands,
)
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
            output.flow(f"  {output.paint(f'{usage:<21}', 'yellow')}", [command.about])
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
        Command("/journal", "[N TEXT]", "What you know, or correct it", journal_command.journal),
        Command("/rules", "", "All the rules", show_commands.rules),
        Command("/help", "", "This list", _help),
    ),
    "Change": (
        Command("/undo", "", "Take back what you did last", edit_commands.undo),
        Command("/call", "[CHANGE]", "Change the GM's last call", table_commands.call),
        Command("/redo", "", "Go forward again", edit_commands.redo),
        Command("/retell", "[N:] [HINT]", "Have a passage told again", edit_commands.retell),
        Command("/more", "", "Have your partner go on", edit_commands.more),
        Command("/tellings", "[N]", "List its versions, or choose one", edit_commands.tellings),
        Command("/edit", "[N|list]", "Change the last passage, or another", edit_commands.edit),
        Command("/branches", "[N]", "List roads not taken, or take one", edit_commands.branch),
        Command("/veil", "[N:] [SUBJECT]", "Withdraw a passage for good", edit_commands.veil),
    ),
    "Steer": (
        Command(
            "/ooc", "TEXT", "Talk to your partner out of character", steer_commands.out_of_character
        ),
        Command("/fact", "[TEXT]", "Pin a fact, or list them", steer_commands.fact),
        Command("/limit", "[SUBJECT]", "Keep a subject out, or list them", steer_commands.limit),
        Command(
            "/summary", "[edit]", "Read or correct your partner's notes", edit_commands.summary
        ),
        Command("/length", "[HOW]", "short, medium, long or match", steer_commands.length),
        Command("/model", "[SPEC]", "See who is playing, or switch", file_commands.model),
    ),
    "Play": (
        Command("/oracle", "QUESTION", "A yes or a no, from one die", table_commands.oracle),
        Command("/dice", "2d6", "A roll outside the rules", table_commands.dice),
        Command("/gm", "[WHAT]", "As the GM, change the scene", table_commands.gm),
    ),
    "Keep": (
        Command(
            "/export",
            "[FORMAT]",
            "Save as md, html, epub, pdf, json or retold",
            file_commands.export,
        ),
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
    "/continue": "/more",
}
_INSTEAD = {
    "regenerate regen swipe reroll again": "/retell has the last passage told again.",
    "save": "Every step is saved as it happens. /export writes a copy.",
    "say do me act story": "Just type what your character does or says, with no slash.",
    "inventory inv i stats sheet status look": "/board shows the table, and /journal the rest.",
    "back erase delete del": "/undo takes back what you did last, and /veil withdraws a passage.",
    "x xcard x-card": "/veil withdraws the last passage, and asks no reason.",
    "remember memory pin note": "/fact TEXT pins something for your partner to remember.",
    "impersonate skip pass": "Enter alone hands the passage to your partner.",
    "new restart load": "/quit leaves. Then `duet play` begins a story, and `duet list` has yours.",
    "roll r": "The game's own dice come when they are due. For any others, type /dice 2d6.",
}
"""What is typed in other games and apps."""


def menu() -> dict[str, str]:
    return {name: command.about for name, command in COMMANDS.items()}


def run(terminal: Terminal, line: str) -> None:
    name, *words = line.split(maxsplit=1)
    name = _OTHER_NAMES.get(name.casefold(), name.casefold())
    if name not in COMMANDS:
        raise IllegalAnswer(_instead(name, "".join(words)))
    COMMANDS[name].act(terminal, "".join(words))


def _instead(name: str, words: str) -> str:
    typed = words if name in ("/roll", "/r") else name[1:] + words
    if free_rolls.names_dice(typed):
        return f"To roll dice outside the rules, type /dice {shorten(typed, 20)}"
    near = [known for known in COMMANDS if known.startswith(name)]
    near = near or difflib.get_close_matches(name[:20], COMMANDS, 1, 0.7)
    guess = f"Did you mean {listed(near, 'or')}?" if near else "/help lists the commands."
    advice = (text for names, text in _INSTEAD.items() if name[1:] in names.split())
    slash = f"{guess} To begin a passage with a slash, type two."
    return f"{shorten(name, 30)} does nothing at this question. {next(advice, slash)}"
