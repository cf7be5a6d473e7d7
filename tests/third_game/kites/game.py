"""Kites: a whole game that Duet has never heard of. Two fliers take turns to let out string."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar

from duet.core.ask import Ask, Choice, Passage, Pick, Situation
from duet.core.beat import Beat, the_end
from duet.core.board import Board, Group, Item
from duet.core.dice import Roll
from duet.core.errors import IllegalAnswer
from duet.core.game import Game, Lesson, Over, Setup
from duet.core.scenario import Scenario


class Sky(Scenario):
    telltale = "clouds"
    clouds: int = 8


@dataclass(frozen=True)
class State(Situation):
    setup: Setup
    height: int = 0
    turn: int = 0
    phase: str = "fly"

    def variables(self):
        return {"height": self.height}


class Kites(Game):
    id, title, credit, blurb = "kites", "Kites", "Made for a test.", "Reach the clouds."
    rules_version, scenario_model, default_scenario = 1, Sky, "hill"
    prompts = Path(__file__).with_name("prompts")
    options: ClassVar = {"wind": "fair or wild"}
    lessons: ClassVar = {"gust": Lesson("Gusts", "A die lifts the kite.", main=True)}
    player_seats, least_players = ("north", "south"), 2

    def start(self, setup):
        self.option(setup, "wind", ("fair", "wild"))
        return State(setup)

    def need(self, state):
        seat, flier = self.player_seats[state.turn % 2], self.cast(state)[state.turn % 2].name
        if state.phase == "gust":
            return Roll(seat, "gust", state.turn, 6, 1)
        if state.phase == "over":
            return Over()
        grip = Pick("grip", "Grip", (Choice("loose", "Loose"), Choice("tight", "Tight")), "loose")
        question, passage = f"How does {flier} fly it?", Passage("flight", flier)
        key = str(state.turn)
        return Ask(seat, "fly", key, question, (grip,), passage, situation=state, shows_board=True)

    def board(self, state):
        kite = Item("kite", f"{state.height} up", suit="breeze")
        return Board(f"Gust {state.turn + 1}", "aloft", (Group("sky", "The kite", (kite,)),))

    def cast(self, state):
        return state.setup.scenario.characters

    def house_rules(self, setup):
        return ()

    def wind_up(self, state, reason="agreed"):
        if state.phase == "over":
            raise IllegalAnswer("It has landed.")
        return replace(state, phase="over"), the_end(reason, "The kite comes down.", "gust")

    def _move(self, state, answer):
        if state.phase == "fly":
            return replace(state, phase="gust"), []
        (face,) = answer.faces
        state = replace(state, phase="fly", height=state.height + face, turn=state.turn + 1)
        beat = Beat("gust", {"lift": face}, f"A gust of {face}.", ("gust",), faces=(face,))
        if state.height < state.setup.scenario.clouds:
            return state, [beat]
        state, last = self.wind_up(state, "rules")
        return state, [beat, *last]
