"""When a reply may hold the writer's own words, and how the model is asked which they are.

Form says only when to ask. Speech, an action, or narration that takes up the story needs no call.
"""

import re
from dataclasses import dataclass
from itertools import pairwise

from duet.core import quotations, sentences
from duet.core.text import is_english, stems
from duet.llm.prose.names import Names
from duet.llm.types import Request

_FIRST_PERSON = re.compile(r"(?<![^\W_])(?:I|i(?= |['’])|[Mm][ey]|[Ww]e|[Ll]et['’]s)(?![^\W_])")
_ENGLISH = re.compile(r"\b(?:the|and|you|it|th[ai][ts]|with|she|his|her|cannot)\b|n['’]t\b", re.I)
_OF_THE_USER = re.compile(r"\b[Tt]he user\b")
_OF_THE_BRIEF = re.compile(
    r"\b(?:the (?:player|prompt)|(?:second|third).person|(?:past|present) tense|\d+ words"
    r"|in character|speak for|outcome open|role.?play|language model|guidelines|content polic)",
    re.IGNORECASE,
)
"""How a writer names the job. Like every sign here, it only prompts the question."""
_LISTED = re.compile(r"\s*(?:\d+\.|[-*•]) ")
_HEADING = re.compile(r"[:：][*_\s]*\Z")
_INTERJECTION = re.compile(r"\w+(?: \w+)?!")
_LIKE_NOTES = re.compile(r"\A\W*\w+(?: \w+)?[:：]|\d")
_SET_APART = re.compile(r"\n\s*(?:(?:[-*_=—] ?){3,}\s*\n[^\n]+|[*_]*[(\[（【][^\n]+)\Z")
# While streaming: an opening such as "Okay, the", or a word that may yet be "me" or "meadow".
_UNSETTLED = re.compile(rf"\A[A-Za-z]+(?:[,!][^.\n]{{0,40}})?\Z|{_FIRST_PERSON.pattern}\Z")
_NUMBERS = re.compile(r"^[*\[ ]*(\d{1,4})(?:[-–,\d \[\]]*\b(\d{1,4}))?[*\]. ]*$", re.MULTILINE)
_QUESTION = """Pause. Here is your last reply again, in numbered pieces.

{pieces}

Which pieces are the story itself? Leave out planning, reasoning, and words to me about the \
writing. Answer only with the numbers of the first and the last, such as 2-5. \
Answer 0 if none is story, as when you declined."""


@dataclass(frozen=True, slots=True)
class Doubt:
    text: str
    of_opening: bool
    of_ending: bool
    likely: tuple[int, int]
    """Where the story lies if the model does not say: a plain sign counts, and a faint one not."""

    def question(self) -> str:
        pieces = (self.text[start:end].strip() for start, end in pairwise(self._bounds()))
        return _QUESTION.format(pieces="\n".join(f"[{n}] {p}" for n, p in enumerate(pieces, 1)))

    def story(self, answer: str) -> tuple[int, int]:
        """Where it lies, by the model's answer. An end that was not in doubt is never cut."""
        bounds = self._bounds()
        said = _NUMBERS.search(answer)
        first, last = (int(said[1]), int(said[2] or said[1])) if said else (-1, -1)
        if last == 0 and self.of_opening:
            return 0, 0
        if not 0 < first <= last < len(bounds):
            return self.likely
        return bounds[first - 1 if self.of_opening else 0], bounds[last if self.of_ending else -1]

    def _bounds(self) -> list[int]:
        lines = (end.start() for end in re.finditer(r"(?<=\S)[^\S\n]*\n", self.text))
        return sorted({0, *sentences.ends(self.text), *lines, len(self.text)})


