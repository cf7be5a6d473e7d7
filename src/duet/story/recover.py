"""Copies all that can be saved of a damaged or newer log into a new story."""

import contextlib
import itertools
import secrets
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import get_args

from pydantic import ValidationError

from duet.core.errors import DuetError, IllegalAnswer
from duet.core.scenario import Scenario
from duet.core.text import counted, printable
from duet.games.registry import GAMES
from duet.home.files import write_whole
from duet.story import library, log, rebuild, salvage
from duet.story.rebuild import Gap
from duet.story.records import (
    FORMAT,
    POINTERS,
    RECORD,
    ROOT,
    Head,
    Header,
    Record,
    Step,
    Telling,
    Title,
    Veil,
    misfit,
)
from duet.story.salvage import Fields
from duet.story.story import Node, Story

_KINDS = {kind.model_fields["type"].default: kind for kind in get_args(Record)}
_NAMES = {"telling": "an edit or a retelling", "head": "an undo or a redo", "aside": "an aside"}
_WIDEST_GAP = 200
_STEPS_AHEAD = 400


@dataclass(slots=True)
class Recovered:
    path: Path
    steps: int = 0
    account: list[str] = field(default_factory=list)
    """What was mended, guessed or left out."""
    may_unveil: bool = False
    """A line was lost that may have been a veil."""


def recover(path: Path, bundled: Sequence[Scenario] = ()) -> Recovered | None:
    """None if there is nothing wrong with the log. It is only ever read."""
    data = log.bytes_of(path)
    text, encoding = salvage.decoded(data)
    lines = list(itertools.islice(salvage.lines(text), 10**6))
    if sum(not line.startswith('{"') for _, line, _ in lines) >= log.MOST_UNREADABLE:
        raise _hopeless(path, "")
    result = Recovered(path, account=[f"It had been saved again as {encoding}."] * bool(encoding))
    headless = not lines or lines[0][1].startswith('{"type": ')
    first = "" if headless else lines.pop(0)[1]
    items = _Reader(result).read(lines)
    story = _beginning(path, first, items, bundled, result)
    kept = _replayed(story, items, result) if story else []
    result.steps = sum(isinstance(record, Step) for record in kept)
    if story and not result.account and _opens(path, data):
        return None
    words = _words_left_out(items, kept)
    if story is None or (not result.steps and any(isinstance(i, Step | Gap) for i in items)):
        raise _hopeless(path, _keep_words(path, words, result))
    titles = (record.text for record in reversed(kept) if isinstance(record, Title))
    title = Title(text=f"{next(titles, story.header.title)} (recovered)")
    header = story.header.model_copy(update={"id": secrets.token_hex(8)})
    writer = log.Log(library.new_path(title.text))
    try:
        write_whole(writer.path, b"".join(map(log.encode, (header, *_renumbered(kept), title))))
    finally:
        writer.close()
    result.path = writer.path
    result.account += filter(None, [_keep_words(writer.path, words, result)])
    return result


