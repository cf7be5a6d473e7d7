"""Which of a character's prepared lines suit each moment, and how their secrets come out."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import TypeVar

from duet.core.answer import Answer
from duet.core.dice import shuffled
from duet.core.journal import JournalEntry
from duet.core.material import Line, Material, PreparedReply, any_of
from duet.games.still_moment.scenario import Role, Secret, Stage
from duet.games.still_moment.state import State

T = TypeVar("T")
_SECRETS_A_STORY = 2
"""A character brings up only so many unasked, so that another story has others."""
_prepared = lru_cache(maxsize=1024)(PreparedReply)
"""The same hundred are offered at every turn."""


def for_moment(state: State) -> Material:
    who = _writer(state)
    hidden = (secret.stages[-1].note for secret in who.secrets if state.next_stage(who, secret))
    return replace(_lines(state, who), secrets=tuple(hidden), deflections=any_of(who.deflections))


def day_opening(state: State) -> str:
    scenario = state.scenario
    days = ((scenario.first_day,) if scenario.first_day else ()) + _mixed(state, scenario.days)
    if state.last_day and state.turn + 1 == state.last_turn:
        return scenario.final_day
    return days[state.day - 1] if state.day <= len(days) else ""


def volunteered(state: State, who: Role) -> Iterator[Stage]:
    """What is next to come out of each secret that is on their mind. One that is begun is first."""
    begun = [secret for secret in who.secrets if (who.id, secret.name) in state.confided]
    others = [
        secret for secret in _mixed(state, who.secrets)[:_SECRETS_A_STORY] if secret not in begun
    ]
    return filter(None, (state.next_stage(who, secret) for secret in begun + others))


def after_passage(state: State, answer: Answer) -> State:
    """The state, with whatever of the scenario a passage has brought out."""
    who, told = _writer(state), answer.told
    if not told or state.attempt is None:
        return state
    for secret in who.secrets:
        if _secret_id(secret) in told and (stage := state.next_stage(who, secret)):
            entry = JournalEntry("clue", who.name, stage.note, state.passages, if_told=True)
            return replace(
                state,
                confided=(*state.confided, (who.id, secret.name)),
                attempt=replace(state.attempt, confided=True, invited=(who.id, stage.replies)),
                journal=(*state.journal, entry),
            )
    opened = ((who.id, each.replies) for at, each in enumerate(who.scenes) if f"scene/{at}" in told)
    return replace(
        state, attempt=replace(state.attempt, invited=next(opened, state.attempt.invited))
    )


def _secret_id(secret: Secret) -> str:
    return f"secret/{secret.name}"


def _writer(state: State) -> Role:
    return state.other if state.phase in ("reply", "resolution") else state.actor


def _lines(state: State, who: Role) -> Material:
    if state.phase == "scene":
        return _own_turn(state, who)
    if state.phase in ("reply", "tipping", "answer"):
        return Material(replies=tuple(_replies(state, who)))
    if state.phase == "resolution":
        attempt = state.trying
        results = (each for each in who.results if each.id == attempt.dream)
        lines = [
            line for each in results for line in (each.gained if attempt.positive else each.missed)
        ]
        return _one_of(_mixed(state, lines))
    if state.phase == "exit":
        return replace(_one_of(_mixed(state, who.exits)), parting=True)
    close = 2 * state.gains >= state.turn - 1 > 0
    ending = _one_of((who.endings.close if close else who.endings.apart,))
    return replace(ending, parting=state.epilogues == 0)


def _own_turn(state: State, who: Role) -> Material:
    dream, out = state.trying.dream, _wholly_out(state, who)
    stage = next((stage for stage in volunteered(state, who) if dream in stage.dreams), None)
    told = next((_secret_id(each) for each in who.secrets if stage in each.stages), "")
    if stage and not stage.text:
        return Material((((Line(stage.note, told),),),), "notes")
    scenes = _mixed(state, list(enumerate(who.scenes)))
    due = [(at, each) for at, each in scenes if each.dream == dream and each.is_due(out)]
    # One that builds on what has been revealed comes before one that could come at any time.
    due.sort(key=lambda pair: not pair[1].after)
    lines = (Line(each.text, f"scene/{at}") for at, each in due)
    return Material((((Line(stage.text if stage else "", told), *lines),),))


def _replies(state: State, who: Role) -> Iterator[PreparedReply]:
    attempt, out = state.trying, _wholly_out(state, who)
    invited = attempt.invited[1] if attempt.invited[0] == who.id else ()
    for replies in (invited, who.replies):
        yield from (_prepared(r.to, r.say, replies is invited) for r in replies if r.is_due(out))
    for secret in who.secrets if not attempt.confided else ():
        if (stage := state.next_stage(who, secret)) and stage.answer:
            yield PreparedReply(secret.asked_by, stage.answer, reveals=True, id=_secret_id(secret))


def _wholly_out(state: State, who: Role) -> set[str]:
    return {secret.name for secret in who.secrets if state.next_stage(who, secret) is None}


def _one_of(texts: Sequence[str]) -> Material:
    return Material(((any_of(texts),),))


def _mixed(state: State, items: Sequence[T]) -> tuple[T, ...]:
    return tuple(shuffled(items, state.setup.seed, "material"))
