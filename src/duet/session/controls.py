"""The player's last word: what can be done at any question, in any screen.

Each raises IllegalAnswer when there is nothing to do, and those that call a model may raise
ModelError or Cancelled. After any of them, show the question from `Session.advance` again.
"""

import re
from dataclasses import dataclass

from duet.core.ask import Ask, check_passage
from duet.core.beat import Beat
from duet.core.dice import shuffled
from duet.core.errors import IllegalAnswer
from duet.core.game import Lesson
from duet.core.text import counted, one_line
from duet.llm import budget
from duet.llm.types import Message, ModelError
from duet.partner import safety
from duet.partner.partner import UNFIT
from duet.partner.sharing import Shares
from duet.session.models import spent_on
from duet.session.session import Session
from duet.story import branches, free_rolls, library, reading
from duet.story.records import Aside, Fact, FreeRoll, Limit, Summary, Telling, Title, Veil
from duet.story.story import Node, ask_of

LINE_LIMIT = 300
ASIDE_LIMIT = 2000
_RECAP_PASSAGES = 4


@dataclass(frozen=True, slots=True)
class Recap:
    premise: str
    summary: str
    """Empty until older play has been folded."""
    latest: list[Beat]


def undo(session: Session) -> str:
    with session.working():
        before = {fact.text for fact in session.story.facts()}
        branches.undo(session.story)
        gone = len(before - {fact.text for fact in session.story.facts()})
    unpinned = f" {counted(gone, 'fact')} pinned since then went too." if gone else ""
    return f"Undone. The dice will fall as they did.{unpinned}"


def redo(session: Session) -> None:
    with session.working():
        branches.redo(session.story)


def switch(session: Session, tip: int) -> None:
    """Go to one of `duet.story.branches.others`."""
    with session.working():
        branches.switch(session.story, tip)


def passage(session: Session, step: int | None = None) -> Node:
    """The passage of that step, or else the last one that has words, or had until a veil."""
    for node in reversed(session.story.passages):
        answer = node.step.answer or {}
        written = (
            answer.get("text") or answer.get("prepared") or reading.text_of(session.story, node)
        )
        if node.step.id == step or (step is None and written):
            return node
    raise IllegalAnswer("No passage has been written yet." if step is None else "No such passage.")


def retell(session: Session, hint: str = "") -> Node:
    """The partner tells the last passage again, with the same result. It streams to the screen."""
    story, node = session.story, passage(session)
    with session.working():
        ask = ask_of(node)
        model = _model_name(session, ask.seat, "tell it again. Edit the passage instead")
        depth = story.depth(node.step.parent) or 0
        # The model tells it all, with what the scenario had there as its notes.
        # A prepared reply or a veiled line may be just what the player wants to be rid of.
        spurned = {reply.text for reply in ask.situation.material().replies}
        lines = (
            () if story.notes.veiled(node.step) else (node.step.answer or {}).get("material", ())
        )
        notes = Shares(lines=tuple(line for line in lines if line not in spurned))
        text = session.partner.write(
            ask, depth, notes, _line(hint, "A hint") if hint.strip() else ""
        )
        if not text:
            raise ModelError(UNFIT)
        if text in story.notes.veiled(node.step):
            raise ModelError("The model wrote the veiled words again. Retell with a hint, or edit.")
        story.note(Telling(step=node.step.id, text=text, model=model))
    return node


def tellings(session: Session) -> list[Telling]:
    """Every version of the last passage, oldest first."""
    versions = session.story.notes.tellings(passage(session).step)
    return list({told.whole: told for told in versions if told.whole}.values())


def choose_telling(session: Session, number: int) -> Node:
    """`number` counts from 1."""
    versions = tellings(session)
    if not 1 <= number <= len(versions):
        raise IllegalAnswer(f"This passage has {counted(len(versions), 'telling')}.")
    with session.working():
        session.story.note(versions[number - 1])
    return passage(session)


def edit(session: Session, text: str, step: int | None = None) -> Node:
    story, node, text = session.story, passage(session, step), check_passage(text)
    if not text:
        raise IllegalAnswer("That would leave the passage empty. To withdraw it, veil it.")
    safety.check_words(story, text)
    told = story.notes.telling(node.step)
    if text != told.whole:
        # The scenario's words stay marked as its own, unless the player has changed them.
        prepared = told.prepared if text.endswith(told.prepared) else ""
        model = told.model if prepared == told.prepared else ""
        own = text.removesuffix(prepared).strip()
        with session.working():
            story.note(
                Telling(step=node.step.id, text=own, model=model, edited=True, prepared=prepared)
            )
    return node


def veil(session: Session, subject: str = "") -> bool:
    """Withdraw the last passage. True if the partner wrote it: follow with `retell`."""
    node, subject = passage(session), _line(subject, "A subject") if subject.strip() else ""
    told = session.story.notes.telling(node.step)
    by_partner = node.step.model or told.model or (told.prepared and not told.text)
    with session.working():
        session.story.note(Veil(step=node.step.id))
    if subject:
        keep_out(session, subject)
    return bool(by_partner and session.models)


def keep_out(session: Session, subject: str, allow: bool = False) -> None:
    """Name a subject to keep out of this story, or allow it again."""
    subject = _line(subject, "A subject")
    if allow and subject not in session.story.notes.limits:
        raise IllegalAnswer(f"“{subject}” is not being kept out of this story.")
    with session.working():
        session.story.note(Limit(text=subject, removed=allow))


