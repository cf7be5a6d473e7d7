"""The prompt templates: ours, each of which the user's own copy overrides."""

import re
import traceback
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import FunctionLoader, StrictUndefined, TemplateNotFound, TemplateSyntaxError
from jinja2.environment import TemplateModule
from jinja2.sandbox import ImmutableSandboxedEnvironment
from pydantic import ValidationError

from duet.core.errors import DuetError
from duet.core.text import listed, mentions
from duet.games.registry import GAMES
from duet.home import paths
from duet.home.textfile import read_text
from duet.partner.directions import Directions

_LARGEST = 200_000
_MATERIAL = re.compile(r"common/material|[{][{%][^}]*\b(notes|follows)\b")
_included = ContextVar[set[str]]("included")


class BrokenTemplate(DuetError):
    def __init__(self, path: Path, line: int | None, why: object) -> None:
        where = f"{path}, line {line}" if line else path
        super().__init__(
            f"The prompt {where} is broken: {str(why).rstrip('.')}. "
            "Fix it, or delete the file to use Duet's own."
        )


@dataclass(frozen=True, slots=True)
class Prompt:
    text: str
    directions: Directions
    includes: frozenset[str] = frozenset()


class _Sandbox(ImmutableSandboxedEnvironment):
    def join_path(self, template: str, parent: str) -> str:
        """Jinja calls this for each include that it reaches."""
        _included.get().add(template)
        return template


def _folders() -> dict[str, Path]:
    package = Path(__file__).parents[1]
    ours = package / "prompts" if (package / "prompts").is_dir() else package.parents[1] / "prompts"
    return {"common": ours / "common"} | {g.id: g.prompts or ours / g.id for g in GAMES.values()}


@cache
def bundled(name: str) -> Path:
    folder, _, file = name.partition("/")
    retired = _folders()[folder] / "released" / f"{file}.md"
    return retired if retired.exists() else _folders()[folder] / f"{file}.md"


def _retired() -> list[str]:
    """Prompts that only users' copies of earlier ones still import."""
    folders = _folders().items()
    return [
        f"{name}/{path.stem}" for name, folder in folders for path in folder.glob("released/*.md")
    ]


def ignores_material(name: str) -> bool:
    """True of a user's own prompt with no place for material. The model then tells it all."""
    own = source_of(name) != bundled(name)
    return own and (text := text_of(name)) != _read(bundled(name)) and not _MATERIAL.search(text)


def names() -> list[str]:
    folders = _folders().items()
    return sorted(f"{name}/{path.stem}" for name, folder in folders for path in folder.glob("*.md"))


def overridden() -> list[str]:
    return [
        name for name in (*names(), *_retired()) if (paths.user_prompts() / f"{name}.md").is_file()
    ]


def changed() -> list[str]:
    """The user's own that differ from ours."""
    return [name for name in overridden() if text_of(name) != _read(bundled(name))]


def text_of(name: str) -> str:
    return _read(source_of(name))


def _read(path: Path) -> str:
    # An unseen space after a tag would keep Jinja from dropping that line.
    return "\n".join(line.rstrip() for line in read_text(path, _LARGEST).split("\n"))


def source_of(name: str) -> Path:
    own = paths.user_prompts() / f"{name}.md"
    return own if own.is_file() else bundled(name)


def render(name: str, variables: dict[str, Any]) -> Prompt:
    _included.set(includes := set[str]())
    try:
        module = _run(name, variables)
    except DuetError:
        raise
    except Exception as error:  # A user's template can raise anything.
        raise _broken(name, error) from error
    text = "\n".join(line.strip() for line in str(module).strip().split("\n"))
    try:
        return Prompt(text, Directions.model_validate(vars(module)), frozenset(includes))
    except ValidationError as error:
        field = str(error.errors()[0]["loc"][0])
        why = f"must be {Directions.model_fields[field].description}"
        raise bad_direction(name, field, why) from None


def bad_direction(name: str, field: str, why: str) -> BrokenTemplate:
    text = text_of(name)
    found = re.search(rf"\bset\s+{field}\b", text)
    line = text.count("\n", 0, found.start()) + 1 if found else None
    return BrokenTemplate(source_of(name), line, f"`{field}` {why}")


def _run(name: str, variables: dict[str, Any]) -> TemplateModule:
    environment = _environment(paths.user_prompts())
    try:
        return environment.get_template(name).make_module(variables)
    except Exception:
        environment.handle_exception()  # Raises it again, with the template's own line numbers.


def check_syntax(own: list[str]) -> None:
    """Reads them afresh, so that one that has been mended is used without a restart."""
    _environment.cache_clear()
    for name in own:
        try:
            _environment(paths.user_prompts()).get_template(name)
        except (TemplateSyntaxError, SyntaxError, RecursionError) as error:
            raise _broken(name, error) from error


def _broken(name: str, error: Exception) -> BrokenTemplate:
    if isinstance(error, TemplateSyntaxError):
        return BrokenTemplate(source_of(error.name or name), error.lineno, error.message)
    why = f"there is no prompt {error}" if isinstance(error, TemplateNotFound) else error
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if frame.filename.endswith(".md"):
            return BrokenTemplate(Path(frame.filename), frame.lineno, why)
    return BrokenTemplate(source_of(name), None, why)


def _load(name: str) -> tuple[str, str, None] | None:
    if name not in names() and name not in _retired():
        return None
    return text_of(name), str(source_of(name)), None


@cache
def _environment(user_folder: Path) -> ImmutableSandboxedEnvironment:
    """One for each home, as it keeps what it has compiled."""
    environment = _Sandbox(
        loader=FunctionLoader(_load),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["listed"] = listed
    environment.filters["sentence"] = _sentence
    environment.filters["mentions"] = mentions
    environment.filters["some"] = _some
    environment.filters["opening"] = _opening
    return environment


def _some(options: str, turn: int, count: int = 2) -> str:
    """A few of the `|`-joined options: others each turn, or a model would keep to its favourite."""
    each = options.split("|")
    return "|".join(each[(turn * count + step) % len(each)] for step in range(count))


def _opening(name: str) -> str:
    """A name as the start of a sentence in a `shape`, where some marks have a meaning."""
    plain = " ".join(re.sub('[|"…]', " ", name).split()).rstrip(".?")
    return plain[:1].upper() + plain[1:]


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:] + ("." if text[-1:].isalnum() else "")
