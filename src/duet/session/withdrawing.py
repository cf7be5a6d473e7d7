"""All that takes words out of a story goes through here. The player hears what went with them."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from weakref import WeakKeyDictionary

from duet import export
from duet.core.errors import DuetError
from duet.core.text import counted, listed
from duet.export import copies
from duet.home.files import Receipt
from duet.session import room
from duet.session.session import Session
from duet.story import index, reading, series, summaries
from duet.story.records import Summary, VeiledBefore
from duet.story.story import Story

_NAMED: WeakKeyDictionary[Story, set[Path]] = WeakKeyDictionary()
"""The copies that the player has been told are behind. Only a veil names one again."""


@dataclass(frozen=True, slots=True)
class _Held:
    """What a story holds that a withdrawal can take."""

    passages: dict[int, str]
    read_out: list[str]
    summaries: list[Summary]
    summary: Summary | None
    remarks: int
    replies: int
    facts: int
    questions: list[str]
    """Those put to the oracle."""

    @classmethod
    def by(cls, story: Story) -> "_Held":
        asides = [aside for said in story.notes.asides.values() for aside in said]
        return cls(
            {node.step.id: reading.text_of(story, node) for node in story.passages},
            [words for node in story.branch for words in reading.read_out(story, node)],
            list(story.notes.summaries),
            story.summary(),
            len(asides),
            sum(bool(aside.reply) for aside in asides),
            len(story.facts()),
            [roll.question for rolls in story.notes.free_rolls.values() for roll in rolls],
        )


@contextlib.contextmanager
def withdrawing(session: Session, veil: bool = False) -> Iterator[None]:
    """Held, in place of `Session.working`, round an undo, a new telling or a veil."""
    story = session.story
    with session.working():
        before = _Held.by(story)
        yield
        now = _Held.by(story)
        changed = [at for at, words in before.passages.items() if now.passages.get(at) != words]
        old = [before.passages[at] for at in changed]
        old += [words for words in before.read_out if words not in now.read_out]
        new = "\n".join(now.passages.get(at, "") for at in changed)
        cancelled = [summary for summary in before.summaries if summary not in now.summaries]
        for summary in summaries.mended(story, cancelled, "\n".join(old), new, veil):
            story.note(summary)
        index.forget(story.path)
        gone = [words for words in old if words not in new]
        gone += (words for at in changed if veil for words in story.notes.veiled(story.steps[at]))
        for notice in (
            *(_veiled_too(before, now, len(old)) if veil else ()),
            *_about_memory(story, before, now, cancelled, veil),
            *_about_copies(story, gone, veil),
            *(_veil_in_sequels(story, gone) if veil else ()),
        ):
            session.view.notice(notice)
        room.tell_if_cut(session, "" if veil else new)


def _veiled_too(before: _Held, now: _Held, passages: int) -> Iterator[str]:
    if passages > 1:
        yield f"The same words went from {counted(passages - 1, 'other passage')} too."
    if remarks := before.remarks - now.remarks:
        yield f"{counted(remarks, 'remark')} of yours quoted the words, and went too."
    if facts := before.facts - now.facts:
        yield f"{counted(facts, 'pinned fact')} quoted the words, and went too."
    if before.questions != now.questions:
        yield "A question to the oracle quoted the words, and went too."


def _veil_in_sequels(story: Story, gone: list[str]) -> Iterator[str]:
    for entry in series.after(story) if story.finished and gone else ():
        try:
            with Story.open(entry.log) as later:
                for words in dict.fromkeys(filter(None, gone)):
                    later.note(VeiledBefore(words=words))
        except DuetError as error:
            yield f"The sequel “{entry.title}” still remembers the words. {error}"
        else:
            yield (
                f"The sequel “{entry.title}” forgets the words too. "
                "Its recap and its journal may still tell of it in others."
            )


def _about_memory(
    story: Story, before: _Held, now: _Held, cancelled: list[Summary], veil: bool
) -> Iterator[str]:
    if before.replies > now.replies and before.remarks == now.remarks:
        yield "What your partner said of those words, outside the story, went too."
    was, summary = before.summary, story.summary()
    if was and not was.model and not (summary and was.text in summary.text):
        yield (
            "What your corrected summary said of those words went too. The rest of it stands."
            if summary and summary.through == was.through
            else "Your corrected summary told of those words, so it is set aside."
        )
    again = sum(story.depth(each.through) is not None for each in cancelled if each.model)
    if veil and again > summaries.FEW:
        yield f"To forget them, your partner will sum up the story again, in about {again} calls."


def _about_copies(story: Story, gone: list[str], veil: bool) -> Iterator[str]:
    """An export is the player's record of an earlier moment, so only a veil changes one."""
    found, named = copies.holding(story, gone) if gone else [], _NAMED.setdefault(story, set())
    if veil:
        copies.forget_retellings(gone)
    if renewed := [copy for copy in found if veil and _renew(story, copy)]:
        yield f"Written again without the words: {listed(copy.name for copy in renewed)}."
    if behind := [copy for copy in found if copy not in renewed and (veil or copy not in named)]:
        named.update(behind)
        yield (
            f"The words may still be in {listed(map(str, behind))}. "
            "Export again, or delete what you would not keep."
        )


def _renew(story: Story, copy: Path) -> bool:
    """Write it afresh, if it is one that the next export would replace anyway."""
    # A PDF takes seconds to set, and a veil must not wait.
    kinds = [(s, f) for s in export.STYLES for f in export.FORMATS if f != "pdf"]
    beside = story.path.parent.resolve()
    kind = next((k for k in kinds if copy == beside / export.file_name(story.name, *k)), None)
    if kind and copy not in copies.remembered(story) and Receipt(copy).is_ours():
        with contextlib.suppress(DuetError):
            return bool(export.save(story, *kind))
    return False
