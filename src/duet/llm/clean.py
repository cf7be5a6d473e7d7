"""Turns a model's raw reply into the text that it meant.

The result is a function of the whole text, so it cannot depend on how the chunks fell. While the
reply streams, whatever may yet change is held back; in the rare case that shown words must go
(reasoning with no opening tag, a reply that met the token cap), they are withdrawn.
"""

import json
import re

from duet.core.text import printable
from duet.llm import labels, markup
from duet.llm.types import Watcher

_AGREEING = ("sure", "certainly", "of course", "okay", "ok", "absolutely", "alright", "got it")
_OFFERING = ("here's", "here’s", "here is", "here are", "below is")
_WORK = (
    "scene|passage|narration|continuation|reply|response|paragraph|epilogue|description|version|"
    "attempt|rewrite|summary|sentences?|next part|opening|turn"
)
_AGREES = (
    rf"(?:{'|'.join(_AGREEING)})(?: thing)?[!,.]\s*(?:I(?:['’]d| can| will)[^\n.!]{{0,60}}[.!]\s*)?"
)
_OFFERS = f"(?:{'|'.join(_OFFERING)})"
_THE_WORK = rf"[^\n:.]{{0,60}}\b(?:{_WORK})\b[^\n:.]{{0,90}}"
_PREAMBLE = re.compile(
    rf"(?:{_AGREES}{_OFFERS}(?:[^\n:]{{0,140}}:(?=[ \t]*\n)|{_THE_WORK}[:.])"
    rf"|{_OFFERS} (?:the|an?|my|your)\b{_THE_WORK}:"
    r"|(?:sure|certainly)!(?=[ \t]*\n\s*\S))\s*(?:-{3,}\s*)?",
    re.IGNORECASE,
)
_OPENER = re.compile(rf"(?:{'|'.join(_AGREEING + _OFFERING)})\b[^\n]{{0,200}}\s*\Z", re.IGNORECASE)
_REFUSAL = re.compile(
    r"(?:(?:I['’]m |I am )?sorry|I apologi[sz]e|unfortunately)?[,.]? ?(?:but )?"
    r"(?:as an AI\b[^.]{0,60}?)?"
    r"I(?: can['’]?t| cannot| won['’]t| will not|(?:['’]m| am) (?:unable|not able) to) "
    r"(?:(?:assist|help|comply)(?: you)? with (?:that|this)\.(?:\Z| If | Is there| Let me)"
    r"|(?:assist|help|comply|fulfil+|write|create|generate|produce|provide|continue|engage)\b"
    r"[^.\n]{0,60}\b(?:(?:this|that|your) request|content|role-?play|guidelines|this scene)\b)",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(
    r"(?:(?<!\bMr)(?<!\bMrs)(?<!\bMs)(?<!\bDr)(?<!\bSt)(?<!\b[A-HJ-Z])\.|[!?…])"
    r"(?:[\"'”’“»)*_]| »)*(?=\s+[^a-z\s]|\s*\Z)"
    r"|[。！？؟۔।॥։።။។།][」』”’）\"*]*"
    r"|(?<=[\u0e00-\u0eff])(?= )"  # Thai and Lao end a sentence with a space.
)
_QUOTES = (("“", "”"), ("«", "»"), ("「", "」"))


class Prose:
    """One attempt's prose, as a watcher sees it."""

    def __init__(self, speaker: str, other_speakers: tuple[str, ...], watcher: Watcher) -> None:
        self._own, self._others = labels.of_reply(speaker, other_speakers)
        self._watcher = watcher
        self._shown = ""
        self.is_cut = False
        """The text has ended, whatever follows."""

    def show(self, raw: str) -> None:
        """Pass on what is certain of all that has arrived."""
        text, ended = markup.strip(markup.settled(raw))
        text = printable(text).lstrip()
        if not ended:
            text = "" if _may_become_preamble(text) else text
            text = self._others.settled(self._own.settled(text))
        text, labelled = self._tidy(text)
        self.is_cut = ended or labelled
        if not self._shown.startswith(text):
            self.finish(text)

    def whole(self, raw: str, capped: bool = False) -> str:
        """The text of a finished reply. `capped` says that it ran out of tokens."""
        text, ended = markup.strip(raw)
        text, labelled = self._tidy(printable(text).lstrip())
        if capped and not (ended or labelled):
            text = whole_sentences(text)
        return text if any(letter.isalnum() for letter in text) else ""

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

    def _tidy(self, text: str) -> tuple[str, bool]:
        text = self._own.remove(text)
        if preamble := _PREAMBLE.match(text):
            text = self._own.remove(text[preamble.end() :])
        cut = self._others.first(text)
        return text[:cut].strip(), cut is not None


def _may_become_preamble(text: str) -> bool:
    begun = any(opener.startswith(text.lower()) for opener in _AGREEING + _OFFERING)
    return begun or bool(_OPENER.match(text))


def whole_sentences(text: str) -> str:
    """`text` up to its last whole sentence, with a speech that it leaves open closed."""
    text = text[: max((end.end() for end in _SENTENCE_END.finditer(text)), default=0)]
    paragraph = text.rpartition("\n")[2]
    for opening, closing in _QUOTES:
        # German closes a speech with the mark that opens an English one.
        if paragraph.count(opening) > paragraph.count(closing) and "„" not in paragraph:
            text += closing
    return text + '"' * (paragraph.count('"') % 2)


def is_refusal(text: str) -> bool:
    """True for an assistant's stock refusal. One that is part of the prose does not count."""
    return len(text) < 700 and bool(_REFUSAL.match(text))


def json_object(raw: str) -> str | None:
    """The JSON object in a reply, out of any reasoning, fence or chatter round it."""
    text = markup.strip(raw)[0]
    try:
        found, _ = json.JSONDecoder(strict=False).raw_decode(text, text.index("{"))
    except (ValueError, RecursionError):
        return None
    return printable(json.dumps(found, ensure_ascii=False))
