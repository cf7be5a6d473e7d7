"""A turn of events: the goal and the complications are restated."""

from collections.abc import Iterable
from dataclasses import replace

from duet.core.answer import Answer
from duet.core.ask import Ask
from duet.core.errors import IllegalAnswer
from duet.games.one_page import scenes
from duet.games.one_page.pieces import ENVIRONMENTAL
from duet.games.one_page.scenario import Obstacle, Turn
from duet.games.one_page.situation import QuestSituation
from duet.games.one_page.state import GM, State, Step


def ask_turn(state: State) -> Ask:
    turn = _prepared(state)
    total, terrain = _costs(_standing(state))
    owed = sum(c.owed for c in state.foes)
    terms = f" Its costs must add up to {total}, with {terrain} Environmental."
    if state.rules.stakes:
        terms, total = f" The foe is still owed {owed}." if owed else "", total + 2
    goal = turn.goal if turn else state.goal
    return Ask(
        GM,
        "turn",
        f"turn/{state.passages}",
        f"Restate the scene.{terms}",
        scenes.board_form(state, goal, _suggested(state, turn), total),
        needs="rules" if turn else "invention",
        situation=QuestSituation(state, state.action),
    )


def take_turn(state: State, answer: Answer) -> Step:
    state, beats = restate(state, answer)
    return replace(state, phase="talk"), beats


def restate(state: State, answer: Answer) -> Step:
    turn, before = _prepared(state), _standing(state)
    if turn is None or turn.goal != answer["goal"]:
        turn = Turn(goal=answer["goal"], won=state.turn.won if state.turn else "")
    obstacles = scenes.read_obstacles(answer, (*before, *turn.complications))
    if state.rules.stakes:
        obstacles = _allowed(state, obstacles)
    elif _costs(obstacles) != (owed := _costs(before)):
        raise IllegalAnswer(
            f"The costs must add up to {owed[0]}, with {owed[1]} Environmental, as they do now."
        )
    marked = {c.name for c in state.standing if c.shaken}
    gone = tuple(c for c in state.complications if not c.stands)
    state = replace(state, foe_paid=state.foe_paid + sum(c.paid for c in state.foes))
    state = replace(state, goal=turn.goal, turn=turn, complications=gone, strayed=True)
    for obstacle in obstacles:
        state = state.adding(obstacle)
        state = state.with_complication(
            replace(state.complications[-1], shaken=obstacle.name in marked)
        )
    return state, [scenes.board_beat(state, "turn_of_events", "A turn of events. Goal", ("turn",))]


def _allowed(state: State, obstacles: Iterable[Obstacle]) -> tuple[Obstacle, ...]:
    """Nothing that was dealt with comes back, and a foe keeps what it is owed."""
    gone = {c.name.casefold() for c in state.complications if not c.stands}
    foes = {each.name.casefold(): each for each in _standing(state) if each.foe}
    owed = sum(each.cost for each in foes.values())
    new = [foes.pop(o.name.casefold(), o) for o in obstacles if o.name.casefold() not in gone]
    for unnamed in foes.values():
        if (short := owed - sum(each.cost for each in new if each.foe)) > 0:
            new.append(unnamed.but(cost=min(unnamed.cost, short)))
    return tuple(new or _standing(state))


def _prepared(state: State) -> Turn | None:
    wanted = state.action.turn if state.action and state.phase == "turn" else ""
    return next((turn for turn in state.scene.turns if turn.goal == wanted), None)


def _standing(state: State) -> list[Obstacle]:
    return [
        (c.prepared or Obstacle(name=c.name)).but(kind=c.kind, cost=c.owed, foe=c.foe)
        for c in state.barring
    ]


def _costs(obstacles: Iterable[Obstacle]) -> tuple[int, int]:
    """In all, and in Environmental ones."""
    costs = [(each.cost, each.cost if each.kind == ENVIRONMENTAL else 0) for each in obstacles]
    return sum(cost for cost, _ in costs), sum(terrain for _, terrain in costs)


def _suggested(state: State, turn: Turn | None) -> list[Obstacle]:
    """Each complication gives way to a prepared one of its sort, for as long as there are any."""
    standing = _standing(state)
    names = {each.name.casefold() for each in standing}
    spare = [
        new for new in (turn.complications if turn else ()) if new.name.casefold() not in names
    ]
    for at, old in enumerate(standing):
        alike = (new for new in spare if (new.kind == ENVIRONMENTAL) == (old.kind == ENVIRONMENTAL))
        if new := next(alike, None):
            spare.remove(new)
            standing[at] = new.but(cost=old.cost, foe=old.foe)
    return standing
