"""The player's last word: what can be done at any question, in any screen.

Each raises IllegalAnswer when there is nothing to do, and those that call a model may raise
ModelError or Cancelled. After any of them, show the question from `Table.advance` again.
"""

import re
from dataclasses import dataclass

from duet.core.ask import Ask, check_passage
from duet.core.beat import PROSE, Beat
from duet.core.dice import shuffled
from duet.core.errors import IllegalAnswer
from duet.core.game import Lesson
from duet.core.text import counted, one_line
from duet.llm import budget
from duet.llm.types import Message, ModelError, Usage
from duet.story import branches, reading
from duet.story.records import Aside, Fact, Limit, Summary, Telling, Veil
from duet.story.story import Node, ask_of
from duet.ui.table import Table

LINE_LIMIT = 300
ASIDE_LIMIT = 2000
_RECAP_PASSAGES = 4


@dataclass(frozen=True, slots=True)
class Recap:
    premise: str
    summary: str
    """Empty until older play has been folded."""
    latest: list[Beat]


def undo(table: Table) -> str:
    with table.working():
        before = {fact.text for fact in table.story.facts()}
        branches.undo(table.story)
        gone = len(before - {fact.text for fact in table.story.facts()})
    unpinned = f" {counted(gone, 'fact')} pinned since then went too." if gone else ""
    return f"Undone. The dice will fall as they did.{unpinned}"


def redo(table: Table) -> None:
    with table.working():
        branches.redo(table.story)


def switch(table: Table, tip: int) -> None:
    """Go to one of `duet.story.branches.roads`."""
    with table.working():
        branches.switch(table.story, tip)


def passage(table: Table, step: int | None = None) -> Node:
    """The passage of that step, or else the last one that has words, or had until a veil."""
    for node in reversed(table.story.passages):
        written = (node.step.answer or {}).get("text") or reading.text_of(table.story, node)
        if node.step.id == step or (step is None and written):
            return node
    raise IllegalAnswer("No passage has been written yet." if step is None else "No such passage.")


def retell(table: Table, hint: str = "") -> Node:
    """The partner tells the last passage again, with the same result. It streams to the screen."""
    story, node = table.story, passage(table)
    with table.working():
        ask = ask_of(node)
        model = _model_name(table, ask.seat, "tell it again. Edit the passage instead")
        depth = story.depth(node.step.parent) or 0
        text = table.partner.write(ask, depth, _line(hint, "A hint") if hint.strip() else "")
        if text in story.notes.veiled(node.step):
            raise ModelError("The model wrote the veiled words again. Retell with a hint, or edit.")
        story.note(Telling(step=node.step.id, text=text, model=model))
    return node


def tellings(table: Table) -> list[Telling]:
    """Every version of the last passage, oldest first."""
    versions = table.story.notes.tellings(passage(table).step)
    return list({told.text: told for told in versions if told.text}.values())


def choose_telling(table: Table, number: int) -> Node:
    """`number` counts from 1."""
    versions = tellings(table)
    if not 1 <= number <= len(versions):
        raise IllegalAnswer(f"This passage has {counted(len(versions), 'telling')}.")
    with table.working():
        table.story.note(versions[number - 1])
    return passage(table)


def edit(table: Table, text: str, step: int | None = None) -> Node:
    story, node, text = table.story, passage(table, step), check_passage(text)
    if not text:
        raise IllegalAnswer("That would leave the passage empty. To withdraw it, veil it.")
    told = story.notes.telling(node.step)
    if text != told.text:
        with table.working():
            story.note(Telling(step=node.step.id, text=text, model=told.model, edited=True))
    return node


def veil(table: Table, subject: str = "") -> bool:
    """Withdraw the last passage. True if the partner wrote it: follow with `retell`."""
    node, subject = passage(table), _line(subject, "A subject") if subject.strip() else ""
    by_partner = node.step.model or table.story.notes.telling(node.step).model
    with table.working():
        table.story.note(Veil(step=node.step.id))
    if subject:
        keep_out(table, subject)
    return bool(by_partner and table.models)


def keep_out(table: Table, subject: str, allow: bool = False) -> None:
    """Name a subject to keep out of this story, or allow it again."""
    subject = _line(subject, "A subject")
    if allow and subject not in table.story.notes.limits:
        raise IllegalAnswer(f"“{subject}” is not being kept out of this story.")
    with table.working():
        table.story.note(Limit(text=subject, removed=allow))


