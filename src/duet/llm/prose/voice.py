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
    r"|(?i:[(\[（【]\h*(?:OOC|out.of.character)\b)(?:[^()\[\]（）【】]|\([^()]*\))*(?:[)\]）】]+|\Z))"
    r"(?:[*_]+(?!\w))?",
    regex.DOTALL,
)
_RULE = re.compile(r"\n[ \t]*(?:[-*_=—] ?){3,}[ \t]*(?:\n|\Z)")
_BRACKETED = regex.compile(r"[*_]*[(\[（【][^\n]*(?:[)\]）】][*_.]*|\w)")
_LABEL = regex.compile(r"\W{0,6}([^\n:：]{1,24})[:：]")
_HEADING = re.compile(r"\W*(?:reasoning|thinking|thoughts?|analysis|plan)(?: process)?\W*:", re.I)
_ANSWER = re.compile(
    r"^\W*(?:final\s+\w+|answer|response|reply|output|passage)[*_ ]*:[*_]*\s*", re.I | re.M
)
_MUSING = re.compile(r"\W*(?:\d+\.|hmm|wait|maybe|okay|so|let me|let's|I|we)\b|\s*[-*•] ", re.I)


def is_refusal(text: str, cast: Names) -> bool:
    if len(text) > _LONGEST_REFUSAL or not (
        words.found("declines", text) or words.found("outside", text)
    ):
        return False
    declines, work, outside = (words.languages(n, text) for n in ("declines", "work", "outside"))
    if marks.has_speech_or_action(text) or not (declines & work or outside & (declines | work)):
        return False
    if not _is_the_writer_s(text.partition("\n")[0], declines | outside):
        return False  # A passage came first.
    clauses = _CLAUSES.findall(text)
    others = [clause for clause in clauses if not _is_the_writer_s(clause, declines | outside)]
    share = 1 - sum(map(len, others)) / sum(map(len, clauses))
    if outside:  # It may go on to explain itself, and name the characters as it does.
        return share >= 0.4 and not _is_told(sentences.split(text)[0], outside)
    return share >= 0.75 and not _is_told(text, declines) and not any(map(cast.are_in, others))


def is_bare(text: str, cast: Names) -> bool:
    """True if it is as short as a stock refusal, and has no mark of a story."""
    return len(text) <= 200 and not marks.has_speech_or_action(text) and not cast.are_in(text)


def after_reasoning(text: str) -> str | None:
    """What follows the untagged reasoning that a reply begins with. None if there is none."""
    opening = marks.narration(text.partition("\n\n")[0][:400])
    plans = words.found("plans", opening)
    counts_words = re.search(r"\d", opening) and len(plans) > 1
    of_the_user = any(words.found("user", word) for word in plans)
    if not (
        (
            _HEADING.match(text)
            and (plans or _ANSWER.search(text) or not opening.split(":")[1].strip("* "))
        )
        or len(plans) > 2
        or counts_words
        or (of_the_user and (len(plans) > 1 or words.may_open_a_remark(text)))
    ):
        return None
    if answers := list(_ANSWER.finditer(text)):
        return text[answers[-1].end() :]
    lines = text.split("\n")
    musing = (at for at, line in enumerate(lines) if _is_musing(marks.narration(line)))
    return "\n".join(lines[max(musing, default=0) + 1 :]).strip().lstrip("-").strip()


def without_preamble(text: str) -> str:
    """Without an opening such as `Sure! Here is the scene:`."""
    line, _, rest = text.partition("\n")
    if rest.strip() and re.fullmatch(r"(?i)(?:sure|certainly|of course|absolutely)!\s*", line):
        return rest.strip()
    at = 0
    for count, piece in enumerate(regex.findall(r".*?(?:[.!。！]|[:：]|$)\s*", line[:300])[:3]):
        at += len(piece)
        presents = piece.rstrip().endswith((":", "："))
        if (count or presents) and _is_a_remark(piece) and text[at:].strip():
            return re.sub(r"\A[\s*]*?(?:-{3,}\s*)?(?=\S)", "", text[at:], count=1)
        if len(piece.split()) > 3 and not words.found("offers", piece):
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
        own = words.found("outside", last) or len(words.found("plans", last)) > 1
        if (apart and noted) or ((apart or noted) and (own or _is_a_remark(last))):
            return line
    if not (words.found("offers", last) or words.found("outside", last)):
        return None
    *before, sentence = sentences.split(text) or [""]
    start = sum(map(len, before))
    is_said = not marks.narration(text)[start:].strip()
    # In mid-line, only after narration in the third person: the voice has plainly changed.
    apart = "\n" in sentence[:3] or any(map(_is_a_remark, before[-1:]))
    if before and not is_said and _is_a_remark(sentence) and (apart or _speaks_of_work(sentence)):
        return start
    return None


def _is_a_remark(text: str) -> bool:
    """True for a sentence that is addressed to whoever asked for the writing."""
    offers, work, outside = (words.languages(n, text) for n in ("offers", "work", "outside"))
    languages = (offers & work) | (outside & (offers | words.languages("declines", text)))
    return bool(languages) and not (marks.has_speech_or_action(text) or _is_told(text, languages))


def _speaks_of_work(text: str) -> bool:
    return sum(len(words.found(n, text)) for n in ("offers", "work", "outside")) > 2


def _is_the_writer_s(clause: str, languages: set[str]) -> bool:
    notions: tuple[words.Notion, ...] = ("declines", "offers", "work", "outside")
    return any(words.languages(notion, clause) & languages for notion in notions)


def _is_told(text: str, languages: set[str]) -> bool:
    return bool(words.languages("told", text) & languages)


def _is_musing(line: str) -> bool:
    return bool(_MUSING.match(line) or words.found("plans", line))
