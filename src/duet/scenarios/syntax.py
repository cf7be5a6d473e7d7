"""Parses a scenario's TOML and a card's JSON or YAML, and puts a complaint in a writer's terms."""

import json
import re
import tomllib
from functools import cache
from typing import Any

from duet.core.errors import DuetError
from duet.core.text import shorten

MAX_BYTES = 1024 * 1024
MAX_YAML = 250_000
MAX_DEPTH = 32

# The parser takes quadratic time over a key of very many dotted parts.
_KEY_PART = r"""[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+"""
_DEEP_KEY = re.compile(rf"(?:^|[\[{{,])(?:{_KEY_PART}\.){{{MAX_DEPTH}}}", re.MULTILINE | re.ASCII)
_SPECIAL_SPACES = str.maketrans("\u00a0\u202f\u3000", "   ", "\u200b\ufeff")
_FENCED = re.compile(r"(\s*)```\w*(\n.*)```\s*", re.DOTALL)
_PLACE = re.compile(r" \(at (?:line (\d+), column \d+|end of document)\)$")
# The first that matches the parser's complaint, a line break and the faulty line gives the cure.
_CURES = (
    (r"overwrite|twice|Duplicate", "A field or a heading is there twice. Take one out."),
    (r"Unescaped '\\'|Invalid hex", "Write a backslash twice, as \\\\."),
    (r"(?i)\n[^=]*=\s*(null|none|nil|~)?\s*$", 'Take the line out, or write "" for no value.'),
    (r"\n(\s*|[^\"]*=\s*\[?\s*)[“”„‘’«]", 'Use straight quotation marks (") around the text.'),
    (r"\n\s*[\w ]+:", "Write = after a field's name, not a colon."),
    (r"Unclosed array", "Put a comma between the items of a list, and ] at its end."),
    (r"Illegal character|Unterminated", 'Close the text with ", or put """ around several lines.'),
    (r"", 'Write each field as name = "text", and a quotation mark inside the text as \\".'),
)


def parse_toml(text: str, source: str) -> dict[str, object]:
    if len(text) > MAX_BYTES:
        raise DuetError(f"{source} is larger than {MAX_BYTES:,} bytes. Make the scenario shorter.")
    text = text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    text = _unfenced(text).translate(_SPECIAL_SPACES)
    if _DEEP_KEY.search(text):
        raise _too_deep(source)
    try:
        document = tomllib.loads(text)
    except RecursionError:
        raise _too_deep(source) from None
    except ValueError as error:
        raise _explained(str(error), text, source) from None
    _check_depth(document, source)
    return document


def parse_json(text: str, source: str) -> object:
    if not text.strip():
        raise DuetError(f"{source} is empty. Download or export the card again.")
    try:
        document = json.loads(_unfenced(text), strict=False, parse_int=str)
    except RecursionError:
        raise _too_deep(source) from None
    except json.JSONDecodeError as error:
        raise DuetError(
            f"{source}, line {error.lineno}, column {error.colno}: this is not valid JSON "
            f"({error.msg.removesuffix(' at')}). JSON takes no comment, and no comma before a "
            "closing bracket. Mend it there, or export it again."
        ) from None
    _check_depth(document, source)
    return document


def parse_yaml(text: str, source: str) -> object:
    import yaml

    if len(text) > MAX_YAML:
        raise DuetError(
            f"{source} is more than {MAX_YAML:,} characters of YAML. Export it as JSON."
        )
    try:
        document = yaml.load(_unfenced(text).translate(_SPECIAL_SPACES), _plain_yaml())
    except RecursionError:
        raise _too_deep(source) from None
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        cause = shorten(getattr(error, "problem", None) or str(error), 80)
        raise DuetError(
            f"{source}{f', line {mark.line + 1}' if mark else ''}: this is not a card's JSON or "
            f"YAML ({cause}). In YAML, put quotation marks around a text that has a colon in it "
            "or begins with a sign, such as * or {."
        ) from None
    _check_depth(document, source)
    return document


@cache
def _plain_yaml() -> Any:
    """Every value is text, so that a character may be called No. No tag is ever acted on."""
    import yaml

    class Plain(yaml.BaseLoader):
        def compose_node(self, parent: Any, index: Any) -> Any:
            # A few lines of aliases can stand for more text than there is memory.
            if self.check_event(yaml.AliasEvent):
                mark = self.peek_event().start_mark  # type: ignore[no-untyped-call]
                raise yaml.MarkedYAMLError(problem="it has an alias", problem_mark=mark)
            return super().compose_node(parent, index)

        def construct_scalar(self, node: Any) -> Any:
            text = super().construct_scalar(node)
            return "" if not node.style and text in ("~", "null", "Null", "NULL") else text

    return Plain


def _unfenced(text: str) -> str:
    """Text copied from a chat or a web page comes in a code fence. Line numbers are kept."""
    fenced = _FENCED.fullmatch(text)
    return fenced[1] + fenced[2] if fenced else text


def _explained(complaint: str, text: str, source: str) -> DuetError:
    if text.lstrip().startswith("{"):
        return DuetError(
            f"{source} is JSON, and a scenario is TOML. If it is a character, give it as a card.",
            how="That is --card.",
        )
    if re.search(r"(?m)^(?:greeting|context|first_mes):", text):
        return DuetError(
            f"{source} is a card in YAML, and a scenario is TOML. Give it as a card.",
            how="That is --card.",
        )
    lines = text.rstrip().split("\n")
    place = _PLACE.search(complaint)
    number = min(int(place[1]), len(lines)) if place and place[1] else len(lines)
    line = lines[number - 1][:300]
    cure = next(cure for sign, cure in _CURES if re.search(sign, f"{complaint[:200]}\n{line}"))
    return DuetError(f"{source}, line {number}: Duet cannot read `{shorten(line, 60)}`. {cure}")


def _too_deep(source: str) -> DuetError:
    return DuetError(
        f"{source} is nested more than {MAX_DEPTH} levels deep, the most that Duet reads. "
        "Take out the deeply nested part."
    )


def _check_depth(document: object, source: str) -> None:
    level = [document]
    for _ in range(MAX_DEPTH + 1):
        branches = (item for item in level if isinstance(item, dict | list))
        level = [
            c for item in branches for c in (item.values() if isinstance(item, dict) else item)
        ]
    if level:
        raise _too_deep(source)
