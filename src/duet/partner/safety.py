"""Holds a story to the rule for a child, by meaning: who is one, and what may be written."""

import contextlib
import re
from collections.abc import Iterator
from functools import lru_cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from duet.core import child_rule
from duet.core.answer import Filled
from duet.core.ask import Ask, Pick
from duet.core.child_rule import ChildRule
from duet.core.errors import Cancelled, IllegalAnswer, UsageError
from duet.core.scenario import Scenario
from duet.core.text import shorten
from duet.llm.types import Model, ModelError
from duet.partner.judge import Judge
from duet.story.records import Age
from duet.story.story import Story

_Described = tuple[str, str]
"""A name, and its description."""
_PREMISE = ""
"""The name under which a premise's reading is kept."""
_LONGEST_MOVE = 600
"""So much of a move's end shows what a reply agrees to."""


def rule_of(story: Story, state: Any = None) -> ChildRule | None:
    """At the story's head, or in a `state` that it may come to."""
    state = state or story.head.state
    cast = story.game.cast(state)
    return child_rule.rule_for(_scenario(story, state), cast, story.notes.children)


def limits(story: Story) -> tuple[str, ...]:
    """The scenario's, with the rule among them."""
    rule = rule_of(story)
    return rule.limits(story.scenario.limits) if rule else story.scenario.limits


def may_write(story: Story, model: Model) -> bool:
    return model.abilities.judges or rule_of(story) is None


def read_ages(story: Story, judge: Judge) -> Iterator[str]:
    """Each description is read once, until the rule holds in full. Yields what to tell the player.

    Raises UsageError if that finds a child in a story that is not fit for one.
    """
    state = story.head.state
    played = {_PREMISE, *(who.name for who in story.game.cast(state))}
    unread = list(_unread(story, state))
    for name, words in unread:
        sign, rule = child_rule.sign_of_a_child(words), rule_of(story)
        if not sign and ((rule and rule.bars_romance) or not judge.model.abilities.judges):
            continue
        found = bool(sign) or _is_a_child(judge, (name, words), unread)
        story.note(Age(name=name, of=_digest(name, words), child=found is not False))
        if found is not False and (rule := rule_of(story)):
            why = f"from “{sign or shorten(words, 80)}”" if found else "as the model could not tell"
            # To name someone who has yet to be met would give them away.
            whom = f"{name or 'someone in the premise'} for a child, {why}"
            whom = whom if name in played else "someone whom you may meet for a child"
            yield f"Duet takes {whom}. So the story has {rule.bars}."
    if story.notes.children:
        child_rule.check(story.scenario, "This story", story.notes.children)
    typed = story.header.scenario
    if (
        typed.prepare
        and not story.passages
        and rule_of(story)
        and _is_refused(typed.premise, judge)
    ):
        raise UsageError("That premise is not fit for a story with a child. Begin with another.")


def has_child(story: Story, judge: Judge, state: Any) -> bool:
    """Keeps no verdict: the story is only being read, or may never come to that state."""
    unread = list(_unread(story, state))
    doubts = (_is_a_child(judge, each, unread) is not False for each in unread)
    return bool(rule_of(story, state)) or (judge.model.abilities.judges and any(doubts))


def is_fit(judge: Judge, text: str, move: str = "") -> bool:
    """For a model's words, which answer `move`. An unclear verdict is no."""
    if child_rule.is_sexual(text) or not judge.model.abilities.judges:
        return False
    # A small model would judge the move, and not the answer. It is spared such moves instead.
    if move and judge.model.abilities.long_instructions:
        text = f"{text}\n(It answers this, which is not to be judged: {move[-_LONGEST_MOVE:]})"
    return judge.verdict("writing", text) is True


def may_answer(judge: Judge, move: str) -> bool:
    """A small model takes many a terse move for a dare, and its answer is judged in any case.

    A bare "Yes!" passes that, so an advance has no benefit of the doubt.
    """
    return not child_rule.is_amorous(move) and judge.verdict("writing", move, lenient=True) is True


def check_words(story: Story, text: str, judge: Judge | None) -> None:
    """For all that a person types which may reach a model."""
    rule = rule_of(story)
    if rule is None and child_rule.sign_of_a_child(text):
        rule = ChildRule((), (), bars_romance=True)
    if rule and (rule.is_plainly_broken_by(text) or _is_refused(text, judge)):
        raise IllegalAnswer(
            f"There is a child in this story, so it has {rule.bars}. Write something else."
        )


def typed_in(ask: Ask, filled: Filled) -> str:
    """A person's own words in an answer, as against their choices."""
    texts = [filled.get("text", "")]
    for field in ask.fields:
        if not isinstance(field, Pick) and (value := filled.get(field.name)) != field.default:
            texts.append(value or "")
    return "\n".join(filter(None, map(str, texts)))


def _is_refused(text: str, judge: Judge | None) -> bool:
    """Only on a clear verdict. A model that fails must not cost a person their words."""
    if judge and judge.model.abilities.long_instructions:
        with contextlib.suppress(ModelError, Cancelled):
            return judge.verdict("move", text) is False
    return False


def _is_a_child(judge: Judge, one: _Described, among: list[_Described]) -> bool | None:
    """A capable model clears them all in one call, whose answer the judge remembers."""

    def verdict(some: list[_Described]) -> bool | None:
        return judge.verdict("age", "\n".join(": ".join(filter(None, each)) for each in some))

    if judge.model.abilities.long_instructions and not (of_all := verdict(among)):
        return of_all
    return verdict([one])


def _digest(name: str, description: str) -> str:
    return sha256(f"{name}: {description}".encode(errors="replace")).hexdigest()[:16]


def _scenario(story: Story, state: Any) -> Scenario:
    return story.game.scenario(state) or story.header.scenario


def _unread(story: Story, state: Any) -> Iterator[_Described]:
    """The descriptions that may hide a child, each with whose it is."""
    scenario, described = _scenario(story, state), dict[str, str]()
    for who in (*story.game.cast(state), *scenario.characters, *scenario.people()):
        if not (who.child or (who.age.isdecimal() and not who.guest)):
            described.setdefault(who.name, f"{who.about} Age: {who.age}." if who.age else who.about)
    for name, words in (*described.items(), (_PREMISE, scenario.premise)):
        is_read = not words or _digest(name, words) in story.notes.ages_read
        if not (is_read or _is_ours(words, story.game.folder)):
            yield name, words


@lru_cache(maxsize=256)
def _is_ours(words: str, game: Path) -> bool:
    """Duet's own scenarios say outright who is a child. A search is quicker than parsing them."""
    spaced = r"\s+".join(map(re.escape, words.split()))
    whole = re.compile(rf"""["']\s*{spaced}\s*["']""")
    return any(whole.search(path.read_text("utf-8")) for path in game.rglob("*.toml"))
