"""Reads a parsed file as a model, however its writer spelt it, and says where it is wrong."""

import difflib
import re
import unicodedata
from functools import cache
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from duet.core.errors import DuetError
from duet.core.scenario import FILE, Also, Part, Prose
from duet.core.text import folded, listed, one_line, printable, shorten

P = TypeVar("P", bound=Part)
_INVISIBLE = re.compile("[\ufeff\u200b]")
_MUST_BE = {
    "string_type": "text. Put its words between quotation marks",
    "bool_parsing": "true or false. Write one of those",
    "int_parsing": "a whole number, such as 50",
    "int_type": "a whole number, such as 50",
    "bool_type": "true or false. Write one of those",
}
_folded = cache(folded)


def read(
    model: type[P], document: dict[str, object], source: str, quietly: bool = False
) -> tuple[P, list[str]]:
    """The model, and unless `quietly` a sentence for each field that was not used."""
    notes: list[str] = []
    if quietly:
        document = {key: v for key, v in document.items() if _folded(key) in spellings(model)}
    try:
        return model.model_validate(_tidy(document, model, source, notes), context=FILE), notes
    except ValidationError as error:
        raise DuetError(_in_words(error.errors()[0], model, source)) from None


def given(document: dict[str, object], *names: str) -> object:
    """The value of the first of these fields that has one, in any letter case."""
    values = {_folded(key): value for key, value in document.items() if value not in (None, "")}
    return next((values[key] for key in map(_folded, names) if key in values), None)


def has(document: dict[str, object], *names: str) -> bool:
    """Whether any of these fields is there, even empty."""
    return not set(map(_folded, document)).isdisjoint(map(_folded, names))


def tidy_text(value: object) -> str:
    text = printable(str(value))
    return (
        text if text.isascii() else unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
    ).strip()


def tidy_line(value: object) -> str:
    return one_line(tidy_text(value))


def _tidy(value: Any, kind: Any, place: str, notes: list[str]) -> Any:
    """`value` in the shape that `kind` expects, where it can be. Pydantic refuses the rest."""
    kind = _bare(kind)
    if kind is str and isinstance(value, str):
        return tidy_text(value)
    if get_origin(kind) is tuple:
        return _entries(value, get_args(kind)[0], place, notes)
    if _is_part(kind):
        return _fields(value if isinstance(value, dict) else {kind.main: value}, kind, place, notes)
    if kind is str and isinstance(value, list) and not any(map(_is_nested, value)):
        value = "\n".join(str(line) for line in value if line is not None)
    if kind is object or _is_nested(value):
        return value
    text = tidy_text(value)
    options = get_args(kind) if get_origin(kind) is Literal else ()
    if not options:
        return text
    return next((o for o in options if folded(str(o)) == folded(text.removesuffix(".0"))), text)


def _entries(value: Any, kind: Any, place: str, notes: list[str]) -> list[Any]:
    if not _is_part(kind):
        items = value.split("\n") if isinstance(value, str) and kind != Prose else value
        items = items if isinstance(items, list) else [items]
        kind = _bare(kind)
        tidied = (_tidy(item, kind, place, notes) for item in items if item is not None)
        return [item for item in tidied if item != ""]
    if isinstance(value, dict) and all(isinstance(item, dict) for item in value.values()):
        value = [{kind.main: key, **item} for key, item in value.items()]
    tables = enumerate(filter(None, value if isinstance(value, list) else [value]), 1)
    return [_tidy(table, kind, f"{place}, {_noun(kind)} {at}", notes) for at, table in tables]


def _fields(table: dict[str, Any], model: type[Part], place: str, notes: list[str]) -> Any:
    names, known, fields = spellings(model), model.model_fields, dict[str, Any]()
    written = {_folded(key): key for key, value in table.items() if value not in (None, "")}
    for spelling, name in names.items():
        if spelling in written and name not in fields:
            value = _tidy(table[written[spelling]], known[name].annotation, place, notes)
            fields |= {name: value} if value != "" else {}
    for spelling in (spelling for spelling in written if spelling not in names):
        close = difflib.get_close_matches(spelling[:40], names, 1, 0.75)
        hint = f" Did you mean `{names[close[0]]}`?" if close else ""
        notes.append(f"{place}: `{shorten(written[spelling], 40)}` is not used here.{hint}")
    return fields


@cache
def spellings(model: type[Part]) -> dict[str, str]:
    """Each spelling, and the field that it means. The documented ones come first."""
    fields = {n: field for n, field in model.model_fields.items() if n not in model.not_in_files}
    names = {folded(name): name for name in fields}
    for name, field in fields.items():
        others = [each.name for each in field.metadata if isinstance(each, Also)]
        if _is_part(next(iter(get_args(field.annotation)), None)):
            others.append(name.removesuffix("s"))
        names |= {folded(other): name for other in others if folded(other) not in names}
    return names


def _in_words(fault: ErrorDetails, kind: Any, place: str) -> str:
    name, field = "", None
    for step in fault["loc"]:
        if isinstance(step, int):
            kind = _bare(get_args(kind)[0])
            place += f", {_noun(kind)} {step + 1}" if _is_part(kind) else ""
        else:
            name, field = step, kind.model_fields[step]
            kind = field.annotation
    if fault["type"] == "value_error":
        return f"{place}: {fault['ctx']['error']}"
    if fault["type"] == "missing":
        example = f', as in {name} = "{field.examples[0]}"' if field and field.examples else ""
        return f"{place}: `{name}` is missing. Add it{example}."
    if fault["type"] == "literal_error":
        value = shorten(str(fault["input"]), 40)
        value = value if isinstance(get_args(kind)[0], int) else f'"{value}"'
        return f"{place}: `{name}` is {value}. Make it {listed(map(str, get_args(kind)), 'or')}."
    return f"{place}: `{name}` must be {_MUST_BE.get(fault['type'], 'a table of fields')}."


def _bare(kind: Any) -> Any:
    return get_args(kind)[0] if get_origin(kind) is Annotated else kind


def _is_part(kind: object) -> bool:
    return isinstance(kind, type) and issubclass(kind, Part)


def _is_nested(value: object) -> bool:
    return isinstance(value, dict | list | bool)


def _noun(model: type[Part]) -> str:
    return model.noun or model.__name__.lower()
