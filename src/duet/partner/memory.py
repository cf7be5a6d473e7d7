"""When older play is folded into a summary, and how much of it."""

from collections.abc import Callable
from dataclasses import dataclass

from duet.llm.types import ModelError, Request
from duet.partner import requests
from duet.partner.conversation import Conversation
from duet.partner.requests import Place

KEPT_PASSAGES = 3
"""The latest passages stay word for word."""
IDLE_SHARE = 0.62
"""Of the room. Past it, a model that is free folds while it has nothing else to do."""


@dataclass(frozen=True, slots=True)
class Fold:
    request: Request
    through: int
    """The last step that the summary covers."""


class TooSmall(ModelError):
    def __init__(self, conversation: Conversation) -> None:
        super().__init__(
            f"The scenario, the pinned facts and one reply do not fit in this model's "
            f"{conversation.room():,} tokens. "
            "Remove a fact, or choose a model with a larger context.",
            how="--context gives the size.",
        )


def fits(conversation: Conversation, request: Request) -> bool:
    return conversation.model.count(request.messages) + request.max_tokens <= conversation.room()


def place_at(conversation: Conversation, depth: int) -> Place | None:
    """None if the story up to there has outgrown the room."""
    histories, start = conversation.histories(depth), conversation.summary_at(depth)[1]
    if start + len(histories) <= depth:
        return None
    return Place(histories[-1], depth)


def request_that_fits(
    conversation: Conversation, depth: int, build: Callable[[Place], Request]
) -> Request | None:
    """None if older play must be folded first."""
    if conversation.small:
        apart = build(Place(conversation.recent_history(depth), depth))
        if apart.slot != requests.STORY_SLOT and fits(conversation, apart):
            return apart
        conversation.history_is_sent = True
    request = build(at) if (at := place_at(conversation, depth)) else None
    return request if request and fits(conversation, request) else None


def is_nearly_full(conversation: Conversation, depth: int) -> bool:
    histories = conversation.histories(depth)
    # A large scenario leaves less to fold, and folding too often would defeat the cache.
    grown = histories[-1].tokens - histories[0].tokens
    return (
        histories[-1].tokens > conversation.room() * IDLE_SHARE and grown > conversation.room() // 4
    )


def next_fold(conversation: Conversation, depth: int) -> Fold | None:
    """The largest fold whose own request fits, or None if there is nothing to fold."""
    story, histories = conversation.story, conversation.histories(depth)
    start = conversation.summary_at(depth)[1]
    passages = [at for at in range(start + 1, depth + 1) if story.branch[at].has_passage]
    for through in reversed(passages[:-KEPT_PASSAGES] or passages):
        if (
            through - start >= len(histories)
            or histories[through - start].tokens > conversation.room()
        ):
            continue
        at = Place(histories[through - start], through)
        request = requests.for_aside(conversation, at, "summary")
        if fits(conversation, request):
            return Fold(request, story.branch[through].step.id)
    return None