class _Reader:
    """Turns lines into records, with a Gap for each step that is damaged or missing."""

    def __init__(self, result: Recovered) -> None:
        self._result, self._items = result, list[Record | Gap]()
        self._last = self._head = ROOT

    def read(self, lines: list[tuple[int, str, bool]]) -> list[Record | Gap]:
        records = [None if spoilt else _record(line) for _, line, spoilt in lines]
        ids = [record.id for record in records if isinstance(record, Step)]
        later = iter([*ids[1:], _WIDEST_GAP + max(ids, default=0)])
        for (number, line, _), record in zip(lines, records, strict=True):
            if isinstance(record, Step):
                self._step(record, next(later))
            elif record is None or not self._note(record):
                self._damaged(number, line)
        return self._items

    def _step(self, step: Step, next_id: int) -> None:
        if step.id <= self._last and step in self._items:
            self._result.account.append(f"Step {step.id} was there twice.")
            return
        if self._last < step.id <= min(next_id, self._last + _WIDEST_GAP):
            self._missing_up_to(step.id - 1)
        self._add(step.model_copy(update={"id": self._last + 1}))

    def _note(self, note: Record) -> bool:
        furthest = max((getattr(note, name, ROOT) for name in POINTERS), default=ROOT)
        if furthest > self._last + 1:
            return False
        self._missing_up_to(furthest)
        self._items.append(note)
        self._head = note.to if isinstance(note, Head) else self._head
        return True

    def _missing_up_to(self, last: int) -> None:
        while self._last < last:
            self._result.may_unveil = True  # Other lines may have gone with it.
            self._add(Gap(self._last + 1, self._head))

    def _add(self, step: Step | Gap) -> None:
        self._items.append(step)
        self._last = self._head = step.id

    def _damaged(self, number: int, line: str) -> None:
        readings = list(itertools.islice(salvage.readings(line), 12))
        left = readings[0] if readings else salvage.scraps(line)
        kind = salvage.nearest(salvage.respelt(left, ["type"]).get("type"), _KINDS)
        self._result.may_unveil |= not readings and (kind != "step" or salvage.LOST * 2 in line)
        if kind == "step":
            left = salvage.respelt(left, Step.model_fields) if readings else _as_a_step(left)
            self._add(Gap(self._last + 1, self._head, left))
            return
        notes = [note for fields in readings if kind and (note := _as_a(kind, fields))]
        if kind == "veil":
            self._veil(number, [note for note in notes if isinstance(note, Veil)])
        elif any(self._note(note) for note in notes):
            self._result.account.append(f"Line {number} was damaged, and is mended.")
        else:
            self._result.may_unveil |= not kind
            what = f", which was {_NAMES.get(kind, f'a {kind}')}," if kind else ""
            self._result.account.append(f"Line {number}{what} could not be read, and is left out.")

    def _veil(self, number: int, readings: list[Veil]) -> None:
        """If it is not clear which passage was veiled, it is taken to be the latest."""
        steps = {veil.step for veil in readings}
        if len(steps) == 1 and readings[0].read_out and self._note(readings[0]):
            self._result.account.append(f"Line {number}, a veil, was damaged, and is mended.")
            return
        told = [item.id for item in self._items if isinstance(item, Step | Gap) and _words(item)]
        sure = len(steps) == 1 and steps <= set(told)
        everywhere = any(veil.everywhere for veil in readings)
        likely = [step for step in told if step in steps] or told
        self._items += [Veil(step=step, everywhere=everywhere) for step in likely[-1:]]
        self._result.may_unveil |= not sure
        how = "is mended" if sure else "is now on the passage that it most likely covered"
        self._result.account.append(f"Line {number}, a veil, was damaged, and {how}.")


def _record(line: str) -> Record | None:
    try:
        return RECORD.validate_json(line)
    except ValidationError:
        return None


def _as_a(kind: str, fields: Fields) -> Record | None:
    try:
        fields = salvage.respelt(fields, _KINDS[kind].model_fields)
        return RECORD.validate_python(fields | {"type": kind})
    except ValidationError:
        return None


def _as_a_step(scraps: Fields) -> Fields:
    answer = {key: value for key, value in scraps.items() if key not in Step.model_fields}
    return scraps | ({"answer": answer} if answer else {})


def _words(step: Step | Gap) -> str:
    answer = step.answer or {}
    return "\n\n".join(str(answer[key]) for key in ("text", "prepared") if answer.get(key))


def _opens(path: Path, data: bytes) -> bool:
    try:
        Story(path, log.read(path, data))
    except DuetError:
        return False
    return True


def _beginning(
    path: Path, line: str, items: list[Record | Gap], bundled: Sequence[Scenario], result: Recovered
) -> Story | None:
    """A story with no steps yet, under the header that most of the play fits."""
    with contextlib.suppress(ValidationError):
        header = Header.model_validate_json(line)
        if header.game not in GAMES and not salvage.nearest(header.game, GAMES):
            raise DuetError(
                f"{path} is a story of {header.game[:40]!r}, a game that this Duet does not have. "
                "Update Duet to open it."
            )
        if salvage.LOST not in line and (story := _begun(path, header)):
            return story
    opening = itertools.takewhile(lambda item: not isinstance(item, Head | Gap), items)
    steps = [item for item in opening if isinstance(item, Step)][:_STEPS_AHEAD]
    transcript = ""
    with contextlib.suppress(OSError), path.with_suffix(".md").open("rb") as file:
        transcript = file.read(6000).decode(errors="replace")
    best, furthest = None, -1
    for header in rebuild.headers(line, transcript, bundled):
        story = _begun(path, header)
        if story and (far := rebuild.reach(story, story.head, steps)) > furthest:
            best, furthest = story, far
        if furthest == len(steps):
            break
    whole = best and not any(best.header.scenario is scenario for scenario in bundled)
    result.account.append(
        "Its first line was damaged, and is mended."
        if whole
        else "Its first line was damaged, and is rebuilt with Duet's own copy of the scenario. "
        "Check the story's language, who plays and the model."
    )
    return best


