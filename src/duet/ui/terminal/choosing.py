"""The questions before a story: which one, and who the partner is."""

import contextlib
import getpass
from collections.abc import Callable, Sequence
from dataclasses import replace

from duet.core.errors import DuetError, IllegalAnswer
from duet.core.text import normal
from duet.games.registry import GAMES
from duet.llm.types import KeyRefused
from duet.session import setup, shelf
from duet.session.checkup import Unsuited
from duet.session.faults import in_a_terminal
from duet.session.opening import Opening
from duet.session.plan import Plan
from duet.session.setup import Picked, Way
from duet.story import library
from duet.ui.terminal.input_request import InputRequest
from duet.ui.terminal.interrupts import Leave
from duet.ui.terminal.keyboard import ARROW
from duet.ui.terminal.terminal import Terminal

_MOST_LISTED = 15


def story(terminal: Terminal) -> Plan:
    output, covers = terminal.output, shelf.covers(library.entries())
    _heading(terminal, "Which story shall we tell?")
    for game in GAMES.values():
        output.say(f"{game.title}. {game.blurb}", "dim")
        for number, cover in enumerate(covers, 1):
            if cover.game == game.id:
                notes = " · ".join(filter(None, (cover.length, "played" * cover.played)))
                _entry(terminal, number, cover.title, cover.line, notes)
    output.say("Type a number, or a story of your own in a line.", "bold")
    titles = [cover.title for cover in covers]
    picked = _pick(terminal, titles, covers.index(shelf.suggested(covers)), _is_a_premise)
    if isinstance(picked, int):
        return Plan(game=covers[picked].game, scenario=covers[picked].name)
    games = list(GAMES.values())
    _heading(terminal, "What kind of game is it?")
    for number, game in enumerate(games, 1):
        _entry(terminal, number, game.title, game.blurb)
    return Plan(game=games[int(_pick(terminal, [g.title for g in games]))].id, premise=picked)


def _is_a_premise(typed: str) -> bool:
    """One word is more likely a slip, or a call for help. Some scripts have no spaces."""
    return not typed.startswith("/") and (" " in typed or len(typed.encode()) > 2 * len(typed))


def partner(terminal: Terminal) -> None:
    """Asks until one works, and keeps it."""
    output, ways, usual = terminal.output, setup.ways(), 0
    while True:
        _heading(terminal, "Who will be your partner?")
        for number, way in enumerate(ways, 1):
            _entry(terminal, number, way.title, way.expect)
        output.say(ways[0].notice and f"If you choose 1: {ways[0].notice}", "dim")
        usual = int(_pick(terminal, [way.title for way in ways], usual))
        try:
            setup.keep(_working(terminal, ways[usual]), terminal.options)
        except DuetError as error:
            if not output.at_terminal:
                raise
            output.say(in_a_terminal(error), "red")
        else:
            terminal.consent.agree([ways[usual].notice])
            output.say("Your choice is kept. `duet setup` changes it.", "dim")
            return


def agreed_models(terminal: Terminal, opening: Opening) -> bool:
    """Gets the story's models ready, and offers the next one where a built-in one will not do."""
    while True:
        try:
            return terminal.agree_to(opening.models.values())
        except Unsuited as offer:
            terminal.output.gap()
            terminal.output.say(str(offer), "yellow")
            confirm, instead = terminal.keyboard.confirm, offer.instead.title
            if offer.usable and confirm(f"Keep {offer.model.title}? n takes {instead}.", "keep it"):
                continue
            if not (offer.usable or confirm(f"Play with {instead}?", "yes")):
                raise DuetError(
                    "Nothing was played.", how="To choose a partner: duet setup"
                ) from None
            opening.models = terminal.options.taking_the_offer(opening.models, offer)
            offer.model.close()
            for model in opening.models.values():
                opening.callback(model.close)


