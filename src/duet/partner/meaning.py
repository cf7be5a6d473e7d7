"""How near a player's words are to examples of moves: by meaning, or else by shared words."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from threading import Event
from typing import TYPE_CHECKING

from duet.core.material import FITS, PreparedReply
from duet.core.text import stems
from duet.llm.types import Embedder

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_COSINE_THAT_FITS = 0.5
_OVERLAP_THAT_FITS = 0.6
_AT_ONCE = 32


class NotStudied(Exception):
    """Work ahead has met examples that are not yet embedded, and must not wait for them."""

    def __init__(self, examples: "Examples", texts: list[str]) -> None:
        self.examples, self.texts = examples, texts


class Examples:
    """The vectors of example moves, each made once."""

    def __init__(self, embedder: Embedder) -> None:
        self.embedder = embedder
        self.vectors: dict[str, NDArray[np.float32]] = {}

    def study(self, texts: Collection[str], cancel: Event) -> None:
        new = [text for text in dict.fromkeys(texts) if text not in self.vectors]
        for start in range(0, len(new), _AT_ONCE):
            batch = new[start : start + _AT_ONCE]
            self.vectors.update(zip(batch, self.embedder.embed(batch, cancel), strict=True))


@dataclass(frozen=True, slots=True)
class Move:
    """A player's words. With no `cancel`, it raises NotStudied where it would have to wait."""

    text: str
    examples: Examples | None = None
    cancel: Event | None = None

    def nearness(self, groups: Sequence[Sequence[str]]) -> list[float]:
        if self.examples is None:
            return [self._overlap(group) / _OVERLAP_THAT_FITS for group in groups]
        import numpy as np

        texts, vectors = [text for group in groups for text in group], self.examples.vectors
        if self.cancel is None and not all(text in vectors for text in texts):
            raise NotStudied(self.examples, texts)
        self.examples.study([*texts, self.text], self.cancel or Event())
        scores = []
        for group in groups:
            centre = (
                np.sum([vectors[text] for text in group], axis=0)
                if group
                else 0 * vectors[self.text]
            )
            scores.append(float(centre @ vectors[self.text] / (np.linalg.norm(centre) or 1)))
        return [score / _COSINE_THAT_FITS for score in scores]

    def _overlap(self, group: Sequence[str]) -> float:
        ours = stems(self.text)
        return max(
            (2 * len(ours & (s := stems(text))) / (len(ours) + len(s) or 1) for text in group),
            default=0,
        )


def ranked(move: Move, replies: Sequence[PreparedReply]) -> list[tuple[float, PreparedReply]]:
    """The nearest first."""
    scored = zip(move.nearness([reply.moves for reply in replies]), replies, strict=True)
    return sorted(scored, key=lambda pair: -pair[0])


def fitting(found: Sequence[tuple[float, PreparedReply]]) -> PreparedReply | None:
    return found[0][1] if found and found[0][0] >= FITS else None
