"""What undo and redo have to go back to. Neither ever leads to veiled words."""

from dataclasses import dataclass

from duet.story.records import Head, Telling, Veil


@dataclass(frozen=True, slots=True)
class Change:
    """An edit or a retelling, as undo needs it."""

    before: Telling
    after: Telling
    head: int
    """Where the story stood when it was made."""


class Undoing:
    def __init__(self) -> None:
        self.changes: list[Change] = []
        self.undone: list[int | Change] = []
        """The heads and the changes that redo goes back to, the next one last."""

    @property
    def redo_to(self) -> list[int]:
        return [head for head in self.undone if isinstance(head, int)]

    def moved(self, move: Head, left: int) -> None:
        undone = self.undone
        self.undone = {"undo": [*undone, left], "redo": undone[:-1], "branch": []}[move.why]

    def changed(self, record: Telling | Veil, before: Telling, head: int) -> None:
        own = [change for change in self.changes if change.after.step == record.step]
        if isinstance(record, Telling) and record.why == "undo" and own:
            self.changes = [change for change in self.changes if change is not own[-1]]
            self.undone.append(own[-1])
        elif isinstance(record, Telling) and record.why == "redo" and self.undone:
            if isinstance(change := self.undone.pop(), Change):
                self.changes.append(change)
        else:
            self.undone = [*self.redo_to]
            if isinstance(record, Veil):
                self.changes = [change for change in self.changes if change not in own]
            elif before.whole or record.edited:  # The retelling after a veil is the veil's.
                self.changes.append(Change(before, record, head))
