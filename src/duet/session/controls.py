"""The player's last word: what can be done at any question, in any screen.

Each raises IllegalAnswer when there is nothing to do, and those that call a model may raise
ModelError or Cancelled. After any of them, show the question from `Session.advance` again.
"""

import re
from dataclasses import dataclass
from hashlib import sha256

from duet.core.ask import Ask, check_passage
from duet.core.beat import Beat
from duet.core.errors import IllegalAnswer
from duet.core.game import Lesson
from duet.core.text import counted, listed, one_line
from duet.home.settings import LENGTHS
from duet.llm import budget
from duet.llm.types import Message, ModelError
from duet.session import ideas as idea_lists
from duet.session import new_tellings, room
from duet.session.models import spent_on
from duet.session.session import Session
from duet.session.withdrawing import withdrawing
from duet.story import branches, free_rolls, library, reading, summaries
from duet.story.records import Aside, Fact, FreeRoll, Length, Limit, Telling, Title, Veil
from duet.story.story import Node
from duet.story.undoing import Change

LINE_LIMIT = 300
ASIDE_LIMIT = 2000
_RECAP_PASSAGES = 4
_WORDS_IN_A_NAME = 5


@dataclass(frozen=True, slots=True)
class Recap:
    premise: str
    summary: str
    """Empty until older play has been folded."""
    latest: list[Beat]


@dataclass(frozen=True, slots=True)
class Undone:
    message: str
    words: str = ""
    """The player's own, to go back in the prompt."""
    passage: Node | None = None
    """The one that has its earlier words again, if an edit or a retelling was undone."""


def undo(session: Session) -> Undone:
    story = session.story
    with session.working():
        if summaries.undo_correction(story):
            return Undone("The summary is as it was before your correction.")
    with withdrawing(session):
        undone = branches.undo(story)
    if isinstance(undone, Change):
        what = "edit" if undone.after.edited else "retelling"
        return Undone(f"The {what} is undone.", passage=passage(session, undone.after.step))
    told = story.notes.telling(undone)
    words = "" if told.model else told.text
    veils = " Veiled words stay out." if story.notes.veiled_steps() else ""
    return Undone(f"Undone. The dice will fall as they did.{veils}", words)


def redo(session: Session) -> None:
    with withdrawing(session):
        branches.redo(session.story)


def switch(session: Session, tip: int) -> None:
    """Go to one of `duet.story.branches.others`."""
    with withdrawing(session):
        branches.switch(session.story, tip)


def passage(session: Session, step: int | None = None) -> Node:
    """The passage of that step, or else the last one that has words, or had until a veil."""
    story = session.story
    named = (node for node in story.passages if node.step.id == step)
    for node in reading.told(story) if step is None else named:
        return node
    gone = "That passage is no longer in the story, so nothing was changed."
    raise IllegalAnswer("No passage has been written yet." if step is None else gone)


def retell(session: Session, hint: str = "", step: int | None = None) -> Node:
    """The partner tells a passage again, and later play stands. It streams to the screen."""
    node, hint = passage(session, step), _line(hint, "A hint") if hint.strip() else ""
    session.check_words(hint)
    with withdrawing(session):
        session.story.note(new_tellings.anew(session, node, hint))
    return node


def more(session: Session) -> Node:
    """The partner goes on with its latest passage. The new words stream to the screen."""
    node = reading.partners_latest(session.story)
    if node is None:
        raise IllegalAnswer("Your partner has written nothing yet to go on from.")
    with withdrawing(session):
        session.story.note(new_tellings.continued(session, node))
    return node


def length(session: Session, wanted: str) -> None:
    if (wanted := wanted.strip().lower()) not in LENGTHS:
        raise IllegalAnswer(f"The length can be {listed(LENGTHS, 'or')}.")
    with session.working():
        session.story.note(Length(length=wanted))


def tellings(session: Session, step: int | None = None) -> list[Telling]:
    """Every version of a passage, oldest first."""
    versions = session.story.notes.tellings(passage(session, step).step)
    return list({told.whole: told for told in versions if told.whole}.values())


def choose_telling(session: Session, number: int, step: int | None = None) -> Node:
    """`number` counts from 1."""
    versions = tellings(session, step)
    if not 1 <= number <= len(versions):
        raise IllegalAnswer(f"This passage has {counted(len(versions), 'telling')}.")
    with withdrawing(session):
        session.story.note(versions[number - 1].model_copy(update={"why": ""}))
    return passage(session, step)


def version(words: str) -> str:
    """Names some words, for an editor that stays open while they may change."""
    return sha256(words.encode(errors="replace")).hexdigest()[:12]


def _check_unchanged(words: str, begun_at: str) -> None:
    """Words made from a passage that has since been veiled would bring it back."""
    if begun_at not in ("", version(words)):
        raise IllegalAnswer("Those words have changed since you began, so yours were not saved.")


def edit(session: Session, text: str, step: int | None = None, begun_at: str = "") -> Node:
    """`begun_at` is the `version` from which the new words were made."""
    story, node, text = session.story, passage(session, step), check_passage(text)
    _check_unchanged(reading.text_of(story, node), begun_at)
    if not text:
        raise IllegalAnswer("That would leave the passage empty. To withdraw it, veil it.")
    session.check_words(text)
    told = story.notes.telling(node.step)
    if text != told.whole:
        # The scenario's words stay marked as its own, unless the player has changed them.
        ending = told.whole.removeprefix(told.text).strip()
        kept = told if text.endswith(ending) else Telling(step=told.step, text="")
        own = text.removesuffix(ending).strip()
        with withdrawing(session):
            story.note(kept.model_copy(update={"text": own, "edited": True, "why": ""}))
    return node


