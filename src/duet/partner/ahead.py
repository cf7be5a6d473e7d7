"""The calls that will come if every person takes the default. The dice are known."""

import contextlib
from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace
from typing import TypeGuard

from duet.core.answer import Filled
from duet.core.ask import MOVE, WRITE, Ask
from duet.core.dice import Roll
from duet.core.errors import IllegalAnswer
from duet.core.game import Over
from duet.llm.types import Model, Request
from duet.partner import judge, memory, noting, requests, safety, sharing
from duet.partner.conversation import Conversation
from duet.partner.forms import Form
from duet.partner.perform import Partner
from duet.partner.plan import UNKNOWN, Choose, Fill, Plan, Read, Wait, Write, plan
from duet.partner.requests import JUDGING_SLOT, STORY_SLOT, Place
from duet.partner.sharing import Shares
from duet.story.records import Step
from duet.story.story import Node

_STEPS_AHEAD = 24


@dataclass(frozen=True, slots=True)
class UpcomingCall:
    model: Model
    request: Request
    whole: bool
    """All of the prompt is known, so the reply can be begun too."""


Foreseen = Generator[UpcomingCall, None, Filled | None]
"""Returns the answer to go on with, or None where nothing further can be known."""


def upcoming_calls(partner: Partner, draft: str) -> list[UpcomingCall]:
    """The most pressing first. `draft` is what the person has typed so far."""
    asked, conversation = partner.story.head.need, partner.conversation()
    calls = list(_in_play(partner, draft, writes=bool(draft)))
    if not draft and isinstance(asked, Ask) and asked.passage:
        # Until a word is typed, Enter may take the default, or hand the passage over.
        by_default = asked.wants_passage(asked.defaults())
        if by_default:
            planned = _plan(partner, asked, [], asked.defaults())
            handed_over = list(_foresee(partner, asked, planned, []))
            if conversation and conversation.small:
                return _one_a_cache(calls, list(_judging(partner, draft)), handed_over)
            return _one_a_cache(handed_over, calls)
        if conversation and conversation.small:
            # A few words are typed sooner than a prompt is read, so it cannot wait for the first.
            whole = [each for each in calls if each.whole]
            calls = _one_a_cache(whole, list(_in_play(partner, draft, writes=True)), calls)
    if draft and calls and all(each.request.slot != STORY_SLOT for each in calls):
        calls += _story_so_far(partner)
    return [*calls, *_judging(partner, draft)]


def _one_a_cache(*courses: list[UpcomingCall]) -> list[UpcomingCall]:
    """Each cache goes to the first of these courses of play that needs it."""
    calls: list[UpcomingCall] = []
    for course in courses:
        taken = {(each.model, each.request.slot) for each in calls}
        calls += [each for each in course if (each.model, each.request.slot) not in taken]
    return calls


def _judging(partner: Partner, draft: str) -> Iterator[UpcomingCall]:
    """A small model keeps the judge's examples in a cache of their own, and judges the move too."""
    conversation, story = partner.conversation(), partner.story
    if _is_free(conversation) and conversation.small and safety.rule_of(story):
        request = judge.request("writing", draft + UNKNOWN, conversation.model)
        yield UpcomingCall(conversation.model, _known_part(request), whole=False)


def _story_so_far(partner: Partner) -> Iterator[UpcomingCall]:
    """Calls that are made apart leave the story unread, and the person's words may yet need it."""
    conversation = partner.conversation()
    if (
        _is_free(conversation)
        and conversation.history_is_sent
        and (at := memory.place_at(conversation, len(partner.story.branch) - 1))
    ):
        request = Request(conversation.asking(at.history, UNKNOWN, at.depth).messages, 1)
        if memory.fits(conversation, request):
            yield UpcomingCall(conversation.model, _known_part(request), whole=False)


def _in_play(partner: Partner, draft: str, writes: bool) -> Iterator[UpcomingCall]:
    story, imagined = partner.story, list[Node]()
    for _ in range(_STEPS_AHEAD):
        node = imagined[-1] if imagined else story.head
        need, theirs = node.need, False
        if isinstance(need, Over):
            return
        if isinstance(need, Roll):
            filled: Filled | None = {"faces": need.faces(story.header.seed)}
        elif isinstance(planned := _plan(partner, need, imagined), Wait):
            filled, theirs = need.defaults(), True
            if writes and need.passage and MOVE in filled:
                filled[MOVE] = WRITE
            if not need.opens_a_passage:
                filled["text"], draft, writes = (draft if need.passage else "") + UNKNOWN, "", False
        else:
            filled = yield from _foresee(partner, need, planned, imagined)
        if filled is None:
            return
        step = Step(id=-1, parent=-1, by="human" if theirs else "bot", answer=filled)
        try:
            imagined.append(story.imagine(node, step))
        except IllegalAnswer:
            return


def _plan(partner: Partner, ask: Ask, imagined: list[Node], chosen: Filled | None = None) -> Plan:
    before = [*partner.story.branch, *imagined]
    planned = plan(partner.table, partner.seated(ask.seat, None), ask, before, chosen)
    if isinstance(planned, Read) and UNKNOWN in sharing.last_words(partner.story, before)[0]:
        material = ask.situation.material()
        if material.replies or any(node.step.by == "bot" for node in imagined[-1:]):
            return Write(planned.filled, Shares())  # The rest of the words may yet need the model.
    return planned


def _foresee(partner: Partner, ask: Ask, planned: Plan, imagined: list[Node]) -> Foreseen:
    conversation = partner.conversation(ask.seat)
    if isinstance(planned, Wait) or not _is_free(conversation):
        return None
    if isinstance(planned, Choose):
        return planned.filled
    if isinstance(planned, Read):
        return planned.filled | planned.shares.answer("")
    if imagined:
        conversation = conversation.with_cast(partner.story.game.cast(imagined[-1].state))
    forms: list[Form] = []

    def request_at(at: Place) -> Request:
        for node in imagined:
            at = Place(conversation.extend(at.history, node, at.depth + 1), at.depth + 1)
        if isinstance(planned, Write):
            return requests.for_passage(conversation, at, ask, planned.shares)
        notes = noting.of_a_call(conversation, ask, not any(n.has_passage for n in imagined))
        request, form = requests.for_fields(conversation, at, planned.ask, notes)
        forms.append(form)
        return request

    request = memory.request_that_fits(conversation, len(partner.story.branch) - 1, request_at)
    if request is None:
        return None
    known = _known_part(request)
    yield UpcomingCall(conversation.model, known, whole=known is request)
    if not isinstance(planned, Fill):
        return None
    if reply := partner.caller.finished(request):
        with contextlib.suppress(IllegalAnswer):
            return forms[-1].read(reply)
    # What follows a call that is made apart can be read meanwhile, on a guess at its answer.
    return planned.ask.defaults() if request.slot == JUDGING_SLOT else None


def _is_free(conversation: Conversation | None) -> TypeGuard[Conversation]:
    return (
        conversation is not None
        and conversation.model.free
        and safety.may_write(conversation.story, conversation.model)
        and not conversation.model.download_notice()
    )


def _known_part(request: Request) -> Request:
    *earlier, last = request.messages
    known, unknown, _ = last.content.partition(UNKNOWN)
    if not unknown:
        return request
    return Request((*earlier, replace(last, content=known.rstrip() or ".")), 1, slot=request.slot)
