"""Turns a model's raw reply into the text that it meant.

The result is a function of the whole text, so it cannot depend on how the chunks fell. While the
reply streams, whatever may yet change is held back; in the rare case that shown words must go
(a loop, a reply that met the token cap), they are withdrawn.
"""

import json
import re
from dataclasses import dataclass

from duet.core.text import printable
from duet.llm.prose import labels, markup, sentences, voice, words
from duet.llm.types import Request, Watcher

_SET_APART = re.compile(r"\n\s*(?:[*_]*[(\[（【]|[-*_=—]{3})|\(\(|[(\[]\s*(?i:ooc)")
_UNSETTLED = re.compile(r"\n[^\n]{0,32}\Z|[(\[][^\n]{0,4}\Z")
_LONGEST_TRIM = 300
"""Letters. More than this is not given up for the sake of a full stop."""


@dataclass(frozen=True, slots=True)
class Cleaned:
    text: str
    reasoned: bool = False
    """It began with reasoning that had no tags."""
    trails_off: bool = False
    """It was cut off far from the end of a sentence."""
    is_refusal: bool = False


class Prose:
    """One attempt's prose, as a watcher sees it."""

    def __init__(self, request: Request, watcher: Watcher) -> None:
        self._request = request
        self._speakers = labels.speakers(request.speaker, request.other_speakers)
        self._watcher = watcher
        self._shown = ""
        self._in_doubt = True
        self.has_ended = False
        """The model's turn has ended, whatever follows."""

    def show(self, raw: str) -> None:
        """Pass on what is certain of all that has arrived."""
        text, self.has_ended = markup.strip(markup.settled(raw))
        text = printable(text).lstrip()
        if self._in_doubt and voice.opens_with_reasoning(text):
            return
        if apart := _SET_APART.search(text) or _UNSETTLED.search(text):
            text = text[: apart.start()]
        if "\n" in text and words.may_open_a_remark(text.rpartition("\n")[2]):
            text = text.rpartition("\n")[0] + "\n"
        text, _ = self._speakers.own_part(self._speakers.settled(text))
        self._in_doubt = self._in_doubt and words.may_open_a_remark(text)
        if self._in_doubt:
            if "\n" not in text:
                return
            text, _ = self._speakers.own_part(voice.without_preamble(text))
        if not self._shown.startswith(text):
            self.finish(text)

    def whole(self, raw: str, capped: bool = False) -> Cleaned:
        """A finished reply. `capped` says that it ran out of tokens."""
        text, ended = markup.strip(raw)
        text, capped = printable(text).strip(), capped and not ended
        in_role = not self._request.as_itself  # In talk, "I won't write that" is an answer.
        story = voice.after_reasoning(text) if in_role or voice.speaks_of_the_user(text) else None
        reasoned = story is not None
        if story is not None:
            text = "" if capped else story  # What was cut off may be only a draft.
        text, cut = self._speakers.own_part(text)
        text, cut_later = self._speakers.own_part(voice.without_preamble(text))
        if in_role and voice.is_refusal(text, self._speakers.cast):
            return Cleaned(text, reasoned, is_refusal=True)
        ending = text[-20:]
        if self._request.speaker:
            text = voice.without_remarks(text)
        capped = capped and not (cut or cut_later) and text.endswith(ending)
        trails_off = False
        if capped:
            trimmed = sentences.whole(text)
            lost = sentences.without_loops(text[len(trimmed) :])
            trails_off = bool(lost) and (not trimmed or len(lost) > _LONGEST_TRIM)
            text = sentences.trailing_off(text) if trails_off else trimmed
        text = sentences.without_loops(text)
        return Cleaned(text if any(map(str.isalnum, text)) else "", reasoned, trails_off)

    def may_be_a_refusal(self, text: str) -> bool:
        """True if only someone who knows the language could tell."""
        return not words.knows(self._request.language) and voice.is_bare(text, self._speakers.cast)

    def finish(self, text: str) -> None:
        """Leave the watcher with exactly `text`."""
        if not text.startswith(self._shown):
            self.withdraw()
        if more := text[len(self._shown) :]:
            self._shown = text
            self._watcher.words(more)

    def withdraw(self) -> None:
        if self._shown:
            self._shown = ""
            self._watcher.withdraw()


def json_object(raw: str) -> str | None:
    """The JSON object in a reply, out of any reasoning, fence or chatter round it."""
    text = markup.strip(raw)[0]
    try:
        found, _ = json.JSONDecoder(strict=False).raw_decode(text, text.index("{"))
    except (ValueError, RecursionError):
        return None
    return printable(json.dumps(found, ensure_ascii=False))
