"""A step as a screen shows it: the mechanics of a move take one line, and `/why` has the rest."""

from dataclasses import replace

from duet.core.ask import Ask
from duet.core.beat import Beat
from duet.core.dice import Roll
from duet.session.session import Session
from duet.story import reading
from duet.story.story import Node

MOVE = "move"


def shown(session: Session, node: Node) -> list[Beat]:
    """The line waits until it is whole. Where every question is asked, so is every sum shown."""
    story = session.story
    beats = reading.beats_of(story, node)
    if not session.brisk:
        return beats
    # What puts a new piece on the table is explained. Other lines speak for themselves.
    rest = [b if b.cards else replace(b, rules=()) for b in beats if b.brief is None]
    at = story.depth(node.step.id) or 0
    held, before = (
        _held_back(session, node),
        _held_back(session, story.branch[at - 1]) if at else [],
    )
    rest = [b for b in rest if b not in held]
    after_the_passage = node.has_passage * sum(bool(b.byline) for b in rest)
    rest[after_the_passage:after_the_passage] = before
    if not (at and _pauses(session, node)):
        return rest
    first = at
    while first > 1 and not _pauses(session, story.branch[first - 1]):
        first -= 1
    brief = [b for each in story.branch[first : at + 1] for b in each.beats if b.brief is not None]
    if any(b.brief for b in brief):  # What a passage brought comes after it.
        rest.insert(after_the_passage, _in_one_line(brief))
    return rest


def preface(session: Session, ask: Ask) -> str:
    """A person who is the GM may yet set another scene."""
    story = session.story
    as_written = story.reads_out and story.header.seats.get(story.game.gm_seat or "") != "human"
    shown = session.brisk and as_written and not (story.notes.limits or story.notes.veils)
    return ask.preface if shown else ""


def _held_back(session: Session, node: Node) -> list[Beat]:
    """A person who is to write the next passage must see it all first."""
    need = node.need
    told_next = isinstance(need, Ask) and need.passage and not _stops(session, need)
    return [b for b in reading.beats_of(session.story, node) if b.waits] if told_next else []


def _pauses(session: Session, node: Node) -> bool:
    """Whether a passage comes next, or a question that a person must answer."""
    need, header = node.need, session.story.header
    if isinstance(need, Roll):
        return header.typed_dice and need.seat in session.people
    if not isinstance(need, Ask) or need.passage:
        return True
    return _stops(session, need)


def _stops(session: Session, ask: Ask) -> bool:
    the_scenario_answers = session.solo and ask.seat == session.story.game.gm_seat
    return session.partner.table.stops_at(ask) and not the_scenario_answers


def _in_one_line(beats: list[Beat]) -> Beat:
    """Each thing is named once, with what became of it: `dealt with: the guard, the dark`."""
    briefs = (beat.brief.partition(": ") for beat in beats if beat.brief)
    latest = {name or effect: (effect, name) for effect, _, name in briefs}
    effects: dict[str, list[str]] = {}
    for effect, name in latest.values():
        effects.setdefault(effect, []).append(name)
    text = " · ".join(
        f"{effect}: {', '.join(of)}".removesuffix(": ") for effect, of in effects.items()
    )
    return Beat(
        MOVE,
        text=text,
        rules=tuple(rule for beat in beats for rule in beat.rules)[:1],
        faces=tuple(face for beat in beats for face in beat.faces),
        sides=max(beat.sides for beat in beats),
        succeeded=next((b.succeeded for b in beats if b.succeeded is not None), None),
    )
