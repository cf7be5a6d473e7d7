"""Parses a scenario's TOML, and puts a parser's complaint in a writer's terms."""

import re
import tomllib

from duet.core.errors import DuetError
from duet.core.text import shorten
from duet.scenarios.table import MAX_DEPTH, check_depth, too_deep

MAX_BYTES = 256 * 1024

# The parser takes quadratic time over a key of very many dotted parts.
_KEY_PART = r"""[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+"""
_DEEP_KEY = re.compile(rf"(?:^|[\[{{,])(?:{_KEY_PART}\.){{{MAX_DEPTH}}}", re.MULTILINE | re.ASCII)
_PLACE = re.compile(r" \(at (?:line (\d+), column \d+|end of document)\)$")
# The first that matches the parser's complaint, a line break and the faulty line gives the cure.
_CURES = (
    (r"overwrite|twice|Duplicate", "A field or a heading is there twice. Take one out."),
    (r"Unescaped '\\'|Invalid hex", "Write a backslash twice, as \\\\."),
    (r"(?i)\n[^=]*=\s*(null|none|nil|~)?\s*$", 'Take the line out, or write "" for no value.'),
    (r"\n(\s*|[^\"]*=\s*\[?\s*)[“”„‘’«]", 'Use straight quotation marks (") around the text.'),
    (r"\n[^\"]*[\u00a0\u3000\u200b\ufeff]", "It holds a special space. Type the line again."),
    (r"\n\s*[\w ]+:", "Write = after a field's name, not a colon."),
    (r"Unclosed array", "Put a comma between the items of a list, and ] at its end."),
    (r"Illegal character|Unterminated", 'Close the text with ", or put """ around several lines.'),
    (r"", 'Write each field as name = "text", and a quotation mark inside the text as \\".'),
)


def parse_toml(text: str, source: str) -> dict[str, object]:
    if len(text) > MAX_BYTES:
        raise DuetError(f"{source} is larger than {MAX_BYTES:,} bytes. Make the scenario shorter.")
    text = text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if _DEEP_KEY.search(text):
        raise too_deep(source)
    try:
        document = tomllib.loads(text)
    except RecursionError:
        raise too_deep(source) from None
    except ValueError as error:
        raise _explained(str(error), text, source) from None
    check_depth(document, source)
    return document


def _explained(complaint: str, text: str, source: str) -> DuetError:
    if text.lstrip().startswith("{"):
        return DuetError(
            f"{source} is JSON, and a scenario is TOML. Give a character card with --card."
        )
    lines = text.rstrip().split("\n")
    place = _PLACE.search(complaint)
    number = min(int(place[1]), len(lines)) if place and place[1] else len(lines)
    line = lines[number - 1][:300]
    cure = next(cure for sign, cure in _CURES if re.search(sign, f"{complaint[:200]}\n{line}"))
    return DuetError(f"{source}, line {number}: Duet cannot read `{shorten(line, 60)}`. {cure}")
