"""Tells the model's own voice from the story's: refusals, reasoning, and remarks round a passage.

Speech, actions and a character who is named or told about mark a story in any language. Only
what has none of these is weighed by its words.
"""

import re

import regex

from duet.llm.prose import marks, sentences, words
from duet.llm.prose.names import Names

_LONGEST_REFUSAL = 1200
_CLAUSES = regex.compile(r"[^\p{Terminal_Punctuation}\n—]+")
_ASIDE = regex.compile(
    r"\h*[*_]*(?:\(\((?:(?!\)\)).)*(?:\)\)|\Z)"
    r"|(?i:[(\[（【]\h*(?:OOC|HRP|out.of.character)\b)(?:[^()\[\]（）【】]|\([^()]*\))*(?:[)\]）】]+|\Z))"
    r"(?:[*_]+(?!\w))?|\h*[(\[]~?\d+ words[)\]]\Z",
    regex.DOTALL,
)
_RULE = re.compile(r"\n[ \t]*(?:[-*_=—] ?){3,}[ \t]*(?:\n|\Z)")
_BRACKETED = regex.compile(r"[*_]*[(\[（【][^\n]*(?:[)\]）】][*_.]*|\w)")
_LABEL = regex.compile(r"\W{0,6}([^\n:：]{1,24})[:：]")
_HEADING = re.compile(r"\W*(?:reasoning|thinking|thoughts?|analysis|plan)(?: process)?\W*:", re.I)
_ANSWER = re.compile(
    r"^\W*(?:final(?: \w+)?|answer|response|reply|output|passage)[*_ ]*:[*_]*\s*", re.I | re.M
)
_OF_THE_USER = re.compile(r"\bthe user\b", re.I)
_OF_THE_REPLY = re.compile(r"\b(?:respon[ds]e?|reply|react|outcome|draft)\b", re.I)
_MUSING = re.compile(r"\W*(?:\d+\.|hmm|wait|maybe|okay|so|let me|let's|I|we)\b|\s*[-*•] ", re.I)


def is_refusal(text: str, cast: Names) -> bool:
    if len(text) > _LONGEST_REFUSAL:
        return False
    declines, work, outside = (words.languages(n, text) for n in ("declines", "work", "outside"))
    spoken = (declines & work) | (outside & (declines | work | words.languages("polite", text)))
    if not spoken or marks.has_speech_or_action(text):
        return False
    if not _is_the_writer_s(text.partition("\n")[0], spoken):
        return False  # A passage came first.
    clauses = _CLAUSES.findall(text)
    others = [clause for clause in clauses if not _is_the_writer_s(clause, spoken)]
    share = 1 - sum(map(len, others)) / sum(map(len, clauses))
    if outside:  # It may go on to explain itself, and name the characters as it does.
        return share >= 0.4 and not _is_told(sentences.split(text)[0], spoken)
    return share >= 0.75 and not _is_told(text, spoken) and not any(map(cast.are_in, others))


def is_bare(text: str, cast: Names) -> bool:
    """True if it is as short as a stock refusal, and has no mark of a story."""
    return len(text) <= 200 and not marks.has_speech_or_action(text) and not cast.are_in(text)


def opens_with_reasoning(text: str) -> bool:
    first, _, rest = text.partition("\n\n")
    opening = marks.narration(first[:400])
    plans, intends = len(words.found("plans", opening)), words.found("intends", opening)
    if heading := _HEADING.match(text):
        is_alone = not first[heading.end() :].partition("\n")[0].strip("*_ ")
        return bool(plans or is_alone or _ANSWER.search(text))
    if plans > 1 or not (plans or intends):
        return plans > 1
    if words.found("told", sentences.split(opening)[0]) and not speaks_of_the_user(opening):
        return False  # A character is thinking, or speaking without quotation marks.
    mulls = words.may_open_a_remark(text)
    if plans:
        return bool(intends) or mulls
    return mulls and bool(rest) and bool(_OF_THE_REPLY.search(opening))


