"""From a typed line to an answer. The rules themselves are checked by the Ask."""

import difflib
import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import lru_cache

from duet.core.answer import Filled
from duet.core.ask import MOVE, WRITE, Ask, Choice, Pick
from duet.core.errors import IllegalAnswer
from duet.core.text import listed, shorten

_LONGEST_LINE = 300
_FILLERS = ("and", "as", "with", "against", "on", "use", "the")
_COMMAND_WORDS = ("help", "quit", "exit", "undo")
_TO_KEEP_IT = "To write that word into the story, put a full stop after it."


class NoSuchChoice(IllegalAnswer):
    """The legal answers should be shown."""


def read_picks(picks: Sequence[Pick], line: str) -> Filled:
    """The picks that a line names, in any order. The others are left to their defaults."""
    if not line.strip():
        return {}
    words = _words(line) if len(line) <= _LONGEST_LINE else []
    if not words:
        raise _refusal(line)
    # Among many picks, a bare yes or no is about the whole, and is not the start of a name.
    if len(picks) > 2 and words in (["y"], ["yes"]):
        return {}
    if len(picks) > 2 and words in (["n"], ["no"]):
        raise _refusal(line)
    for pick in picks:
        for choice in pick.choices:
            spaced_out = choice.id.isdecimal() and "".join(words) == choice.id
            if spaced_out or (len(words) > 1 and words == _words(choice.label)):
                return {pick.name: pick.check(choice.id)}
    keys = {key for pick in picks for choice in pick.choices for key in _keys(choice)}
    answer: Filled = {}
    words = [piece for word in words for piece in _pieces(word, keys)]
    # Numbers go first, so that the s of `s4` cannot be taken for the start of a numbered choice.
    for word in words:
        if word.isdecimal():
            _take(answer, _by_number(picks, word), line)
    rest = [word for word in words if not word.isdecimal()]
    while rest:
        free = [pick for pick in picks if pick.name not in answer]
        for size in range(len(rest), 0, -1):
            if found := _by_name(free, " ".join(rest[:size])):
                _take(answer, found, line)
                break
        else:
            size = 1
            if rest[0] not in (_FILLERS if len(words) > 1 else ("y", "yes", "ok")):
                raise _refusal(line)
        del rest[:size]
    return answer


def read_picks_or_passage(picks: Sequence[Pick], line: str) -> Filled:
    """Whatever is not plainly a choice, or a slip for one, is the passage."""
    words = _words(line[:_LONGEST_LINE])
    names = {w for p in picks for c in p.choices for w in _words(f"{c.label} {c.id}")}
    names |= {*_FILLERS, "yes", "ok"}
    strange = [
        word
        for word in words
        if word.isalpha()
        and len(word) > 1
        and not any(name.startswith(word) if word[2:] else name == word for name in names)
    ]
    if len(words) == 1 and line.strip().isalpha():
        if words[0] in _COMMAND_WORDS:
            raise IllegalAnswer(f"Did you mean /{words[0]}? {_TO_KEEP_IT}")
        if strange and (near := difflib.get_close_matches(words[0], sorted(names), 1, 0.85)):
            raise IllegalAnswer(f"Did you mean {near[0]}? {_TO_KEEP_IT}")
    numbered = any(character.isdecimal() for character in line)
    if strange or (line.rstrip().endswith((*".!?*…", '"', "”")) and not numbered):
        return {"text": line}
    try:
        return read_picks(picks, line)
    except NoSuchChoice:
        if numbered or len(words) < 2:
            raise
        return {"text": line}


