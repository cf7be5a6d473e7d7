"""The quest: opening a scene, ending one, and the epilogue."""

from collections.abc import Iterable
from typing import Literal

from duet.core.answer import Answer
from duet.core.ask import Ask, Choice, Passage, Pick, Rows, Text
from duet.core.beat import Beat, Ending, chapter, the_end
from duet.core.dice import draw_from
from duet.core.errors import IllegalAnswer
from duet.core.frozen import replace
from duet.core.journal import JournalEntry
from duet.core.text import counted, gist, listed
from duet.games.one_page import gear, material, prices, stakes
from duet.games.one_page.pieces import ENVIRONMENTAL, KINDS, Ended
from duet.games.one_page.scenario import MOST_COMPLICATIONS, Obstacle, Scene
from duet.games.one_page.setbacks import setback_after
from duet.games.one_page.situation import QuestSituation
from duet.games.one_page.state import GM, State, Step

WITHDRAWING = "This gives up the scene's goal, and the story goes on without it."
_FOE = Pick("foe", "A foe's", (Choice("no", "No"), Choice("yes", "Yes")), "no", optional=True)


def narration(state: State, kind: str) -> Passage:
    return Passage(kind, "GM", tuple(hero.name for hero in state.heroes))


def begin_next(state: State, beats: list[Beat]) -> Step:
    if len(state.results) == len(state.route):
        return end(state, "rules", beats)
    if state.ending:
        return end(state, "agreed", beats)
    if state.scene.prepare:
        return replace(state, phase="prepare"), beats
    if state.scene.fixed and state.scene.complications and not state.strayed:
        return open_as_planned(state, beats)
    return replace(state, phase="title" if state.rules.own_scenes else "setup"), beats


def open_as_planned(state: State, beats: list[Beat]) -> Step:
    return _open(state, state.scene.goal or state.scene.title, state.planned, beats)


def board_form(
    state: State, goal: str, obstacles: Iterable[Obstacle], budget: int
) -> tuple[Text, Rows]:
    columns: tuple[Text | Pick, ...] = (
        Text("name", "Name"),
        Pick("kind", "Type", tuple(Choice(kind, kind.title()) for kind in KINDS), KINDS[0]),
        Pick("cost", "Cost", tuple(Choice(cost, cost) for cost in "123"), "1"),
        *[_FOE] * state.rules.stakes,
    )
    cells = ((o.name[:60], o.kind, str(o.cost), "yes" if o.foe else "no") for o in obstacles)
    rows = tuple({c.name: cell for c, cell in zip(columns, row, strict=False)} for row in cells)
    most = max(min(budget, MOST_COMPLICATIONS), len(rows))
    return Text("goal", "The goal", goal[:120], 120), Rows(
        "complications", "Complications", columns, rows, 1, most
    )


def read_obstacles(answer: Answer, prepared: Iterable[Obstacle]) -> tuple[Obstacle, ...]:
    """The rows of a `board_form`. One that keeps its name keeps what was prepared for it."""
    rows, known = answer.rows("complications"), {each.name.casefold(): each for each in prepared}
    if len({row["name"].casefold() for row in rows}) < len(rows):
        raise IllegalAnswer("Two complications have the same name. Give each its own.")
    return tuple(
        known.get(row["name"].casefold(), Obstacle(name=row["name"])).but(
            kind=row["kind"], cost=int(row["cost"]), foe=row.get("foe") == "yes"
        )
        for row in rows
    )


def board_beat(state: State, type: str, lead: str, rules: tuple[str, ...]) -> Beat:
    standing = state.standing
    in_the_way = listed(f"{c.name} ({c.kind.title()} {c.owed}{', foe' * c.foe})" for c in standing)
    rules += ("foe",) * bool(state.foes)
    return Beat(
        type,
        {"goal": state.goal, "complications": [c.event() for c in standing]},
        f"{lead}: {state.goal.rstrip('.')}. In the way: {in_the_way}.",
        rules,
        cards=tuple((c.name, c.kind) for c in standing),
        waits=True,
    )


def ask_setup(state: State) -> Ask:
    scene, sparks, key = state.scene, state.quest.sparks, f"setup/{len(state.results)}"
    spark = draw_from(sparks, state.setup.seed, key) if sparks else ""
    # Where the scenario has written the scene out, another takes taste rather than invention.
    needs: Literal["rules", "taste", "invention"] = "invention"
    if scene.complications and (scene.foe or scene.opening or scene.fixed):
        needs = "rules" if (scene.opening or scene.people) and not state.results else "taste"
    return Ask(
        GM,
        "setup",
        key,
        f"Set the scene “{scene.title}”. Its costs may add up to {state.budget}.",
        board_form(
            state, scene.goal or scene.title, _with_a_foe(state, state.planned), state.budget
        ),
        needs=needs,
        situation=QuestSituation(state, suggestion=spark),
        rule="scene",
        stops="on a screen" if scene.fixed else "always",
    )