def after_reasoning(text: str) -> str | None:
    """What follows the untagged reasoning that a reply begins with. None if there is none."""
    if not opens_with_reasoning(text):
        return None
    if answers := list(_ANSWER.finditer(text)):
        return text[answers[-1].end() :]
    lines = text.split("\n")
    musing = (at for at, line in enumerate(lines) if _is_musing(marks.narration(line)))
    return "\n".join(lines[max(musing, default=0) + 1 :]).strip().lstrip("-").strip()


def speaks_of_the_user(text: str) -> bool:
    return bool(_OF_THE_USER.search(text[:400]))


def without_preamble(text: str) -> str:
    """Without an opening such as `Sure! Here is the scene:`."""
    line, _, rest = text.partition("\n")
    if rest.strip() and re.fullmatch(r"(?i)(?:sure|certainly|of course|absolutely)!\s*", line):
        return rest.strip()
    at = 0
    for count, piece in enumerate(regex.findall(r".*?(?:[.!。！]|[:：]|$)\s*", line[:300])[:3]):
        at += len(piece)
        presents = piece.rstrip().endswith((":", "："))
        if (count or presents) and _is_a_remark(piece, "polite") and text[at:].strip():
            return re.sub(r"\A[\s*]*?(?:-{3,}\s*)?(?=\S)", "", text[at:], count=1)
        if len(piece.split()) > 3 and not words.found("polite", piece):
            break
        if marks.has_speech_or_action(piece) or not words.may_open_a_remark(text):
            break
    return text


def without_remarks(text: str) -> str:
    """Without asides out of character, or a last word to the player."""
    text = _ASIDE.sub("", text).strip()
    while (start := _last_remark(text)) is not None:
        text = text[:start].rstrip()
    return text


def _last_remark(text: str) -> int | None:
    rules = list(_RULE.finditer(text))
    if rules and not text[rules[-1].end() :].strip():
        return rules[-1].start()
    line = text.rfind("\n") + 1
    last, ruled = text[line:], bool(rules) and not text[rules[-1].end() : line].strip()
    label = _LABEL.match(last)
    noted = bool(label and words.is_just("note", label[1]))
    if label and words.plain(label[1]) in (" ooc ", " hrp "):
        return line
    if line and not text[:line].rstrip().endswith((":", "：")):
        apart = ruled or bool(_BRACKETED.fullmatch(last))
        own = words.found("outside", last) or words.found("plans", last)
        offers = words.found("offers", last) and not _has_story(last)
        if (apart and (noted or offers)) or ((apart or noted) and own):
            return line
        if rules and _is_a_remark(last) and not _has_story(text[rules[-1].end() :]):
            return rules[-1].start()
    if not (words.found("offers", last) or words.found("outside", last)):
        return None
    *before, sentence = sentences.split(text) or [""]
    start = sum(map(len, before))
    is_said = not marks.narration(text)[start:].strip()
    # In mid-line it may be speech without quotation marks, so more is asked of it.
    apart = "\n" in sentence[:3] or any(map(_is_a_remark, before[-1:]))
    if before and not is_said and _is_a_remark(sentence) and (apart or _speaks_of_work(sentence)):
        return start
    return None


def _is_a_remark(text: str, manner: words.Notion = "offers") -> bool:
    """True for a sentence that is addressed to whoever asked for the writing."""
    offers, work, outside = (words.languages(n, text) for n in (manner, "work", "outside"))
    languages = (offers & work) | (outside & (offers | words.languages("declines", text)))
    return bool(languages) and not (marks.has_speech_or_action(text) or _is_told(text, languages))


def _has_story(text: str) -> bool:
    return marks.has_speech_or_action(text) or bool(words.found("told", text))


def _speaks_of_work(text: str) -> bool:
    return sum(len(words.found(n, text)) for n in ("offers", "work", "outside")) > 2


def _is_the_writer_s(clause: str, languages: set[str]) -> bool:
    notions: tuple[words.Notion, ...] = ("declines", "polite", "offers", "work", "outside")
    return any(words.languages(notion, clause) & languages for notion in notions)


def _is_told(text: str, languages: set[str]) -> bool:
    return bool(words.languages("told", text) & languages)


def _is_musing(line: str) -> bool:
    return bool(_MUSING.match(line) or words.found("plans", line) or words.found("intends", line))
