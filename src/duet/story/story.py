"""A story: the tree of steps in its log, and the game's state along the current branch."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from duet.core.answer import Answer, Filled
from duet.core.ask import INTERVENTION, Ask
from duet.core.beat import PROSE, TEXT, Beat
from duet.core.errors import DuetError, IllegalAnswer
from duet.core.game import Need, Over, check
from duet.core.limits import beats_without, without
from duet.core.scenario import Scenario
from duet.core.text import same_language
from duet.games.registry import GAMES
from duet.story import log
from duet.story.notes import Notes
from duet.story.records import (
    ROOT,
    Chooser,
    Correction,
    Fact,
    Head,
    Header,
    Note,
    Noted,
    Record,
    Spent,
    Step,
    Summary,
    Telling,
    Veil,
    misfit,
)
from duet.story.undoing import Undoing

BEFORE_PLAY = Step(id=ROOT, parent=ROOT, by="bot", answer=None)


@dataclass(frozen=True, slots=True, eq=False)
class Node:
    """One step, played."""

    step: Step
    asked: Need | None
    """What the step answered."""
    beats: tuple[Beat, ...]
    """As the game gave them. `duet.story.reading` applies edits and veils."""
    state: Any
    need: Need
    """What comes next."""

    @property
    def has_passage(self) -> bool:
        return bool(self.beats) and self.beats[0].type == PROSE


@contextmanager
def _without_collecting() -> Iterator[None]:
    """A replay keeps what it makes, and searching that for garbage takes a third of its time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


