"""The lines of a story's log: a Header, then Records. Empty or false keys may be left out.

`at`, `through` and `step` hold the id of a step. docs/stories.md describes the file.
"""

from collections.abc import Collection
from hashlib import sha256
from typing import Annotated, Any, Literal

from pydantic import (
    AliasChoices,
    BaseModel,
    ConfigDict,
    Field,
    TypeAdapter,
    ValidationInfo,
    field_serializer,
    field_validator,
)

from duet.core.game import Setup
from duet.core.journal import EntryKind
from duet.core.scenario import Scenario
from duet.games.registry import GAMES
from duet.story import upgrade

FORMAT = 3
ROOT = 0
"""The parent of a story's first step."""
EVERY_SEAT = "*"

Author = Literal["human", "model"]
Chooser = Literal["human", "model", "bot", "default", "dice", "typed"]
"""`default` stands in for a model that gave no valid answer. `typed` is a person's own dice."""


class Line(BaseModel):
    model_config = ConfigDict(frozen=True)


class ModelName(Line):
    name: str
    base_url: str | None = None


class Jotting(Line):
    kind: EntryKind | Literal["settled"]
    """`settled` closes the thread of that name."""
    name: str
    text: str


class Evening(Line):
    """A story that came before, as its player could read it when its sequel began."""

    id: str
    name: str
    title: str
    recap: str = ""
    facts: tuple[str, ...] = ()
    """These two come from its sequel, which looked back on it."""
    entries: tuple[Jotting, ...] = ()
    """What it added to the journal."""
    epilogue: str = ""
    told: str = ""
    """All of its passages, in lines."""
    stated: tuple[tuple[int, str], ...] = ()
    """The player's sentences that brought most to it, each with a weight."""


class Past(Line):
    evenings: tuple[Evening, ...] = Field(min_length=1)
    known: tuple[Jotting, ...] = ()
    """What the journal begins with."""
    facts: tuple[str, ...] = ()
    limits: tuple[str, ...] = ()
    children: tuple[str, ...] = ()


class Header(Line):
    duet: int = FORMAT
    id: str = ""
    """Tells a story from another that has had its name. Self-play has none."""
    game: str
    rules: int
    """The edition of the game's rules."""
    title: str
    seed: int
    seats: dict[str, Literal["human", "partner"]]
    models: dict[str, ModelName] = {}
    """By seat, or under EVERY_SEAT. Empty when there is no model."""
    options: dict[str, str] = {}
    turns: int | None = None
    language: str = ""
    typed_dice: bool = False
    scripted: bool = False
    """The bot makes every choice, and a model gives only words and names."""
    follows: Past | None = None
    met: tuple[str, ...] = ()
    """Digests of the scenario's lines that the player knows from other stories."""
    scenario: Scenario = Field(validation_alias=AliasChoices("scenario", "setting"))

    @field_validator("scenario", mode="before")
    @classmethod
    def _as_its_game_reads_it(cls, value: object, info: ValidationInfo) -> object:
        game = GAMES.get(info.data.get("game", ""))
        return game.scenario_model.model_validate(value) if game else value

    @field_serializer("scenario")
    def _without_what_is_empty(self, scenario: Scenario) -> dict[str, Any]:
        return scenario.model_dump(mode="json", exclude_defaults=True)

    @property
    def identity(self) -> str:
        """The same after a rename, and different for a later story of the same name."""
        known_by = f"{self.game}/{self.seed}/{self.title}".encode(errors="replace")
        return self.id or sha256(known_by).hexdigest()[:16]

    def setup(self) -> Setup:
        seats, without = tuple(self.seats), upgrade.without(self.game, self.rules)
        return Setup(
            self.seed, self.scenario, seats, self.options, self.turns, without, self.typed_dice
        )


class Step(Line):
    """A move, which becomes the head. Ids count up from 1.

    `answer` holds the fields of its question, and may have: `text`, the passage; `prepared`, the
    scenario's words after it; `material`, the scenario's lines that it used up; `cued`, if it was
    written to the engine's suggestion; `faces`, the dice; `intervention`, a human GM's change.
    """

    type: Literal["step"] = "step"
    id: int
    parent: int
    by: Chooser
    answer: dict[str, Any] | None
    """None is the players' agreement to end the story."""
    model: str = ""
    """The model that wrote its passage or filled its fields, if one did."""
    rebuilt: bool = False
    """Its line was damaged, and `duet recover` had to choose some of the answer."""


class Head(Line):
    type: Literal["head"] = "head"
    to: int
    why: Literal["undo", "redo", "branch"]
    carries: bool = False
    """The facts and asides of the steps that are left move to where the two branches part."""


