"""New words from the partner for a passage that has been told: in its place, or after it."""

from duet.core.ask import check_passage
from duet.core.errors import IllegalAnswer
from duet.llm.types import ModelError
from duet.partner.conversation import Conversation
from duet.partner.repetition import is_copy
from duet.partner.sharing import Shares
from duet.session.session import Session
from duet.story.records import Telling
from duet.story.story import Node, ask_of

_LAST_CHARACTERS = 1200


def anew(session: Session, node: Node, hint: str) -> Telling:
    story, conversation = session.story, _writer(session, node, "tell it again")
    veiled = story.notes.veiled(node.step)
    # The model tells it all, with what the scenario had there as its notes.
    # A prepared reply or a veiled line may be just what the player wants to be rid of.
    spurned = {reply.text for reply in ask_of(node).situation.material().replies}
    lines = () if veiled else (node.step.answer or {}).get("material", ())
    notes = tuple(x for x in lines if x not in spurned and story.notes.veils.cover(x) == x)
    text = _write(session, node, Shares(lines=notes), hint)
    if story.notes.veils.cover(text) != text or any(
        words == text or is_copy(text, words) for words in veiled
    ):
        raise ModelError("The model wrote the veiled words again. Retell with a hint, or edit.")
    return Telling(step=node.step.id, text=text, model=conversation.model.name)


def continued(session: Session, node: Node) -> Telling:
    conversation, told = _writer(session, node, "go on"), session.story.notes.telling(node.step)
    hint = conversation.render("common/more", so_far=told.whole[-_LAST_CHARACTERS:]).text
    text = _write(session, node, Shares(), hint).removeprefix(told.whole).strip()
    if not text or is_copy(text, told.whole):
        raise ModelError("The model only repeated itself. Try again, or edit the passage.")
    part = "more" if told.prepared else "text"
    words = check_passage(f"{getattr(told, part)}\n\n{text}")
    return told.model_copy(update={part: words, "model": conversation.model.name, "why": ""})


def _write(session: Session, node: Node, shares: Shares, hint: str) -> str:
    depth = session.story.depth(node.step.parent) or 0
    return session.partner.write(ask_of(node), depth, shares, hint)


def _writer(session: Session, node: Node, job: str) -> Conversation:
    conversation = session.partner.conversation(ask_of(node).seat)
    if conversation is None:
        instead = session.unavailable or "Edit the passage instead."
        raise IllegalAnswer(f"There is no model at this table to {job}. {instead}")
    return conversation
