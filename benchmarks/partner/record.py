"""A story as it was played, in the one form that every design is kept in."""

import json
from dataclasses import asdict, dataclass, field

PERSON, MODEL, SCENARIO, MIXED = "person", "model", "scenario", "mixed"


@dataclass
class Line:
    by: str
    """Who wrote the passage. Empty for an event on the board."""
    kind: str
    text: str
    seat: str = ""
    """Empty for the scenario's text where it stands in for nobody's passage."""
    answers: bool = False
    """It is the partner's answer to the player's words."""
    succeeded: bool | None = None
    """Set where the partner tells the result of a roll."""
    wait: float | None = None
    """Seconds from Enter to its first word."""

    @property
    def is_partners(self):
        return self.by not in ("", PERSON)


@dataclass
class Record:
    script: str
    game: str
    model: str
    has_material: bool
    premise: str
    calls: list[dict] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)

    @property
    def passages(self):
        """The partner's. Readers number them from 1."""
        return [line for line in self.lines if line.is_partners]

    def save(self, folder):
        """One line of the story to a line of the file, to be read and compared by eye."""
        folder.mkdir(parents=True, exist_ok=True)
        fields = asdict(self)
        lines = ",\n".join(
            _json({key: value for key, value in line.items() if value is not None})
            for line in fields.pop("lines")
        )
        text = f'{_json(fields)[:-1]}, "lines": [\n{lines}\n]}}\n'
        (folder / f"{self.script}.json").write_text(text, "utf-8")


def load(folder):
    """A design's stories, by script."""
    records = {}
    for path in sorted(folder.glob("*.json")):
        fields = json.loads(path.read_text("utf-8"))
        records[path.stem] = Record(**fields | {"lines": [Line(**x) for x in fields["lines"]]})
    return records


def _json(value):
    return json.dumps(value, ensure_ascii=False)
