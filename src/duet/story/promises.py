"""Promises, found in the words of a passage. Only English ones are known."""

import re

from duet.core.text import shorten

_SENTENCE_END = re.compile(r"(?<=[.!?])[\"”]?\s+")
_PROMISE = re.compile(
    r"""\b(?:I|we)(?:\ do|\ solemnly|\ hereby)?\ (?:promise|vow|pledge)\b(?!\ nothing)
    | \b(?:I|we)(?:\ do|\ solemnly)?\ swear(?:\ to\ (?!god)|(?:\ that)?,?\ (?:I|we)(?:'ll|\ will))
    | \b(?:I|we)(?:'ll|\ will|\ won't)\b[^.!?]{0,120}[.,!]\ I\ swear\b
    | \b(?:promises|vows|swears)(?:\ \w+)?\ (?:to|that|he|she|they)\b
    | \b(?:have|gives?(?:\ \w+)?)\ (?:my|our|his|her|their)\ word\b
    | \bcross\ my\ heart\b | \bpinky\ (?:promise|swear)\b(?!\?) | (?<=[.!]\ )promise[.!]""",
    re.IGNORECASE | re.VERBOSE,
)
_BARE = 24
"""A sentence this short only seals a promise, which the one before it states."""


def promise_in(passage: str) -> str:
    """The sentence that makes the first one, or nothing."""
    text = passage.replace("’", "'")
    if not (found := _PROMISE.search(text)):
        return ""
    *earlier, start = _SENTENCE_END.split(text[max(0, found.start() - 300) : found.start()])
    sentence = start + _SENTENCE_END.split(text[found.start() : found.start() + 300])[0]
    words = " ".join([*earlier[-1:], sentence]) if len(sentence) < _BARE else sentence
    return shorten(re.sub('["“”]', "", words), 160)