class Telling(Line):
    """New words for a step's passage. The move itself stands."""

    type: Literal["telling"] = "telling"
    step: int
    text: str
    model: str = ""
    edited: bool = False
    prepared: str = ""
    """The scenario's own words, which follow `text`."""
    more: str = ""
    """The model's words that go on from those."""
    why: Literal["", "undo", "redo"] = ""

    @property
    def whole(self) -> str:
        return "\n\n".join(filter(None, (self.text, self.prepared, self.more)))

    @property
    def author(self) -> Author:
        return "model" if self.model else "human"


class Veil(Line):
    """Withdraws the words that a step's passage has now, on every branch."""

    type: Literal["veil"] = "veil"
    step: int
    read_out: bool = False
    """It withdraws instead what the scenario read out after the step, such as a day's opening."""
    everywhere: bool = False
    """It also takes their sentences from whatever repeats them. Before format 3, none did."""


class VeiledBefore(Line):
    """Words of a story that this one follows, which were veiled there after this one began."""

    type: Literal["veiled_before"] = "veiled_before"
    words: str


class Fact(Line):
    """Pinned on the branches that go through step `at`."""

    type: Literal["fact"] = "fact"
    at: int
    text: str
    removed: bool = False


class Aside(Line):
    """Talk outside the story. A question is saved at once, and again with its reply."""

    type: Literal["aside"] = "aside"
    at: int
    text: str
    reply: str = ""


class FreeRoll(Line):
    """Dice outside the rules. With a `question`, it is the oracle's."""

    type: Literal["free_roll"] = "free_roll"
    at: int
    sides: int = Field(ge=2)
    faces: tuple[int, ...] = Field(min_length=1)
    plus: int = 0
    question: str = ""


class Summary(Line):
    """The story up to a step. A later telling or veil of a passage in it cancels it."""

    type: Literal["summary"] = "summary"
    through: int
    text: str
    model: str = ""


class Noted(Line):
    """What a model found for the journal, in the passages from `step` to `through`."""

    type: Literal["noted"] = "noted"
    step: int
    through: int
    words: str
    """A fingerprint of those passages. The note counts only while they still match it."""
    entries: tuple[Jotting, ...]
    present: str = ""


class Correction(Line):
    """The player's words for an entry of the journal, on every branch. None strike it out."""

    type: Literal["correction"] = "correction"
    at: int
    """The newest step at the time."""
    kind: EntryKind
    name: str
    text: str


class Limit(Line):
    """A subject to keep out of this story, on every branch."""

    type: Literal["limit"] = "limit"
    text: str
    removed: bool = False
    prunes: bool = False
    """Later steps take it out of the scenario too, as they did not before format 3."""


class Age(Line):
    """A model's reading of a description. One who is found to be a child stays one."""

    type: Literal["age"] = "age"
    name: str
    """Empty for the premise."""
    of: str
    """A digest of the description."""
    child: bool


class Title(Line):
    type: Literal["title"] = "title"
    text: str


class Length(Line):
    type: Literal["length"] = "length"
    length: str


class Models(Line):
    type: Literal["models"] = "models"
    models: dict[str, ModelName]
    chosen: bool = False
    """The player chose them for this story, so the flags of `duet serve` do not replace them."""


class Spent(Line):
    """Use of models since the last such line."""

    type: Literal["spent"] = "spent"
    calls: int
    tokens_in: int
    tokens_out: int
    dollars: float | None
    tokens_cached: int = 0


Note = (
    Telling | Veil | VeiledBefore | Fact | Aside | FreeRoll | Summary | Noted | Correction
    | Limit | Age | Title | Length | Models | Spent
)  # fmt: skip
Record = Step | Head | Note
RECORD: TypeAdapter[Record] = TypeAdapter(Annotated[Record, Field(discriminator="type")])


POINTERS = ("parent", "to", "step", "at", "through")
"""The fields that name an earlier step."""


def misfit(record: Record, steps: Collection[int]) -> str:
    """Why a line cannot follow the steps before it, if it cannot."""
    match record:
        case Step() if record.id > len(steps) + 1:
            return f"step {len(steps) + 1} is missing."
        case Step() if record.id <= len(steps):
            return f"step {record.id} is there twice."
        case Telling(step=step) | Veil(step=step) | Noted(through=step) if step not in steps:
            return f"step {step} is missing."
        case (
            Step(parent=step) | Head(to=step) | Fact(at=step) | Aside(at=step) | FreeRoll(at=step)
        ) | Summary(through=step) if step != ROOT and step not in steps:
            return f"step {step} is missing."
    return ""
