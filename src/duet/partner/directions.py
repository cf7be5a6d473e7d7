"""What a template may `set`, to direct the call that it is sent in."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, StrictInt

_Words = tuple[Annotated[str, Field(pattern=r"\S")], ...]


class Directions(BaseModel):
    """Each description finishes the sentence `NAME must be…`."""

    model_config = ConfigDict(frozen=True)
    words: StrictInt | None = Field(
        default=None, ge=1, le=2000, description="a whole number from 1 to 2000"
    )
    most_words: StrictInt = Field(default=5, ge=1, le=40, description="a whole number from 1 to 40")
    temperature: float | None = Field(
        default=None, ge=0, le=2, strict=True, description="a number from 0 to 2"
    )
    shape: _Words = Field(
        default=(), description='a list of sentence openings, such as ["The|A", "It?"]'
    )
    avoid: _Words = Field(default=(), description='a list of words, such as ["suddenly", "feels"]')
    blanks: _Words = Field(default=(), description='a list of labels, such as ["Harm:"]')
    menu: dict[str, dict[str, object]] = Field(
        default={}, description='a table of answers, such as {"fight": {"attribute": "physical"}}'
    )
    examples: dict[str, str] = Field(
        default={}, description='a table of answers by example, such as {"I run.": "Athletics"}'
    )
    sentences: StrictInt = Field(default=0, ge=0, le=12, description="a whole number up to 12")
    speech: StrictInt = Field(default=0, ge=0, le=12, description="a whole number up to 12")
    subject: str = Field(default="", description="a name")
    lines: _Words = Field(default=(), description='a list of labels, such as ["Harm:"]')
    cache: Literal[1, 2] | None = Field(default=None, description="1 or 2")
    apart: str = Field(default="", description="text")

    def temperature_or(self, usual: float) -> float:
        return usual if self.temperature is None else self.temperature
