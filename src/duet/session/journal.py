"""Bringing the journal up to date, and the player's last word on it."""

from duet.core.errors import IllegalAnswer
from duet.core.journal import JournalEntry
from duet.core.text import one_line
from duet.partner import noting
from duet.session.session import Session
from duet.story.journal import journal_of
from duet.story.records import Correction

LONGEST_ENTRY = 1000


def is_behind(session: Session) -> bool:
    return session.partner.journal_is_behind(_lag(session)) is not None


def write_up(session: Session) -> None:
    """Have the partner note what the journal lacks. It may raise ModelError or Cancelled."""
    with session.working():
        session.partner.write_up_the_journal(_lag(session))


def _lag(session: Session) -> int:
    """A GM's next call notes the last move for nothing."""
    story = session.story
    return noting.A_MOVE_OR_TWO if story.game.gm_seat and not story.finished else 0


def correct(session: Session, entry: JournalEntry, text: str) -> None:
    """With no `text`, the entry is struck out."""
    story, text = session.story, one_line(text)
    if len(text) > LONGEST_ENTRY:
        raise IllegalAnswer(
            f"An entry can be {LONGEST_ENTRY:,} characters long, and that is {len(text):,}."
        )
    session.check_words(text)
    with session.working():
        story.note(Correction(at=len(story.steps), kind=entry.kind, name=entry.name, text=text))


def find(session: Session, kind: str, name: str) -> JournalEntry:
    for entry in journal_of(session.story).entries:
        if (entry.kind, entry.name) == (kind, name):
            return entry
    raise IllegalAnswer("That entry is no longer in the journal, so nothing was changed.")
