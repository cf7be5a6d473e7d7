"""What a template may `set`, and the faults that show only once it has been rendered."""

import re
from collections.abc import Callable
from typing import Any

from duet.core.ask import Ask
from duet.core.errors import IllegalAnswer
from duet.llm.types import Message, Model
from duet.partner import templates
from duet.partner.forms import form_for
from duet.partner.templates import BrokenTemplate, Prompt


def _is_words(value: Any) -> bool:
    return isinstance(value, list | tuple) and all(
        isinstance(each, str) and each.strip() for each in value
    )


def _is_menu(value: Any) -> bool:
    return (
        isinstance(value, dict)
        and _is_words(list(value))
        and all(isinstance(fields, dict) for fields in value.values())
    )


def _is_examples(value: Any) -> bool:
    return isinstance(value, dict) and _is_words([*value, *value.values()])


_SETTINGS: dict[str, tuple[Callable[[Any], bool], str]] = {
    "words": (lambda n: type(n) is int and 1 <= n <= 2000, "a whole number from 1 to 2000"),
    "most_words": (lambda n: type(n) is int and 1 <= n <= 40, "a whole number from 1 to 40"),
    "temperature": (lambda n: type(n) in (int, float) and 0 <= n <= 2, "a number from 0 to 2"),
    "shape": (_is_words, 'a list of sentence openings, such as ["The|A", "It?"]'),
    "avoid": (_is_words, 'a list of words, such as ["suddenly", "feels"]'),
    "blanks": (_is_words, 'a list of labels, such as ["Harm:"]'),
    "menu": (_is_menu, 'a table of answers, such as {"fight": {"attribute": "physical"}}'),
    "examples": (_is_examples, 'a table of answers by example, such as {"I run.": "Athletics"}'),
    "apart": (lambda text: isinstance(text, str), "text"),
}


def check(name: str, prompt: Prompt, ask: Ask | None, model: Model) -> None:
    """Raise BrokenTemplate if this is the user's own prompt, and could not be used."""
    path = templates.source_of(name)
    if path.is_relative_to(templates.bundled_folder()):
        return
    for setting, (is_valid, wanted) in _SETTINGS.items():
        if setting in prompt.settings and not is_valid(prompt.settings[setting]):
            raise _bad_setting(name, setting, f"must be {wanted}")
    if model.count([Message("user", prompt.text)]) > model.context() // 2:
        raise BrokenTemplate(path, None, "it fills more than half of the model's context")
    asks = ask is not None and name.endswith(f"/{ask.kind}")
    if not prompt.text and (asks or name.endswith("/system")):
        raise BrokenTemplate(path, None, "it gives no text")
    if ask and asks and model.abilities.grammar and not ask.passage:
        _check_form(name, prompt, ask)


def _check_form(name: str, prompt: Prompt, ask: Ask) -> None:
    """Every reply that a small model's grammar allows has to fit the question."""
    menu, labels = prompt.settings.get("menu"), prompt.settings.get("blanks")
    form, fields = form_for(ask, prompt, True, False), {field.name for field in ask.fields}
    try:
        for word, sets in (menu or {}).items():
            if unknown := sets.keys() - fields:
                raise IllegalAnswer(f"There is no field {unknown.pop()!r}.")
            ask.check(form.read(word))
        if labels and not menu:
            ask.check(form.read("\n".join(f"{label} sample" for label in labels)))
    except IllegalAnswer as fault:
        why = f"does not fit the question. {fault}"
        raise _bad_setting(name, "menu" if menu else "blanks", why) from fault


def _bad_setting(name: str, setting: str, why: str) -> BrokenTemplate:
    text = templates.text_of(name)
    found = re.search(rf"\bset\s+{setting}\b", text)
    line = text.count("\n", 0, found.start()) + 1 if found else None
    return BrokenTemplate(templates.source_of(name), line, f"`{setting}` {why}")
