"""Filling in a prompt: its words, and the directions that it is sent with."""

import re
import tomllib
import traceback
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from duet.core.errors import DuetError
from duet.home import paths
from duet.partner import prompt_files
from duet.partner.directions import Directions
from duet.partner.prompt_files import DIRECTIONS, BrokenTemplate, source_of, text_of

if TYPE_CHECKING:
    from duet.partner.sandbox import Sandbox

_NO_DIRECTIONS = Directions()


@dataclass(frozen=True, slots=True)
class Prompt:
    text: str
    directions: Directions
    name: str = ""
    """Its file's, such as `common/small/idea`."""
    includes: frozenset[str] = frozenset()
    """Every file that went into it."""


@cache
def _sandbox(user_folder: Path) -> "Sandbox":
    from duet.partner.sandbox import Sandbox

    return Sandbox(_tables)


def render(wanted: str, variables: dict[str, Any], size: str = "capable") -> Prompt:
    """`wanted` is `FOLDER/PROMPT`, and `size` is `small` or `capable`."""
    if (name := prompt_files.find(wanted, size)) is None:
        raise LookupError(f"There is no prompt {wanted}")
    sandbox, (folder, _, table) = _sandbox(paths.user_prompts()), wanted.partition("/")
    sandbox.included.set(includes := set[str]())

    def fill(text: str) -> str:
        return sandbox.compiled(text).render(variables) if "{" in text else text

    directions = sandbox.tables(at := f"{folder}/{size}/{DIRECTIONS}").get(table)
    try:
        directions = directions.for_call(variables, fill) if directions else _NO_DIRECTIONS
        at = name
        text = sandbox.get_template(name).render({"words": directions.words} | variables)
    except DuetError:
        raise
    except Exception as error:  # A user's template can raise anything.
        raise _broken(at, error) from error
    text = "\n".join(line.strip() for line in text.strip().split("\n"))
    return Prompt(text, directions, name, frozenset(includes))


def uses(prompt: Prompt, variable: str) -> bool:
    variables_in = _sandbox(paths.user_prompts()).variables_in
    return any(variable in variables_in(name) for name in prompt.includes)


def check_syntax(own: list[str]) -> None:
    """Reads them afresh, so that one that has been mended is used without a restart."""
    _sandbox.cache_clear()
    if not own:
        return
    from jinja2 import TemplateSyntaxError, nodes

    sandbox = _sandbox(paths.user_prompts())
    for name in own:
        if name.endswith(f"/{DIRECTIONS}"):
            sandbox.tables(name)
            continue
        try:
            sandbox.get_template(name)
        except (TemplateSyntaxError, SyntaxError, RecursionError) as error:
            raise _broken(name, error) from error
        for each in sandbox.parse(text_of(name)).find_all(nodes.Name):
            if each.ctx == "store" and each.name in ("words", "temperature"):
                why = f"`{each.name}` is set in {DIRECTIONS}.toml, and not in a prompt"
                raise BrokenTemplate(source_of(name), each.lineno, why)


def _tables(name: str) -> dict[str, Directions]:
    """Our directions for a folder. Each table of the user's takes the place of ours."""
    if (ours := prompt_files.bundled().get(name)) is None:
        return {}
    try:
        own = tomllib.loads(text_of(name))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise BrokenTemplate(source_of(name), None, error) from None
    (folder, size, _), tables = name.split("/"), dict[str, Directions]()
    for table, keys in (tomllib.loads(ours.read_text("utf-8")) | own).items():
        if not (prompt_files.find(f"{folder}/{table}", size) and isinstance(keys, dict)):
            raise bad_direction(name, table, "is not a table with the name of a prompt")
        try:
            directions = Directions.model_validate(keys)
        except ValidationError as error:
            field = Directions.model_fields.get(key := str(error.errors()[0]["loc"][0]))
            why = f"must be {field.description}" if field else "is not a direction"
            raise bad_direction(name, table, f"`{key}` {why}") from None
        if directions.like and directions.like not in tables:
            raise bad_direction(name, table, "`like` must name a table that comes before it")
        tables[table] = tables.get(directions.like, _NO_DIRECTIONS).under(directions)
    return tables


def bad_direction(name: str, table: str, why: str) -> BrokenTemplate:
    text = text_of(name)
    found = re.search(rf"(?m)^\[*{re.escape(table)}\b", text)
    line = text.count("\n", 0, found.start()) + 1 if found else None
    return BrokenTemplate(source_of(name), line, f"[{table}] {why}")


def _broken(name: str, error: Exception) -> BrokenTemplate:
    from jinja2 import TemplateNotFound, TemplateSyntaxError

    if isinstance(error, TemplateSyntaxError):
        line = error.lineno if error.name else None
        return BrokenTemplate(source_of(error.name or name), line, error.message)
    why = f"there is no prompt {error}" if isinstance(error, TemplateNotFound) else error
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if frame.filename.endswith(".md"):
            return BrokenTemplate(Path(frame.filename), frame.lineno, why)
    return BrokenTemplate(source_of(name), None, why)
