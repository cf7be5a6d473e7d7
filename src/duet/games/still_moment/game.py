"""The game, put together."""

from collections.abc import Iterator
from dataclasses import replace
from typing import ClassVar

from duet.core import sequel
from duet.core.answer import Answer, Filled
from duet.core.ask import Ask
from duet.core.board import Board
from duet.core.errors import IllegalAnswer, UsageError
from duet.core.game import Game, Need, Setup
from duet.core.journal import JournalEntry
from duet.core.material import Words
from duet.core.scenario import Character, Scenario
from duet.games.still_moment import material, moves, reaching
from duet.games.still_moment.asks import NEEDS
from duet.games.still_moment.board import board
from duet.games.still_moment.dreams import dream_words
from duet.games.still_moment.lessons import LESSONS
from duet.games.still_moment.scenario import Meetings
from duet.games.still_moment.state import SEATS, State
from duet.games.still_moment.study import MeetingStudy


class StillMoment(Game[State]):
    id = "still-moment"
    title = "A Still Moment in Nature"
    credit = "A Still Moment in Nature is a tabletop game whose author our copy does not name."
    blurb = "Two people meet in a quiet place. No GM, and nothing to win."
    rules_version = 3
    scenario_model = Meetings
    default_scenario = "pond"
    options: ClassVar = {
        "keep": "a character's name: player A always plays that one",
        "first": "a or b: the player who begins",
        "house": "on, or off: play goes by the book, with no last day",
    }
    lessons = LESSONS
    player_seats = SEATS
    least_players = 2
    study = MeetingStudy()

    def start(self, setup: Setup) -> State:
        ids = tuple(who.id for who in setup.scenario.characters)
        if not isinstance(setup.scenario, Meetings) or len(set(ids)) != 2 or len(ids) != 2:
            raise UsageError(f"{self.title} needs a scenario with exactly two characters.")
        keep = self.option(setup, "keep", ("none", *ids))
        playing = (1, 0) if keep == ids[1] else (0, 1)
        return State(
            setup,
            setup.scenario,
            dream_words(setup.scenario.dreams),
            seat=SEATS.index(self.option(setup, "first", SEATS)),
            phase="outline" if setup.scenario.prepare else "numbers",
            playing=playing,
            usual=playing,
            house=self.option(setup, "house", ("on", "off")) == "on",
            kept=keep != "none",
            last_turn=setup.turns,
        )

    def need(self, state: State) -> Need:
        if sequel.is_opening(state.scenario):
            return sequel.ask(state.scenario, narrator=SEATS[1], player=SEATS[0])
        return NEEDS[state.phase](state)

    def board(self, state: State) -> Board:
        return board(state)

    def cast(self, state: State) -> tuple[Character, ...]:
        return state.scenario.characters

    def scenario(self, state: State) -> Meetings:
        return state.scenario

    def journal(self, state: State) -> tuple[JournalEntry, ...]:
        return state.journal

    def drawn(self, state: State) -> Iterator[str]:
        for who in state.scenario.characters:
            yield from (stage.note for stage in material.volunteered(state, who))
        yield from (material.day_opening(replace(state, day=day)) for day in (2, 3))

    def interpret(self, state: State, ask: Ask, words: Words) -> Filled:
        return reaching.read(state, words)

    def options_with_guest(self, scenario: Scenario) -> dict[str, str]:
        return {"keep": scenario.characters[0].id}

    def house_rules(self, setup: Setup) -> tuple[str, ...]:
        used = {
            "last-day": setup.turns is None and setup.options.get("house") != "off",
            "days": "days" not in setup.without and setup.options.get("house") != "off",
            "callback": True,
            "keep": setup.options.get("keep", "none") != "none",
        }
        return tuple(LESSONS[key].title for key, in_use in used.items() if in_use)

    def wind_up(self, state: State) -> moves.Step:
        if state.phase in ("epilogue", "over"):
            raise IllegalAnswer("The story is already ending.")
        return moves.wind_up(state)

    def _move(self, state: State, answer: Answer) -> moves.Step:
        if sequel.is_opening(state.scenario):
            scenario, beats = sequel.move(state.scenario, answer)
            return replace(state, scenario=scenario), beats
        return moves.MOVES[state.phase](material.after_passage(state, answer), answer)


GAME = StillMoment()
