"""Reads a character: a card of version 1, 2 or 3, or one of agnai or text-generation-webui."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any

from duet.core.errors import DuetError
from duet.core.scenario import Also, Part
from duet.core.text import folded, listed, one_line, shorten
from duet.scenarios import fields
from duet.scenarios.documents import document
from duet.scenarios.lorebooks import Book, book_of, check_length, is_lorebook

_NAME_LENGTH = 40
_ONLY_A_CARD_HAS = (
    *("personality", "first_mes", "mes_example", "character_book", "char_name", "char_persona"),
    *("sampleChat", "example_dialogue", "alternate_greetings", "creator_notes"),
)
_A_CARD_OFTEN_HAS = ("greeting", "context", "persona", "scenario", "age", "gender", "pronouns")
_BOOKKEEPING = (
    *("spec", "spec_version", "data", "kind", "avatar", "chat", "tags", "creator", "extensions"),
    *("character_version", "create_date", "creation_date", "modification_date", "source"),
    *("talkativeness", "fav", "assets", "metadata", "creator_notes_multilingual", "json_data"),
)
_ORDERS = {
    "system_prompt": "system prompt",
    "post_history_instructions": "post-history instructions",
}


class _CardFile(Part):
    nickname: str = ""
    name: Annotated[str, Also("char_name"), Also("bot")] = ""
    description: Annotated[str, Also("char_persona"), Also("context"), Also("about")] = ""
    persona: object = None
    appearance: str = ""
    personality: str = ""
    age: str = ""
    pronouns: Annotated[str, Also("pronoun"), Also("gender")] = ""
    voice: object = ""
    """agnai's is a table of settings for speech."""
    wants: str = ""
    gear: tuple[str, ...] = ()
    scenario: Annotated[str, Also("world_scenario")] = ""
    first_mes: Annotated[str, Also("char_greeting"), Also("greeting"), Also("first_message")] = ""
    alternate_greetings: object = None
    group_only_greetings: object = None
    mes_example: Annotated[str, Also("example_dialogue"), Also("sampleChat")] = ""
    insert: object = None
    creator_notes: Annotated[object, Also("creatorcomment")] = ""
    system_prompt: object = None
    post_history_instructions: object = None
    character_book: object = None


@dataclass(frozen=True, slots=True)
class Card:
    """The parts of a card that Duet uses, with their macros still in them."""

    source: str
    name: str
    book: Book
    description: str = ""
    personality: str = ""
    age: str = ""
    pronouns: str = ""
    voice: str = ""
    wants: str = ""
    gear: tuple[str, ...] = ()
    scenario: str = ""
    greetings: tuple[str, ...] = ()
    examples: str = ""
    note: str = ""
    """Its depth prompt: what a model should be reminded of throughout."""
    creator_notes: str = ""
    """For the player to read. Never cast, so never sent to a model."""
    left_out: tuple[str, ...] = ()
    """What it holds that no story will use. Each is to follow the words "left out"."""


def read_card(data: bytes, source: str) -> Card:
    return card_of(document(data, source), source)


def card_of(top: object, source: str) -> Card:
    if isinstance(top, list) and len(top) == 1:
        top = top[0]
    if is_a_lorebook_alone(top):
        raise DuetError(
            f"{source} is a lorebook, not a character. Give it as a lorebook.",
            how="That is --lore.",
        )
    if not isinstance(top, dict):
        raise DuetError(f"{source} is not one character card. Export a single card.")
    table = _card_in(top)
    _check_it_is_a_card(top, table, source)
    card, _ = fields.read(_CardFile, table, source, quietly=True)
    name = _short_name(card.nickname or card.name or str(fields.given(top, "name") or ""))
    if not name:
        raise DuetError(
            f'{source}: `name` is missing or empty. If this is a card, add "name": "Ada".'
        )
    extensions = _table(fields.given(table, "extensions"))
    description, notes = card.description, _text(card.creator_notes)
    if isinstance(card.persona, dict):  # agnai, whose `description` is for the player.
        description, notes = _persona(card.persona), notes or description
    elif card.persona:
        description = "\n".join(filter(None, (description, _text(card.persona))))
    looks = f"Appearance: {card.appearance}" if card.appearance else ""
    note = fields.given(extensions, "depth_prompt") or card.insert
    others = (*_list(card.alternate_greetings), *_list(card.group_only_greetings))
    texts = {
        "description": "\n".join(filter(None, (description, looks))),
        "personality": card.personality,
        "scenario": card.scenario,
        "examples": card.mes_example,
        "note": _text(fields.given(note, "prompt") if isinstance(note, dict) else note),
        "voice": _text(card.voice),
        "wants": card.wants,
    }
    greetings = tuple(filter(None, (card.first_mes, *map(_text, others))))
    check_length(max((*texts.values(), *greetings), key=len), source)
    return Card(
        source,
        name,
        book_of(card.character_book, source),
        **texts,
        age=shorten(card.age, 60),
        pronouns=shorten(card.pronouns, 60),
        gear=tuple(shorten(item, 60) for item in card.gear[:3]),
        greetings=greetings,
        creator_notes=one_line(notes[:5000]),
        left_out=tuple(_left_out(card, table, extensions)),
    )


