"""The faults of a template that show only once it has been rendered."""

from duet.core.ask import Ask
from duet.core.errors import IllegalAnswer
from duet.llm.types import Message, Model
from duet.partner import prompt_files, templates
from duet.partner.forms import form_for
from duet.partner.prompt_files import DIRECTIONS, BrokenTemplate
from duet.partner.templates import Prompt


def check(prompt: Prompt, ask: Ask | None, model: Model) -> None:
    """Raise BrokenTemplate if this is the user's own prompt, and could not be used."""
    name, path = prompt.name, prompt_files.source_of(prompt.name)
    asks = ask is not None and name.endswith(f"/{ask.kind}")
    if ask and asks and model.abilities.grammar and not ask.passage:
        _check_form(f"{name.partition('/')[0]}/small/{DIRECTIONS}", prompt, ask)
    if path == prompt_files.bundled()[name]:
        return
    if model.count([Message("user", prompt.text)]) > model.context() // 2:
        raise BrokenTemplate(path, None, "it fills more than half of the model's context")
    if not prompt.text and (asks or name.endswith("/system")):
        raise BrokenTemplate(path, None, "it gives no text")


def _check_form(name: str, prompt: Prompt, ask: Ask) -> None:
    """Every reply that a small model's grammar allows has to fit the question."""
    menu, labels = prompt.directions.menu, prompt.directions.lines
    form, fields = form_for(ask, prompt, True, False), {field.name for field in ask.fields}
    try:
        for word, sets in menu.items():
            if unknown := sets.keys() - fields:
                raise IllegalAnswer(f"There is no field {unknown.pop()!r}.")
            ask.check(form.read(word))
        if labels and not menu:
            ask.check(form.read("\n".join(f"{label} sample" for label in labels)))
    except IllegalAnswer as fault:
        why = f"`{'menu' if menu else 'lines'}` does not fit the question. {fault}"
        raise templates.bad_direction(name, ask.kind, why) from fault
