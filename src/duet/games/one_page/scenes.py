"""The quest: opening a scene, ending one, and the epilogue."""

from dataclasses import replace
from typing import Literal

from duet.core.ask import Answer, Ask, Choice, Passage, Pick, Rows, Text
from duet.core.beat import Beat, Ending, chapter, the_end
from duet.core.dice import draw_from
from duet.core.errors import IllegalAnswer
from duet.core.text import counted, listed
from duet.games.one_page.scenario import MOST_COMPLICATIONS, Obstacle
from duet.games.one_page.situation import QuestSituation
from duet.games.one_page.state import GM, KINDS, Complication, State, Step

_SETBACKS = {
    "lost": Obstacle(name="sting of defeat", kind="emotional"),
    "withdrew": Obstacle(name="long way round", kind="environmental"),
}


def narration(state: State, kind: str) -> Passage:
    return Passage(kind, "GM", tuple(hero.name for hero in state.heroes))


def begin_next(state: State, beats: list[Beat]) -> Step:
    if len(state.results) == len(state.quest.scenes):
        return end(state, "rules", beats)
    if state.ending:
        return end(state, "agreed", beats)
    if state.scene.fixed and state.scene.complications:
        return _open(state, state.scene.goal or state.scene.title, state.planned, beats)
    return replace(state, phase="setup"), beats


def ask_setup(state: State) -> Ask:
    budget, sparks = state.budget, state.quest.sparks
    columns = (
        Text("name", "Name"),
        Pick("kind", "Type", tuple(Choice(kind, kind.title()) for kind in KINDS), KINDS[0]),
        Pick("cost", "Cost", tuple(Choice(cost, cost) for cost in "123"), "1"),
    )
    rows = tuple({"name": o.name[:60], "kind": o.kind, "cost": str(o.cost)} for o in state.planned)
    fields = (
        Text("goal", "The goal", (state.scene.goal or state.scene.title)[:120], 120),
        Rows("complications", "Complications", columns, rows, 1, min(budget, MOST_COMPLICATIONS)),
    )
    key = f"setup/{len(state.results)}"
    spark = draw_from(sparks, state.setup.seed, key) if sparks else ""
    question = f"Set the scene “{state.scene.title}”. Its costs may add up to {budget}."
    known = QuestSituation(state, suggestion=spark)
    # Where the scenario has written the scene out, another takes taste rather than invention.
    written = bool(state.scene.foe and state.scene.complications)
    needs: Literal["taste", "invention"] = "taste" if written else "invention"
    return Ask(GM, "setup", key, question, fields, needs=needs, situation=known, rule="scene")


def set_up(state: State, answer: Answer) -> Step:
    obstacles = tuple(
        Obstacle.model_validate(row | {"cost": int(row["cost"])}) for row in answer["complications"]
    )
    cost, budget = sum(obstacle.cost for obstacle in obstacles), state.budget
    if cost > budget:
        raise IllegalAnswer(f"Those costs add up to {cost}, and this scene's budget is {budget}.")
    if len({obstacle.name.casefold() for obstacle in obstacles}) < len(obstacles):
        raise IllegalAnswer("Two complications have the same name. Give each its own.")
    return _open(state, answer["goal"], obstacles, [])


def _open(state: State, goal: str, obstacles: tuple[Obstacle, ...], beats: list[Beat]) -> Step:
    setback = _SETBACKS.get(state.results[-1]) if state.results else None
    complications = tuple(
        Complication(f"c{number}", o.name, o.kind, o.cost)
        for number, o in enumerate((*obstacles, setback) if setback else obstacles, 1)
    )
    in_the_way = listed(f"{c.name} ({c.kind.title()} {c.cost})" for c in complications)
    beat = Beat(
        "scene",
        {"goal": goal, "complications": [c.event() for c in complications]},
        f"Goal: {goal.rstrip('.')}. In the way: {in_the_way}.",
        ("scene", "setback") if setback else ("scene",),
        cards=tuple((c.name, c.kind) for c in complications),
    )
    title = chapter(f"Scene {len(state.results) + 1}: {state.scene.title}")
    state = replace(state, phase="scene", goal=goal, complications=complications)
    return state, [*beats, title, beat]


def ask_scene(state: State) -> Ask:
    key, passage = f"scene/{len(state.results)}", narration(state, "scene")
    return Ask(
        GM, "scene", key, "Describe the scene.", passage=passage, situation=QuestSituation(state)
    )


def describe_scene(state: State, answer: Answer) -> Step:
    return replace(state, phase="deed", passages=state.passages + 1), []


def close(state: State, reason: str) -> Step:
    text = {
        "won": "Nothing bars the way: the scene is won.",
        "lost": "Everyone is out: the scene is lost.",
        "withdrew": f"{listed(hero.name for hero in state.heroes)} withdrew from the scene.",
    }[reason]
    hurt = any(hero.harms for hero in state.heroes)
    rules = ("scene-end", "recovery") if hurt else ("scene-end",)
    beats = [Beat("scene_end", {"reason": reason}, text, rules)]
    state = replace(
        state,
        results=(*state.results, reason),
        heroes=tuple(replace(hero, harms=(), bonuses=0) for hero in state.heroes),
        complications=(),
        action=None,
        talked=False,
    )
    if state.ending and reason == "withdrew":
        return end(state, "agreed", beats)
    return begin_next(state, beats)


def end(state: State, reason: Ending, beats: list[Beat]) -> Step:
    why = "The last scene is over" if reason == "rules" else "The players agree"
    text = f"{why}: the story ends after {counted(state.actions, 'action')}."
    return replace(state, phase="epilogue"), [*beats, *the_end(reason, text, "quest")]


def ask_epilogue(state: State) -> Ask:
    passage, known = narration(state, "epilogue"), QuestSituation(state)
    return Ask(
        GM, "epilogue", "epilogue", "Tell how it all ends.", passage=passage, situation=known
    )


def tell_epilogue(state: State, answer: Answer) -> Step:
    return replace(state, phase="over", passages=state.passages + 1), []
