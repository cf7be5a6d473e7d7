"""The one way by which a model's words reach a person, or the log."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from threading import Event

from duet.core.limits import touched
from duet.llm.types import Model, ModelError, Request, Watcher
from duet.llm.waiting import Unwatched
from duet.partner import safety, sharing
from duet.partner.caller import Caller
from duet.partner.judge import Judge
from duet.story.story import Story

_TRIES = 3
_FOR_A_CHILD = "What the model wrote was not fit for a story with a child, so none of it was shown."
_KEPT_OUT = "The model kept writing of a subject that you keep out, so none of it was shown."
NO_JUDGE = (
    "This model cannot tell what is fit for a story with a child, so it writes nothing in this one."
)


class Unfit(ModelError):
    def __init__(self, why: str) -> None:
        again = "Choose a larger model" if why == NO_JUDGE else "Try again"
        super().__init__(f"{why} {again}, or write it yourself.")
        self.why = why


class StatusOnly(Unwatched):
    """For a call whose words are not shown as they come."""

    def __init__(self, watcher: Watcher, doing: str) -> None:
        self._watcher, self._doing = watcher, doing

    def status(self, message: str, share: float | None = None) -> None:
        self._watcher.status(message or self._doing, share)


class Gate:
    def __init__(self, story: Story, caller: Caller, keep_out: Sequence[str]) -> None:
        self._story, self._caller, self._keep_out = story, caller, keep_out
        self._heard = defaultdict[Model, dict[Request, str]](dict)

    def judge(self, model: Model, watcher: Watcher, cancel: Event) -> Judge:
        return Judge(model, StatusOnly(watcher, ""), cancel, self._caller.spend, self._heard[model])

    def reply(
        self, model: Model, request: Request, watcher: Watcher, cancel: Event, sums_up: bool = False
    ) -> str:
        """With a child, or a subject to keep out, none of it is seen until it has passed."""
        story = self._story
        subjects = [*self._keep_out, *story.notes.limits]
        # A summary may name what came before a limit, and an answer what it was asked about.
        asked = touched(request.messages[-1].content, subjects) if request.as_itself else ()
        subjects = [each for each in subjects if not (sums_up or each in asked)]
        with_a_child = safety.rule_of(story) is not None
        if not (with_a_child or subjects):
            return self._caller.complete(model, request, watcher, cancel)
        if not safety.may_write(story, model):
            raise Unfit(NO_JUDGE)
        move = sharing.last_words(story, story.branch)[0] if request.speaker else ""
        judge = self.judge(model, watcher, cancel)
        for _ in range(_TRIES):
            reply = self._caller.complete(model, request, judge.watcher, cancel)
            words = own_words(request, reply)
            if not (why := objection(words, subjects, judge if with_a_child else None, move)):
                watcher.words(reply)
                return reply
        raise Unfit(why)


def objection(words: str, kept_out: Sequence[str], judge: Judge | None, move: str = "") -> str:
    """Why a model's words may not be shown, if so. There is a judge where there is a child."""
    if touched(words, kept_out):
        return _KEPT_OUT
    return _FOR_A_CHILD if judge and not safety.is_fit(judge, words, move) else ""


def own_words(request: Request, reply: str) -> str:
    """Of a form, only what the model made up: its keys and its choices are Duet's."""
    if request.grammar and json.dumps(reply) in request.grammar:
        return ""
    try:
        texts = _texts(json.loads(reply)) if request.schema else [reply]
    except ValueError:
        return reply
    offered = json.dumps(request.schema)
    return "\n".join(text for text in texts if json.dumps(text) not in offered)


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _texts(each)
