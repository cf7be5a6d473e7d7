"""How near a player's words are to examples of moves: by meaning, or else by shared words.

The nearest example finds a paraphrase, and the mean of all finds a kind, so both count equally.
The small bonuses separate neighbours. Whitening the vectors gains nothing.
"""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from threading import Event
from typing import TYPE_CHECKING

from duet.core import quotations
from duet.core.material import FITS, PreparedReply
from duet.core.scenario import Character
from duet.core.text import normal, stems
from duet.llm.types import Embedder

if TYPE_CHECKING:
    from duet.llm.types import Vectors

_COSINE_THAT_FITS = 0.5
_OVERLAP_THAT_FITS = 0.6
_FOR_RARE_WORDS = 0.1
_FOR_THE_REPLY_ITSELF = 0.15
_FOR_THE_MOMENT = 0.2
_NEARLY_AS_GOOD = 0.9
_AT_ONCE = 32
_OBJECTS = {"he": "him", "she": "her"}

_stems = lru_cache(maxsize=8192)(stems)


class NotStudied(Exception):
    """Work ahead has met examples that are not yet embedded, and must not wait for them."""

    def __init__(self, examples: "Examples", texts: list[str]) -> None:
        self.examples, self.texts = examples, texts


class Examples:
    """The vectors of example moves, each made once."""

    def __init__(self, embedder: Embedder) -> None:
        self.embedder = embedder
        self.vectors: dict[str, Vectors] = {}

    def study(self, texts: Collection[str], cancel: Event) -> None:
        new = [text for text in dict.fromkeys(texts) if text not in self.vectors]
        for start in range(0, len(new), _AT_ONCE):
            batch = new[start : start + _AT_ONCE]
            vectors = self.embedder.embed([_unquoted(text) for text in batch], cancel)
            self.vectors.update(zip(batch, vectors, strict=True))


@dataclass(frozen=True, slots=True)
class Move:
    """A player's words. With no `cancel`, it raises NotStudied where it would have to wait."""

    text: str
    examples: Examples | None = None
    cancel: Event | None = None
    writer: str = ""
    """The name of the player's character."""
    cast: tuple[Character, ...] = ()
    enough: float = FITS

    def nearness(self, groups: Sequence[Sequence[str]]) -> list[float]:
        whole = _nameless(self.text, self.writer, self.cast)
        if self.examples is None:
            return [_overlap(whole, group) / _OVERLAP_THAT_FITS for group in groups]
        import numpy as np

        # What is said aloud matters more than the gesture that goes with it.
        readings = (whole, " ".join(quotations.spoken(whole)) or whole)
        vectors = self._vectors([text for group in groups for text in group], readings)
        move, scores = np.array([vectors[text] for text in readings]).T, []
        for group, rare in zip(groups, _rare_words(whole, groups), strict=True):
            examples = np.array([vectors[text] for text in group] or [0 * move[:, 0]])
            centre = examples.sum(axis=0)
            to_all = centre @ move / (np.linalg.norm(centre) or 1)
            to_the_nearest = (examples @ move).max(axis=0)
            scores.append(float(np.mean([to_all, to_the_nearest])) + _FOR_RARE_WORDS * rare)
        return [score / _COSINE_THAT_FITS for score in scores]

    def part(self, text: str) -> "Move":
        return replace(self, text=text)

    def echoes(self, replies: Sequence[str]) -> list[float]:
        """How much more than the others each reply is about what the player wrote."""
        if self.examples is None or not replies:
            return [0] * len(replies)
        whole = _nameless(self.text, self.writer, self.cast)
        vectors = self._vectors(list(replies), (whole,))
        near = [float(vectors[text] @ vectors[whole]) / _COSINE_THAT_FITS for text in replies]
        usual = sum(near) / len(near)
        return [_FOR_THE_REPLY_ITSELF * (each - usual) for each in near]

    def _vectors(self, prepared: list[str], typed: Sequence[str]) -> "dict[str, Vectors]":
        assert self.examples is not None
        if self.cancel is None and not all(text in self.examples.vectors for text in prepared):
            raise NotStudied(self.examples, prepared)
        self.examples.study([*prepared, *typed], self.cancel or Event())
        return self.examples.vectors


def ranked(move: Move, replies: Sequence[PreparedReply]) -> list[tuple[float, PreparedReply]]:
    """The nearest first."""
    near = move.nearness([reply.moves for reply in replies])
    echoes = move.echoes([reply.text for reply in replies])
    scored = (
        (score + echo + _FOR_THE_MOMENT * reply.invited, reply)
        for score, echo, reply in zip(near, echoes, replies, strict=True)
    )
    return sorted(scored, key=lambda pair: -pair[0])


def fitting(move: Move, replies: Sequence[PreparedReply]) -> list[PreparedReply]:
    """Those that may be used. One that fits is still passed over if another fits much better."""
    found = ranked(move, replies)
    return [r for score, r in found if score >= max(move.enough, _NEARLY_AS_GOOD * found[0][0])]


def _nameless(text: str, writer: str, cast: Iterable[Character]) -> str:
    """A name says nothing of what a move is, and would outweigh the words that do."""
    for who in cast:
        name = rf"\b{re.escape(who.name)}\b"
        if who.name == writer:
            # Aloud, it is an introduction.
            for told in [*re.finditer(name + r"(?=\s+\w)", quotations.narration(text))][::-1]:
                text = f"{text[: told.start()]}I{text[told.end() :]}"
        else:
            text = re.sub(rf",\s?{name}|{name},", "", text, flags=re.IGNORECASE)
            text = re.sub(name, _OBJECTS.get(who.pronoun, "them"), text, flags=re.IGNORECASE)
    return text


def _unquoted(text: str) -> str:
    return " ".join(re.sub(r'["“”*]', " ", text).split())


def _overlap(text: str, group: Sequence[str]) -> float:
    ours, theirs = _terms(text), map(_terms, group)
    return max((2 * len(ours & each) / (len(ours) + len(each) or 1) for each in theirs), default=0)


def _terms(text: str) -> set[str]:
    """A move with no telling word, such as `What can I see?`, is known by all of it."""
    return _stems(text) or {" ".join(re.findall(r"\w+", normal(text)))} - {""}


def _rare_words(text: str, groups: Sequence[Sequence[str]]) -> list[float]:
    """For each group, how many words it shares with the text that few other groups have."""
    ours = stems(text)
    shared = [ours & set().union(*map(_stems, group)) for group in groups]
    counts = Counter(word for words in shared for word in words)
    return [
        sum(math.log(len(groups) / counts[word]) for word in words) / (5 + 2 * len(ours))
        for words in shared
    ]