def _working(terminal: Terminal, way: Way) -> Picked:
    output, picked = terminal.output, Picked(way.id)
    if way.providers:
        picked = replace(picked, provider=_one_of(terminal, "Which one?", way.providers))
    elif way.id == "address":
        _heading(terminal, "What is its address? Such as http://localhost:8080/v1")
        picked = replace(picked, address=_line(terminal, "go back"))
        if not picked.address:
            raise IllegalAnswer("Nothing was changed.")
    else:
        return picked
    while True:
        try:
            if not picked.model:
                picked = replace(picked, model=_model(terminal, picked))
            _check(terminal, picked)
        except KeyRefused as error:
            output.say(str(error), "yellow")
            output.say(
                "Paste the key. It will not show, and only you can read it. Enter goes back."
            )
            if not (key := _secret(terminal)):
                raise IllegalAnswer("Nothing was changed.") from None
            picked = replace(picked, key=key)
        else:
            return picked


def _model(terminal: Terminal, picked: Picked) -> str:
    names = shown = setup.models_at(picked, terminal.options)
    if not names:
        _heading(terminal, "It lists no models. Add one to it, or type the name of one.")
        return _line(terminal, "go back")
    while True:
        _heading(terminal, f"Which model? {setup.CHECKING}")
        for number, name in enumerate(shown[:_MOST_LISTED], 1):
            _entry(terminal, number, name)
        if more := len(shown[_MOST_LISTED:]):
            terminal.output.say(f"And {more} more. Type a part of a name to find one.", "dim")
        typed = _pick(terminal, shown[:_MOST_LISTED], takes=lambda typed: True)
        if isinstance(typed, int):
            return shown[typed]
        shown = [name for name in names if normal(typed) in normal(name)]
        if typed in names or not shown:
            return typed


def _check(terminal: Terminal, picked: Picked) -> None:
    terminal.output.status("Checking…")
    findings = list(setup.check(picked, terminal.options, terminal.view))
    if refused := next((f for f in findings if (f.check, f.verdict) == ("Key", "FAIL")), None):
        raise KeyRefused(refused.detail)
    for each in findings:
        style = {"ok": "dim", "note": "yellow", "FAIL": "red"}[each.verdict]
        terminal.output.say(
            f"{each.detail} {each.how}", style, f"{each.verdict:<5}{each.check:<10}"
        )
    if any(each.verdict == "FAIL" for each in findings):
        raise DuetError("That model is not ready, so nothing was changed.")


def _one_of(terminal: Terminal, question: str, titles: dict[str, str]) -> str:
    _heading(terminal, question)
    for number, title in enumerate(titles.values(), 1):
        _entry(terminal, number, title)
    return list(titles)[int(_pick(terminal, list(titles.values())))]


def _pick(
    terminal: Terminal,
    titles: Sequence[str],
    usual: int = 0,
    takes: Callable[[str], bool] = lambda typed: False,
) -> int | str:
    """The place of a title, given by number or by its words. Or other words, that it `takes`."""
    while typed := _line(terminal, titles[usual]):
        numbers = [str(number) for number in range(1, len(titles) + 1)]
        if (number := normal(typed).rstrip(".)")) in numbers:
            return numbers.index(number)
        named = [at for at, title in enumerate(titles) if normal(typed) in normal(title)]
        is_own = takes(typed) and not number.isdecimal()
        if len(named) == 1 and (not is_own or normal(typed) == normal(titles[named[0]])):
            return named[0]
        if is_own:
            return typed
        terminal.output.say(f"Type a number from 1 to {len(titles)}, or /quit to leave.", "yellow")
    return usual


def _line(terminal: Terminal, default: str) -> str:
    typed = terminal.keyboard.read(InputRequest(default)).strip()
    if typed.casefold() in ("/quit", "/exit", "quit", "q"):
        raise Leave
    return typed


def _secret(terminal: Terminal) -> str:
    with terminal.interrupts.prompting(), contextlib.suppress(EOFError):
        typed = getpass.getpass(ARROW) if terminal.output.at_terminal else input()
        return typed.strip()
    raise Leave


def _heading(terminal: Terminal, question: str) -> None:
    terminal.output.gap()
    terminal.output.say(question, "bold")


def _entry(terminal: Terminal, number: int, title: str, line: str = "", note: str = "") -> None:
    paint = terminal.output.paint
    cells = [paint(title), paint(f"({note})", "dim")] if note else [paint(title)]
    terminal.output.flow(paint(f"{number:>3} ", "bold yellow"), cells, " ")
    terminal.output.say(line, "dim", "    ")
