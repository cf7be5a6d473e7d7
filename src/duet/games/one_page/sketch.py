"""A quest as a small model prepares it: it names things, and sketch.toml supplies the plot."""

import re
from dataclasses import replace
from typing import Any

from duet.core import plans
from duet.core.answer import Answer
from duet.core.ask import Ask, Text
from duet.core.beat import Beat
from duet.core.dice import draw_from
from duet.core.people import character_id, guess_pronoun
from duet.core.plans import brief, capital, definite
from duet.core.scenario import Character
from duet.core.text import normal, shorten
from duet.games.one_page import gear, party, scenes
from duet.games.one_page.scenario import Endings, Scene, any_quest
from duet.games.one_page.state import State, Step

OUTLINE = (
    brief("player", 120),
    brief("start"),
    brief("aim", 100),
    brief("enemy", 40),
    brief("carries", 120),
    brief("called"),
)
SCENE = (brief("spot"), brief("sight", 200), brief("someone", 40))


def outline(state: State, answer: Answer) -> Step:
    quest, first = state.quest, state.quest.characters[0]
    foe = quest.foe or definite(answer["enemy"] or "a stranger")
    quest = quest.but(prepare=False, title=capital(answer["called"]) or quest.title, foe=foe)
    quest = quest.but(truth=quest.truth or _motive(replace(state, quest=quest))["truth"])
    if first in any_quest().characters:
        items = (each.strip()[:60] for each in re.split(",| and ", answer["carries"]))
        carried = tuple(dict.fromkeys(filter(None, items)))[: gear.MOST_AT_FIRST] or first.gear
        hero = _as(first.but(gear=carried, voice="", wants=""), answer["player"], quest.premise)
        quest = quest.but(characters=(hero, *quest.characters[1 : len(state.players)]))
    beats = [Beat("prepared", {"title": quest.title}, f"The quest is called “{quest.title}”.")]
    if not quest.unfolds:
        return party.begin_next(replace(state, quest=quest)), beats
    state = replace(state, quest=quest, route=(*state.route[:2], state.route[-1]), phase="plan")
    return _aimed(state, answer["start"], answer["aim"]), beats


def ask_plan(state: State) -> Ask:
    return plans.ask_to_accept(state.players[0], _lines(state))


def accept(state: State, answer: Answer) -> Step:
    changes = answer["plan"] == plans.CHANGE
    return replace(state, phase="replan") if changes else party.begin_next(state), []


def ask_replan(state: State) -> Ask:
    return plans.ask_to_change(state.players[0], _lines(state))


def replan(state: State, answer: Answer) -> Step:
    first, *others = state.quest.characters
    if answer["player"] != _lines(state)[0].default:
        cast = (_as(first, answer["player"], answer["player"]), *others)
        state = replace(state, quest=state.quest.but(characters=cast))
    return party.begin_next(_aimed(state, answer["start"], answer["aim"])), []


def prepare(state: State, answer: Answer) -> Step:
    quest, before, stages = state.quest, state.scene, plans.tables(__file__)["scenes"]
    foe = quest.foe or before.foe or "the stranger"
    person = foe if state.in_finale else definite(answer["someone"] or "a bystander")
    if normal(person) == normal(foe) and not state.in_finale:
        person = "the bystander"
    motive = _motive(state)
    words = motive | {
        "foe": foe,
        "person": person,
        "aim": _aim(state),
        "sight": f"{capital(answer['sight'])}." if answer["sight"] else before.idea,
    }
    stage = stages[-1 if state.in_finale else min(len(state.results), len(stages) - 2)]
    scene = Scene.model_validate(plans.filled_in(stage, words))
    if quest.truth != motive["truth"]:
        scene = scene.but(clues=())
    if not quest.unfolds:
        own = ("title", "idea", "goal", "complications", "eases")
        scene = scene.but(**{name: kept for name in own if (kept := getattr(before, name))})
    elif state.results and answer["spot"]:
        scene = scene.but(title=capital(definite(answer["spot"])))
    else:
        scene = scene.but(title=before.title)
    every = tuple(scene if each is before else each for each in quest.scenes)
    return scenes.open_as_planned(
        replace(state.with_scene(scene), quest=quest.but(scenes=every)), []
    )


def _lines(state: State) -> tuple[Text, ...]:
    hero = state.quest.characters[0]
    who = ", ".join(filter(None, (hero.name, hero.about[:1].lower() + hero.about[1:])))
    return (
        Text("player", "You are", shorten(who, 120), 120),
        Text("start", "It begins at", state.route[0].title, 100),
        Text("aim", "Your goal", state.route[-1].goal, 100),
    )


def _as(hero: Character, words: str, known: str) -> Character:
    name, about = plans.name_and_calling(words, known)
    name, about = name or hero.name, about or hero.about
    return hero.but(id=character_id(name), name=name, about=about, pronoun=guess_pronoun(about))


def _aimed(state: State, start: str, aim: str) -> State:
    first, *middle, last = state.route
    goal = capital(plans.to_the_player(re.sub("(?i)^to ", "", aim)).rstrip("."))[:100] or last.goal
    title = capital(definite(start))[:100] or first.title
    state = replace(state, route=(first.but(title=title), *middle, last.but(goal=goal)))
    motive, endings = _motive(state), Endings()
    if state.quest.truth == motive["truth"]:
        words = motive | {"foe": state.quest.foe, "aim": _aim(state)}
        endings = Endings(**plans.filled_in(plans.tables(__file__)["endings"], words))
    return replace(state, quest=state.quest.but(scenes=state.route, endings=endings))


def _aim(state: State) -> str:
    goal = state.route[-1].goal or "see this through"
    return goal[:1].lower() + goal[1:]


def _motive(state: State) -> dict[str, Any]:
    drawn = draw_from(plans.tables(__file__)["motives"], state.setup.seed, "motive")
    return dict(plans.filled_in(drawn, {"foe": state.quest.foe}))
