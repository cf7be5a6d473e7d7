"""Ways to play with dice alone, and what to count in a game."""

from collections import Counter
from collections.abc import Iterable
from typing import ClassVar

from duet.core.answer import Filled
from duet.core.ask import Ask
from duet.core.beat import Beat, Json
from duet.core.study import LENGTH, NO_WORDS, Figures, Observed, Study, Style
from duet.games.still_moment.dreams import DREAMS, TARGET
from duet.games.still_moment.state import State

_WHOLE, _FIRST_ROLLS = LENGTH[0], "First rolls that are positive"
_NUMBERS = (1, 2, 3)
_ONLY_WORDS = ("scene", "reply", "resolution", "exit", "epilogue")
_FATES = {"gain": "Dreams that are ever gained", "rescue": "Dreams that rescue a roll, and leave"}


def _by_the_book(state: State, ask: Ask) -> Filled:
    return {"ending": "decline"}


def _careful(state: State, ask: Ask) -> Filled:
    return {"dream": state.row_in_order()[0]}


def _careless(state: State, ask: Ask) -> Filled:
    return {"dream": state.row_in_order()[-1]}


class MeetingStudy(Study[State]):
    styles: ClassVar = {
        "ordinary": Style("The seeded bot's choices, as in self-play."),
        "careless": Style("Reaches for the Dream with the worst odds.", _careless, ("turn",)),
        "careful": Style("Reaches for the Dream with the best odds.", _careful, ("turn",)),
        "by-the-book": Style("Declines the last day.", _by_the_book, ("offer",)),
    }
    rules = ("either", "card", "refill", "last-day")

    def routine(self, state: State, asked: tuple[str, ...]) -> Filled | None:
        return NO_WORDS if state.phase in _ONLY_WORDS else None

    def observe(self, first: State, events: Iterable[tuple[State, Beat]]) -> Observed:
        rolls, positive, kinds = Counter[int](), Counter[int](), Counter[str]()
        fates, by_the_rules = set[tuple[str, Json]](), False
        for state, beat in events:
            kinds[beat.type] += 1
            if beat.type == "roll":
                number = state.number(state.trying.dream)
                rolls[number] += 1
                positive[number] += max(beat.faces) + number >= TARGET
            elif beat.succeeded:
                kinds["gain"] += 1
                fates.add(("gain", state.trying.dream))
            elif "rescue" in beat.rules:
                fates.add(("rescue", beat.data["dream"]))
            by_the_rules = by_the_rules or beat.ending == "rules"
        return {
            LENGTH: kinds["turn"],
            (_WHOLE, "Ends at three cards"): (by_the_rules, 1),
            (_WHOLE, "Turns that gain a Dream"): (kinds["gain"], kinds["turn"]),
            (_WHOLE, "Turns that are abandoned"): (kinds["abandon"], kinds["turn"]),
            **{(_FIRST_ROLLS, f"With +{n}"): (positive[n], rolls[n]) for n in _NUMBERS},
            **{
                (section, first.title(dream)): ((fate, dream) in fates, 1)
                for fate, section in _FATES.items()
                for dream in DREAMS
            },
        }

    def summary(self, first: State, figures: Figures) -> dict[str, Json]:
        return {
            "positive": {str(n): figures[_FIRST_ROLLS, f"With +{n}"]["share"] for n in _NUMBERS}
        }