def veil(session: Session, subject: str = "", step: int | None = None) -> bool:
    """Withdraw a passage. True if it was the partner's: follow with `retell`."""
    node = passage(session, step)
    told = session.story.notes.telling(node.step)
    by_scenario = told.prepared and not told.text
    _veil(session, Veil(step=node.step.id, everywhere=True), subject)
    return bool(session.models and (node.step.model or told.model or by_scenario))


def veil_read_out(session: Session, step: int, subject: str = "") -> None:
    """Withdraw what the scenario read out after a step, outside anyone's passage."""
    story, depth = session.story, session.story.depth(step)
    if depth is None or not reading.read_out(story, story.branch[depth]):
        raise IllegalAnswer("Those words are no longer in the story.")
    _veil(session, Veil(step=step, read_out=True, everywhere=True), subject)


def _veil(session: Session, veil: Veil, subject: str) -> None:
    subject = _subject(session, subject) if subject.strip() else ""
    with withdrawing(session, veil=True):
        session.story.note(veil)
        if subject:
            session.story.note(Limit(text=subject, prunes=True))


def keep_out(session: Session, subject: str, allow: bool = False) -> None:
    """Name a subject to keep out of this story, or allow it again."""
    subject = _line(subject, "A subject") if allow else _subject(session, subject)
    if allow and subject not in session.story.notes.limits:
        raise IllegalAnswer(f"“{subject}” is not being kept out of this story.")
    with session.working():
        session.story.note(Limit(text=subject, removed=allow, prunes=True))


def _subject(session: Session, typed: str) -> str:
    """A few words only name a subject, even a forbidden one. More may be a request."""
    subject = _line(typed, "A subject")
    if len(subject.split()) > _WORDS_IN_A_NAME:
        session.check_words(subject)
    return subject


def pin(session: Session, text: str) -> None:
    text, conversation = _line(text, "A fact"), session.partner.conversation()
    session.check_words(text)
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
    story, reply = session.story, ""
    aside = Aside(at=session.head, text=_line(text, "A remark", ASIDE_LIMIT))
    session.check_words(aside.text)
    with session.working():
        with room.minding_remarks(session):
            story.note(aside)  # It is kept, whatever becomes of the answer.
        if session.models and re.search("[?？؟]", aside.text):
            reply = session.partner.aside("ooc", "Thinking…", text=aside.text)
            story.note(aside.model_copy(update={"reply": reply}))
    return reply


def ideas(session: Session) -> tuple[str, list[str]]:
    """Where they come from, and three things to try."""
    story, need = session.story, session.story.head.need
    if session.models:
        cast = story.game.cast(story.head.state)
        if not cast:
            raise IllegalAnswer("Choose your character first. Enter takes a ready one.")
        writing = need.passage if isinstance(need, Ask) else None
        facts = need.situation.variables() if isinstance(need, Ask) else {}
        with session.working():
            name = writing.voice if writing else cast[0].name
            reply = session.partner.aside("idea", "Thinking of ideas…", name=name, known=facts)
        if found := idea_lists.in_reply(reply):
            return "From your partner", found
    if moves := idea_lists.drawn(story, story.game.ideas(story.head.state)):
        return "From the scenario, to try", moves
    topics = [topic for who in story.scenario.characters for topic in who.topics]
    if found := idea_lists.drawn(story, [*topics, *story.scenario.sparks]):
        return "From the scenario, to bring into the story", found
    if session.models:
        raise ModelError("The model gave no list of ideas. Ask again.")
    raise IllegalAnswer("With no model, ideas come from the scenario, and it has none.")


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


def correct_summary(session: Session, text: str, begun_at: str = "") -> None:
    summary, conversation, text = (
        session.story.summary(),
        session.partner.conversation(),
        check_passage(text),
    )
    if summary is None:
        raise IllegalAnswer("There is no summary yet: your partner still has every word.")
    _check_unchanged(summary.text, begun_at)
    if not text:
        raise IllegalAnswer("That would leave the summary empty.")
    session.check_words(text)
    if (
        conversation
        and conversation.model.count([Message("system", text)]) > conversation.room() // 4
    ):
        raise IllegalAnswer("That summary is longer than this model can hold. Shorten it.")
    with session.working():
        summaries.correct(session.story, summary, text)


def oracle(session: Session, question: str) -> Beat:
    """A yes or a no, for a player with no GM to ask."""
    question = _line(question, "A question")
    session.check_words(question)
    return _free_roll(session, free_rolls.oracle(session.story, question))


def dice(session: Session, typed: str) -> Beat:
    return _free_roll(session, free_rolls.dice(session.story, typed))


def _free_roll(session: Session, roll: FreeRoll) -> Beat:
    with session.working():
        session.story.note(roll)
    return free_rolls.beat(roll)


def rename(session: Session, title: str) -> str:
    """The story's files take the title when it is next closed by `library.rename`."""
    title = _line(title, "A title", library.TITLE_LIMIT)
    session.check_words(title)
    with session.working():
        session.story.note(Title(text=title))
    return title


def cost(session: Session) -> str:
    with session.working():
        session.partner.caller.save_spending()
    return budget.describe(spent_on(session.story))


def _line(text: str, what: str, limit: int = LINE_LIMIT) -> str:
    line = one_line(text)
    if not line:
        raise IllegalAnswer(f"{what} needs a few words.")
    if len(line) > limit:
        raise IllegalAnswer(f"{what} can be {limit} characters long, and that is {len(line):,}.")
    return line
