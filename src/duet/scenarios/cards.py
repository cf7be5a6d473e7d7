"""Reads a character card: versions 1, 2 and 3, as JSON or inside a PNG."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from duet.core.errors import DuetError
from duet.core.scenario import Also, Lore, Most, Part
from duet.core.text import counted, listed, one_line, shorten
from duet.home.textfile import decode_text
from duet.scenarios import fields
from duet.scenarios.pictures import embedded_card, is_picture
from duet.scenarios.syntax import parse_json

MAX_FILE_BYTES = 32 * 1024 * 1024
MAX_JSON_BYTES = 8 * 1024 * 1024
MAX_ENTRIES = 5000
_NAME_LENGTH = 40
_SIGNS_OF_A_CARD = ("personality", "first_mes", "character_book")

_INSTRUCTIONS = {
    "system_prompt": "system prompt",
    "post_history_instructions": "post-history instructions",
}
_DECORATOR = re.compile(r"^@@+(\w*).*\n?", re.MULTILINE)
_PATTERN_KEY = re.compile(r"/(.+)/[a-z]*")


class _Entry(Part):
    noun, main = "entry", "uid"
    content: str = ""
    keys: Annotated[object, Also("key")] = ""
    enabled: bool | None = None
    disable: bool = False
    constant: bool = False
    case_sensitive: bool = False
    priority: object = 0
    insertion_order: Annotated[object, Also("order")] = 0


class _Lorebook(Part):
    entries: Annotated[tuple[_Entry, ...], Most(MAX_ENTRIES)] = ()


class _CardFile(Part):
    nickname: str = ""
    name: Annotated[str, Also("char_name")] = ""
    description: Annotated[str, Also("char_persona")] = ""
    personality: str = ""
    scenario: Annotated[str, Also("world_scenario")] = ""
    first_mes: Annotated[str, Also("char_greeting")] = ""
    mes_example: Annotated[str, Also("example_dialogue")] = ""
    creator_notes: Annotated[object, Also("creatorcomment")] = ""
    character_book: _Lorebook = _Lorebook()


@dataclass(frozen=True, slots=True)
class Card:
    """The parts of a card that Duet uses, with their placeholders still in them."""

    source: str
    name: str
    description: str = ""
    personality: str = ""
    scenario: str = ""
    greeting: str = ""
    examples: str = ""
    lore: tuple[Lore, ...] = ()
    creator_notes: str = ""
    """For the player to read. Never cast, so never sent to a model."""
    left_out: tuple[str, ...] = ()
    """Sentences on what the card holds that no story will use."""


def card_file(typed: str | Path) -> tuple[str, bytes]:
    """Its name, and its content: of an oversized one, enough for `read_card` to refuse it."""
    path = Path(os.path.expanduser(typed))  # noqa: PTH111 (Path's own may raise.)
    try:
        if not path.is_file():
            raise DuetError(f"There is no file {path}. Give the path of a PNG or JSON card.")
        with path.open("rb") as file:
            return path.name, file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise DuetError(
            f"Could not read {path}: {error.strerror}. Check that you can open it."
        ) from None


def read_card(data: bytes, source: str) -> Card:
    top = _document(data, source)
    # Versions 2 and 3 nest the card in `data`, and may leave stale copies of it at the top.
    table = fields.given(top, "data") or top
    if not isinstance(table, dict):
        raise DuetError(f"{source}: `data` must be a table of fields. Fix it or take it out.")
    card, _ = fields.read(_CardFile, table, source)
    name = _short_name(card.nickname or card.name or str(fields.given(top, "name") or ""))
    if fields.given(table, "entries") and not fields.given(table, *_SIGNS_OF_A_CARD):
        raise DuetError(
            f"{source}: this is a lorebook alone. Add it to a character, and export that card."
        )
    if not name:
        raise DuetError(
            f'{source}: `name` is missing or empty. If this is a card, add "name": "Ada".'
        )
    lore, left_out = _lorebook(card.character_book)
    if orders := [words for field, words in _INSTRUCTIONS.items() if fields.given(table, field)]:
        left_out.append(
            f"Left out the card's {listed(orders)}: the game's rules and your limits come first."
        )
    notes = one_line(card.creator_notes) if isinstance(card.creator_notes, str) else ""
    texts = card.description, card.personality, card.scenario, card.first_mes, card.mes_example
    return Card(source, name, *texts, lore, notes, tuple(left_out))


def _document(data: bytes, source: str) -> dict[str, object]:
    _within(data, MAX_FILE_BYTES, source)
    if data.startswith(b"PK\3\4"):
        raise DuetError(f"{source} is a CHARX or zip file. Export the card as PNG or JSON.")
    if is_picture(data):
        data = embedded_card(data, source, MAX_JSON_BYTES)
        source = f"The card in {source}"
    _within(data, MAX_JSON_BYTES, source)
    document = parse_json(decode_text(data, source), source)
    if isinstance(document, list) and len(document) == 1:
        document = document[0]
    if not isinstance(document, dict):
        raise DuetError(f"{source} is JSON, but not one character card. Export a single card.")
    return document


def _within(data: bytes, limit: int, source: str) -> None:
    if len(data) > limit:
        raise DuetError(
            f"{source} is larger than {limit // 2**20} MB, the most that Duet reads. "
            "Export the card as JSON, without its pictures."
        )


def _short_name(written: str) -> str:
    """Cards are often titled like `Nyx | The Lamplighter`, and a story needs just the name."""
    name = one_line(written[:1000])
    return shorten(re.split(r" [|(\[–—-]", name)[0], _NAME_LENGTH)


def _lorebook(book: _Lorebook) -> tuple[tuple[Lore, ...], list[str]]:
    """The entries that are switched on, those to keep longest first."""
    ranked, unreachable = [], 0
    for entry in book.entries:
        content = entry.content
        decorators, text = _DECORATOR.findall(content), _DECORATOR.sub("", content).strip()
        switched_on = not entry.disable if entry.enabled is None else entry.enabled
        forced = "activate" in decorators
        if not text or not switched_on or ("dont_activate" in decorators and not forced):
            continue
        constant = forced or entry.constant
        keys = () if constant else _keys(entry)
        if not keys and not constant:
            unreachable += 1
            continue
        rank = -_number(entry.priority), _number(entry.insertion_order)
        ranked.append((rank, Lore(keys=keys, text=text, case_sensitive=entry.case_sensitive)))
    entries = counted(unreachable, "lorebook entry", "lorebook entries")
    notes = [f"Left out {entries} with no plain word for a key."] if unreachable else []
    return tuple(lore for _, lore in sorted(ranked, key=lambda pair: pair[0])), notes


def _keys(entry: _Entry) -> tuple[str, ...]:
    """A card's regular expressions are never run, but `/cat|dog/i` is read as two words."""
    keys = []
    written = entry.keys if isinstance(entry.keys, list) else re.split("[,\n]", str(entry.keys))
    for key in (one_line(str(each)) for each in written if each is not None):
        if pattern := _PATTERN_KEY.fullmatch(key):
            words = pattern[1].replace(r"\b", "").removeprefix("(").removeprefix("?:")
            keys += [w for w in words.removesuffix(")").split("|") if re.fullmatch(r"[\w '-]+", w)]
        elif key:
            keys.append(key)
    return tuple(dict.fromkeys(keys))


def _number(value: object) -> float:
    try:
        return float(str(value))
    except ValueError:
        return 0
