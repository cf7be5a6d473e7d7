"""Finding again a step or a header whose line is damaged, by what the play after it needs."""

import contextlib
import itertools
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import get_args

from pydantic import ValidationError

from duet.core.answer import Filled
from duet.core.ask import INTERVENTION, Ask, Field, Pick
from duet.core.dice import Roll
from duet.core.errors import DuetError, IllegalAnswer
from duet.core.scenario import Scenario
from duet.games.registry import GAMES
from duet.story import salvage
from duet.story.records import FORMAT, Chooser, Header, Step
from duet.story.salvage import Fields
from duet.story.story import Node, Story
from duet.story.verify import false_dice

_WORDS = ("text", "cued", "material", "told", "prepared")
_MOST_TRIES = 4000
_WIDEST_GUESS = 8
"""More steps than this, with nothing left of them, would be invention."""
_PROOF = 5
"""A guess is kept only if so many sound steps follow from it, or all that there are."""


@dataclass(frozen=True, slots=True)
class Gap:
    """A step that is missing, or that may not be as it was written."""

    id: int
    parent: int
    left: Fields = field(default_factory=dict)
    """What could be read of its line."""

    @property
    def answer(self) -> Fields:
        answer = self.left.get("answer")
        return answer if isinstance(answer, dict) else {}


def follows(story: Story, after: Node, step: Step) -> Node | None:
    """The step, played, if it is just what Duet would have written there."""
    try:
        node = story.imagine(after, step)
    except IllegalAnswer:
        return None
    asked, answer = node.asked, step.answer or {}
    known = {INTERVENTION, *(_WORDS if node.has_passage else ())}
    known |= {field.name for field in asked.fields} if isinstance(asked, Ask) else {"faces"}
    return None if answer.keys() - known or false_dice(node, story.header) else node


class Bridge:
    """Looks for the step with which the most of the later play stands."""

    def __init__(self, story: Story) -> None:
        self._story, self._tries = story, 0

    def across(self, after: Node, gap: Gap, later: Sequence[Step | Gap]) -> Step | None:
        """`later` is the play that came after it."""
        gaps = [gap, *(g for g in itertools.takewhile(_is_gap, later) if isinstance(g, Gap))]
        sound = itertools.takewhile(lambda each: not _is_gap(each), later[len(gaps) - 1 :])
        steps = [step for step in sound if isinstance(step, Step)]
        if sum(not each.left for each in gaps) > _WIDEST_GUESS:
            return None
        self._tries = 0
        reach, step = self._best(after, gaps, steps)
        proven = reach >= min(_PROOF, len(steps)) and (steps or gap.answer)
        return step if proven else None

    def _best(self, after: Node, gaps: list[Gap], steps: list[Step]) -> tuple[int, Step | None]:
        best: tuple[int, Step | None] = (-1, None)
        for step in self._guesses(after, gaps[0]):
            self._tries += 1
            if best[0] == len(steps) or self._tries > _MOST_TRIES:
                break
            if node := follows(self._story, after, step):
                rest = gaps[1:]
                far = self._best(node, rest, steps)[0] if rest else reach(self._story, node, steps)
                best = (far, step) if far > best[0] else best
        return best

    def _guesses(self, after: Node, gap: Gap) -> Iterator[Step]:
        need, header, left = after.need, self._story.header, gap.answer
        blank = Step(id=gap.id, parent=gap.parent, by="human", answer=None)
        if gap.left.get("answer", True) is None:
            yield blank
        if isinstance(need, Roll):
            if header.typed_dice and gap.left.get("by") == "typed":
                yield blank.model_copy(update={"by": "typed", "answer": left})
            faces = {"faces": need.faces(header.seed)}
            yield blank.model_copy(update={"by": "dice", "answer": faces})
        forms = {form.kind: form for form in self._story.game.interventions(after.state)}
        kind = salvage.nearest(salvage.respelt(left, [INTERVENTION]).get(INTERVENTION), forms)
        if isinstance(ask := forms.get(kind, need), Ask):
            by = salvage.nearest(gap.left.get("by"), get_args(Chooser))
            sitter = "human" if header.seats.get(ask.seat) == "human" else "bot"
            known = {"by": by or sitter, "model": str(gap.left.get("model", ""))}
            for answer, guessed in _answers(ask, left):
                answer |= {INTERVENTION: kind} if kind else {}
                yield blank.model_copy(update={**known, "answer": answer, "rebuilt": guessed})
        if not left:
            yield blank.model_copy(update={"rebuilt": True})


