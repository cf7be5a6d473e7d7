"""Replays every branch of a log against the rules and the seed."""

from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path

from duet.core.dice import Roll
from duet.core.errors import DuetError, IllegalAnswer
from duet.core.text import listed
from duet.story import free_rolls, log
from duet.story.records import ROOT, FreeRoll, Header, Step, misfit
from duet.story.story import Node, Story


class DoesNotHold(DuetError):
    def __init__(self, path: Path, line: int, why: str) -> None:
        super().__init__(f"{path} does not hold at line {line}: {why}")


@dataclass(slots=True)
class Report:
    seed: int
    torn: bool
    steps: int = 0
    branches: int = 0
    rolled: int = 0
    """Rolls whose faces came from the seed."""
    typed: list[int] = field(default_factory=list)
    """The steps whose faces a person typed in, which nothing can confirm."""


def verify(path: Path) -> Report:
    """Raises DoesNotHold for the first line that fails."""
    contents = log.scan(path)
    story, header = Story(path, replace(contents, records=[])), contents.header
    report = Report(header.seed, bool(contents.torn))
    nodes, depths, free = dict[int, Node](), {ROOT: 0}, Counter[int]()
    for line, record in contents.records:
        if contents.unreadable and line > contents.unreadable[0]:
            break
        if why := misfit(record, nodes):
            raise DoesNotHold(path, line, why)
        if isinstance(record, FreeRoll):
            key = (header.seed, depths[record.at], free[record.at])
            if record.faces != free_rolls.faces(*key, len(record.faces), record.sides):
                raise DoesNotHold(path, line, "that free roll is not the one that the seed gives.")
            free[record.at] += 1
        if not isinstance(record, Step):
            continue
        try:
            node = nodes[record.id] = story.imagine(nodes.get(record.parent, story.head), record)
        except IllegalAnswer as error:
            raise DoesNotHold(path, line, f"step {record.id} breaks the rules. {error}") from error
        if why := false_dice(node, header):
            raise DoesNotHold(path, line, f"step {record.id} {why}")
        depths[record.id] = depths[record.parent] + 1
        report.rolled += record.by == "dice"
        if record.by == "typed":
            report.typed.append(record.id)
    if contents.unreadable:
        why = f"after step {len(nodes)}, {log.UNREADABLE}"
        raise DoesNotHold(path, contents.unreadable[0], why)
    report.steps = len(nodes)
    report.branches = len(nodes.keys() - {node.step.parent for node in nodes.values()})
    return report


def false_dice(node: Node, header: Header) -> str:
    step, roll = node.step, node.asked
    if not isinstance(roll, Roll) or step.answer is None:
        return "is marked as dice, and is not a roll." if step.by in ("dice", "typed") else ""
    if step.by == "typed":
        return "" if header.typed_dice else "has typed dice, which this story does not allow."
    if step.by != "dice":
        return "is a roll, and is marked neither as rolled nor as typed."
    found, due = step.answer["faces"], roll.faces(header.seed)
    if found == due:
        return ""
    return f"shows {listed(map(str, found))}, but the seed gives {listed(map(str, due))}."