def set_up(state: State, answer: Answer) -> Step:
    obstacles, scene = read_obstacles(answer, state.planned), state.scene
    if (cost := sum(obstacle.cost for obstacle in obstacles)) > state.budget:
        raise IllegalAnswer(
            f"Those costs add up to {cost}, and this scene's budget is {state.budget}."
        )
    if state.rules.replanning:
        kept = {each.name for each in obstacles} & {each.name for each in state.planned}
        if scene.goal and answer["goal"] != scene.goal and not kept:
            # It is the GM's own scene, of which nothing that was prepared need be true.
            state = _as_their_own(state, answer["goal"])
        elif len(kept) < len(state.planned) or answer["goal"] != (scene.goal or scene.title):
            state = state.with_scene(scene.but(opening=(), until_won="", won="", turns=()))
    return _open(state, answer["goal"], obstacles, [])


def _as_their_own(state: State, goal: str) -> State:
    scene = state.scene
    eases = "" if state.rules.own_scenes else scene.eases
    state = state.with_scene(Scene(title=scene.title, goal=goal, eases=eases))
    return replace(state, own=state.rules.own_scenes)


def ask_title(state: State) -> Ask:
    title = Text("title", "Its title", state.scene.title[:100], 100)
    key = f"title/{len(state.results)}"
    return Ask(GM, "title", key, "What is the next scene called?", (title,), stops="on a screen")


def give_title(state: State, answer: Answer) -> Step:
    if answer["title"] != state.scene.title[:100]:
        state = state.with_scene(state.scene.but(title=answer["title"]))
    return replace(state, phase="setup"), []


def _with_a_foe(state: State, obstacles: tuple[Obstacle, ...]) -> tuple[Obstacle, ...]:
    """A finale always has one."""
    if not state.in_finale or any(each.foe for each in obstacles):
        return obstacles
    alive = [each for each in obstacles if each.kind != ENVIRONMENTAL] or obstacles
    return tuple(each.but(foe=True) if each in alive else each for each in obstacles)


def _open(state: State, goal: str, obstacles: tuple[Obstacle, ...], beats: list[Beat]) -> Step:
    setback = (
        setback_after(state.results) if state.rules.house and not state.quest.unfolds else None
    )
    state, obstacles = replace(state, phase="scene", goal=goal), _with_a_foe(state, obstacles)
    for obstacle in (*obstacles, setback) if setback else obstacles:
        state = state.adding(obstacle)
    beats = [
        *beats,
        chapter(f"Scene {len(state.results) + 1}: {state.scene.title}"),
        board_beat(state, "scene", "Goal", ("scene", "setback") if setback else ("scene",)),
    ]
    if names := [each.name for each in state.eased]:
        text = f"Thanks to earlier scenes, no longer in the way: {listed(names)}."
        beats.append(Beat("advantage", {"names": names}, text, ("advantage",)))
    return state, beats


def ask_scene(state: State) -> Ask:
    key, passage = f"scene/{len(state.results)}", narration(state, "scene")
    idea = f" The scenario's idea: {gist(state.scene.idea, 300)}" if state.scene.idea else ""
    question = f"Describe the scene.{idea}"
    return Ask(GM, "scene", key, question, passage=passage, situation=QuestSituation(state))


def describe_scene(state: State, answer: Answer) -> Step:
    in_own_words = answer.text and not answer.cued
    if in_own_words and state.rules.own_scenes and not state.quest.unfolds:
        bare = tuple(replace(c, prepared=None) for c in state.complications)
        state = replace(_as_their_own(state, state.goal), complications=bare)
    elif in_own_words:
        state = state.with_scene(
            state.scene.but(idea="", foe="", people=(), replies=(), until_won="")
        )
    for who in state.scene.people:
        met = JournalEntry("person", who.name, who.about, state.passages, if_told=True)
        state = state.noting(met)
    return go_on(replace(state, passages=state.passages + 1, heading=""), [])


def go_on(state: State, beats: list[Beat], told: bool = False) -> Step:
    """To the next deed, unless the scene is over. `told` says that its ending has been told."""
    if not state.between and (reason := state.result or ("withdrew" if state.ending else "")):
        state, more = close(state, reason, told)
        return state, beats + more
    if state.between:
        if gear.overloaded(state) and not state.in_finale:
            return replace(state, phase="drop"), beats
        stays = state.rules.interlude and not (state.ending or state.heading)
        return (
            (replace(state, phase="interlude", acting=0), beats)
            if stays
            else move_on(state, beats, state.heading)
        )
    if state.demanded and not state.heroes[state.demanded[0]].out:
        acting, action = state.demanded
        state = replace(state, phase="confirm", acting=acting, talked=False, deed=None)
        return replace(state, demanded=None, action=stakes.allowed(state, action)), beats
    return replace(state, phase="deed"), beats


def make_room(state: State, answer: Answer) -> Step:
    return go_on(*gear.drop(state, answer))