def reach(story: Story, node: Node, steps: Sequence[Step]) -> int:
    """How many of the steps follow, one after another."""
    for count, step in enumerate(steps):
        if (after := follows(story, node, step)) is None:
            return count
        node = after
    return len(steps)


def _is_gap(step: Step | Gap) -> bool:
    return isinstance(step, Gap)


def _answers(ask: Ask, left: Fields) -> Iterator[tuple[Filled, bool]]:
    """The likeliest first, each with whether any of it had to be guessed."""
    names = [field.name for field in ask.fields]
    left = salvage.respelt(left, [*names, *(_WORDS if ask.passage else ())])
    choices = [_values(field, left.get(field.name)) for field in ask.fields]
    for values in itertools.product(*choices):
        answer = dict(zip(names, values, strict=True))
        guessed = any(left.get(name) != value for name, value in answer.items())
        words = {key: left[key] for key in _WORDS if key in left}
        if (words.get("text") or words.get("prepared")) and not ask.wants_passage(answer):
            continue
        lost = ask.wants_passage(answer) and "text" not in words
        for more in ({}, {"cued": True}) if ask.wants_passage(answer) else ({},):
            with contextlib.suppress(IllegalAnswer):
                yield ask.check(answer | words | more), guessed or lost


def _values(field: Field, left: object) -> list[object]:
    if isinstance(field, Pick):
        ids = [choice.id for choice in field.open]
        likely = left if left in ids else salvage.nearest(left, ids) if left else ""
        return list(dict.fromkeys([likely or field.default, field.default, *ids]))
    try:
        return [field.check(left)]
    except IllegalAnswer:
        return [field.default]


def headers(line: str, transcript: str, bundled: Sequence[Scenario]) -> Iterator[Header]:
    """What a damaged first line may have said. Last come guesses at a bundled scenario."""
    keys = [*Header.model_fields, "setting"]
    for fields in salvage.readings(line):
        with contextlib.suppress(ValidationError, DuetError):
            yield Header.model_validate(salvage.respelt(fields, keys))
    left = _from_a_transcript(transcript) | salvage.scraps(line)
    for name in ("seats", "models", "options"):
        with contextlib.suppress(ValueError, RecursionError):
            left[name] = json.JSONDecoder().raw_decode(line.partition(f'"{name}": ')[2])[0]
    named = [each for each in bundled if each.title in line[:2000] + transcript]
    for scenario in named or bundled:
        game = GAMES[scenario.game]
        for players in range(game.least_players, len(game.player_seats) + 1):
            seats = {
                seat: "human" if seat == game.player_seats[0] else "partner"
                for seat in game.seats(players)
            }
            for rules in range(game.rules_version, 0, -1):
                guess = {"title": scenario.title, "rules": rules, "seats": seats} | left
                guess |= {"duet": FORMAT, "game": game.id, "scenario": scenario}
                with contextlib.suppress(ValidationError):
                    yield Header.model_validate(guess)


def _from_a_transcript(head: str) -> Fields:
    """Its first lines give the seed and the options."""
    seed = re.search(r"Seed\W+?(-?\d{1,30})(, with real dice)?", head)
    listed = re.search(r"Options\W+(.*)", head)
    options = dict(re.findall(r"(\w+)=([\w-]+)", listed[1].replace("\\", "") if listed else ""))
    found: Fields = {"turns": options.pop("turns", None), "options": options}
    return found | ({"seed": int(seed[1]), "typed_dice": bool(seed[2])} if seed else {})