def _begun(path: Path, header: Header) -> Story | None:
    with contextlib.suppress(DuetError, KeyError):
        rules = min(header.rules, GAMES[header.game].rules_version)
        header = header.model_copy(update={"duet": min(header.duet, FORMAT), "rules": rules})
        return Story(path, log.Contents(header, [], b"", []))
    return None


def _replayed(story: Story, items: list[Record | Gap], result: Recovered) -> list[Record]:
    """A step that cannot be found again takes only what follows from it."""
    nodes, kept = {ROOT: story.head}, list[Record]()
    children = {item.parent: item for item in items if isinstance(item, Step | Gap)}
    left_out = 0
    for item in items:
        if not isinstance(item, Step | Gap):
            kept += [] if misfit(item, nodes.keys() - {ROOT}) else [item]
        elif node := _played(story, nodes, item, children, result):
            nodes[item.id] = node
            kept.append(node.step)
        else:
            left_out += 1
    if left_out:
        result.account.append(
            f"{counted(left_out, 'step')} could not be replayed after the damage, "
            f"and {'is' if left_out == 1 else 'are'} left out."
        )
    return kept


def _played(
    story: Story,
    nodes: dict[int, Node],
    item: Step | Gap,
    children: dict[int, Step | Gap],
    result: Recovered,
) -> Node | None:
    after = nodes.get(item.parent)
    if isinstance(item, Step) and after and (node := rebuild.follows(story, after, item)):
        return node
    left = item.left if isinstance(item, Gap) else item.model_dump()
    later = list(itertools.islice(_after(item.id, children), _STEPS_AHEAD))
    # Its parent may be what is wrong with it. That is nearly always the step before.
    lost_too = after is None and item.parent < item.id
    for parent in () if lost_too else dict.fromkeys((item.parent, item.id - 1)):
        gap = Gap(item.id, parent, left)
        if parent in nodes and (step := rebuild.Bridge(story).across(nodes[parent], gap, later)):
            node = story.imagine(nodes[parent], step)
            result.account.append(_mending(node))
            return node
    with contextlib.suppress(IllegalAnswer):
        return story.imagine(after, item) if after and isinstance(item, Step) else None
    return None


def _after(step: int, children: dict[int, Step | Gap]) -> Iterator[Step | Gap]:
    while (child := children.get(step)) and child.id > step:
        yield child
        step = child.id


def _mending(node: Node) -> str:
    step, words = node.step, _words(node.step)
    if step.rebuilt:
        empty = " Its passage is empty." if node.has_passage and not words else ""
        return f"Step {step.id} was lost in part, and is rebuilt to fit what follows.{empty}"
    if lost := str(step.answer).count(salvage.LOST):
        return f"Step {step.id} has {counted(lost, 'unreadable character')}, now {salvage.LOST}."
    return f"Step {step.id} was damaged, and is mended."


def _renumbered(records: list[Record]) -> Iterator[Record]:
    ids = [ROOT, *(record.id for record in records if isinstance(record, Step))]
    new = {old: number for number, old in enumerate(ids)}
    for record in records:
        names = (name for name in (*POINTERS, "id") if hasattr(record, name))
        yield record.model_copy(update={name: new[getattr(record, name)] for name in names})


def _words_left_out(items: list[Record | Gap], kept: list[Record]) -> list[str]:
    """The passages that are in no story now, as they last stood."""
    saved, words = {record.id for record in kept if isinstance(record, Step)}, dict[int, str]()
    for item in items:
        if isinstance(item, Step | Gap):
            words[item.id] = _words(item)
        elif isinstance(item, Telling | Veil):
            words[item.step] = item.whole if isinstance(item, Telling) else ""
    return [text for step, text in words.items() if text and step not in saved]


def _keep_words(beside: Path, words: list[str], result: Recovered) -> str:
    if not words:
        return ""
    names = (beside.with_name(f"{beside.stem}.left-out{n or ''}.txt") for n in itertools.count())
    path = next(name for name in names if not name.exists())
    write_whole(path, printable("\n\n".join(words) + "\n").encode())
    warning = " A passage that you veiled may be among them." if result.may_unveil else ""
    return f"The words of {counted(len(words), 'passage')} left out are in {path}.{warning}"


def _hopeless(path: Path, words: str) -> DuetError:
    return DuetError(
        f"Too little is left of {path} to make a story of it. It was not changed. "
        + (words or "Its Markdown transcript, if it has one, still holds the story.")
    )
