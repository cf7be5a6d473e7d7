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
from duet.partner import memory, requests
from duet.partner.conversation import Conversation
from duet.partner.forms import Form
from duet.partner.partner import UNKNOWN, Partner
from duet.partner.requests import JUDGING_SLOT, STORY_SLOT, Place
from duet.partner.sharing import Shares
from duet.story.loop import is_for_people
from duet.story.records import Step
from duet.story.story import Node

_STEPS_AHEAD = 24


@dataclass(frozen=True, slots=True)
class UpcomingCall:
    model: Model
    request: Request
    whole: bool
    """All of the prompt is known, so the reply can be begun too."""


def upcoming_calls(partner: Partner, draft: str) -> list[UpcomingCall]:
    """The most pressing first. `draft` is what the person has typed so far."""
    asked, calls = partner.story.head.need, list(_in_play(partner, draft))
    if not draft and isinstance(asked, Ask) and asked.wants_passage(asked.defaults()):
        # Until a word is typed, Enter may hand the passage over.
        handed_over = list(_by_the_partner(partner, asked, [], asked.defaults()))
        taken = {STORY_SLOT, *(each.request.slot for each in handed_over)}
        return [*handed_over, *(each for each in calls if each.request.slot not in taken)]
    if draft and calls and all(each.request.slot != STORY_SLOT for each in calls):
        calls += _story_so_far(partner)
    return calls


def _story_so_far(partner: Partner) -> Iterator[UpcomingCall]:
    """Calls that are made apart leave the story unread, and the person's words may yet need it."""
    conversation = partner.conversation()
    if (
        _is_free(conversation)
        and conversation.history_is_sent
        and (at := memory.place_at(conversation, len(partner.story.branch) - 1))
    ):
        request = Request(conversation.asking(at.thread, UNKNOWN, at.depth).messages, 1)
        if memory.fits(conversation, request):
            yield UpcomingCall(conversation.model, _known_part(request), whole=False)


def _in_play(partner: Partner, draft: str) -> Iterator[UpcomingCall]:
    story, imagined = partner.story, list[Node]()
    for _ in range(_STEPS_AHEAD):
        node = imagined[-1] if imagined else story.head
        need, theirs = node.need, False
        if isinstance(need, Over):
            return
        if isinstance(need, Roll):
            answer: Filled | None = {"faces": need.faces(story.header.seed)}
        elif is_for_people(need, partner.people, partner.brisk):
            answer, theirs = need.defaults(), True
            if draft and need.passage and MOVE in answer:
                answer[MOVE] = WRITE
            answer["text"], draft = (draft if need.passage else "") + UNKNOWN, ""
        else:
            answer = yield from _by_the_partner(
                partner, need, imagined, partner.by_the_bot(need, [*story.branch, *imagined])
            )
        if answer is None:
            return
        step = Step(id=-1, parent=-1, by="human" if theirs else "bot", answer=answer)
        try:
            imagined.append(story.imagine(node, step))
        except IllegalAnswer:
            return


def _by_the_partner(
    partner: Partner, ask: Ask, imagined: list[Node], answer: Filled
) -> Generator[UpcomingCall, None, Filled | None]:
    """Returns the answer to go on with, or None where nothing further can be known."""
    conversation = partner.conversation(ask.seat)
    if not _is_free(conversation):
        return None
    if imagined:
        conversation = conversation.with_cast(partner.story.game.cast(imagined[-1].state))
    before = [*partner.story.branch, *imagined]
    if call := partner.by_meaning(ask, before, None):
        return call
    fills_in = partner.takes_a_model(ask, conversation.model)
    if not fills_in and not ask.wants_passage(answer):
        return answer
    shares = Shares() if fills_in else partner.shares(ask, before, None)
    if not shares.model_writes:
        unsure = any(UNKNOWN in str(node.step.answer) for node in imagined[-1:])
        # The rest of a person's words may yet leave it to the model.
        if not (unsure and ask.situation.material().replies):
            return answer | shares.answer("")
        shares = Shares()

    def build(at: Place | None) -> tuple[Request, Form | None] | None:
        for node in imagined:
            at = at and Place(
                conversation.extend(at.thread, node, at.depth + 1), at.depth + 1, node.state
            )
        if at and fills_in:
            return requests.for_fields(conversation, at, partner.as_offered(ask, before))
        return (requests.for_passage(conversation, at, ask, shares), None) if at else None

    depth = len(partner.story.branch) - 1
    built = build(memory.recent_place(conversation, depth)) if conversation.small else None
    if built is None or built[0].slot == STORY_SLOT:
        conversation.history_is_sent = True
        built = build(memory.place_at(conversation, depth))
    if built is None:
        return None
    request, form = built
    if not memory.fits(conversation, request):
        return None
    known = _known_part(request)
    yield UpcomingCall(conversation.model, known, whole=known is request)
    prefetched = partner.prefetched.get(request)
    if form and prefetched and prefetched.reply:
        with contextlib.suppress(IllegalAnswer):
            return form.read(prefetched.reply)
    return (
        answer if fills_in and ask.needs == "judgement" and request.slot == JUDGING_SLOT else None
    )


def _is_free(conversation: Conversation | None) -> TypeGuard[Conversation]:
    return (
        conversation is not None
        and conversation.model.free
        and not conversation.model.download_notice()
    )


def _known_part(request: Request) -> Request:
    *earlier, last = request.messages
    known, unknown, _ = last.content.partition(UNKNOWN)
    if not unknown:
        return request
    return Request((*earlier, replace(last, content=known.rstrip() or ".")), 1, slot=request.slot)
