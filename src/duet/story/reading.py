"""The current branch as it should be shown: edits applied, veiled words gone."""

from collections.abc import Iterator
from dataclasses import asdict, replace

from duet.core.beat import Beat
from duet.core.text import gist
from duet.story.story import Node, Story

ASIDE = "ooc"


def text_of(story: Story, node: Node) -> str:
    return story.notes.telling(node.step).text


def recalled(story: Story, passage: int | None, limit: int = 110) -> str:
    """A line from the passage with that number."""
    if passage is None or passage >= len(story.passages):
        return ""
    return gist(text_of(story, story.passages[passage]), limit)


def beats_of(story: Story, node: Node) -> list[Beat]:
    """One step's beats. A passage's byline gains its writer."""
    shown = []
    for beat in node.beats:
        if beat.byline:
            told = story.notes.telling(node.step)
            byline = replace(
                beat.byline,
                author=told.author,
                model=told.model,
                edited=told.edited,
                step=told.step,
            )
            if told.text:
                shown.append(replace(beat, data=asdict(byline), text=told.text, byline=byline))
            continue
        if beat.faces and node.step.by == "typed":
            beat = _marked(beat, "typed", "Real dice, typed in.")
        if node.step.by == "default" and not beat.heading:
            beat = _marked(beat, "default", "The engine's default: the model gave no valid answer.")
        if line := recalled(story, beat.recalls):
            beat = replace(beat, text=f"{beat.text} It recalls: {line}")
        shown.append(beat)
    return shown


def _marked(beat: Beat, flag: str, remark: str) -> Beat:
    return replace(beat, data={**beat.data, flag: True}, text=f"{beat.text} ({remark})")


def beats(story: Story, start: int = 0) -> Iterator[Beat]:
    """Everything from `story.branch[start]` on, with the talk outside the story in its place."""
    for node in story.branch[start:]:
        yield from beats_of(story, node)
        for aside in story.notes.asides.get(node.step.id, ()):
            yield Beat(ASIDE, {"author": "human"}, aside.text)
            if aside.reply:
                yield Beat(ASIDE, {"author": "model"}, aside.reply)
