"""Everything in a log that is not a move in the game."""

from collections import defaultdict

from duet.story.records import (
    Aside,
    Fact,
    FreeRoll,
    Header,
    Limit,
    Models,
    Note,
    Spent,
    Step,
    Summary,
    Telling,
    Title,
    Veil,
)


class Notes:
    def __init__(self, header: Header) -> None:
        self.title = ""
        """The one that the player gave it, if any."""
        self.models = header.models
        self.limits: list[str] = []
        self.spent = Spent(calls=0, tokens_in=0, tokens_out=0, dollars=0.0)
        self.facts: list[Fact] = []
        self.asides: dict[int, list[Aside]] = defaultdict(list)
        self.free_rolls: dict[int, list[FreeRoll]] = defaultdict(list)
        self.summaries: list[Summary] = []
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
                self._veiled[note.step].add(self.telling(steps[note.step]).whole)
                later = _descendants(note.step, steps)
                self._drop_summaries(later)
                # Talk about the passage may repeat its words.
                for step in later & self.asides.keys():
                    del self.asides[step]
            case Fact():
                self.facts.append(note)
            case Aside():
                self.asides[note.at].append(note)
            case FreeRoll():
                self.free_rolls[note.at].append(note)
            case Summary():
                self.summaries.append(note)
            case Limit():
                others = [text for text in self.limits if text != note.text]
                self.limits = others if note.removed else [*others, note.text]
            case Title():
                self.title = note.text
            case Models():
                self.models = note.models
            case Spent():
                self.spent = _total(self.spent, note)

    def _drop_summaries(self, through: set[int]) -> None:
        self.summaries = [summary for summary in self.summaries if summary.through not in through]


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
