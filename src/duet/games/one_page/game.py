"""The game, put together."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import ClassVar

from duet.core import sequel
from duet.core.answer import Answer, Filled
from duet.core.ask import Ask
from duet.core.board import Board
from duet.core.errors import IllegalAnswer, UsageError
from duet.core.game import Game, Need, Over, Setup
from duet.core.journal import JournalEntry
from duet.core.material import Words
from duet.core.scenario import Character
from duet.games.one_page import (
    calls,
    costs,
    deeds,
    gains,
    gear,
    gm,
    growth,
    interludes,
    material,
    party,
    preparation,
    results,
    scenes,
    sketch,
    turns,
)
from duet.games.one_page.board import board
from duet.games.one_page.lessons import LESSONS
from duet.games.one_page.rules import BY_THE_BOOK, Rules
from duet.games.one_page.scenario import Quest
from duet.games.one_page.state import GM, State, Step
from duet.games.one_page.study import QuestStudy

# Each phase: what it needs, and what the answer does.
_PHASES: dict[str, tuple[Callable[[State], Need], Callable[[State, Answer], Step]]] = {
    "outline": (preparation.ask_outline, preparation.outline),
    "plan": (sketch.ask_plan, sketch.accept),
    "replan": (sketch.ask_replan, sketch.replan),
    "prepare": (preparation.ask_prepare, preparation.prepare),
    "attributes": (party.ask_attributes, party.roll_attributes),
    "hero": (party.ask_hero, party.take_hero),
    "character": (party.ask_character, party.make_character),
    "setup": (scenes.ask_setup, scenes.set_up),
    "title": (scenes.ask_title, scenes.give_title),
    "scene": (scenes.ask_scene, scenes.describe_scene),
    "deed": (deeds.ask_deed, deeds.do_deed),
    "call": (deeds.ask_call, deeds.make_call),
    "talk": (deeds.ask_talk, deeds.answer_talk),
    "banter": (deeds.ask_banter, deeds.answer_talk),
    "turn": (turns.ask_turn, turns.take_turn),
    "confirm": (deeds.ask_confirm, deeds.confirm),
    "roll": (results.ask_roll, results.roll),
    "reroll": (results.ask_reroll, results.choose_reroll),
    "reroll_die": (results.ask_reroll_die, results.reroll),
    "harm": (costs.ask_harm, costs.name_harm),
    "complication": (costs.ask_complication, costs.name_complication),
    "price": (costs.ask_price, costs.name_price),
    "spend": (gains.ask_spend, gains.spend),
    "describe": (results.ask_describe, results.describe),
    "resolution": (results.ask_resolution, results.resolve),
    "drop": (gear.ask_drop, scenes.make_room),
    "watch": (scenes.ask_watch, scenes.watch),
    "aftermath": (scenes.ask_aftermath, scenes.tell_aftermath),
    "interlude": (interludes.ask_interlude, interludes.pause),
    "onward": (interludes.ask_onward, interludes.call),
    "epilogue": (scenes.ask_epilogue, scenes.tell_epilogue),
}


class OnePage(Game[State]):
    id = "one-page"
    title = "One Page Game"
    credit = "One Page Game: Phase 2 is from the Dustpan Games blog, 2020."
    blurb = "An adventure with a GM. Say what you do, and one die decides."
    rules_version = 3
    scenario_model = Quest
    default_scenario = "dragon"
    options: ClassVar = {
        "roll": "single (one die an action) or pool (all the attribute has left)",
        "momentum": "on, or off: a plain success leaves a foe as it was",
        "house": "on, or off: the game as it is printed",
    }
    lessons = LESSONS
    gm_seat = GM
    player_seats = ("p1", "p2", "p3", "p4", "p5", "p6")
    least_players = 1
    study = QuestStudy()

    def start(self, setup: Setup) -> State:
        if not isinstance(setup.scenario, Quest) or not setup.scenario.scenes:
            raise UsageError(f"{self.title} needs a scenario with at least one scene.")
        quest = setup.scenario
        rules = Rules.without(self._off(setup))
        state = State(setup, quest, rules, quest.route(setup.seed), ending=setup.turns == 0)
        return replace(state, phase="outline") if quest.prepare else party.begin_next(state)

    def _off(self, setup: Setup) -> frozenset[str]:
        off = set(setup.without)
        if self.option(setup, "roll", ("single", "pool")) == "single":
            off.add("pool")
        if self.option(setup, "momentum", ("on", "off")) == "off":
            off.add("momentum")
        if self.option(setup, "house", ("on", "off")) == "off":
            off |= BY_THE_BOOK
        return frozenset(off)

    def need(self, state: State) -> Need:
        if sequel.is_opening(state.quest):
            return sequel.ask(state.quest, GM, state.players[0])
        return Over() if state.phase == "over" else _PHASES[state.phase][0](state)

    def board(self, state: State) -> Board:
        return board(state)

    def cast(self, state: State) -> tuple[Character, ...]:
        return tuple(hero.character for hero in state.heroes)

    def house_rules(self, setup: Setup) -> tuple[str, ...]:
        off = self._off(setup)
        return tuple(
            each.title for key, each in LESSONS.items() if each.source == "house" and key not in off
        )

    def scenario(self, state: State) -> Quest:
        return state.quest

    def journal(self, state: State) -> tuple[JournalEntry, ...]:
        return gear.in_the_journal(state)

    def grown(self, states: Sequence[State]) -> list[tuple[Character, str]]:
        return list(growth.grown(states))

    def drawn(self, state: State) -> Iterable[str]:
        return (scene.title for scene in state.route)

    def ideas(self, state: State) -> tuple[str, ...]:
        if state.between:
            past = state.past
            later = (each.to[0] for each in state.scene.later if each.to and each.is_due(past))
            return (*later, *state.scene.onward[:1])
        standing = {c.name for c in state.standing}
        attempts = (each for each in material.attempts(state) if each.target in standing)
        return tuple(move for each in attempts for move in each.when[:1])

    def interpret(self, state: State, ask: Ask, words: Words) -> Filled:
        return calls.between(state, words) if state.between else calls.interpret(state, words)

    def interventions(self, state: State) -> tuple[Ask, ...]:
        return gm.forms(state)

    def intervene(self, state: State, kind: str, answer: Answer) -> Step:
        return gm.intervene(state, kind, answer)

    def wind_up(self, state: State) -> Step:
        if state.phase in ("epilogue", "over"):
            raise IllegalAnswer("The story is already ending.")
        state = replace(state, ending=True)
        if state.phase in ("setup", "title"):
            return scenes.end(state, "agreed", [])
        if state.phase == "interlude":
            return scenes.move_on(state, [])
        if state.phase in ("scene", "deed", "watch"):
            return scenes.close(state, state.result or "withdrew")
        return state, []

    def _move(self, state: State, answer: Answer) -> Step:
        if sequel.is_opening(state.quest):
            quest, beats = sequel.move(state.quest, answer)
            return replace(state, quest=quest), beats
        return _PHASES[state.phase][1](state, answer)


GAME = OnePage()
