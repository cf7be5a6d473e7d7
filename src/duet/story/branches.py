"""Going back, going forward again, and the other branches."""

from collections import Counter
from dataclasses import dataclass

from duet.core.ask import Ask
from duet.core.errors import IllegalAnswer
from duet.core.text import gist
from duet.story.records import Head, Step
from duet.story.story import Story
from duet.story.undoing import Change


@dataclass(frozen=True, slots=True)
class Branch:
    tip: int
    """Its last step."""
    forks_at: str
    """Where it parts from the current branch, such as `Day 2 · Turn 5`."""
    steps: int
    opening: str
    """A line from its first passage that no other branch shares, or else from its first."""


def undo(story: Story) -> Step | Change:
    """Take back what a person did last: an answer, or an edit or a retelling made since."""
    answers = (node.step for node in reversed(story.branch) if node.step.by in ("human", "typed"))
    last = next(answers, None)
    for change in reversed(story.undoing.changes):
        on_this_branch = story.depth(change.head) is not None
        if on_this_branch and (last is None or change.head >= last.id):
            story.note(change.before.model_copy(update={"why": "undo"}))
            return change
    if last is None:
        raise IllegalAnswer("There is nothing to undo yet.")
    story.move_head(Head(to=asked_at(story, last), why="undo", carries=True))
    return last


def asked_at(story: Story, step: Step) -> int:
    """Where a person answered: a step earlier, if choices were read from their words."""
    before = story.branch[story.depth(step.parent) or 0]
    ask = before.asked
    read = isinstance(ask, Ask) and ask.opens_a_passage and before.step.by != "human"
    theirs = isinstance(ask, Ask) and story.header.seats[ask.seat] == "human"
    return before.step.parent if read and theirs and step.answer else step.parent


def redo(story: Story) -> None:
    if not story.undoing.undone:
        raise IllegalAnswer("There is nothing to redo. Branches holds any roads not taken.")
    if isinstance(undone := story.undoing.undone[-1], Change):
        story.note(undone.after.model_copy(update={"why": "redo"}))
    else:
        story.move_head(Head(to=undone, why="redo"))


def others(story: Story) -> list[Branch]:
    """Every other branch, the latest first."""
    children = Counter(step.parent for step in story.steps.values())
    tips = (s for s in reversed(story.steps.values()) if s.id not in children)
    return [_branch(story, tip, children) for tip in tips if tip.id != story.head.step.id]


def _branch(story: Story, tip: Step, children: dict[int, int]) -> Branch:
    steps = [tip]
    while (fork := story.depth(steps[-1].parent)) is None:
        steps.append(story.steps[steps[-1].parent])
    own = next((at for at, step in enumerate(steps) if children[step.parent] > 1), len(steps) - 1)
    texts = (story.notes.telling(step).whole for step in (*steps[own::-1], *steps[:own:-1]))
    forks_at = story.game.board(story.branch[fork].state).progress
    return Branch(tip.id, forks_at, len(steps), gist(next(filter(None, texts), "")))


def switch(story: Story, tip: int) -> None:
    if tip not in story.steps:
        raise IllegalAnswer("This story has no such branch.")
    story.move_head(Head(to=tip, why="branch", carries=True))
