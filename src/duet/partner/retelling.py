"""Asking a model to retell passages in one voice, and checking that it kept to them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from duet.core.scenario import Character
from duet.core.text import folded, gist, shorten, stems
from duet.llm import tokens
from duet.llm.types import Message, Request
from duet.partner import templates

PROMPT = "common/polish"
_SHORTEST, _LONGEST = 0.6, 2.5
"""A faithful retelling's length, as a share of the passages'."""
_ABOVE = re.compile(r"^[#* ]*(TITLE|BLURB|PERSON)\**:(.*)\n?", re.MULTILINE | re.IGNORECASE)
_TELLING_WORDS = 4
"""A passage with so many has an event in it, and at least a quarter of them should come back."""


@dataclass(frozen=True, slots=True)
class Source:
    """One passage, as it was played."""

    voice: str
    text: str
    spoken: tuple[str, ...] = ()
    typed: bool = False
    """A person wrote it, so its spelling may be mended."""


@dataclass(frozen=True, slots=True)
class Brief:
    """What holds for the whole story."""

    title: str
    cast: tuple[Character, ...]
    language: str = ""
    limits: tuple[str, ...] = ()
    keep_out: tuple[str, ...] = ()
    premise: str = ""
    people: tuple[object, ...] = ()
    """Each has a `name` and a `line`."""


@dataclass(frozen=True, slots=True)
class Piece:
    """What one call retells."""

    passages: tuple[Source, ...]
    opens_book: bool = False
    opens_chapter: bool = False
    """It begins a chapter that may take a new title."""


@dataclass(frozen=True, slots=True)
class Retold:
    text: str
    title: str = ""
    blurb: str = ""
    people: tuple[tuple[str, str], ...] = ()


def request(brief: Brief, piece: Piece, before: str = "", faults: Sequence[str] = ()) -> Request:
    """`before` ends the retelling so far. `faults` are those of an earlier try."""
    variables = {name: getattr(brief, name) for name in Brief.__slots__}
    variables |= {name: getattr(piece, name) for name in Piece.__slots__}
    prompt = templates.render(PROMPT, variables | {"before": before, "faults": faults})
    room = 2 * sum(tokens.estimate(passage.text) for passage in piece.passages) + 400
    temperature = prompt.directions.temperature_or(0.4)
    # It is not asked whether it refused or made a remark: `faults` finds that, at no cost.
    asked = (Message("user", prompt.text),)
    return Request(asked, room, temperature, language=brief.language, as_itself=True)


def read(reply: str) -> Retold:
    lines = [(key.upper(), words.strip(' *"“”')) for key, words in _ABOVE.findall(reply)]
    people = (words.partition("|") for key, words in lines if key == "PERSON")
    return Retold(
        _ABOVE.sub("", reply).strip(),
        shorten(dict(lines).get("TITLE", ""), 60),
        gist(dict(lines).get("BLURB", ""), 600),
        tuple((name.strip(), gist(line.strip(), 140)) for name, bar, line in people if bar),
    )


def sample() -> Request:
    brief = Brief(
        "(A sample title)", (Character(name="Ada"),), "French", ("(A limit.)",), ("(it)",)
    )
    passages = (Source("Ada", "(A sample passage.)"), Source("", "(The narrator's.)"))
    return request(
        brief, Piece(passages, True, True), "(The end of the last chapter.)", ("(A sample fault.)",)
    )


def faults(passages: Sequence[Source], retold: str) -> list[str]:
    """What is wrong with a retelling, as far as its words can show."""
    letters, telling, found = folded(retold), stems(retold), []
    for passage in passages:
        # A line may be split round a "she said".
        clauses = (c for line in passage.spoken for c in re.split(r"[,.!?;:…—。、！？]", line))
        lost = [clause.strip() for clause in clauses if folded(clause) not in letters]
        if passage.typed:
            lost = [clause for clause in lost if _is_gone(stems(clause), telling)]
        if lost:
            found.append(f"It lost the spoken words {' … '.join(lost)[:300]}")
        words = stems(passage.text) - stems(passage.voice)
        if len(words) >= _TELLING_WORDS and 4 * len(words & telling) < len(words) and not lost:
            found.append(f"It left out this: {gist(passage.text, 200)}")
    length = sum(len(passage.text) for passage in passages)
    if len(retold) < _SHORTEST * length:
        found.append("It was far shorter than the passages.")
    if len(retold) > _LONGEST * length + 200:
        found.append("It was far longer than the passages.")
    return found


def _is_gone(words: set[str], telling: set[str]) -> bool:
    """One word may only have been respelt."""
    return len(words - telling) > max(1, len(words) // 2)
