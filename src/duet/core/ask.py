"""A question as data. One Ask becomes a terminal prompt, a web form, a schema or a bot's move."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal

from duet.core.answer import Filled
from duet.core.errors import IllegalAnswer
from duet.core.material import Material
from duet.core.text import listed, one_line, shorten

PASSAGE_LIMIT = 100_000
INTERVENTION = "intervention"
"""In an answer that a GM gives out of turn, the kind of its form."""
UNKNOWN = "unknown"
"""The default of a line that takes invention. A person is shown an empty one, and may leave it."""
MOVE = "move"
WRITE = "write"
"""In an Ask with a passage and a `move` field, the move that writes the passage."""


@dataclass(frozen=True, slots=True)
class Choice:
    id: str
    label: str
    note: str = ""
    aliases: tuple[str, ...] = ()
    weight: int = 0
    """How much the bot likes it. With no weights in a Pick, the bot takes the default."""
    barred: str = ""
    """Why it cannot be chosen now."""
    recalls: int | None = None
    """The number of a passage to remind the player of."""
    warning: str = ""
    """What it costs, where one stray click should not be enough to choose it."""


@dataclass(frozen=True, slots=True)
class Pick:
    name: str
    label: str
    choices: tuple[Choice, ...]
    default: str
    numbered: bool = False
    """A typed number means the place of a choice among the open ones."""
    unseen: bool = False
    """It may name secrets, so no person is shown it. Their words, or a model, decide it."""
    courteous: bool = False
    """With a person at the table, automatic seats keep to the default."""
    optional: bool = False
    """An answer that is none of its choices gives the default."""

    @property
    def open(self) -> tuple[Choice, ...]:
        return tuple(choice for choice in self.choices if not choice.barred)

    def choice(self, choice_id: str) -> Choice:
        return next(choice for choice in self.choices if choice.id == choice_id)

    def check(self, value: object) -> str:
        if value is None and self.unseen:
            return self.default
        for choice in self.choices:
            if choice.id == value:
                if choice.barred:
                    raise IllegalAnswer(choice.barred)
                return choice.id
        if self.optional:
            return self.default
        legal = listed((choice.id for choice in self.open), "or")
        raise IllegalAnswer(f"{self.label} must be {legal}, not {str(value)[:40]!r}.")


@dataclass(frozen=True, slots=True)
class Text:
    """One short line, such as a name."""

    name: str
    label: str
    default: str = ""
    limit: int = 60
    unseen: bool = False
    """Only a model fills it, and may leave it out. What is too long is cut."""
    brief: bool = False
    """A small model fills such fields and no others, and the game makes the rest from tables."""

    def check(self, value: object) -> str:
        line = one_line(value) if isinstance(value, str) else ""
        if self.unseen:
            return self.default if line.casefold() in ("", "none") else shorten(line, self.limit)
        if not line and self.default != UNKNOWN:
            raise IllegalAnswer(f"{self.label} needs a few words.")
        if len(line) > self.limit:
            raise IllegalAnswer(f"{self.label} is too long: keep it to {self.limit} characters.")
        return line


@dataclass(frozen=True, slots=True)
class Rows:
    name: str
    label: str
    columns: tuple[Text | Pick, ...]
    default: tuple[Filled, ...]
    least: int
    most: int
    unseen: bool = False
    """Only a model fills it. Faulty rows and those past `most` are left out."""

    def check(self, value: object) -> list[Filled]:
        if self.unseen:
            rows = list(self._sound(value))[: self.most]
            return rows if len(rows) >= self.least else list(self.default)
        if not isinstance(value, list | tuple) or not self.least <= len(value) <= self.most:
            raise IllegalAnswer(f"{self.label} takes from {self.least} to {self.most} entries.")
        if not all(isinstance(row, dict) for row in value):
            names = listed(column.name for column in self.columns)
            raise IllegalAnswer(f"Each entry in {self.label} needs its {names}.")
        return [{c.name: c.check(row.get(c.name)) for c in self.columns} for row in value]

    def _sound(self, value: object) -> Iterator[Filled]:
        for given in value if isinstance(value, list | tuple) else ():
            row = given if isinstance(given, dict) else {self.columns[0].name: given}
            with suppress(IllegalAnswer):
                yield {c.name: c.check(row.get(c.name)) for c in self.columns}


Field = Pick | Text | Rows


@dataclass(frozen=True, slots=True)
class Passage:
    """The prose that an Ask wants."""

    kind: str
    voice: str
    """Who it is written as: a character's name, or the narrator's."""
    leave_alone: tuple[str, ...] = ()
    """Characters that the writer must not speak or act for."""


@dataclass(frozen=True)
class Situation:
    """The true state of a game, for its prompts. It is worked out only when one is made."""

    def variables(self) -> Mapping[str, object]:
        return {}

    def speaker(self, heard: str) -> str:
        """Which of the people nearby speaks next, for a model that cannot choose for itself."""
        return ""

    def material(self) -> Material:
        return Material()


@dataclass(frozen=True, slots=True)
class Ask:
    seat: str
    kind: str
    """Also names the prompt template."""
    key: str
    """Seeds the bot. It depends on the moves made, never on the words written."""
    question: str
    fields: tuple[Field, ...] = ()
    passage: Passage | None = None
    needs: Literal["rules", "taste", "judgement", "invention"] = "rules"
    """What filling the fields takes. A model's seat leaves `rules` to the bot."""
    situation: Situation = field(default_factory=Situation)
    rule: str = ""
    """The rule to explain, the first time that it matters."""
    shows_board: bool = False
    stops: Literal["always", "in a pipe", "on a screen", "never"] = "always"
    """Where it waits for a person. A script that pipes its answers counts on their order, so it is
    still asked what is too routine for a screen, and is asked nothing that is new.
    """
    unless: tuple[str, ...] = ()
    """It waits for nobody if a person has one of these seats."""
    to_a_person: Mapping[str, str] = field(default_factory=dict)
    """What an automatic seat answers in place of the defaults, when a person has just written."""
    for_table: bool = False
    """The whole table's question: a person answers it if there is one."""
    recalls: int | None = None
    """The number of an earlier passage that this one should call back to."""
    is_a_call: bool = False
    """Its answer may be changed afterwards, as the dice that follow do not depend on it."""
    opens_a_passage: bool = False
    """The seat's passage is next. A person may write it now, and have this read from it."""
    written: str = ""
    """Those words, for a model that does the reading."""
    preface: str = ""
    """The scenario's words that the story will open with, for a screen to show before it asks."""
    if_addressed: Mapping[str, str] = field(default_factory=dict)
    """The fields that are set when a person's passage says something that wants an answer."""

    @property
    def shown_fields(self) -> tuple[Field, ...]:
        return tuple(f for f in self.fields if not f.unseen)

    def defaults(self) -> Filled:
        return {f.name: list(f.default) if isinstance(f, Rows) else f.default for f in self.fields}

    def by_hand(self, answer: Filled) -> Filled:
        """A person's answer, whole. Once they have filled in anything, the rest is empty."""
        if self.needs != "invention" or self.passage:
            return self.defaults() | answer
        given = _known(self.defaults() | answer)
        untouched = self.check(given) == self.check(_known(self.defaults()))
        return self.defaults() if untouched else given

    def wants_passage(self, answer: Filled) -> bool:
        return self.passage is not None and answer.get(MOVE, WRITE) == WRITE

    def check(self, answer: Filled) -> Filled:
        """The answer in its canonical form, or IllegalAnswer."""
        checked: Filled = {f.name: f.check(answer.get(f.name)) for f in self.fields}
        if self.wants_passage(checked):
            checked["text"] = check_passage(answer.get("text", ""))
            if answer.get("cued"):
                checked["cued"] = True
            # The scenario's lines that it draws on, and its words that are shown as written.
            if isinstance(lines := answer.get("material"), list) and lines:
                checked["material"] = list(map(check_passage, lines))
                told = answer.get("told")
                if not isinstance(told, list):  # Formats 1 and 2 kept only the words.
                    told = self.situation.material().ids_of(checked["material"])
                checked["told"] = list(map(check_passage, told))
            if answer.get("prepared"):
                checked["prepared"] = check_passage(answer["prepared"])
        return checked


def _known(filled: Filled) -> Filled:
    def known(value: Any) -> Any:
        if isinstance(value, list):
            return [_known(row) if isinstance(row, dict) else row for row in value]
        return "" if value == UNKNOWN else value

    return {name: known(value) for name, value in filled.items()}


def check_passage(text: object) -> str:
    if not isinstance(text, str):
        raise IllegalAnswer("A passage must be text.")
    if len(text) > PASSAGE_LIMIT:
        raise IllegalAnswer(
            f"That passage has {len(text):,} characters, and the limit is {PASSAGE_LIMIT:,}. "
            "Send it in parts."
        )
    # Bytes that were not UTF-8 arrive as lone surrogates, which no file can hold.
    return text.encode("utf-8", "replace").decode().strip()