def read_passage(ask: Ask, line: str) -> Filled:
    """Free text is the passage. Another move has to be named exactly."""
    word = line.strip().casefold()
    if not word:
        return {}
    moves = moves_of(ask)
    if named := named_move(ask, word):
        return named
    if word.isalpha() and len(word) < 20:
        names = [key for move in moves if move.id != WRITE for key in _keys(move) if len(key) > 2]
        begun = [name for name in names if name.startswith(word)]
        if near := begun or difflib.get_close_matches(word, names, 1, 0.75):
            raise IllegalAnswer(f"Did you mean {near[0]}? Then type it in full. {_TO_KEEP_IT}")
        if word in _COMMAND_WORDS:
            raise IllegalAnswer(f"Did you mean /{word}? Commands begin with a slash. {_TO_KEEP_IT}")
    return {MOVE: WRITE, "text": line} if moves else {"text": line}


def moves_of(ask: Ask) -> tuple[Choice, ...]:
    return next((f.choices for f in ask.fields if isinstance(f, Pick) and f.name == MOVE), ())


def named_move(ask: Ask, word: str) -> Filled | None:
    for move in moves_of(ask):
        if word in _keys(move):
            if move.barred:
                raise IllegalAnswer(move.barred)
            return {MOVE: move.id}
    return None


def key_of(picks: Sequence[Pick], pick: Pick, choice: Choice) -> str:
    """The shortest thing to type that gives this choice."""
    if choice.aliases:
        return choice.aliases[0]
    if pick.numbered:
        return str(pick.open.index(choice) + 1)
    if any(character.isdecimal() for character in choice.id):
        return choice.id
    return _shortest_name(tuple(picks), pick.name, choice)


@lru_cache(maxsize=256)
def _shortest_name(picks: tuple[Pick, ...], field: str, choice: Choice) -> str:
    name = "".join(_words(choice.label)[:1])
    for size in range(1, len(name) + 1):
        try:
            if read_picks(picks, name[:size]) == {field: choice.id}:
                return name[:size]
        except IllegalAnswer:
            continue
    return choice.id


def _words(text: str) -> list[str]:
    return _bare(text).split()


@lru_cache(maxsize=512)  # The same choices come round every turn.
def _bare(text: str) -> str:
    """In lower case, without accents or punctuation."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    kept = "".join(c for c in letters if not unicodedata.combining(c) and c not in "'’")
    return " ".join(re.findall(r"[^\W_]+", kept))


def _keys(choice: Choice) -> list[str]:
    return [_bare(key) for key in (choice.id, *choice.aliases)]


def _pieces(word: str, keys: set[str]) -> list[str]:
    """`j4` is two answers, and `m2g1` is three where `g1` is a key."""
    runs = re.findall(r"(\D*)(\d*)", word)
    return [p for a, b in runs for p in ([a + b] if a + b in keys else [a, b]) if p]


def _by_number(picks: Sequence[Pick], word: str) -> tuple[Pick, Choice] | None:
    for pick in picks:
        if pick.numbered and 1 <= int(word) <= len(pick.open):
            return pick, pick.open[int(word) - 1]
    return next(((p, c) for p in picks for c in p.choices if word in _keys(c)), None)


def _by_name(picks: Sequence[Pick], phrase: str) -> tuple[Pick, Choice] | None:
    tests: list[Callable[[Choice], bool]] = [lambda c: phrase in (*_keys(c), _bare(c.label))]
    if phrase not in _FILLERS:
        tests += [
            lambda c: _bare(c.label).startswith(phrase),
            lambda c: len(phrase) > 2 and f" {phrase}" in f" {_bare(c.label)} {c.id}",
        ]
    for fits in tests:
        for pick in picks:
            found = list(filter(fits, pick.open)) or list(filter(fits, pick.choices))[:1]
            if len(found) > 1:
                names = listed((f"“{choice.label}”" for choice in found), "or")
                raise IllegalAnswer(f"“{phrase}” could be {names}. Type more of it.")
            if found:
                return pick, found[0]
    return None


def _take(answer: Filled, found: tuple[Pick, Choice] | None, line: str) -> None:
    if found is None or found[0].name in answer:
        raise _refusal(line)
    answer[found[0].name] = found[0].check(found[1].id)


def _refusal(line: str) -> NoSuchChoice:
    return NoSuchChoice(f"“{shorten(line, 40)}” does not fit here. You can answer:")
