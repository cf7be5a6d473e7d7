"""A capable model keeps the journal, in two more fields of any call that it makes on a move."""

from dataclasses import dataclass

from duet.core.answer import Filled
from duet.core.ask import Ask, Choice, Pick, Rows, Text
from duet.core.journal import SECTIONS
from duet.core.text import gist
from duet.partner.conversation import Conversation
from duet.story import reading
from duet.story.journal import Journal, journal_of, noted
from duet.story.records import Jotting
from duet.story.story import Node, Story

A_MOVE_OR_TWO = 4
LONG_BEHIND = 30
"""In passages. Where no such calls are made, the journal then gets one of its own."""
_KINDS = tuple(Choice(kind, kind) for kind in (*SECTIONS, "settled") if kind != "price")
_ENTRY = (Pick("kind", "Kind", _KINDS, "clue"), Text("name", "Name"), Text("text", "Text", "", 200))
_NAMES_KEPT_IN_MIND = 20
_LEAST_ROOM = 6000
"""In tokens. With less, a call has no room for the journal too."""


@dataclass(frozen=True, slots=True)
class Noting:
    kept: Journal
    due: tuple[Node, ...]
    """The passages to note. There is at least one."""
    alone: bool = True
    """It has a call of its own."""

    @property
    def fields(self) -> tuple[Text, Rows]:
        most = 12 if self.alone or len(self.due) > A_MOVE_OR_TWO else 3
        return (
            Text("present", "Who is present", limit=120, unseen=True),
            Rows("journal", "New in the journal", _ENTRY, (), 0, most, unseen=True),
        )

    def instruction(self, conversation: Conversation) -> str:
        entries = sorted(self.kept.entries, key=lambda entry: entry.passage or 0)
        story, first = conversation.story, self.due[0]
        # A passage that is folded away marks no place, and its summary may have been corrected.
        folded = (story.depth(first.step.id) or 0) <= conversation.summary_at(len(story.branch))[1]
        return conversation.render(
            "common/noting",
            alone=self.alone,
            since="" if folded else gist(reading.text_of(story, first), 60),
            most=self.fields[1].most,
            entries=entries[-_NAMES_KEPT_IN_MIND:],
        ).text

    def keep(self, story: Story, given: Filled) -> None:
        present, rows = self.fields
        entries = (Jotting.model_validate(row) for row in rows.check(given.get(rows.name)))
        story.note(noted(story, self.due, entries, present.check(given.get(present.name))))


def of_a_call(conversation: Conversation, ask: Ask, move_is_told: bool = True) -> Noting | None:
    """The move that is being judged is noted later, with what came of it."""
    if ask.needs != "judgement" or conversation.small or conversation.room() < _LEAST_ROOM:
        return None
    story, kept = conversation.story, journal_of(conversation.story)
    due = tuple(node for node in kept.unnoted if not (move_is_told and node is story.passages[-1]))
    return Noting(kept, due, alone=False) if due else None
