"""Everything in a log that is not a move in the game."""

import re
from collections import defaultdict
from collections.abc import Collection

from duet.story.records import (
    Aside,
    Fact,
    FreeRoll,
    Header,
    Length,
    Limit,
    ModelName,
    Models,
    Note,
    Spent,
    Step,
    Summary,
    Telling,
    Title,
    Veil,
)

_QUOTATION = 4
"""So many words in a row."""


class Notes:
    def __init__(self, header: Header) -> None:
        self.title = ""
        """The one that the player gave it, if any."""
        self.models = header.models
        self._earlier_models: list[ModelName] = []
        self.length = ""
        self.limits: list[str] = []
        self.spent = Spent(calls=0, tokens_in=0, tokens_out=0, dollars=0.0)
        self.facts: list[Fact] = []
        self.asides: dict[int, list[Aside]] = defaultdict(list)
        """By the step that they are shown after. That is their `at`, until they are carried."""
        self.free_rolls: dict[int, list[FreeRoll]] = defaultdict(list)
        self.summaries: list[Summary] = []
        self.unread: set[int] = set()
        """The steps whose read-out text is veiled."""
        self._steps_before: dict[tuple[int, str], int] = {}
        """How many steps there were when each aside was last said."""
        self._tellings: dict[int, list[Telling]] = {}
        self._veiled: dict[int, set[str]] = defaultdict(set)

    def tellings(self, step: Step) -> list[Telling]:
        """A passage's versions, oldest first, without any that were veiled."""
        veiled = self._veiled.get(step.id, ())
        return [told for told in self._all_tellings(step) if told.whole not in veiled]

    def telling(self, step: Step) -> Telling:
        """A passage as it stands. It is empty if veiled and not yet told anew."""
        told = self._all_tellings(step)[-1]
        return (
            Telling(step=step.id, text="") if told.whole in self._veiled.get(step.id, ()) else told
        )

    def veiled(self, step: Step) -> frozenset[str]:
        return frozenset(self._veiled.get(step.id, ()))

    def latest_models(self) -> list[ModelName]:
        """Every model that the story has had, the latest first."""
        return [*self.models.values(), *reversed(self._earlier_models)]

    def veiled_steps(self) -> list[int]:
        """On every branch."""
        return [step for step, words in self._veiled.items() if words]

    def _all_tellings(self, step: Step) -> list[Telling]:
        text, prepared = (str((step.answer or {}).get(key, "")) for key in ("text", "prepared"))
        first = Telling(step=step.id, text=text, model=step.model, prepared=prepared)
        return [first, *self._tellings.get(step.id, ())]

    def add(self, note: Note, steps: dict[int, Step]) -> None:
        match note:
            case Telling():
                self._tellings.setdefault(note.step, []).append(note)
                if note.edited:  # The player has the last word, even over their own veil.
                    self._veiled[note.step].discard(note.whole)
                self._drop_summaries(_descendants(note.step, steps))
            case Veil():
                self._veil(note, steps)
            case Fact():
                self.facts.append(note)
            case Aside():
                said = self.asides[note.at]
                if said and said[-1].text == note.text and not said[-1].reply:
                    said.pop()
                said.append(note)
                self._steps_before[note.at, note.text] = len(steps)
            case FreeRoll():
                self.free_rolls[note.at].append(note)
            case Summary():
                self.summaries.append(note)
            case Limit():
                others = [text for text in self.limits if text != note.text]
                self.limits = others if note.removed else [*others, note.text]
            case Title():
                self.title = note.text
            case Length():
                self.length = note.length
            case Models():
                self._earlier_models += self.models.values()
                self.models = note.models
            case Spent():
                self.spent = _total(self.spent, note)

    def carry(self, left: Collection[int], fork: int) -> None:
        """What the player pinned or said after the steps in `left` now stands after `fork`."""
        self.facts = [f.model_copy(update={"at": fork}) if f.at in left else f for f in self.facts]
        for step in sorted(self.asides.keys() & set(left)):
            self.asides[fork] += self.asides.pop(step)

    def _veil(self, veil: Veil, steps: dict[int, Step]) -> None:
        words = "" if veil.read_out else self.telling(steps[veil.step]).whole
        if veil.read_out:
            self.unread.add(veil.step)
        elif words:
            # A version that the words were added to, or cut from, is hardly another passage.
            versions = (told.whole for told in self._all_tellings(steps[veil.step]))
            self._veiled[veil.step].update(v for v in versions if v and (v in words or words in v))
        self._drop_summaries(set(range(veil.step, len(steps) + 1)))
        # Any reply since may repeat the words. What the player said stays, unless it quotes them.
        runs = _runs(words)
        for at, asides in self.asides.items():
            since = [a for a in asides if self._steps_before[a.at, a.text] >= veil.step]
            self.asides[at] = [
                aside.model_copy(update={"reply": ""}) if aside in since else aside
                for aside in asides
                if aside not in since or runs.isdisjoint(_runs(aside.text))
            ]

    def _drop_summaries(self, through: set[int]) -> None:
        self.summaries = [summary for summary in self.summaries if summary.through not in through]


def _runs(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"\w+", text.casefold())
    return {tuple(words[at : at + _QUOTATION]) for at in range(len(words) - _QUOTATION + 1)}


def _descendants(first: int, steps: dict[int, Step]) -> set[int]:
    """A step and all that follow from it. Ids count up, so only the later ones are looked at."""
    found = {first}
    for step_id in range(first + 1, len(steps) + 1):
        if steps[step_id].parent in found:
            found.add(step_id)
    return found


def _total(one: Spent, other: Spent) -> Spent:
    dollars = None if one.dollars is None or other.dollars is None else one.dollars + other.dollars
    return Spent(
        calls=one.calls + other.calls,
        tokens_in=one.tokens_in + other.tokens_in,
        tokens_out=one.tokens_out + other.tokens_out,
        dollars=dollars,
    )
