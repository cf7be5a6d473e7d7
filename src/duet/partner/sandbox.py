"""Jinja, as prompts use it. It is slow to import, so it waits for the first prompt."""

from collections.abc import Callable
from contextvars import ContextVar
from functools import cache
from typing import Any

from jinja2 import FunctionLoader, StrictUndefined, Template, nodes
from jinja2.sandbox import ImmutableSandboxedEnvironment

from duet.core import sentences
from duet.core.text import listed
from duet.partner import prompt_files
from duet.partner.directions import Directions
from duet.partner.prompt_files import source_of, text_of


class Sandbox(ImmutableSandboxedEnvironment):
    """It keeps all that it has read."""

    included = ContextVar[set[str]]("included")

    def __init__(self, tables: Callable[[str], dict[str, Directions]]) -> None:
        loader = FunctionLoader(_load)
        super().__init__(
            loader=loader, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
        )
        self.filters |= {"listed": listed, "sentence": _sentence, "latest": _latest}
        self.compiled, self.tables = cache(self.from_string), cache(tables)
        self.variables_in = cache(self._variables_in)

    def get_template(self, name: Any, *args: Any, **kwargs: Any) -> Template:
        """Jinja calls this for each include that it reaches."""
        self.included.get(set()).add(name)
        return super().get_template(name, *args, **kwargs)

    def _variables_in(self, name: str) -> set[str]:
        return {each.name for each in self.parse(text_of(name)).find_all(nodes.Name)}


def _load(name: str) -> tuple[str, str, None] | None:
    return (text_of(name), str(source_of(name)), None) if name in prompt_files.bundled() else None


def _latest(entry: str, limit: int) -> str:
    """A journal entry grows at its end, so a long one loses sentences from its middle."""
    name, colon, text = entry.partition(": ")
    kept = sentences.split(text)
    while len(kept) > 2 and len(name) + len("".join(kept)) > limit:
        del kept[1]
    return name + colon + "".join(kept).strip()


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:] + ("." if text[-1:].isalnum() else "")
