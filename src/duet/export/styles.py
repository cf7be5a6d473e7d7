"""The three styles, as lists of parts. No game is known here by name."""

from collections.abc import Iterator

from duet.core.ask import Ask
from duet.core.beat import SCENARIO, Beat
from duet.core.board import Group
from duet.core.game import Over
from duet.core.text import counted, listed
from duet.export import narrative
from duet.export.front_matter import PERSON, model_name
from duet.export.parts import (
    Aside,
    BoardView,
    Chapter,
    Event,
    Listing,
    Part,
    Prose,
    Remark,
    Rule,
    Section,
)
from duet.story import reading
from duet.story.journal import journal
from duet.story.story import Node, Story

TWO_PAGES = 1400
"""In words. A longer example of play loses the turns that teach nothing new."""
WHOLE_EXAMPLE = 8
"""In turns. A game so short that was made to teach is a little story, and keeps them all."""

_RULE_LABELS = {"rule": "Rule", "ruling": "Ruling", "house": "House rule"}


def parts_of(story: Story, style: str) -> list[Part]:
    if style == "full":
        return list(Record(story).new_parts())
    return narrative.parts_of(story) if style == "story" else _teaching(story)


def rules_shown(story: Story) -> set[str]:
    return {rule for node in story.branch for beat in node.beats for rule in beat.rules}


class Record:
    """The `full` style, a step at a time. A later step never changes an earlier one's parts."""

    def __init__(self, story: Story) -> None:
        self._story = story
        self._depth = 0
        self._shown: dict[str, list[Group]] = {}

    def new_parts(self) -> Iterator[Part]:
        story = self._story
        while self._depth < len(story.branch):
            node = story.branch[self._depth]
            self._depth += 1
            beats = reading.beats_of(story, node)
            if any(beat.heading == "chapter" for beat in beats):
                self._shown = {}
            if begins_turn(node):  # The board that the player looked at, below the headings.
                while beats and (
                    beats[0].heading or (beats[0].byline and not beats[0].byline.seat)
                ):
                    yield _part(story, beats.pop(0))
                yield from self._table(story.branch[self._depth - 2])
            for beat in beats:
                yield _part(story, beat, signed=True)
                if beat.ending:
                    yield from self._table(node)
            for aside in story.notes.asides.get(node.step.id, ()):
                yield Aside(aside.text, "Player")
                if aside.reply:
                    yield Aside(aside.reply, "Partner")
            if isinstance(node.need, Over) and (sections := journal(story)):
                yield Chapter("Journal")
                yield from (Listing(title, tuple(texts)) for title, texts in sections.items())

    def _table(self, node: Node) -> Iterator[BoardView]:
        board = self._story.game.board(node.state)
        by_kind: dict[str, list[Group]] = {}
        for group in board.groups:
            by_kind.setdefault(group.kind, []).append(group)
        changed = tuple(g for g in board.groups if by_kind[g.kind] != self._shown.get(g.kind))
        self._shown = by_kind
        if changed:
            yield BoardView(board.status, changed)


def begins_turn(node: Node) -> bool:
    return isinstance(node.asked, Ask) and node.asked.shows_board


def _part(story: Story, beat: Beat, signed: bool = False) -> Part:
    if beat.heading:
        return Chapter(beat.text) if beat.heading == "chapter" else Section(beat.text, beat.cards)
    if beat.byline is None:
        return Event(beat.text, beat.faces, beat.sides, beat.cards)
    if beat.byline.author == SCENARIO:
        return Prose(beat.text, beat.byline.voice or "Read out", "the scenario's words")
    voice, seat = beat.byline.voice, story.game.seat_name(beat.byline.seat)
    byline = [] if voice == seat else [seat]
    if signed:
        byline.append(model_name(beat.byline.model) or PERSON)
    if beat.byline.edited:
        byline.append("edited")
    return Prose(beat.text, voice, ", ".join(byline))


def _teaching(story: Story) -> list[Part]:
    lessons = story.game.lessons
    unseen = [key for key, lesson in lessons.items() if lesson.main]
    turns: list[list[Part]] = [[]]
    explained: set[str] = set()
    enough = 0  # The turns that it takes to show every main rule that the story has.
    for node in story.branch[1:]:
        if begins_turn(node):
            turns.append([])
        for item in _with_rules(story, node):
            if not isinstance(item, str):
                turns[-1].append(item)
            elif item not in explained:
                explained.add(item)
                lesson = lessons[item]
                turns[-1].append(Rule(_RULE_LABELS[lesson.source], lesson.title, lesson.text))
                if unseen:
                    enough = len(turns)
                    unseen = [key for key in unseen if key != item]
    parts = [part for turn in turns for part in turn]
    is_whole = story.header.scripted and len(turns) - 1 <= WHOLE_EXAMPLE
    if not is_whole and sum(len(getattr(p, "text", "").split()) for p in parts) > TWO_PAGES:
        parts = _abridged(turns[:enough])
        if enough < len(turns):
            why = "No new rule comes up after this" if unseen else "The main rules have been shown"
            parts.append(Remark(f"{why}, so the example stops here. The story goes on."))
    if unseen:
        titles = listed(f"“{lessons[key].title}”" for key in unseen)
        parts.append(Remark(f"Main rules that this story has not met: {titles}."))
    return parts


def _with_rules(story: Story, node: Node) -> Iterator[Part | str]:
    """A step's parts, with the key of each rule where it applies."""
    asked = [node.asked.rule] if isinstance(node.asked, Ask) and node.asked.rule else []
    # A main rule waits until it is used: an offer that was declined teaches nothing.
    asked = [key for key in asked if not story.game.lessons[key].main]
    if node.has_passage:
        yield from asked
    for beat in reading.beats_of(story, node):
        yield _part(story, beat)
        yield from beat.rules
    yield from asked


def _abridged(turns: list[list[Part]]) -> list[Part]:
    parts: list[Part] = []
    skipped: list[list[Part]] = []
    for turn in turns:
        if not any(isinstance(part, Rule) for part in turn):
            skipped.append(turn)
            continue
        if skipped:
            parts.append(
                Remark(f"Left out here: {counted(len(skipped), 'turn')} with no new rule.")
            )
            chapters = [part for left in skipped for part in left if isinstance(part, Chapter)]
            if not isinstance(turn[0], Chapter):
                parts += chapters[-1:]
        parts += turn
        skipped = []
    return parts