def pin(session: Session, text: str) -> None:
    text, conversation = _line(text, "A fact"), session.partner.conversation()
    safety.check_words(session.story, text)
    facts = " ".join([text, *(fact.text for fact in session.story.facts())])
    if (
        conversation
        and conversation.model.count([Message("system", facts)]) > conversation.room() // 4
    ):
        raise IllegalAnswer("That is more facts than this model can hold. Remove one first.")
    with session.working():
        session.story.note(Fact(at=session.head, text=text))


def unpin(session: Session, number: int) -> str:
    """`number` counts from 1 in `story.facts()`. Returns the fact."""
    facts = session.story.facts()
    if not 1 <= number <= len(facts):
        raise IllegalAnswer(
            f"There is no fact {number}: {counted(len(facts), 'is', 'are')} pinned."
        )
    with session.working():
        session.story.note(Fact(at=session.head, text=facts[number - 1].text, removed=True))
    return facts[number - 1].text


def out_of_character(session: Session, text: str) -> str:
    """Steer the partner. A question also gets an answer, which is returned."""
    text = _line(text, "A remark", ASIDE_LIMIT)
    with session.working():
        asks = session.models and re.search("[?？؟]", text)
        reply = session.partner.aside("ooc", "Thinking…", text=text) if asks else ""
        session.story.note(Aside(at=session.head, text=text, reply=reply))
    return reply


def ideas(session: Session) -> tuple[str, list[str]]:
    """Where they come from, and three things to try."""
    story, need = session.story, session.story.head.need
    if not session.models:
        scenario, seed = story.scenario, (story.header.seed, "idea", len(story.steps))
        if moves := story.game.ideas(story.head.state):
            return "From the scenario, to try", shuffled(moves, *seed)[:3]
        topics = [topic for who in scenario.characters for topic in who.topics]
        pool = shuffled([*topics, *scenario.sparks], *seed)
        if not pool:
            raise IllegalAnswer("With no model, ideas come from the scenario, and it has none.")
        return "From the scenario, to bring into the story", pool[:3]
    cast = story.game.cast(story.head.state)
    if not cast:
        raise IllegalAnswer("Choose your character first. Enter takes a ready one.")
    writing = need.passage if isinstance(need, Ask) else None
    facts = need.situation.variables() if isinstance(need, Ask) else {}
    with session.working():
        name = writing.voice if writing else cast[0].name
        reply = session.partner.aside("idea", "Thinking of ideas…", name=name, known=facts)
    lines = (re.sub(r"^\s*(\d+[.)]|[-*•])\s*", "", line).strip() for line in reply.split("\n"))
    return "From your partner", [line for line in lines if line][-3:]


def why(session: Session) -> tuple[list[Beat], list[Lesson]]:
    """The last result, from its first die to its last effect, and the rules behind it."""
    story, found = session.story, list[Beat]()
    for node in reversed(story.branch):
        if node.has_passage and any(beat.faces or beat.succeeded is not None for beat in found):
            break
        found[:0] = (b for b in reading.beats_of(story, node) if not (b.byline or b.heading))
    if not any(beat.faces or beat.succeeded is not None for beat in found):
        raise IllegalAnswer("Nothing has been rolled yet.")
    rules = dict.fromkeys(rule for beat in found for rule in beat.rules)
    return found, [story.game.lessons[rule] for rule in rules]


def recap(session: Session) -> Recap:
    """The story so far, with no model call: the summary, chapters and the latest passages."""
    story, summary = session.story, session.story.summary()
    latest = story.passages[-_RECAP_PASSAGES:]
    start = story.depth(latest[0].step.id) if latest else 0
    shown = [beat for beat in reading.beats(story, start or 0) if beat.type != reading.ASIDE]
    return Recap(story.scenario.premise, summary.text if summary else "", shown)


def correct_summary(session: Session, text: str) -> None:
    summary, conversation, text = (
        session.story.summary(),
        session.partner.conversation(),
        check_passage(text),
    )
    if summary is None:
        raise IllegalAnswer("There is no summary yet: your partner still has every word.")
    if not text:
        raise IllegalAnswer("That would leave the summary empty.")
    safety.check_words(session.story, text)
    if (
        conversation
        and conversation.model.count([Message("system", text)]) > conversation.room() // 4
    ):
        raise IllegalAnswer("That summary is longer than this model can hold. Shorten it.")
    with session.working():
        session.story.note(Summary(through=summary.through, text=text))


def oracle(session: Session, question: str) -> Beat:
    """A yes or a no, for a player with no GM to ask."""
    return _free_roll(session, free_rolls.oracle(session.story, _line(question, "A question")))


def dice(session: Session, typed: str) -> Beat:
    return _free_roll(session, free_rolls.dice(session.story, typed))


def _free_roll(session: Session, roll: FreeRoll) -> Beat:
    with session.working():
        session.story.note(roll)
    return free_rolls.beat(roll)


def rename(session: Session, title: str) -> str:
    """The story's files take the title when it is next closed by `library.rename`."""
    title = _line(title, "A title", library.TITLE_LIMIT)
    with session.working():
        session.story.note(Title(text=title))
    return title


def cost(session: Session) -> str:
    with session.working():
        session.partner.save_spending()
    return budget.describe(spent_on(session.story))


def _model_name(session: Session, seat: str, job: str) -> str:
    conversation = session.partner.conversation(seat)
    if conversation is None:
        raise IllegalAnswer(f"There is no model at this table to {job}.")
    return conversation.model.name


def _line(text: str, what: str, limit: int = LINE_LIMIT) -> str:
    line = one_line(text)
    if not line:
        raise IllegalAnswer(f"{what} needs a few words.")
    if len(line) > limit:
        raise IllegalAnswer(f"{what} can be {limit} characters long, and that is {len(line):,}.")
    return line
