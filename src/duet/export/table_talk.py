"""Telling what a player says at the table from what a character says in the story."""

import re
from collections.abc import Iterator
from dataclasses import replace

from duet.core.beat import Beat
from duet.story.story import Story

SPEECH = re.compile(
    r"\"[^\"\n]*\"|“[^“”\n]*”|„[^„“”\n]*[“”]|«[^«»\n]*»|»[^«»\n]*«|「[^「」\n]*」|『[^『』\n]*』"
    r"|(?<!\w)['‘](?:[^'‘’\n]|(?<=\w)['’](?=\w))*[.,!?…—]['’](?!\w)"
)
_ASIDE = re.compile(
    r" ?(?:\(\([^()]*\)\)|\(OOC\b[^()]*\)|\[OOC\b[^\[\]]*\])|^OOC\b.*$",
    re.IGNORECASE | re.MULTILINE,
)
_SENTENCE = re.compile(r"[^.!?。！？؟\n]*(?:[.!?。！？؟]+|\n|\Z)")
_ASKS = re.compile("[?？؟]")
_TO_SOMEONE = re.compile(r"\b(?:you|your|yours)\b", re.IGNORECASE)
_OF_THE_RULES = re.compile(
    r"\b(?:GM|(?:re-?)?roll(?:ed)? (?:for|again)|re-?roll|I roll|dice|bonus(?:es)?|the rules)\b",
    re.IGNORECASE,
)
_YES_OR_NO = re.compile(r"(?:Yes|No)[.,:;!] +(?:(?:and|but) )?(?=\w)")


def outside_speech(text: str) -> str:
    return SPEECH.sub(" ", text)


def without(story: Story, beats: list[Beat]) -> Iterator[Beat]:
    """A question put to the GM goes. Its answer stays if it describes the world."""
    gm, asked = story.game.gm_seat, ""
    for at, beat in enumerate(beats):
        if beat.byline is None:
            yield beat
            continue
        text = _ASIDE.sub("", beat.text).strip()
        if beat.byline.seat == gm:
            if asked and not beat.byline.continues:
                text = "" if _OF_THE_RULES.search(asked) else _as_a_statement(text)
            asked = ""
        elif (answer := _answer_to(beats, at, gm)) and not SPEECH.search(text):
            text, asked = _split(text, answered_aloud=bool(SPEECH.match(answer)))
        if text:
            yield replace(beat, text=text)


def _answer_to(beats: list[Beat], at: int, gm: str | None) -> str:
    """The GM's words, where they come straight after a passage, with no roll between."""
    after = beats[at + 1] if at + 1 < len(beats) else None
    return after.text if after and after.byline and after.byline.seat == gm else ""


def _split(text: str, answered_aloud: bool) -> tuple[str, str]:
    """What belongs to the story, and the questions that do not."""
    kept, questions = list[str](), list[str]()
    for sentence in _SENTENCE.findall(text):
        spoken = (answered_aloud or _TO_SOMEONE.search(sentence)) and not _OF_THE_RULES.search(
            sentence
        )
        (questions if _ASKS.search(sentence) and not spoken else kept).append(sentence)
    return "".join(kept).strip(), "".join(questions)


def _as_a_statement(answer: str) -> str:
    if re.fullmatch(r"(?:yes|no)\W*", answer, re.IGNORECASE):
        return ""
    rest = answer[found.end() :] if (found := _YES_OR_NO.match(answer)) else ""
    return rest[:1].upper() + rest[1:] if rest else answer
