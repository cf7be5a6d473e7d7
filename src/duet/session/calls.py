"""Changing the GM's last call. The story is told again from there, and the die stays as it fell."""

from dataclasses import replace

from duet.core.answer import Filled
from duet.core.ask import Ask, Pick
from duet.core.errors import IllegalAnswer
from duet.session.session import Session
from duet.story.records import Head
from duet.story.story import Node, ask_of


def last(session: Session) -> Ask | None:
    """As a question, whose defaults are the call as it stands."""
    node = _last(session)
    if node is None:
        return None
    ask, stands = ask_of(node), node.step.answer or {}
    fields = (replace(f, default=stands[f.name]) if isinstance(f, Pick) else f for f in ask.fields)
    question = "What should the call be? The die stays as it fell."
    return replace(ask, question=question, fields=tuple(fields))


def change(session: Session, changes: Filled) -> None:
    with session.working():
        story, node = session.story, _last(session)
        if node is None:
            raise IllegalAnswer(NO_CALL)
        answer = ask_of(node).check({**(node.step.answer or {}), **changes})
        if answer == node.step.answer:
            raise IllegalAnswer("That is the call as it stands.")
        after = story.branch[story.branch.index(node) + 1 :]
        story.move_head(Head(to=node.step.parent, why="branch", carries=True))
        session.view.notice("The call is changed, so what followed it is told anew.")
        session.submit(session.head, answer)
        for typed in (each for each in after[:1] if each.step.by == "typed"):
            if story.head.need == typed.asked and typed.step.answer:
                faces = " ".join(map(str, typed.step.answer["faces"]))
                session.submit(session.head, {"faces": faces})


NO_CALL = "There is no call to change. If your words were taken as talk, you can roll for them."


def _last(session: Session) -> Node | None:
    """A person's own, unless they have written or chosen something since that would be lost."""
    story, people = session.story, session.people
    is_gm = story.header.seats.get(story.game.gm_seat or "") == "human"
    for node in reversed(story.branch):
        ask = node.asked
        if not isinstance(ask, Ask) or node.step.answer is None:
            continue
        if ask.is_a_call and (is_gm or ask.seat in people):
            return node
        if node.step.by == "human" and ask.passage and ask.passage.kind == "deed":
            return None
    return None
