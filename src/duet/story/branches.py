"""Going back, going forward again, and the roads not taken."""

from dataclasses import dataclass

from duet.core.errors import IllegalAnswer
from duet.core.text import gist
from duet.story.records import Head, Step
from duet.story.story import Story


@dataclass(frozen=True, slots=True)
class Road:
    tip: int
    """Its last step."""
    leaves_at: str
    """Where it parts from the current branch, such as `Day 2 · Turn 5`."""
    steps: int
    opening: str
    """A line from its first passage that no other road shares, or else from its first."""


def undo(story: Story) -> None:
    """Go back to the question that a person last answered."""
    answers = (node.step for node in reversed(story.branch) if node.step.by in ("human", "typed"))
    last = next(answers, None)
    if last is None:
        raise IllegalAnswer("There is nothing to undo yet.")
    story.move_head(Head(to=last.parent, why="undo"))


def redo(story: Story) -> None:
    if not story.redo_to:
        raise IllegalAnswer("There is nothing to redo. Branches holds any roads not taken.")
    story.move_head(Head(to=story.redo_to[-1], why="redo"))


def roads(story: Story) -> list[Road]:
    """Every other branch, the latest first."""
    children: dict[int, int] = {}
    for step in story.steps.values():
        children[step.parent] = children.get(step.parent, 0) + 1
    tips = (s for s in reversed(story.steps.values()) if s.id not in children)
    return [_road(story, tip, children) for tip in tips if tip.id != story.head.step.id]


def _road(story: Story, tip: Step, children: dict[int, int]) -> Road:
    steps = [tip]
    while (fork := story.depth(steps[-1].parent)) is None:
        steps.append(story.steps[steps[-1].parent])
    own = next((at for at, step in enumerate(steps) if children[step.parent] > 1), len(steps) - 1)
    texts = (story.notes.telling(step).text for step in (*steps[own::-1], *steps[:own:-1]))
    leaves_at = story.game.board(story.branch[fork].state).progress
    return Road(tip.id, leaves_at, len(steps), gist(next(filter(None, texts), "")))


def switch(story: Story, tip: int) -> None:
    if tip not in story.steps:
        raise IllegalAnswer("This story has no such branch.")
    story.move_head(Head(to=tip, why="branch"))
