"""An answer that fits its question, as a game is given it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

Filled = dict[str, Any]
"""A question's fields and words as JSON: what a screen or a model sends, and the log keeps."""
Row = Mapping[str, str]


@dataclass(frozen=True, slots=True)
class Answer:
    _checked: Filled

    def __getitem__(self, name: str) -> str:
        """The id that a Pick took, or the line of a Text."""
        value = self._checked[name]
        if not isinstance(value, str):
            raise TypeError(f"{name} is not one value")
        return value

    def get(self, name: str, otherwise: str = "") -> str:
        """For a field that is not always asked."""
        return self[name] if name in self._checked else otherwise

    def rows(self, name: str) -> Sequence[Row]:
        return tuple(self._checked.get(name, ()))

    @property
    def faces(self) -> tuple[int, ...]:
        return tuple(self._checked["faces"])

    @property
    def text(self) -> str:
        return self.get("text")

    @property
    def cued(self) -> bool:
        """The passage follows the Ask's own suggestion, so a game need not interpret it."""
        return bool(self._checked.get("cued"))

    @property
    def told(self) -> frozenset[str]:
        """The ids of the scenario's lines that went into the passage."""
        return frozenset(self._checked.get("told", ()))
