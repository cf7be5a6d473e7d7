"""The JSON play-by-play. docs/play-by-play.schema.json describes it."""

import json
import re
from typing import Any

from duet.core.beat import TEXT, Beat
from duet.core.journal import JournalEntry
from duet.export.front_matter import front, model_name
from duet.story import reading
from duet.story.journal import journal_of
from duet.story.story import Story

FORMAT = 1

# JSON lets these stand bare, but they can steer a terminal or split a line.
_UNSAFE = re.compile("[\x7f-\x9f\u2028\u2029\u202d\u202e]")


def render(story: Story) -> bytes:
    header, top = story.header, front(story, "story")
    fields = {
        "format": FORMAT,
        "game": header.game,
        "seed": header.seed,
        "options": header.options,
        "finished": story.finished,
        "title": story.title,
        "premise": (story.scenario if header.follows else header.scenario).premise,
        "turns": header.turns,
        "language": header.language,
        "house_rules": top.house_rules,
        "seats": top.writers,
        "journal": list(map(_entry, journal_of(story).entries)),
    }
    beats = (beat for beat in reading.beats(story) if beat.type != reading.ASIDE)
    events = ",\n".join(f"  {_json(_event(beat))}" for beat in beats)
    # One event a line, to be read and compared by eye as well.
    return f'{_json(fields)[:-1]}, "events": [\n{events}\n]}}\n'.encode("utf-8", "replace")


def _entry(entry: JournalEntry) -> dict[str, Any]:
    kind = {"kind": "thread", "price": True} if entry.kind == "price" else {"kind": entry.kind}
    return {**kind, "name": entry.name, "text": entry.text}


def _event(beat: Beat) -> dict[str, Any]:
    event = {"type": beat.type, **beat.data}
    if beat.type == TEXT:
        return {**event, "text": beat.text}
    if beat.byline:
        return {**event, "model": model_name(beat.byline.model), "text": beat.text}
    return {**event, "summary": beat.text}


def _json(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
