"""Turns a model's raw reply into the text that it meant.

The result is a function of the whole text, so it cannot depend on how the chunks fell. While the
reply streams, whatever may yet change is held back; in the rare case that shown words must go
(a loop, a reply that met the token cap), they are withdrawn.
"""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass

from duet.core.text import printable
from duet.llm.prose import doubt, endings, labels, markup
from duet.llm.types import Request, Watcher

_ASIDE = re.compile(
    r"[ \t]*[*_]*(?:(?<![^\s*_])\(\((?:(?!\)\))[^\n])*\)\)"
    r"|[(\[（【] ?(?:OOC|out.of.character)\b(?:[^()\[\]（）【】]|\([^()]*\))*(?:[)\]）】]+|\Z))"
    r"(?:[*_]+(?!\w))?|\n\W*OOC\W*:[^\n]*\Z|\s*[(\[]~?\d+ words[)\]]\Z",
    re.IGNORECASE,
)
_RULE_AT_AN_END = re.compile(r"\A\s*(?:[-*_=—] ?){3,}\s*\n|\n\s*(?:[-*_=—] ?){3,}\s*\Z")
_ANSWER_LABEL = re.compile(r"\A[*_#\s]*\w+(?: \w+)?[*_]*:[*_]*\s+(?=\w)")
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
    """It was cut off, and too much of it is missing."""
    is_refusal: bool = False


class Prose:
    """One attempt's prose, as a watcher sees it."""

    def __init__(self, request: Request, watcher: Watcher) -> None:
        self._request = request
        self._speakers = labels.speakers(request.speaker, request.other_speakers)
        self._signs = doubt.Signs(request, self._speakers.cast)
        self._watcher = watcher
        self._shown = ""
        self.has_ended = False
        """The model's turn has ended, whatever follows."""

    def show(self, raw: str) -> None:
        """Pass on what is certain of all that has arrived."""
        text, self.has_ended = markup.strip(markup.settled(raw))
        text = printable(text).lstrip()
        if apart := _SET_APART.search(text) or _UNSETTLED.search(text):
            text = text[: apart.start()]
        text = self._signs.certain(self._speakers.own_part(self._speakers.settled(text)))
        if not self._shown.startswith(text):
            self.finish(text)

    def whole(self, raw: str, capped: bool, ask: Callable[[str], str]) -> Cleaned:
        """A finished reply. `capped` says that it ran out of tokens; `ask` questions its writer."""
        text, ended = markup.strip(raw)
        text, capped = printable(text).strip(), capped and not ended
        stray_tag = markup.ends_in_a_stray_tag(raw)
        if capped and (stray_tag or doubt.speaks_of_the_user(text)):
            return Cleaned("", reasoned=True)
        ending = text[-20:]
        if self._request.speaker:
            text = _ASIDE.sub("", text)
        text = self._own_part(text)
        reasoned = False
        if doubted := self._signs.doubt(text, capped, stray_tag):
            start, end = doubted.story(ask(doubted.question()))
            if start == end and not (capped or stray_tag or doubt.speaks_of_the_user(text)):
                return Cleaned(text, is_refusal=True)
            reasoned = start == end or _is_reasoning(text[:start], text[start:])
            text = self._own_part(text[start:end])
            if reasoned:  # What was cut off may be only a draft.
                text = "" if capped else _ANSWER_LABEL.sub("", text)
        trails_off = False
        if capped and text.endswith(ending):
            trimmed = endings.whole(text)
            lost = endings.without_loops(text[len(trimmed) :])
            too_much = bool(lost) and (not trimmed or len(lost) > _LONGEST_TRIM)
            text = endings.trailing_off(text) if too_much else trimmed
            trails_off = too_much or self._request.must_end
        text = endings.without_loops(text)
        return Cleaned(text if any(map(str.isalnum, text)) else "", reasoned, trails_off)

    def _own_part(self, text: str) -> str:
        own = self._speakers.own_part(_RULE_AT_AN_END.sub("", text).strip())
        return _RULE_AT_AN_END.sub("", own).strip()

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


def _is_reasoning(opening: str, story: str) -> bool:
    """As against a line that only presents the story."""
    presents = "\n" not in opening and opening.rstrip("*_ ").endswith((":", "：", "!"))
    return bool(opening) and not presents and "\n" in opening + story[:2]


def json_object(raw: str) -> str | None:
    """The JSON object in a reply, out of any reasoning, fence or chatter round it."""
    text = markup.strip(raw)[0]
    try:
        found, _ = json.JSONDecoder(strict=False).raw_decode(text, text.index("{"))
    except (ValueError, RecursionError):
        return None
    return printable(json.dumps(found, ensure_ascii=False))
