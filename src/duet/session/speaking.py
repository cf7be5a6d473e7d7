"""What a person types at a question: a move, and any table talk that they have marked in it."""

import re

from duet.core import quotations
from duet.core.answer import Filled
from duet.core.ask import Ask, check_passage
from duet.partner import first_words
from duet.session import controls, room
from duet.session.session import Session
from duet.story import loop, table_talk

_ADDRESS = re.compile(
    r"[?？]|\b(?:you|your|u)\b|^(?:wh(?:o|at|en|ere|y|ich)|how)(?:'?s)?\b", re.IGNORECASE
)


def submit(session: Session, head: int, answer: Filled) -> str | None:
    """As `Session.submit`. If there was table talk, returns the partner's answer to it, or "".

    Table talk alone is no move, so the same question stands.
    """
    text, talk = table_talk.split(str(answer.get("text", "")))
    if talk and head != session.head:
        raise loop.Stale
    reply = controls.out_of_character(session, talk) if talk else None
    if text or not talk:
        with session.working():
            answer = {**answer, "text": text} if talk else answer
            ask = session.story.head.need
            if isinstance(ask, Ask) and text.strip() and head == session.head:
                answer = _with_what_the_words_settle(session, ask, answer)
                head = session.head
            session.submit(head, answer)
        room.tell_if_cut(session, text)
    return reply


def _with_what_the_words_settle(session: Session, ask: Ask, answer: Filled) -> Filled:
    """The answer that takes the passage. Choices that lead to it are played first."""
    text = check_passage(answer["text"])
    if ask.opens_a_passage:
        session.check_words(text)
        chosen = {f.name: f.check(answer[f.name]) for f in ask.fields if f.name in answer}
        who = ask.fields[0]
        if chosen.get(who.name) == who.default:  # A form sends the usual one whoever is written.
            del chosen[who.name]
        read = first_words.read(session.partner, ask, text, chosen)
        session.view.played(session.story.play(read.answer, read.by, read.model))
        return {"text": text}
    # A script that answers for both seats is asked nothing more.
    heard = session.brisk or len(session.people) == 1
    addressed = heard and (_ADDRESS.search(text) or any(quotations.spoken(text)))
    return {**answer, **ask.if_addressed} if addressed else answer
