"""TOML files that hold one flat table, as the settings and the keys do."""

import re
import tomllib
from typing import Any

_DEEPEST = 20
_TEXT = re.compile(r""""(?:[^"\\\n]|\\.)*+"|'[^'\n]*+'|#.*""")


def flat_table(text: str) -> dict[str, Any]:
    """Raises ValueError, whose message may quote the file."""
    try:
        return tomllib.loads(check_depth(text))
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def check_depth(text: str) -> str:
    """A parser would run out of stack on deep brackets, or of memory on a name with many dots."""
    depth = 0
    for number, line in enumerate(_TEXT.sub("", text).split("\n"), 1):
        for bracket in re.findall(r"[][{}]", line):
            depth += 1 if bracket in "[{" else -1
            if depth > _DEEPEST:
                break
        if depth > _DEEPEST or line.count(".") > _DEEPEST:
            raise ValueError(f"line {number} is nested too deeply")
    return text