def pin(table: Table, text: str) -> None:
    text, talk = _line(text, "A fact"), table.partner.talk()
    facts = " ".join([text, *(fact.text for fact in table.story.facts())])
    if talk and talk.model.count([Message("system", facts)]) > talk.room() // 4:
        raise IllegalAnswer("That is more facts than this model can hold. Remove one first.")
    with table.working():
        table.story.note(Fact(at=table.head, text=text))


def unpin(table: Table, number: int) -> str:
    """`number` counts from 1 in `story.facts()`. Returns the fact."""
    facts = table.story.facts()
    if not 1 <= number <= len(facts):
        raise IllegalAnswer(
            f"There is no fact {number}: {counted(len(facts), 'is', 'are')} pinned."
        )
    with table.working():
        table.story.note(Fact(at=table.head, text=facts[number - 1].text, removed=True))
    return facts[number - 1].text


def out_of_character(table: Table, text: str) -> str:
    """Steer the partner. A question also gets an answer, which is returned."""
    text = _line(text, "A remark", ASIDE_LIMIT)
    with table.working():
        asks = table.models and re.search("[?？؟]", text)
        reply = table.partner.aside("ooc", "Thinking…", text=text) if asks else ""
        table.story.note(Aside(at=table.head, text=text, reply=reply))
    return reply


def ideas(table: Table) -> tuple[str, list[str]]:
    """Where they come from, and three things to try."""
    story, need = table.story, table.story.head.need
    if not table.models:
        setting = story.header.setting
        topics = [topic for who in setting.characters for topic in who.topics]
        pool = shuffled([*topics, *setting.sparks], story.header.seed, "idea", len(story.steps))
        if not pool:
            raise IllegalAnswer("With no model, ideas come from the setting, and it has none.")
        return "From the setting, to bring into the story", pool[:3]
    cast = story.game.cast(story.head.state)
    if not cast:
        raise IllegalAnswer("Choose your character first. Enter takes a ready one.")
    writing = need.passage if isinstance(need, Ask) else None
    facts = need.facts if isinstance(need, Ask) else {}
    with table.working():
        name = writing.voice if writing else cast[0].name
        reply = table.partner.aside("idea", "Thinking of ideas…", name=name, known=facts)
    lines = (re.sub(r"^\s*(\d+[.)]|[-*•])\s*", "", line).strip() for line in reply.split("\n"))
    return "From your partner", [line for line in lines if line][-3:]


def why(table: Table) -> tuple[list[Beat], list[Lesson]]:
    """The last result, from its first die to its last effect, and the rules behind it."""
    story, found = table.story, list[Beat]()
    for node in reversed(story.branch):
        if node.has_passage and any(beat.faces or beat.type == "outcome" for beat in found):
            break
        found[:0] = (b for b in reading.beats_of(story, node) if b.type != PROSE and not b.heading)
    if not any(beat.faces or beat.type == "outcome" for beat in found):
        raise IllegalAnswer("Nothing has been rolled yet.")
    rules = dict.fromkeys(rule for beat in found for rule in beat.rules)
    return found, [story.game.lessons[rule] for rule in rules]


def recap(table: Table) -> Recap:
    """The story so far, with no model call: the summary, chapters and the latest passages."""
    story, summary = table.story, table.story.summary()
    latest = story.passages[-_RECAP_PASSAGES:]
    start = story.depth(latest[0].step.id) if latest else 0
    shown = [beat for beat in reading.beats(story, start or 0) if beat.type != reading.ASIDE]
    return Recap(story.header.setting.premise, summary.text if summary else "", shown)


def correct_summary(table: Table, text: str) -> None:
    summary, talk, text = table.story.summary(), table.partner.talk(), check_passage(text)
    if summary is None:
        raise IllegalAnswer("There is no summary yet: your partner still has every word.")
    if not text:
        raise IllegalAnswer("That would leave the summary empty.")
    if talk and talk.model.count([Message("system", text)]) > talk.room() // 4:
        raise IllegalAnswer("That summary is longer than this model can hold. Shorten it.")
    with table.working():
        table.story.note(Summary(through=summary.through, text=text))


def cost(table: Table) -> str:
    with table.working():
        table.partner.save_spending()
    return budget.describe(Usage(**table.story.notes.spent.model_dump(exclude={"type"})))


def _model_name(table: Table, seat: str, job: str) -> str:
    talk = table.partner.talk(seat)
    if talk is None:
        raise IllegalAnswer(f"There is no model at this table to {job}.")
    return talk.model.name


def _line(text: str, what: str, limit: int = LINE_LIMIT) -> str:
    line = one_line(text)
    if not line:
        raise IllegalAnswer(f"{what} needs a few words.")
    if len(line) > limit:
        raise IllegalAnswer(f"{what} can be {limit} characters long, and that is {len(line):,}.")
    return line
