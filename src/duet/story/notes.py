"""Everything in a log that is not a move in the game."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator

from duet.core.text import stems
from duet.story.records import (
    ROOT,
    Age,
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
    VeiledBefore,
)
from duet.story.veils import Veils, is_near_copy, quotes


class Notes:
    def __init__(self, header: Header) -> None:
        past = header.follows
        self.title = ""
        """The one that the player gave it, if any."""
        self.models, self.models_chosen = header.models, False
        self._earlier_models: list[ModelName] = []
        self.length = ""
        self.limits = list(past.limits if past else ())
        self._prunings: list[tuple[int, Limit]] = []
        """Each with how many steps there were when it was set."""
        self.ages_read: set[str] = set()
        self.children = set(past.children if past else ())
        """The names of those whom a model has read to be children."""
        self.spent = Spent(calls=0, tokens_in=0, tokens_out=0, dollars=0.0)
        self.facts = [Fact(at=ROOT, text=text) for text in (past.facts if past else ())]
        self.asides: dict[int, list[Aside]] = defaultdict(list)
        """By the step that they are shown after. That is their `at`, until they are carried."""
        self.free_rolls: dict[int, list[FreeRoll]] = defaultdict(list)
        self.summaries: list[Summary] = []
        self.veils = Veils()
        self.names = stems(" ".join(who.name for who in header.scenario.characters))
        """They are in most passages, so they show no debt to any one."""
        self._steps_before: dict[tuple[int, str], int] = {}
        """How many steps there were when each aside was last said."""
        self._tellings: dict[int, list[Telling]] = {}
        self._veiled: dict[int, set[str]] = defaultdict(set)
        self._unread: set[int] = set()
        self._steps_at_veil: list[int] = []
        """How many steps there were when each of `veils` was drawn."""
        self._typed: dict[tuple[int, str], int] = {}
        """How many of `veils` there were when each edit was last typed."""

    def tellings(self, step: Step) -> list[Telling]:
        """A passage's versions, oldest first, without what is veiled."""
        shown = ((told, self._covered(step, told)) for told in self._all_tellings(step))
        return [covered for told, covered in shown if covered.whole or not told.whole]

    def telling(self, step: Step) -> Telling:
        """A passage as it stands. It is empty if veiled and not yet told anew."""
        return self._covered(step, self._all_tellings(step)[-1])

    def veiled(self, step: Step) -> frozenset[str]:
        """The versions that are withdrawn. What the passage brought to the story goes with them."""
        if not (self.veils or self._veiled):
            return frozenset()
        shown = ((told, self._covered(step, told)) for told in self._all_tellings(step))
        return frozenset(
            told.whole
            for told, covered in shown
            if told.whole and (not covered.whole or covered.prepared != told.prepared)
        )

    def latest_models(self) -> list[ModelName]:
        """Every model that the story has had, the latest first."""
        return [*self.models.values(), *reversed(self._earlier_models)]

    def newly_kept_out(self, step: Step) -> list[str]:
        """The subjects that were named after a step's parent was played, and before it was."""
        since = {each.text: each for at, each in self._prunings if step.parent <= at < step.id}
        return [text for text, each in since.items() if each.prunes and not each.removed]

    def veiled_steps(self) -> list[int]:
        """On every branch: those with a veil over their passage, or over what was read out."""
        return sorted({step for step, words in self._veiled.items() if words} | self._unread)

    def _all_tellings(self, step: Step) -> list[Telling]:
        text, prepared = (str((step.answer or {}).get(key, "")) for key in ("text", "prepared"))
        first = Telling(step=step.id, text=text, model=step.model, prepared=prepared)
        return [first, *self._tellings.get(step.id, ())]

    def _covered(self, step: Step, told: Telling) -> Telling:
        if told.whole in self._veiled.get(step.id, ()):
            return Telling(step=step.id, text="")
        if not self.veils:
            return told
        # The player has the last word, even over their own veil: by typing the words in again.
        own = step.by == "human" and not told.model and not told.edited
        since = bisect_left(self._steps_at_veil, step.id) if own else 0
        since = self._typed.get((step.id, told.text), since)
        text, whole = self.veils.cover(told.text, since), self.veils.cover(told.whole, since)
        rest = {part: self.veils.cover(getattr(told, part)) for part in ("prepared", "more")}
        if not whole:
            return Telling(step=step.id, text="")
        return told if whole == told.whole else told.model_copy(update={"text": text, **rest})

    def add(self, note: Note, steps: dict[int, Step]) -> None:
        match note:
            case Telling():
                self._retell(note, steps)
            case Veil():
                self._veil(note, steps)
            case VeiledBefore():
                self.veils.over_passage(note.words, ())
                self._steps_at_veil.append(len(steps))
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
                self._prunings.append((len(steps), note))
            case Age():
                self.ages_read.add(note.of)
                self.children |= {note.name} if note.child else set()
            case Title():
                self.title = note.text
            case Length():
                self.length = note.length
            case Models():
                self._earlier_models += self.models.values()
                self.models, self.models_chosen = note.models, note.chosen
            case Spent():
                self.spent = _total(self.spent, note)

    def carry(self, left: Collection[int], fork: int, steps: dict[int, Step]) -> None:
        """What the player pinned or said after the steps in `left` now stands after `fork`."""
        self.facts = [f.model_copy(update={"at": fork}) if f.at in left else f for f in self.facts]
        if spoken_after := sorted(at for at in left if self.asides.get(at)):
            told = " ".join(self.telling(steps[step]).whole for step in left)
            self._drop_replies(spoken_after, stems(told))
        for step in spoken_after:
            self.asides[fork] += self.asides.pop(step)

    def veil_read_out(self, veil: Veil, words: list[str], steps: dict[int, Step]) -> None:
        def draw() -> None:
            self._unread.add(veil.step)
            for text in words:
                self.veils.over_read_out(text, veil.everywhere)
                self._steps_at_veil.append(len(steps))

        self._withdraw(veil, " ".join(words), draw, steps)

    def _retell(self, told: Telling, steps: dict[int, Step]) -> None:
        before = self.telling(steps[told.step]).whole
        self._tellings.setdefault(told.step, []).append(told)
        if told.edited and not told.why:
            self._veiled[told.step].discard(told.whole)
            self._typed[told.step, told.text] = len(self.veils)
        later = _descendants({told.step}, steps)
        self._drop_summaries(later)
        self._drop_replies(later & self.asides.keys(), stems(before) - stems(told.whole))

    def _veil(self, veil: Veil, steps: dict[int, Step]) -> None:
        step = steps[veil.step]
        words = self.telling(step).whole

        def draw() -> None:
            self._veiled[step.id] |= self._lineage(step)
            # At the same moment of the story, on any branch, a near copy is the same passage.
            for other in (other for other in steps.values() if other.parent == step.parent):
                versions = (told.whole for told in self._all_tellings(other))
                self._veiled[other.id].update(v for v in versions if v and is_near_copy(v, words))
            if veil.everywhere:
                before = (self.telling(earlier).whole for earlier in _ancestors(step, steps))
                self.veils.over_passage(words, before)
                self._steps_at_veil.append(len(steps))

        if words:
            self._withdraw(veil, words, draw, steps)

    def _lineage(self, step: Step) -> set[str]:
        """A passage as it stands, with all that it was edited or grown from, or into."""
        first: dict[str, str] = {}
        before = ""
        for told in self._all_tellings(step):
            derived = before and before not in self._veiled[step.id]
            derived = derived and (told.edited or before in told.whole)
            first.setdefault(told.whole, first[before] if derived else told.whole)
            before = told.whole
        return {words for words in first if first[words] == first[before]}

    def _withdraw(
        self, veil: Veil, words: str, draw: Callable[[], None], steps: dict[int, Step]
    ) -> None:
        """Draw a veil, and take with it whatever was made from the words."""
        made_from = self.summaries or any(self.asides.values())
        before = {step.id: self.telling(step) for step in steps.values() if made_from}
        draw()
        changed = {step for step, told in before.items() if self.telling(steps[step]) != told}
        later = _descendants(changed | {veil.step}, steps)
        self._drop_summaries(later | set(range(veil.step, len(steps) + 1)))
        # Any reply since may repeat the words. What the player said stays, unless it quotes them.
        for at, asides in self.asides.items():
            self.asides[at] = [
                aside.model_copy(update={"reply": ""}) if since else aside
                for aside in asides
                for since in [self._steps_before[aside.at, aside.text] >= min(later)]
                if not (since and quotes(aside.text, words))
            ]
        if veil.everywhere:
            cover, latest = self.veils.cover, len(self.veils) - 1
            self.facts = [fact for fact in self.facts if cover(fact.text, latest) == fact.text]
            for roll_at, rolls in self.free_rolls.items():
                self.free_rolls[roll_at] = [
                    r.model_copy(update={"question": "…"}) if quotes(r.question, words) else r
                    for r in rolls
                ]

    def _drop_replies(self, said_after: Collection[int], taken: set[str]) -> None:
        """An answer goes if it has telling words that the story has lost."""
        for at in said_after:
            self.asides[at] = [
                aside.model_copy(update={"reply": ""})
                if (stems(aside.reply) & taken) - self.names
                else aside
                for aside in self.asides[at]
            ]

    def _drop_summaries(self, through: set[int]) -> None:
        self.summaries = [summary for summary in self.summaries if summary.through not in through]


def _ancestors(step: Step, steps: dict[int, Step]) -> Iterator[Step]:
    while step.parent in steps:
        step = steps[step.parent]
        yield step


def _descendants(first: set[int], steps: dict[int, Step]) -> set[int]:
    """Some steps and all that follow from them. Ids count up, so only later ones are looked at."""
    found = set(first)
    for step_id in range(min(first) + 1, len(steps) + 1):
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
        tokens_cached=one.tokens_cached + other.tokens_cached,
    )