class Story:
    """Use `create` or `open` to play one, and `read` to look at one."""

    def __init__(self, path: Path, contents: log.Contents, writer: log.Log | None = None) -> None:
        self.path, self.header, self.torn = path, contents.header, bool(contents.torn)
        if self.header.game not in GAMES:
            raise log.TooNew(path)
        self.game = GAMES[self.header.game]
        if self.header.rules > self.game.rules_version:
            raise log.TooNew(path)
        self.notes = Notes(self.header)
        self.noted: list[Noted] = []
        self.corrections: list[Correction] = []
        self.steps: dict[int, Step] = {}
        self.branch: list[Node] = [self._first_node()]
        self.passages: list[Node] = []
        """The branch's passages, by the numbers that games keep."""
        self.undoing = Undoing()
        self.revision = 0
        """Goes up whenever what was already told changes, rather than grows."""
        self._writer, self._head = writer, ROOT
        self._depth = {ROOT: 0}
        self._lines: dict[int, int] = {}
        for line, record in contents.records:
            if fault := misfit(record, self.steps):
                raise log.Damaged(path, line, fault)
            self._take(record)
            if isinstance(record, Step):
                self._lines[record.id] = line
        self._follow(self._route(self._head))

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls(path, log.read(path))

    @classmethod
    def open(cls, path: Path, header: Header | None = None) -> Self:
        writer = log.Log(path)
        try:
            contents = writer.begin(header) if header else writer.take_up()
            story = cls(path, contents, writer)
            writer.mend(contents.torn)
        except BaseException:
            writer.close()
            raise
        return story

    @classmethod
    def create(cls, path: Path, header: Header) -> Self:
        GAMES[header.game].start(header.setup())  # A setup that is refused leaves no file.
        return cls.open(path, header)

    def close(self) -> None:
        if self._writer:
            self._writer.close()
        self._writer = None

    def check_file(self) -> list[str]:
        """Make sure that the log is where it was. Returns what the player should hear of it."""
        if self._writer is None:
            return []
        self._writer.keep_hold()
        notices, self._writer.notices = self._writer.notices, []
        return notices

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def scenario(self) -> Scenario:
        """As it stands, with all that has been prepared in play."""
        return self.game.scenario(self.head.state) or self.header.scenario

    @property
    def title(self) -> str:
        prepared = self.scenario.title != self.header.scenario.title
        return self.notes.title or (self.scenario.title if prepared else self.header.title)

    @property
    def reads_out(self) -> bool:
        """Whether the scenario's own text is in the story's language, and so can be shown."""
        theirs = self.header.scenario.language
        return not theirs or same_language(self.header.language, theirs)

    @property
    def head(self) -> Node:
        return self.branch[-1]

    @property
    def finished(self) -> bool:
        return isinstance(self.head.need, Over)

    def depth(self, step_id: int) -> int | None:
        """A step's place in `branch`, or None if it is on another."""
        return self._depth.get(step_id)

    def facts(self) -> list[Fact]:
        """The pinned facts, oldest first."""
        pinned: dict[str, Fact] = {}
        for fact in self.notes.facts:
            if fact.at in self._depth:
                pinned.pop(fact.text, None)
                if not fact.removed:
                    pinned[fact.text] = fact
        return list(pinned.values())

    def summary(self) -> Summary | None:
        return next((s for s in reversed(self.notes.summaries) if s.through in self._depth), None)

    def imagine(self, after: Node, step: Step) -> Node:
        """What a step would do. Nothing is saved."""
        asked = after.need
        if step.answer is None:
            state, beats = self.game.wind_up(after.state)
        elif INTERVENTION in step.answer:
            asked = self._form(after, step.answer)
            answer = Answer(asked.check(step.answer))
            state, beats = self.game.intervene(after.state, asked.kind, answer)
        else:
            state, beats = self.game.apply(after.state, step.answer, after.need)
        if subjects := self.notes.newly_kept_out(step):
            state, beats = without(state, subjects), list(beats_without(beats, subjects))
        return Node(step, asked, tuple(beats), state, self.game.need(state))

    def play(self, answer: Filled | None, by: Chooser, model: str = "") -> Node:
        """Make a move and save it, or raise and change nothing. None ends the story."""
        if answer and INTERVENTION in answer:
            answer = {
                INTERVENTION: answer[INTERVENTION],
                **self._form(self.head, answer).check(answer),
            }
        elif answer is not None:
            answer = check(self.head.need, answer)
        step = Step(id=len(self.steps) + 1, parent=self._head, by=by, answer=answer, model=model)
        node = self.imagine(self.head, step)
        self._save(step, precious=bool(answer and answer.get("text")))
        title = self.title
        self._extend(node)
        self.revision += self.title != title
        return node

    def move_head(self, move: Head) -> None:
        route = self._route(move.to)
        self._save(move, precious=False)
        self._follow(route)
        self.revision += 1

    def note(self, note: Note) -> None:
        self._save(note, precious=not isinstance(note, Spent))
        # Only a finished story's transcript shows the journal.
        unseen = isinstance(note, Spent | Summary) or (
            isinstance(note, Noted) and not self.finished
        )
        self.revision += not unseen

    def _form(self, after: Node, answer: Filled) -> Ask:
        for form in self.game.interventions(after.state):
            if form.kind == answer[INTERVENTION]:
                return form
        raise IllegalAnswer("The GM cannot do that just now.")

    def _save(self, record: Record, precious: bool) -> None:
        if self._writer is None:
            raise DuetError(f"{self.name} is not open for play. Resume it first.")
        self._writer.append(record, precious)
        self._take(record)

    def _take(self, record: Record) -> None:
        if isinstance(record, Step):
            self.steps[record.id] = record
            self._head = record.id
            self.undoing.undone.clear()
        elif isinstance(record, Head):
            self.undoing.moved(record, self._head)
            if record.carries:
                self.notes.carry(*self._parting(self._head, record.to), self.steps)
            self._head = record.to
        elif isinstance(record, Noted):
            self.noted.append(record)
        elif isinstance(record, Correction):
            self.corrections.append(record)
        elif isinstance(record, Veil) and record.read_out:  # The log does not hold those words.
            words = [beat.text for beat in self._route(record.step)[-1].beats if beat.type == TEXT]
            self.notes.veil_read_out(record, words, self.steps)
        else:
            if isinstance(record, Telling | Veil):
                before = self.notes.telling(self.steps[record.step])
                self.undoing.changed(record, before, self._head)
            self.notes.add(record, self.steps)

    def _parting(self, old: int, new: int) -> tuple[set[int], int]:
        """The steps that lead only to `old`, and the last one that leads to both."""
        left = set()
        while old != new:
            if old > new:  # Ids count up, so the larger cannot be the other's ancestor.
                left.add(old)
                old = self.steps[old].parent
            else:
                new = self.steps[new].parent
        return left, old

    def _first_node(self) -> Node:
        try:
            seats = self.game.seats(len(self.header.seats) - bool(self.game.gm_seat))
            if set(seats) != self.header.seats.keys():
                raise DuetError("its seats are not this game's.")
            state = self.game.start(replace(self.header.setup(), seats=seats))
        except DuetError as error:
            raise log.Damaged(self.path, 1, str(error)) from error
        return Node(BEFORE_PLAY, None, (), state, self.game.need(state))

    @_without_collecting()
    def _route(self, to: int) -> list[Node]:
        """The nodes from where `to` leaves the current branch, that one included, down to `to`."""
        steps = []
        while to not in self._depth:
            steps.append(self.steps[to])
            to = self.steps[to].parent
        route = [self.branch[self._depth[to]]]
        for step in reversed(steps):
            try:
                route.append(self.imagine(route[-1], step))
            except IllegalAnswer as error:
                why = f"step {step.id} breaks the rules. {error}"
                raise log.Damaged(self.path, self._lines[step.id], why) from error
        return route

    def _follow(self, route: list[Node]) -> None:
        while self.head is not route[0]:
            node = self.branch.pop()
            del self._depth[node.step.id]
            if node.has_passage:
                self.passages.pop()
        for node in route[1:]:
            self._extend(node)

    def _extend(self, node: Node) -> None:
        self._depth[node.step.id] = len(self.branch)
        self.branch.append(node)
        if node.has_passage:
            self.passages.append(node)


def ask_of(node: Node) -> Ask:
    """The question that a passage answered."""
    assert isinstance(node.asked, Ask)
    return node.asked
