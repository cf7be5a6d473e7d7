"""A quest made from a premise: its outline first, and each scene when play reaches it."""

from dataclasses import replace

from duet.core.answer import Answer, Row
from duet.core.ask import Ask, Rows, Text
from duet.core.beat import Beat
from duet.core.errors import IllegalAnswer
from duet.core.people import character_id, guess_pronoun
from duet.core.scenario import Character
from duet.games.one_page import gear, party, scenes
from duet.games.one_page.scenario import Clue, Person, Scene, any_quest
from duet.games.one_page.situation import QuestSituation
from duet.games.one_page.state import GM, State, Step

UNKNOWN = "unknown"
"""The default of a field that only a model can fill."""


def ask_outline(state: State) -> Ask:
    ready = [who for who in state.quest.characters if who not in _cast_on_purpose(state)]
    heroes = tuple(
        {
            "name": who.name,
            "about": who.about[:120] or UNKNOWN,
            "gear": ", ".join(who.gear) or UNKNOWN,
        }
        for who in (ready or any_quest().characters)[: max(len(state.players), 2)]
    )
    hero = (
        Text("name", "Name", limit=30),
        Text("about", "Who", limit=120),
        Text("gear", "Gear", limit=200),
    )
    titles = tuple({"title": scene.title[:60]} for scene in state.route)
    fields = (
        Text("title", "Title", state.quest.title[:100], 100),
        Text("foe", "Who is behind it", UNKNOWN),
        Text("truth", "The hidden truth", UNKNOWN, 400),
        Rows("scenes", "Scenes", (Text("title", "Title"),), titles, len(titles), len(titles)),
        Rows("heroes", "Heroes", hero, heroes, len(heroes), len(heroes)),
    )
    return _ask(state, "Prepare the quest.", fields)


def outline(state: State, answer: Answer) -> Step:
    quest = state.quest.but(prepare=False)
    if answer["truth"] != UNKNOWN:
        cast = _cast_on_purpose(state)
        for row in answer.rows("heroes"):
            if row["name"].casefold() not in ("gm", *(who.name.casefold() for who in cast)):
                cast.append(_hero(row, cast))
        if (
            cast
            and not cast[0].past
            and cast[0].guest != "own"
            and (guests := _cast_on_purpose(state))
        ):
            # A card is a companion, so a new hero goes before it.
            cast = [*cast[len(guests) :][:1], *guests, *cast[len(guests) + 1 :]]
        titled = [
            s.but(title=row["title"])
            for s, row in zip(state.route, answer.rows("scenes"), strict=True)
        ]
        route = (*titled[:-1], titled[-1].but(foe=answer["foe"]))
        quest = quest.but(
            title=answer["title"], truth=answer["truth"], characters=tuple(cast), scenes=route
        )
        state = replace(state, route=route)
    beat = Beat("prepared", {"title": quest.title}, f"The quest is called “{quest.title}”.")
    return party.begin_next(replace(state, quest=quest)), [beat]


def ask_prepare(state: State) -> Ask:
    scene, names = state.scene, tuple({"name": each.name} for each in state.planned)
    fields = (
        Text("place", "The place", scene.idea[:300] or scene.title, 300),
        Text("person", "Who is in the way", scene.foe or UNKNOWN),
        Text("wants", "What they want", UNKNOWN, 200),
        Text("voice", "How they talk", UNKNOWN, 200),
        Text("goal", "The goal", scene.goal or scene.title, 100),
        Text("clue", "A clue to the truth", UNKNOWN, 300),
        Rows(
            "complications", "Complications", (Text("name", "Name"),), names, len(names), len(names)
        ),
    )
    return _ask(state, f"Prepare “{scene.title}”.", fields)


def prepare(state: State, answer: Answer) -> Step:
    before, scene = state.scene, state.scene.but(prepare=False)
    if answer["clue"] != UNKNOWN:
        scene = _prepared(state, answer)
    every = tuple(scene if each is before else each for each in state.quest.scenes)
    if state.in_finale:
        # Earlier scenes name the complications that they ease, and a saved file must agree.
        pairs = zip(state.planned, answer.rows("complications"), strict=True)
        renamed = {old.name: new["name"] for old, new in pairs if answer["clue"] != UNKNOWN}
        every = tuple(s.but(eases=renamed[s.eases]) if s.eases in renamed else s for s in every)
    state = replace(state.with_scene(scene), quest=state.quest.but(scenes=every))
    if answer["clue"] == UNKNOWN:
        return replace(state, phase="setup"), []
    return scenes.open_as_planned(state, [])


def _prepared(state: State, answer: Answer) -> Scene:
    names = [row["name"] for row in answer.rows("complications")]
    if len({name.casefold() for name in (*names, *(each.name for each in state.eased))}) < len(
        names
    ) + len(state.eased):
        raise IllegalAnswer("Two complications have the same name. Give each its own.")
    obstacles = (each.but(name=name) for each, name in zip(state.planned, names, strict=True))
    who, clue = answer["person"], answer["clue"]
    looks = (
        "I look around",
        "I search for clues",
        "What do you know?",
        "What is going on here?",
        clue,
    )
    return state.scene.but(
        prepare=False,
        fixed=True,
        idea=answer["place"],
        goal=answer["goal"][:1].upper() + answer["goal"][1:],
        foe=who,
        people=(Person(name=who, wants=answer["wants"], voice=answer["voice"]),),
        clues=(Clue(name="the clue", found_by=looks, note=clue),),
        complications=(*obstacles, *state.eased),
    )


def _ask(state: State, question: str, fields: tuple[Text | Rows, ...]) -> Ask:
    key, known = f"{state.phase}/{len(state.results)}", QuestSituation(state)
    return Ask(
        GM, state.phase, key, question, fields, needs="invention", situation=known, stops="never"
    )


def _cast_on_purpose(state: State) -> list[Character]:
    """A hero who returns, or a card."""
    return [who for who in state.quest.characters if who not in any_quest().characters]


def _hero(row: Row, cast: list[Character]) -> Character:
    items = (item.strip()[:60] for item in row["gear"].replace(" and ", ",").split(","))
    return Character(
        id=character_id(row["name"], [who.id for who in cast]),
        name=row["name"],
        pronoun=guess_pronoun(row["about"]),
        about=row["about"],
        gear=tuple(filter(None, items))[: gear.MOST_AT_FIRST],
    )
