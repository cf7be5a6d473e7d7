"""Commands for out of turn: the oracle, free dice, and changes to a call or a scene."""

from duet.core.answer import Filled
from duet.core.ask import Ask, Pick, Text
from duet.core.errors import IllegalAnswer
from duet.session import calls, controls
from duet.ui.terminal import answers, choices
from duet.ui.terminal.terminal import Terminal


def oracle(terminal: Terminal, question: str) -> None:
    terminal.view.show(controls.oracle(terminal.session, question))


def dice(terminal: Terminal, typed: str) -> None:
    terminal.view.show(controls.dice(terminal.session, typed))


def call(terminal: Terminal, words: str) -> None:
    ask = calls.last(terminal.session)
    if ask is None:
        raise IllegalAnswer(calls.NO_CALL)
    picks = [field for field in ask.shown_fields if isinstance(field, Pick)]
    try:
        answer = answers.read_picks(picks, words)
    except answers.NoSuchChoice as refusal:
        terminal.output.say(str(refusal), "yellow")
        answer = {}
    if not answer:
        choices.list_all(terminal.output, picks)
    calls.change(terminal.session, answer or terminal.put(ask))


def gm(terminal: Terminal, words: str) -> None:
    forms = {form.kind: form for form in terminal.session.interventions()}
    if not forms:
        raise IllegalAnswer(
            "That is for a GM, during a scene. To be the GM, begin a story with --gm."
        )
    kind, _, rest = words.partition(" ")
    if form := forms.get(kind.casefold()):
        try:
            answer = _read(form, rest) if rest.strip() else terminal.put(form)
        except answers.NoSuchChoice as refusal:
            terminal.output.say(str(refusal), "yellow")
            answer = terminal.put(form)
        terminal.session.intervene(form.kind, answer)
        return
    for form in forms.values():
        terminal.output.flow(
            f"  {terminal.output.paint(f'/gm {form.kind:<8}', 'yellow')}", [form.question]
        )


def _read(form: Ask, line: str) -> Filled:
    """A whole form on one line: a name if it takes one, and after a comma any choices."""
    first, picks = form.fields[0], [field for field in form.fields if isinstance(field, Pick)]
    if not isinstance(first, Text):
        return answers.read_picks(picks, line)
    name, _, rest = line.partition(",")
    return {first.name: name, **answers.read_picks(picks, rest)}