def is_a_lorebook_alone(top: object) -> bool:
    has_a_character = isinstance(top, dict) and fields.has(_card_in(top), *_ONLY_A_CARD_HAS)
    return is_lorebook(top) and not has_a_character


def _card_in(top: dict[str, Any]) -> dict[str, Any]:
    """Versions 2 and 3 nest the card in `data`, and may leave stale copies of it at the top."""
    return _table(fields.given(top, "data")) or top


def _check_it_is_a_card(top: dict[str, Any], table: dict[str, Any], source: str) -> None:
    """Many files have a name and a description, so what else it has decides."""
    declared = str(fields.given(top, "spec", "kind")).lower().startswith("chara")
    strange = _strange(table)
    likely = fields.has(table, *_A_CARD_OFTEN_HAS) and 2 * len(strange) <= len(table)
    if strange and not (declared or likely or fields.has(table, *_ONLY_A_CARD_HAS)):
        some = listed(f"`{shorten(key, 30)}`" for key in strange[:3])
        raise DuetError(
            f"{source} is not a character card: it has {some}, and no greeting or personality. "
            "Choose a card that was exported as PNG, WebP, CHARX, JSON or YAML."
        )


def _strange(table: dict[str, Any]) -> list[str]:
    known = {*fields.spellings(_CardFile), *map(folded, _BOOKKEEPING)}
    return [key for key in table if folded(key) not in known]


def _left_out(card: _CardFile, table: dict[str, Any], extensions: dict[str, Any]) -> Iterator[str]:
    if orders := [words for field, words in _ORDERS.items() if _text(getattr(card, field))]:
        yield f"its {listed(orders)}, as the game's rules and your limits come first"
    risu = _table(fields.given(extensions, "risuai"))
    if fields.given(extensions, "regex_scripts") or any(
        fields.given(risu, name) for name in ("customScripts", "triggerscript")
    ):
        yield "its scripts, which Duet never runs"
    if len(_list(fields.given(table, "assets"))) > 1:
        yield "its pictures and sounds"
    if (world := _text(fields.given(extensions, "world"))) and not card.character_book:
        yield f"the lorebook “{shorten(world, 60)}”, which it names but does not hold"
    if prose := [key for key in _strange(table) if " " in _text(table[key])]:
        yield f"fields that Duet does not know ({listed(shorten(key, 30) for key in prose[:5])})"


def _persona(persona: dict[str, Any]) -> str:
    """agnai keeps lists of traits under headings, or plain words under `text`."""
    traits = _table(fields.given(persona, "attributes") or persona)
    lines = []
    for heading, value in traits.items():
        words = ", ".join(filter(None, map(_text, _list(value))))
        if words and heading != "kind":
            lines.append(words if heading == "text" else f"{heading.capitalize()}: {words}.")
    return fields.tidy_text("\n".join(lines))


def _short_name(written: str) -> str:
    """Cards are often titled like `Nyx | The Lamplighter`, and a story needs just the name."""
    name = one_line(re.sub(r"\{\{.*?\}\}|[{}]{2,}|<\w+>", "", written[:1000]))
    return shorten(re.split(r" [|(\[–—-]", name)[0], _NAME_LENGTH)


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _list(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


def _text(value: object) -> str:
    return fields.tidy_text(value) if isinstance(value, str) else ""
