"""Numbered lists, and the numbers that a player types to pick from them."""

from collections.abc import Iterable

from duet.core.errors import IllegalAnswer
from duet.ui.terminal.terminal import Terminal


def numbered(terminal: Terminal, lines: Iterable[str], how: str) -> None:
    number = 0
    for number, line in enumerate(lines, 1):
        terminal.output.say(line, first=f"{number:>3} ")
    terminal.output.say(how if number else f"You have none yet. {how}", "dim")


def place(number: str, count: int, what: str) -> int:
    if number.isdecimal() and len(number) < 9 and 1 <= int(number) <= count:
        return int(number)
    if not count:
        raise IllegalAnswer(f"There is no {what} yet.")
    raise IllegalAnswer(f"Give the number of a {what}, from 1 to {count}.")
