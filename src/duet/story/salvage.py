"""Reading what is left of a damaged log: its text, its lines, and what each may have said."""

import contextlib
import difflib
import json
import re
import string
from collections.abc import Collection, Iterator
from typing import Any

LOST = "\ufffd"
"""Stands for a character that could not be read."""
Fields = dict[str, Any]

_UNREADABLE = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff]")
_RECORD_START = re.compile(r'(?<=.)(?=\{"type": ")', re.DOTALL)
_PAIR = re.compile(r'"(\w+)": ?(?:"((?:[^"\\]|\\.)*)|(-?\d{1,18}|true|false|null)(?=[,}]))')
_JSON_MARKS = '"{}[]:, \\' + string.digits
_NEAR = 16
_LEAST_ACCENTS = 3


def decoded(data: bytes) -> tuple[str, str]:
    """The text, and the name of its encoding if that is not UTF-8."""
    start = data[:400]
    if start.count(0) > len(start) // 3:
        for encoding in ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be"):
            if '": ' in (text := data.decode(encoding, "replace"))[:100]:
                return text.removeprefix("\ufeff"), encoding[:6].upper()
    text = data.decode("utf-8-sig", "surrogateescape")
    bad = len(re.findall("[\udc80-\udcff]", text))
    if bad >= _LEAST_ACCENTS and not re.search("[\x00\x80-\ud7ff\ue000-\U0010ffff]", text):
        with contextlib.suppress(UnicodeDecodeError):
            return data.decode("cp1252"), "Windows-1252"
    return text, ""


def lines(text: str) -> Iterator[tuple[int, str, bool]]:
    """Each record's line number and text, and whether characters in it were unreadable.

    A spoilt byte may have joined two lines, or split one.
    """
    waiting: list[tuple[int, str]] = []
    for number, line in enumerate(text.split("\n"), 1):
        if not (line := line.rstrip("\r")).strip():
            continue
        if waiting and not _is_json(waiting[-1][1]) and not line.startswith('{"'):
            waiting[-1] = waiting[-1][0], f"{waiting[-1][1]}\0{line}"
        else:
            waiting.append((number, line))
    for number, line in waiting:
        for part in [line] if _is_json(line) else _RECORD_START.split(line):
            part = part[:-1] if _is_json(part[:-1]) else part
            yield number, _UNREADABLE.sub(LOST, part), bool(_UNREADABLE.search(part))


def readings(line: str) -> Iterator[Fields]:
    """What the line says as it is, and with any one character put right."""
    try:
        found = json.loads(line)
        yield from [found] if isinstance(found, dict) else ()
        places = []
    except json.JSONDecodeError as error:
        near = range(min(error.pos + 1, len(line) - 1), max(error.pos - _NEAR, -1), -1)
        places = [*near, *range(max(len(line) - 3, 0), len(line))]
    except (ValueError, RecursionError):
        return
    unreadable = [found.start() for found in re.finditer(LOST, line)][:3]
    tries = [(at, mark) for at in unreadable for mark in _JSON_MARKS + string.ascii_lowercase + "_"]
    for at, mark in tries + [(at, mark) for at in places for mark in _JSON_MARKS[:10] + "eul"]:
        with contextlib.suppress(ValueError, RecursionError):
            if isinstance(found := json.loads(line[:at] + mark + line[at + 1 :]), dict):
                yield found


def scraps(line: str) -> Fields:
    """Every plain value that can still be made out, by the first key of its name."""
    found: Fields = {}
    for key, words, other in _PAIR.findall(line):
        with contextlib.suppress(ValueError):
            found.setdefault(key, json.loads(other or f'"{words}"'))
    return found


def nearest(word: object, known: Collection[str]) -> str:
    """The known word that this is, or was before a letter or two were spoilt."""
    close = difflib.get_close_matches(str(word)[:200], known, 1, 0.5)
    return close[0] if close else ""


def respelt(fields: Fields, keys: Collection[str]) -> Fields:
    absent = [key for key in keys if key not in fields]
    return {key if key in keys else nearest(key, absent) or key: v for key, v in fields.items()}


def _is_json(line: str) -> bool:
    try:
        json.loads(line)
    except (ValueError, RecursionError):
        return False
    return True
