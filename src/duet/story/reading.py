"""The current branch as it should be shown: edits applied, veiled words gone."""

from collections.abc import Iterator
from dataclasses import replace

from duet.core.beat import PROSE, SCENARIO, TEXT, Beat, Byline, Json
from duet.core.sequel import PREVIOUSLY
from duet.core.text import gist
from duet.story import free_rolls
from duet.story.records import Telling
from duet.story.story import Node, Story

ASIDE = "ooc"


def text_of(story: Story, node: Node) -> str:
    return story.notes.telling(node.step).whole


def told(story: Story) -> Iterator[Node]:
    """The passages that have words, or had until a veil, the latest first."""
    passages = reversed(story.passages)
    return (node for node in passages if text_of(story, node) or story.notes.veiled(node.step))


def partners_latest(story: Story) -> Node | None:
    tellings = ((node, story.notes.telling(node.step)) for node in reversed(story.passages))
    return next((node for node, words in tellings if words.model or words.prepared), None)


def read_out(story: Story, node: Node) -> list[str]:
    """The scenario's words that follow a step, outside any passage."""
    return [words for beat in node.beats if beat.type == TEXT and (words := _read(story, beat))]


def _read(story: Story, beat: Beat) -> str:
    return story.notes.veils.cover(beat.text) if story.reads_out else ""


def withdrawn_lines(story: Story) -> set[str]:
    """The scenario's lines that went into passages now veiled, on any branch."""
    steps = (story.steps[step] for step in story.notes.veiled_steps())
    answers = (step.answer or {} for step in steps if story.notes.veiled(step))
    return {line for answer in answers for line in answer.get("material", ())}


def recalled(story: Story, passage: int | None, limit: int = 110) -> str:
    """A line from the passage with that number."""
    if passage is None or passage >= len(story.passages):
        return ""
    return gist(text_of(story, story.passages[passage]), limit)


def beats_of(story: Story, node: Node) -> list[Beat]:
    """One step's beats. A passage's byline gains its writer."""
    shown: list[Beat] = []
    for beat in node.beats:
        if beat.byline and beat.type == PROSE:
            shown += _passage(story.notes.telling(node.step), beat.byline)
            continue
        if beat.byline:
            byline = replace(beat.byline, step=node.step.id)
            beat = replace(beat, text=_read(story, beat), byline=byline)
        if beat.type == PREVIOUSLY and (left := story.notes.veils.cover(beat.text)) != beat.text:
            beat = replace(beat, text=left, data={"text": left})
        if (beat.byline or beat.type == PREVIOUSLY) and not beat.text:
            continue
        if beat.restates and story.notes.veiled(node.step):
            continue
        if beat.faces and node.step.by == "typed":
            beat = _marked(beat, "typed", "Real dice, typed in.")
        if node.step.by == "default" and not beat.heading:
            beat = _marked(beat, "default", "The engine's default: the model gave no valid answer.")
        if line := recalled(story, beat.recalls):
            beat = replace(beat, text=f"{beat.text} It recalls: {line}")
        shown.append(beat)
    return shown + [free_rolls.beat(roll) for roll in story.notes.free_rolls.get(node.step.id, ())]


def _passage(told: Telling, byline: Byline) -> Iterator[Beat]:
    byline = replace(byline, step=told.step)
    data: dict[str, Json] = {"seat": byline.seat, "kind": byline.kind, "voice": byline.voice}
    signed = replace(byline, author=told.author, model=told.model, edited=told.edited)
    who: dict[str, Json] = {"author": told.author, "model": told.model, "edited": told.edited}
    step: dict[str, Json] = {"step": told.step}
    if told.text:
        yield Beat(PROSE, data | who | step, told.text, byline=signed)
    if told.prepared:
        prepared = replace(byline, author=SCENARIO, continues=bool(told.text))
        yield Beat(TEXT, data | step, told.prepared, byline=prepared)
    if told.more:
        signed = replace(signed, author="model", edited=False, continues=True)
        who |= {"author": "model", "edited": False}
        yield Beat(PROSE, data | who | step, told.more, byline=signed)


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
