"""An Ask's fields as a form that a model can fill, and the filled form as an answer."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from duet.core import quotations
from duet.core.answer import Filled
from duet.core.ask import Ask, Field, Pick, Rows, Text
from duet.core.errors import IllegalAnswer
from duet.core.text import gist, has_words, shorten
from duet.partner import grammar
from duet.partner.templates import Prompt

# A small model runs on after it has given the name: `starving wolf at the near end and`.
_RUNNING_ON = re.compile(
    r" (?:and|or|but|that|which|who|with|without|while|before|because|after|as|when|due"
    r"|is|are|at|on|in|to|from|across|near"
    r"|of (?:the|a|his|her|their)|\w+ing (?:the|a|at|on|in|to))\b.*"
)
_MOST_WORDS_IN_A_NAME = 5
_LONGEST_NAME, _LONGEST_NOUN = 60, 40


@dataclass(frozen=True, slots=True)
class Form:
    read: Callable[[str], Filled]
    """Raises IllegalAnswer. What it returns has still to pass the game's rules."""
    max_tokens: int
    schema: dict[str, Any] | None = None
    grammar: str | None = None


def form_for(ask: Ask, prompt: Prompt, small: bool, words_only: bool) -> Form:
    """With `words_only`, the Ask's defaults stand for every choice."""
    if small and (menu := prompt.directions.menu):
        return Form(lambda reply: _from_menu(ask, menu, reply), 8, grammar=grammar.one_of(menu))
    if small and (lines := prompt.directions.lines):
        return Form(
            lambda reply: _from_lines(ask, prompt, reply),
            40 * len(lines),
            grammar=grammar.lines(lines),
        )

    def read(reply: str) -> Filled:
        answer = ask.check(_tidied(ask.fields, _json_object(reply)))
        if not words_only:
            return answer
        unseen = {
            f.name: answer[f.name] for f in ask.fields if f.unseen and not isinstance(f, Pick)
        }
        return _with_words(ask, _words_of(ask, answer)) | unseen

    return Form(read, 80 + sum(map(_most_tokens, ask.fields)), schema=_object(ask.fields))


def _most_tokens(field: Field) -> int:
    if isinstance(field, Rows):
        return field.most * sum(map(_most_tokens, field.columns))
    return 10 + (field.limit // 4 if isinstance(field, Text) else 0)


def _tidied(fields: Sequence[Field], given: Filled) -> Filled:
    """No schema holds a text to a length, so one that is too long is cut and not refused."""
    tidy: Filled = {}
    for field in fields:
        value = given.get(field.name)
        if isinstance(field, Rows) and isinstance(value, dict | list):
            rows = value.values() if isinstance(value, dict) else value
            value = [_tidied(field.columns, r) if isinstance(r, dict) else r for r in rows]
        elif isinstance(field, Text) and isinstance(value, str):
            value = gist(value, field.limit)
        elif isinstance(field, Pick) and value is None and field.name in given:
            value = "none"
        tidy[field.name] = value
    return tidy


def _object(fields: tuple[Field, ...]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": {field.name: _property(field) for field in fields},
        "required": [field.name for field in fields],
        "additionalProperties": False,
    }


def _property(field: Field) -> dict[str, Any]:
    if isinstance(field, Pick):
        return {"type": "string", "enum": [choice.id for choice in field.open]}
    if isinstance(field, Text):
        return {"type": "string", "description": f"At most {field.limit} characters."}
    if field.least == field.most > 1:
        # Not every server holds a list to a length, but all hold an object to its keys.
        rows = {f"number_{at}": _object(field.columns) for at in range(1, field.most + 1)}
        return _object(()) | {"properties": rows, "required": list(rows)}
    return {"type": "array", "items": _object(field.columns)}


def _json_object(reply: str) -> Filled:
    try:
        # Ids are strings, but a model without a schema may well write 2, or null for "none".
        fields = json.loads(reply, parse_int=str, object_hook=_tidy)
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise IllegalAnswer("That was not one JSON object.")
    return fields


def _tidy(fields: dict[str, Any]) -> dict[str, Any]:
    return {key.lower(): value for key, value in fields.items()}


def _from_menu(ask: Ask, menu: dict[str, Filled], reply: str) -> Filled:
    if reply.strip() not in menu:
        raise IllegalAnswer(f"Answer with one of: {', '.join(menu)}.")
    return ask.defaults() | menu[reply.strip()]


def _from_lines(ask: Ask, prompt: Prompt, reply: str) -> Filled:
    brief = [field for field in ask.fields if isinstance(field, Text) and field.brief]
    labels, words = prompt.directions.lines, []
    usual = [""] * len(brief) or _words_of(ask, ask.defaults())
    lines = zip(brief or _texts(ask), labels, reply.strip().split("\n"), usual, strict=False)
    for field, label, line, default in lines:
        phrase = line.removeprefix(label).strip(" .")
        if field.limit <= _LONGEST_NAME:
            phrase = re.split("[,(]| [-–—] ", phrase)[0]
        if field.limit <= _LONGEST_NOUN:
            phrase = _short_name(phrase)
        if field.name == "name":
            phrase = re.sub("(?i)^(the|an?) ", "", _short_name(phrase))
        phrase = quotations.closed(shorten(phrase, field.limit - 1))
        words.append(default if _is_borrowed(phrase, prompt) else phrase)
    if not brief:
        return _with_words(ask, words)
    if len(words) < len(brief) or not any(words):
        raise IllegalAnswer(f"Give a few words for each of: {' '.join(labels)}")
    return ask.defaults() | {field.name: word for field, word in zip(brief, words, strict=True)}


def _is_borrowed(phrase: str, prompt: Prompt) -> bool:
    """From the instructions or their examples, and not from the story."""
    told = prompt.directions
    ours = " ".join([told.role, *told.lines, *(each.answer for each in told.examples)])
    return not phrase or (has_words(ours, phrase) and not has_words(prompt.text, phrase))


def _short_name(phrase: str) -> str:
    phrase = " ".join(_RUNNING_ON.sub("", phrase).split()[:_MOST_WORDS_IN_A_NAME])
    return re.sub(r"( (of|the|a|an|for|by))+$", "", phrase)


def _texts(ask: Ask) -> Iterator[Text]:
    """The Text fields that must be filled, in order, with those of each default row."""
    for field in ask.shown_fields:
        cells = field.columns * len(field.default) if isinstance(field, Rows) else (field,)
        yield from (cell for cell in cells if isinstance(cell, Text) and not cell.unseen)


def _words_of(ask: Ask, answer: Filled) -> list[str]:
    """The values of the Text fields, in order."""
    words = []
    for field in ask.shown_fields:
        if isinstance(field, Text):
            words.append(answer[field.name])
        elif isinstance(field, Rows):
            texts = [c.name for c in field.columns if isinstance(c, Text) and not c.unseen]
            words += [row[name] for row in answer[field.name] for name in texts]
    return words


def _with_words(ask: Ask, words: list[str]) -> Filled:
    """The Ask's defaults, with these words in place of their own."""
    answer, wanted = ask.defaults(), len(_words_of(ask, ask.defaults()))
    if len(words) < wanted:
        raise IllegalAnswer(f"That gives {len(words)} names, and {wanted} are needed.")
    given = iter(words)
    for field in ask.shown_fields:
        if isinstance(field, Text):
            answer[field.name] = next(given)
        elif isinstance(field, Rows):
            texts = [c.name for c in field.columns if isinstance(c, Text) and not c.unseen]
            answer[field.name] = [row | {n: next(given) for n in texts} for row in field.default]
    return answer
