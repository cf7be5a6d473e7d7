"""A PDF, set by Typst. Text reaches its templates as data, so none of it is ever markup."""

import json
import re
import unicodedata
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from duet.core.errors import DuetError
from duet.core.text import one_line
from duet.export import emphasis, language
from duet.export.book import Book, Tale
from duet.export.cover import cover_of
from duet.export.introduction import Person
from duet.export.parts import Aside, Narration, Part, Prose, suit_colours
from duet.export.volumes import set_in_volumes

_TEMPLATES = Path(__file__).with_name("templates")
_NO_GLYPH = re.compile(r'the text `"(.+?)"` could not be displayed')
_UNBROKEN = re.compile(r"[^\s\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\uffef]{30,}")


def render(book: Book) -> bytes:
    if book.style == "story":
        return _set(book, "book.typ", _book(book))
    return set_in_volumes(_book(book), partial(_set, book, "rulebook.typ"))


def _set(book: Book, name: str, data: dict[str, Any]) -> bytes:
    import typst

    template = _TEMPLATES / name
    given: dict[str, Any] = {
        "sys_inputs": {"book": json.dumps(data)},
        "timestamp": max(tale.changed for tale in book.tales),
    }
    try:
        # The archival standard forbids a character that no font has, and so names each one.
        return bytes(typst.compile(template, pdf_standards=["a-2b"], **given))
    except typst.TypstError as error:
        lacking = "".join(_NO_GLYPH.findall(error.diagnostic))
    if letters := [c for c in lacking if c.isalpha()]:
        script = unicodedata.name(letters[0], "such").split()[0]
        script = "CJK" if script in ("CJK", "HIRAGANA", "KATAKANA", "HANGUL") else script.title()
        raise DuetError(
            f"No font on this computer has the letter {letters[0]}, so no PDF was made. "
            f"Install one, such as Noto Serif {script}, or choose the format epub or html."
        )
    return bytes(typst.compile(template, **given))  # Only signs are lacking, such as an emoji.


def _book(book: Book) -> dict[str, Any]:
    return {
        "title": book.title,
        "author": book.author,
        "kind": book.kind,
        "style": book.style,
        "bound": book.bound,
        "cover": asdict(cover_of(book)),
        "colours": suit_colours(part for tale in book.tales for part in tale.parts),
        "characters": _people(book.characters),
        "tales": list(map(_tale, book.tales)),
        **_language(book.language),
    }


def _tale(tale: Tale) -> dict[str, Any]:
    return {
        "title": _breakable(tale.title),
        "premise": _paragraphs(tale.matter.premise),
        "part": tale.part,
        "people": _people(tale.people),
        "facts": _plain(tale.matter.facts),
        "credit": tale.matter.credit,
        "colophon": tale.colophon,
        "opens": True,
        "closes": True,
        "parts": list(map(_part, tale.parts)),
        **_language(tale.language),
    }


def _people(people: tuple[Person, ...]) -> Any:
    return _plain(tuple(map(asdict, people)))


def _language(tag: str) -> dict[str, Any]:
    return {"lang": tag.partition("-")[0], "rtl": language.runs_right_to_left(tag)}


def _part(part: Part) -> dict[str, Any]:
    fields = {**_plain(asdict(part)), "kind": type(part).__name__}
    if isinstance(part, Narration | Prose | Aside):
        fields["text"] = _paragraphs(part.text)
    return fields


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: each if key == "suit" else _plain(each) for key, each in value.items()}
    if isinstance(value, tuple):
        return list(map(_plain, value))
    return _breakable(one_line(value)) if isinstance(value, str) else value


def _paragraphs(text: str) -> list[dict[str, Any]]:
    return [
        {
            "rtl": language.begins_right_to_left(block),
            "runs": [(len(mark), _breakable(run)) for mark, run in emphasis.runs(block)],
        }
        for block in emphasis.paragraphs(text)
    ]


def _breakable(text: str) -> str:
    """A word too long for a line, such as an address, would run off the page."""
    return _UNBROKEN.sub(lambda word: "\u200b".join(re.findall(".{1,8}", word[0])), text)
