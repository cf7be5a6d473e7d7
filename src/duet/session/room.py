"""Telling the player when the partner has no room for all their words."""

import contextlib
from collections.abc import Iterator

from duet.core.text import shorten
from duet.partner.conversation import Conversation
from duet.session.session import Session
from duet.story.records import Aside


def tell_if_cut(session: Session, passage: str) -> None:
    if any(conversation.fit.cuts(passage) for conversation in _conversations(session)):
        session.view.notice(
            "That passage is longer than your partner can read at once, so it will miss the "
            "middle. The story keeps all of it. To be heard in full, undo and send it in parts."
        )


@contextlib.contextmanager
def minding_remarks(session: Session) -> Iterator[None]:
    """Held round a new remark, which may be too long, or crowd out an older one."""
    story = session.story

    def heard() -> list[dict[Aside, str]]:
        return [each.asides_after(story.branch) for each in _conversations(session)]

    before = heard()
    yield
    for had, has in zip(before, heard(), strict=True):
        whole = {aside.text for aside, sent in has.items() if aside.text in sent}
        said = [aside for aside, sent in had.items() if aside.text in sent]
        said += story.notes.asides[session.head][-1:]
        if lost := [aside.text for aside in said if aside.text not in whole]:
            session.view.notice(
                f"Your partner has no room to keep all of “{shorten(lost[0], 50)}” in mind"
                f"{f', nor {len(lost) - 1} more' * (len(lost) > 1)}. Pin as a fact what must stay."
            )
            return


def _conversations(session: Session) -> list[Conversation]:
    return [found for seat in session.models if (found := session.partner.conversation(seat))]
