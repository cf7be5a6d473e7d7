"""How a prompt is sent, as its table in a folder's `directions.toml` says."""

from collections.abc import Callable, Mapping
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, StrictInt

from duet.core.ask import Rows

_Labels = tuple[Annotated[str, Field(pattern=r"\S")], ...]


class Example(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")
    given: str
    answer: str
    with_child: bool = False
    """It is sent only in a story with a child in it."""


class Directions(BaseModel):
    """Each description finishes the sentence `NAME must be…`."""

    model_config = ConfigDict(frozen=True, extra="forbid")
    like: str = Field(default="", description="the name of a table that comes before it")
    words: StrictInt | None = Field(
        default=None, ge=1, le=2000, description="a whole number from 1 to 2000"
    )
    temperature: float | None = Field(
        default=None, ge=0, le=2, strict=True, description="a number from 0 to 2"
    )
    role: str = Field(default="", description="text")
    examples: tuple[Example, ...] = Field(
        default=(), description='a list, such as [{given = "I run.", answer = "Athletics"}]'
    )
    cache: Literal[1, 2] = Field(default=1, description="1 or 2")
    subject: str = Field(default="", description="a name")
    sentences: StrictInt = Field(default=0, ge=0, le=12, description="a whole number up to 12")
    speech: StrictInt = Field(default=0, ge=0, le=12, description="a whole number up to 12")
    lines: _Labels = Field(default=(), description='a list of labels, such as ["Goal:"]')
    row: _Labels = Field(default=(), description='a list of labels, such as ["Obstacle:"]')
    menu: dict[str, dict[str, object]] = Field(
        default={}, description='a table of answers, such as {Fight = {attribute = "physical"}}'
    )
    with_speaker: "Directions | None" = Field(default=None, description="a table of directions")

    def temperature_or(self, usual: float) -> float:
        return usual if self.temperature is None else self.temperature

    def under(self, other: "Directions") -> "Directions":
        """These, except where `other` gives its own."""
        given = {name: getattr(other, name) for name in other.model_fields_set}
        return self.model_copy(update=given)

    def for_call(self, variables: Mapping[str, Any], fill: Callable[[str], str]) -> "Directions":
        """As they are for one call. `fill` puts the variables into a text."""
        own = self
        if self.with_speaker and variables.get("speaker"):
            own = self.under(self.with_speaker)
        child = any(who.child for who in variables["cast"])
        examples = tuple(
            Example(given=fill(each.given), answer=fill(each.answer))
            for each in own.examples
            if child or not each.with_child
        )
        filled = {"role": fill(own.role), "subject": fill(own.subject), "examples": examples}
        return own.model_copy(update=filled | {"lines": own.lines + own._rows(variables)})

    def _rows(self, variables: Mapping[str, Any]) -> tuple[str, ...]:
        """The labels of the rows that a form ends with."""
        last = variables["ask"].fields[-1] if self.row else None
        return self.row * len(last.default) if isinstance(last, Rows) else ()
