"""Ways to play a quest with dice alone, and what to count in one."""

from collections import Counter
from collections.abc import Iterable
from typing import ClassVar

from duet.core.answer import Filled
from duet.core.ask import MOVE, WRITE, Ask
from duet.core.beat import Beat, Json
from duet.core.study import LENGTH, NO_WORDS, Figures, Observed, Study, Style
from duet.games.one_page.pieces import ATTRIBUTES, NONE
from duet.games.one_page.stakes import GOAL, STEP
from duet.games.one_page.state import GM, State

_WHOLE, _FALLS = LENGTH[0], "What takes heroes out"
_ENDINGS = {"won": "Won", "lost": "Lost", "withdrew": "Left"}
_FIXED = {
    "scene": NO_WORDS,
    "deed": {MOVE: WRITE, **NO_WORDS},
    "describe": {MOVE: GM},
    "resolution": NO_WORDS,
    "aftermath": NO_WORDS,
    "interlude": {MOVE: "onward"},
    "epilogue": NO_WORDS,
}


def _careless(state: State, ask: Ask) -> Filled:
    return {"attribute": "physical", "gear": NONE}


def _careful(state: State, ask: Ask) -> Filled:
    carried = state.hero.character.gear
    gear = {"gear": "g1"} if carried and state.failures >= 2 else {}
    return {"attribute": max(ATTRIBUTES, key=state.hero.left), **gear}


def _timid(state: State, ask: Ask) -> Filled:
    return {MOVE: "withdraw"} if min(map(state.hero.left, ATTRIBUTES)) <= 1 else {}


def _sections(state: State) -> dict[tuple[int, str], str]:
    """A heading for each scene that a story may have, by its place in the story and its title."""
    scenes = state.quest.scenes
    return {
        (at, scene.title): f"Scene {at + 1}: {scene.title}"
        for at, usual in enumerate(scene for scene in scenes if not scene.instead_of)
        for scene in (usual, *(other for other in scenes if other.instead_of == usual.title))
    }


class QuestStudy(Study[State]):
    unit = "action"
    styles: ClassVar = {
        "ordinary": Style("The engine's own suggestions, as in self-play."),
        "careless": Style("Physical for everything, and no gear.", _careless, ("confirm",)),
        "careful": Style(
            "The strongest attribute, and gear after two failures.", _careful, ("confirm",)
        ),
        "timid": Style("Withdraws once an attribute is down to one die.", _timid, ("deed",)),
    }
    rules = ("out", "recovery", "pass", "momentum", "setback", "loot", "advantage", "head", "price")

    def routine(self, state: State, asked: tuple[str, ...]) -> Filled | None:
        if state.phase in asked:
            return None
        if state.phase not in ("call", "confirm"):
            return _FIXED.get(state.phase)
        action, carried = state.doing, state.hero.character.gear
        gear = f"g{carried.index(action.gear) + 1}" if action.gear in carried else NONE
        call = {"attribute": action.attribute, "target": action.target, "gear": gear}
        edge = f"x{state.edges.index(action.edge) + 1}" if action.edge else NONE
        call |= {"stakes": GOAL if action.for_goal else STEP, "edge": edge}
        return {"intent": "action", MOVE: "roll", **call}

    def observe(self, first: State, events: Iterable[tuple[State, Beat]]) -> Observed:
        actions, falls, fallen = Counter[int](), Counter[int](), Counter[str]()
        results: list[str] = []
        for state, beat in events:
            if beat.type == "action":
                actions[len(results)] += 1
            elif beat.type == "scene_end":
                results.append(str(beat.data["reason"]))
            elif "out" in beat.rules:
                falls[len(results)] += 1
                fallen[state.doing.attribute] += 1
        last, whole = len(first.route) - 1, len(results) == len(first.route)
        seen: Observed = {
            LENGTH: actions.total(),
            (_WHOLE, "Finale's length"): actions[last] if whole else None,
            (_WHOLE, "Finale won"): (results[last:] == ["won"], whole),
            (_WHOLE, "Finale lost"): (results[last:] == ["lost"], whole),
            (_WHOLE, "Every scene won"): (whole and set(results) == {"won"}, 1),
            (_WHOLE, "A hero falls"): (bool(falls), 1),
        }
        for (at, title), section in _sections(first).items():
            played = at < len(results) and first.route[at].title == title
            seen[section, "Played"] = (played, 1)
            seen[section, "Length"] = actions[at] if played else None
            for result, label in _ENDINGS.items():
                seen[section, label] = (played and results[at] == result, played)
            seen[section, "A hero falls"] = (played and at in falls, played)
        return seen | {(_FALLS, a.title()): (fallen[a], fallen.total()) for a in ATTRIBUTES}

    def summary(self, first: State, figures: Figures) -> dict[str, Json]:
        shares = {"played": "Played", **_ENDINGS, "hero_falls": "A hero falls"}
        return {
            "scenes": [
                {
                    "title": title,
                    "number": at + 1,
                    **{key: figures[section, label]["share"] for key, label in shares.items()},
                    "length": figures[section, "Length"],
                }
                for (at, title), section in _sections(first).items()
            ]
        }

    def verdict(self, figures: Figures) -> str:
        falls, lost = (figures[_WHOLE, name]["share"] for name in ("A hero falls", "Finale lost"))
        return f"a hero falls in {falls:.0%} of games, and the finale is lost in {lost or 0:.0%}"

    def ends_well(self, state: State) -> bool:
        return state.results[-1:] == ("won",)
