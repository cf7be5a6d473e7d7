"""What the prompts are told of a quest."""

from dataclasses import dataclass

from duet.core import quotations
from duet.core.ask import Situation
from duet.core.material import Material
from duet.core.text import mentions
from duet.games.one_page import material
from duet.games.one_page.pieces import NONE, Action, band
from duet.games.one_page.state import State


@dataclass(frozen=True)
class QuestSituation(Situation):
    state: State
    action: Action | None = None
    suggestion: str = ""

    def variables(self) -> dict[str, object]:
        state = self.state
        return {
            "scene": state.scene,
            "number": len(state.results) + 1,
            "finale": state.in_finale,
            "before": state.results[-1] if state.results else "",
            "goal": state.goal,
            "party": [hero.character for hero in state.heroes],
            "standing": state.standing,
            "met": [c.name for c in state.complications],
            "actions": state.actions,
            "planned": state.planned,
            "budget": state.budget,
            "spark": self.suggestion,
            "result": state.result,
            "achieved": state.achieved,
            "until_won": "" if state.turn else state.scene.until_won,
            "barring": state.barring,
            "foes": state.foes,
            "hurts": [f"{hero.name}, {name}" for hero in state.heroes for _, name in hero.harms],
            "at_head": state.at_head,
            "price": state.price,
            "owes": state.owes,
            "between": state.between,
            "heading": state.heading,
            "endings": state.endings,
            **(self._of(self.action) if self.action else {}),
        }

    def speaker(self, heard: str) -> str:
        """Speech is answered in speech: by whoever is named, or else by the first who can talk."""
        scene, intent = self.state.scene, self.action.intent if self.action else ""
        talkers = [who.name for who in scene.people if not who.mute]
        if self.action and intent in ("action", "easy"):
            if self.action.attribute != "social":
                return ""
            talkers.sort(key=lambda name: name != scene.foe)
        if intent == "turn":
            return ""
        if self.action and (named := [name for name in talkers if mentions(heard, name)]):
            return named[0]
        spoken = quotations.speeches(heard) or " you" in f" {heard.lower()}"
        return talkers[0] if talkers and (spoken or intent != "question") else ""

    def material(self) -> Material:
        return material.for_moment(self.state, self.action)

    def _of(self, action: Action) -> dict[str, object]:
        state = self.state
        paid = [c for c in state.complications if c.id in action.paid]
        works = max(action.faces, default=10) >= 5
        shaken = [c for c in state.aimed_at(action) if c.shaken and works and c not in paid]
        return {
            "hero": state.hero.character,
            "attribute": action.attribute,
            "target": state.complication(action.target),
            "gear": "" if action.gear == NONE else action.gear,
            "question": action.intent == "question",
            "turned": action.intent == "turn",
            "luck": action.luck,
            "listener": next((h.character for h in state.heroes if h.seat == action.intent), None),
            "band": band(max(action.faces))[0] if action.faces else "",
            "rerolled": action.rerolled,
            "named": action.named,
            "passed": action.passed,
            "removed": [c.name for c in paid if not c.stands],
            "gone": [c for c in paid if not c.stands],
            "weakened": [c.name for c in (*paid, *shaken) if c.stands],
            "out": state.hero.out,
            "overcome": [*filter(None, [action.passed]), *(c.name for c in paid if not c.stands)],
            "easy": action.intent == "easy",
            "edge": action.edge if works else "",
            "gains": action.gains if works else "",
            "loses": action.loses if works and action.loses != NONE else "",
        }