class Signs:
    """Those that count in the replies to one request."""

    def __init__(self, request: Request, cast: Names) -> None:
        self._request, self._cast = request, cast
        told = [each.content for each in request.messages if each.role == "assistant"]
        self._told_as_i = bool(told and _FIRST_PERSON.search(quotations.narration(told[-1])))

    def certain(self, so_far: str) -> str:
        """What may be shown of a reply that is still coming."""
        so_far = _UNSETTLED.sub("", so_far)
        told = quotations.narration(so_far)  # This runs for every word, so the usual case is quick.
        signs = (_FIRST_PERSON, _OF_THE_USER, _OF_THE_BRIEF)
        if ":" not in told and not any(sign.search(told) for sign in signs):
            return so_far.rstrip()
        return "" if self._story_begins(so_far) else so_far[: self._story_ends(so_far)].rstrip()

    def doubt(self, text: str, capped: bool, stray_tag: bool) -> Doubt | None:
        """None for an ordinary passage."""
        start, end = self._story_begins(text), self._story_ends(text)
        of_opening, of_ending = start > 0, end < len(text) or 0 < start == len(text)
        if not self._request.as_itself:
            is_a_stub = not capped and self._is_a_stub(text)
            if is_a_stub and self._is_foreign(text, surely=True):
                start = len(text)
            of_opening = of_opening or stray_tag or is_a_stub or self._opens_oddly(text)
            _, has_lines, last = text.rpartition("\n")
            stands_apart = _SET_APART.search(text) or (has_lines and self._strays(last))
            of_ending = of_ending or bool(stands_apart)
        if not (of_opening or of_ending):
            return None
        return Doubt(text, of_opening, of_ending, (start, max(start, end)))

    def _story_begins(self, text: str) -> int:
        """After the writer's own lines, if the reply opens with one."""
        first, *later = text.split("\n")
        presents = bool(_HEADING.search(first) and later[1:] and not later[0].strip())
        if not (self._is_the_writer_s(first, text) or (presents and not self._request.as_itself)):
            return 0
        body = text[: self._story_ends(text)].split("\n")
        own = [self._is_the_writer_s(line, text) or _LISTED.match(line) for line in body]
        through = max((at for at, is_own in enumerate(own) if is_own), default=0)
        start = len("\n".join([first, *later[:through]]))
        if presents or speaks_of_the_user(text) or self._takes_up_the_story(text[start:], 2):
            return start
        return len(text)  # What follows may only explain a refusal.

    def _story_ends(self, text: str) -> int:
        """Before a last line or sentence that is the writer's own."""
        _, has_lines, last = text.rpartition("\n")
        if not _FIRST_PERSON.search(last):
            return len(text)
        if has_lines and self._is_the_writer_s(last, text):
            return len(text) - len(last)
        sentence = sentences.split(last)[-1]
        is_told = quotations.narration(text).endswith(sentence) and "*" not in last
        return len(text) - len(sentence) * (is_told and self._is_the_writer_s(sentence, text))

    def _is_the_writer_s(self, line: str, text: str) -> bool:
        """Duet's stories are told as "she" or "you", so "I" outside speech is the writer."""
        if speaks_of_the_user(line):
            return True
        if self._request.as_itself:
            return False
        if len(_OF_THE_BRIEF.findall(quotations.narration(line))) > 1:
            return True
        is_held_to_form = self._request.grammar and self._opens_on_the_cast(line)
        has_speech = quotations.has_speech_or_action(text if self._told_as_i else line)
        return self._says_i(line) and not (has_speech or is_held_to_form)

    def _says_i(self, line: str) -> bool:
        told = quotations.narration(line)
        in_english = is_english(self._request.language) or _ENGLISH.search(told)
        return bool(in_english and _FIRST_PERSON.search(told))

    def _opens_oddly(self, text: str) -> bool:
        first, has_lines, _ = text.partition("\n")
        told = quotations.narration(first)
        if _INTERJECTION.match(first) or _OF_THE_BRIEF.search(told) or self._strays(first):
            return True
        if self._says_i(first) and not self._told_as_i and "*" not in first:
            return True
        return bool(has_lines and (_HEADING.search(first) or _LIKE_NOTES.search(told)))

    def _is_a_stub(self, text: str) -> bool:
        """A sentence or so about nothing in the story. At more length, English would say "I"."""
        most, stops = (400, 3) if self._is_foreign(text) else (100, 2)
        is_short = 24 <= len(text.encode()) <= most and len(sentences.ends(text)) <= stops
        return is_short and not self._takes_up_the_story(text, echoes=2)

    def _strays(self, line: str) -> bool:
        """Where Duet cannot see who speaks, narration must show that it is of this story."""
        return self._is_foreign(line) and not self._takes_up_the_story(line, echoes=3)

    def _is_foreign(self, text: str, surely: bool = False) -> bool:
        """A model may follow a player into a language that the story does not name."""
        other_letters = sum(letter.isalpha() and not letter.isascii() for letter in text)
        if other_letters > len(text) / 4 or not is_english(self._request.language):
            return True
        return not surely and text.count(" ") > 8 and not _ENGLISH.search(text)

    def _takes_up_the_story(self, text: str, echoes: int) -> bool:
        latest = " ".join(each.content[-2000:] for each in self._request.messages[-2:])
        if (spoken := quotations.spoken(text)) and all(words in latest for words in spoken):
            text = quotations.narration(text)  # It only quotes the player.
        if quotations.has_speech_or_action(text) or self._opens_on_the_cast(text):
            return True
        shared = (stems(text) & stems(latest)) - stems(" ".join(self._cast.spellings))
        return sum(len(stem) != 3 for stem in shared) >= echoes  # Not "les", "und" or "que".

    def _opens_on_the_cast(self, text: str) -> bool:
        opening = re.match(r"\W*(\w+)", text)
        return bool(opening and (opening[1] in ("You", "Your") or self._cast.are_in(opening[1])))


def speaks_of_the_user(text: str) -> bool:
    """True if its first line does, as reasoning nearly always will."""
    return bool(_OF_THE_USER.search(quotations.narration(text.partition("\n")[0])))