def close(state: State, reason: str, told: bool = False) -> Step:
    state = replace(state, closing=reason)
    broken_off = state.ending and reason == "withdrew"
    if not (told or broken_off) and (material.aftermath(state) or state.own):
        return replace(state, phase="aftermath"), []
    how = "The story ends here, with the scene unsettled." if broken_off else _how_it_ended(state)
    hurt = any(hero.harms for hero in state.heroes)
    rules = ("scene-end", "recovery") if hurt else ("scene-end",)
    state, spoils = _spoils(state, reason)
    gone = [f"Overcome {c.name}" for c in state.complications if c.paid and not c.stands]
    if reason == "won" and state.quest.unfolds:
        state = state.earning(state.goal)
    state = replace(
        state,
        between=True,
        endings=(*state.endings, Ended(state.scene.title, state.goal, reason, how)),
        achieved=(*state.achieved, *([state.goal] if reason == "won" else gone)),
        strayed=state.rules.replanning and (state.strayed or reason != "won"),
        heroes=tuple(replace(hero, harms=(), bonuses=0) for hero in state.heroes),
        demanded=None,
        action=None,
        unrolled=0,
    )
    return go_on(state, [*spoils, Beat("scene_end", {"reason": reason}, how, rules)])


def _how_it_ended(state: State) -> str:
    reason = state.closing
    if reason == "withdrew":
        return f"{listed(hero.name for hero in state.heroes)} withdrew from the scene."
    if state.settled:
        return f"The last roll settles it: the scene is {reason}."
    if reason == replace(state, closing="").result:
        cause = "Nothing bars the way" if reason == "won" else "Everyone is out"
    elif state.closed_by_gm:
        return f"The GM closes the scene: it is {reason}."
    else:
        cause = "The goal is met" if reason == "won" else "The goal can no longer be met"
    return f"{cause}: the scene is {reason}."


def move_on(state: State, beats: list[Beat], heading: str = "") -> Step:
    """Leave a scene that is over."""
    broken_off = state.ending and state.closing == "withdrew"
    state = replace(
        state,
        results=(*state.results, state.closing),
        heading=heading,
        complications=(),
        made=0,
        turn=None,
        found=(),
        closing="",
        closed_by_gm=False,
        action=None,
        talked=False,
        failures=0,
        unrolled=0,
        foe_paid=0,
        settled=False,
        price="",
        own=False,
        between=False,
    )
    return end(state, "agreed", beats) if broken_off else begin_next(state, beats)


def _spoils(state: State, reason: str) -> Step:
    """A victory may bring a prize. Where there are no prices, a defeat costs the newest item."""
    state, paid = prices.pay(state, state.owes) if state.owes else (state, [])
    carried = state.hero.character.gear
    if reason == "lost" and len(carried) > 1 and not state.rules.head:
        return gear.lose(state, state.hero, carried[-1])
    state, gained = gear.gain(state, state.hero, state.scene.prize if reason == "won" else "")
    return state, paid + gained


def ask_aftermath(state: State) -> Ask:
    key, passage = f"aftermath/{len(state.results)}", narration(state, "resolution")
    known = QuestSituation(state)
    stops: Literal["always", "never"] = "always" if state.own else "never"
    question = "Tell how the scene ends."
    return Ask(GM, "aftermath", key, question, (), passage, situation=known, stops=stops)


def tell_aftermath(state: State, answer: Answer) -> Step:
    return close(replace(state, passages=state.passages + 1), state.closing, told=True)


def ask_watch(state: State) -> Ask:
    moves = (
        Choice("watch", "Watch them go on"),
        Choice("withdraw", "Call them back: withdraw", warning=WITHDRAWING),
    )
    playing = [hero for hero in state.heroes if not hero.out]
    return Ask(
        state.hero.seat,
        "watch",
        f"watch/{state.actions}",
        f"You are out of this scene, which is left to {listed(hero.name for hero in playing)}.",
        (Pick("next", "What next", moves, "watch", numbered=True),),
        stops="on a screen",
        unless=(GM, *(hero.seat for hero in playing)),
        for_table=True,
    )


def watch(state: State, answer: Answer) -> Step:
    return close(state, "withdrew") if answer["next"] == "withdraw" else go_on(state, [])


def end(state: State, reason: Ending, beats: list[Beat]) -> Step:
    why = "The last scene is over" if reason == "rules" else "The players agree"
    if reason == "agreed" and state.setup.turns is not None and state.actions >= state.setup.turns:
        why = "That is as long as it was to be"
    elif reason == "rules" and state.results[-1] == "lost":
        why = f"The last scene is lost, and with it the goal ({state.goal.rstrip('.')})"
    text = f"{why}: the story ends after {counted(state.actions, 'action')}."
    heading, ended = the_end(reason, text, "quest")
    ended = replace(ended, brief="") if reason == "rules" else ended  # A screen has just shown why.
    return replace(state, phase="epilogue"), [*beats, heading, ended]


def ask_epilogue(state: State) -> Ask:
    passage, known = narration(state, "epilogue"), QuestSituation(state)
    return Ask(
        GM, "epilogue", "epilogue", "Tell how it all ends.", passage=passage, situation=known
    )


def tell_epilogue(state: State, answer: Answer) -> Step:
    return replace(state, phase="over", passages=state.passages + 1), []
