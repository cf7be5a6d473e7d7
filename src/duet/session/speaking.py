"""What a person types at a question: a move, and any table talk that they have marked in it."""

from duet.core.answer import Filled
from duet.session import controls, room
from duet.session.session import Session
from duet.story import loop, table_talk


def submit(session: Session, head: int, answer: Filled) -> str | None:
    """As `Session.submit`. If there was table talk, returns the partner's answer to it, or "".

    Table talk alone is no move, so the same question stands.
    """
    text, talk = table_talk.split(str(answer.get("text", "")))
    if talk and head != session.head:
        raise loop.Stale
    reply = controls.out_of_character(session, talk) if talk else None
    if text or not talk:
        session.submit(head, {**answer, "text": text} if talk else answer)
        room.tell_if_cut(session, text)
    return reply
