"""A player's script: what they type, and what they mean by it. README.md gives the format."""

import tomllib
from dataclasses import dataclass, field
from itertools import cycle
from pathlib import Path

from duet import scenarios
from duet.session.plan import Plan

SCRIPTS = Path(__file__).parent / "scripts"
TALK = "talk"
NEW = "new"


@dataclass(frozen=True)
class Script:
    name: str
    game: str
    player: str
    seed: int
    turns: int
    scenes: list[dict]
    scenario: str = ""
    premise: str = ""
    card: Path | None = None
    hero: str = ""
    actions_a_scene: int = 4
    answers: list[str] = field(default_factory=list)
    positive: list[str] = field(default_factory=list)
    negative: list[str] = field(default_factory=list)
    epilogue: str = ""

    @property
    def has_material(self):
        return not (self.premise or self.card)

    def plan(self):
        if self.premise:
            return Plan(self.game, self.seed, self.turns, premise=self.premise)
        scenario, options = scenarios.load(self.game, self.scenario), {}
        if self.game == "one-page":
            # The moves were written for the main scenes, so no alternative may be drawn.
            main = (scene for scene in scenario.scenes if not getattr(scene, "instead_of", None))
            scenario = scenario.but(scenes=tuple(main))
        else:
            options["keep"] = scenario.characters[0].id
        cards = [(self.card.name, self.card.read_bytes())] if self.card else []
        return Plan(self.game, self.seed, self.turns, options, scenario, cards=cards)

    def mind(self):
        return Quest(self) if self.game == "one-page" else Meetings(self)


def load(folder):
    scripts = []
    for path in sorted((SCRIPTS / folder).glob("*.toml")):
        fields = tomllib.loads(path.read_text("utf-8"))
        if "card" in fields:
            fields["card"] = path.with_name(fields["card"])
        scripts.append(Script(path.stem, **fields))
    return scripts


class Meetings:
    """Answers the questions of A Still Moment in Nature. An empty answer takes the defaults."""

    def __init__(self, script):
        self._epilogue, self._scenes, self._lines = script.epilogue, iter(script.scenes), []
        self._answers = cycle(script.answers)
        self._results = {True: cycle(script.positive), False: cycle(script.negative)}

    def answer(self, ask, state):
        match ask.kind:
            case "turn":
                scene = next(self._scenes)
                self._lines = list(scene["say"])
                row = [choice.id for choice in _field(ask, "dream").open]
                return {"dream": next((each for each in scene["dreams"] if each in row), row[0])}
            case "scene" | "more":
                return _writing(self._lines.pop(0)) if self._lines else {"move": "roll"}
            case "reply":
                return _writing(next(self._answers))
            case "resolution":
                return _writing(next(self._results[state.trying.positive]))
            case "epilogue":
                return _writing(self._epilogue)
        return {}


class Quest:
    """Answers the questions of One Page Game.

    The player overrules a call that is not what they meant, and never rerolls, so that every
    design meets the same dice with the same deeds.
    """

    def __init__(self, script):
        self._script, self._made = script, set()
        self._scene, self._actions_before = None, 0
        self._key, self._target, self._roll_owed = [], None, False

    def answer(self, ask, state):
        match ask.kind:
            case "hero":
                heroes = _field(ask, "hero").open
                named = (who for who in heroes if who.label == self._script.hero)
                return {"hero": next(named, heroes[0]).id}  # A premise makes heroes of its own.
            case "deed" if self._roll_owed and state.talked:
                return {"move": "roll"}
            case "deed":
                return self._next_move(state)
            case "call":  # The model gave no valid call, and has left it to the player.
                return {"intent": TALK if self._key[0] == TALK else "action"}
            case "confirm":
                return self._last_word(ask.defaults())
            case "reroll":
                return {"reroll": "keep"}
        return {}

    def mark(self, call):
        """The GM's call on the latest move, beside the answer key."""
        called = call["attribute"] if call["intent"] == "action" else TALK
        marked = {"key": self._key, "called": called}
        if self._target and called != TALK:
            marked["on_target"] = call["target"] == self._target.id
        return marked

    def _last_word(self, call):
        self._roll_owed = False
        if self._key[0] == TALK:
            return {"move": TALK}
        return {
            "move": "roll",
            "attribute": call["attribute"] if call["attribute"] in self._key else self._key[0],
            "target": self._target.id if self._target else call["target"],
        }

    def _next_move(self, state):
        scene = len(state.results)
        if scene != self._scene:
            self._scene, self._actions_before = scene, state.actions
        is_last = scene == len(self._script.scenes) - 1
        if is_last or state.actions - self._actions_before < self._script.actions_a_scene:
            for move in self._script.scenes[scene]["moves"]:
                for target in _targets(move, state):
                    words = move["say"].replace("{new}", target.name if target else "")
                    if words not in self._made:
                        self._made.add(words)
                        self._key, self._target = move["call"].split(), target
                        self._roll_owed = self._key[0] != TALK
                        return _writing(words)
        return {"move": "withdraw"}


def _targets(move, state):
    """What a move can still be aimed at. Nothing, if its complication has gone."""
    if "at" not in move:
        return [None]
    if move["at"] == NEW:
        planned = {each.name for each in state.scene.complications}
        return [each for each in state.standing if each.name not in planned]
    return [each for each in state.standing if each.name == move["at"]]


def _field(ask, name):
    return next(each for each in ask.fields if each.name == name)


def _writing(text):
    return {"move": "write", "text": text}
