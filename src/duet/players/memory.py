"""When older play is folded into a summary, and how much of it."""

from dataclasses import dataclass

from duet.llm.types import ModelError, Request
from duet.players import requests
from duet.players.conversation import Conversation
from duet.players.requests import Place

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
    def __init__(self, talk: Conversation) -> None:
        super().__init__(
            f"The setting, the pinned facts and one reply do not fit in this model's "
            f"{talk.room():,} tokens. Remove a fact, or resume with a larger --context or model."
        )


def fits(talk: Conversation, request: Request) -> bool:
    return talk.model.count(request.messages) + request.max_tokens <= talk.room()


def place_at(talk: Conversation, depth: int) -> Place | None:
    """None if the story up to there has outgrown the room."""
    threads, start = talk.threads(depth), talk.summary_at(depth)[1]
    if start + len(threads) <= depth:
        return None
    return Place(threads[-1], depth, talk.story.branch[depth].state)


def is_nearly_full(talk: Conversation, depth: int) -> bool:
    threads = talk.threads(depth)
    # A large setting leaves less to fold, and folding too often would defeat the cache.
    grown = threads[-1].tokens - threads[0].tokens
    return threads[-1].tokens > talk.room() * IDLE_SHARE and grown > talk.room() // 4


def next_fold(talk: Conversation, depth: int) -> Fold | None:
    """The largest fold whose own request fits, or None if there is nothing to fold."""
    story, threads = talk.story, talk.threads(depth)
    start = talk.summary_at(depth)[1]
    passages = [at for at in range(start + 1, depth + 1) if story.branch[at].has_passage]
    for through in reversed(passages[:-KEPT_PASSAGES] or passages):
        if through - start >= len(threads) or threads[through - start].tokens > talk.room():
            continue
        at = Place(threads[through - start], through, story.branch[through].state)
        request = requests.for_aside(talk, at, "summary", room=talk.room())
        if fits(talk, request):
            return Fold(request, story.branch[through].step.id)
    return None
