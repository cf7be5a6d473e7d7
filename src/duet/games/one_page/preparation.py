"""A quest made from a premise: its outline first, and each scene when play reaches it."""

from dataclasses import replace

from duet.core import plans
from duet.core.answer import Answer, Row
from duet.core.ask import UNKNOWN, Ask, Choice, Field, Pick, Rows, Text
from duet.core.beat import Beat
from duet.core.errors import IllegalAnswer
from duet.core.people import character_id, guess_pronoun, stated_pronoun
from duet.core.scenario import Character
from duet.core.text import has_words
from duet.games.one_page import gear, party, scenes, sketch, unfolding
from duet.games.one_page.scenario import Clue, Person, Quest, Scene, any_quest
from duet.games.one_page.situation import QuestSituation
from duet.games.one_page.state import GM, State, Step
from duet.games.one_page.unfolding import LOOKS

_PERSON = (
    Text("name", "Name"),
    Text("about", "Who", limit=160, unseen=True),
    Text("wants", "What they want", limit=160, unseen=True),
    Text("voice", "How they talk", limit=120, unseen=True),
    Text("hides", "What they hide", limit=240, unseen=True),
)
_SITUATION = (
    Text("tone", "Tone", limit=160, unseen=True),
    Rows("people", "People", _PERSON, (), 0, 5, unseen=True),
    Pick(
        "hero_given",
        "The premise says who the player is",
        (Choice("yes", "Yes"), Choice("no", "No")),
        "no",
        unseen=True,
    ),
)


def ask_outline(state: State) -> Ask:
    """Where a quest unfolds, its `scenes` are only leads: places that the heroes may go."""
    unfolds, new_heroes = state.quest.unfolds, not state.quest.sequel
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
        Text("name", "Name"),
        Text("pronoun", "He, she or they", limit=20, unseen=True),
        Text("about", "Who", UNKNOWN, 240),
        Text("wants", "What they want", limit=160, unseen=True),
        Text("gear", "Gear", UNKNOWN, 200),
    )
    holds = Text("holds", "What can be learnt there", limit=200, unseen=True)
    lead = (Text("title", "Title"), holds) if unfolds else (Text("title", "Title"),)
    titles = tuple({"title": scene.title[:60]} for scene in state.route)
    fields = (
        Text("title", "Title", state.quest.title[:100], 100),
        Text("foe", "Who is behind it", UNKNOWN),
        Text("truth", "The hidden truth", UNKNOWN, 1000),
        *(_SITUATION if unfolds else ()),
        Rows("scenes", "Scenes", lead, titles, len(titles), len(titles)),
        *[Rows("heroes", "Heroes", hero, heroes, len(heroes), len(heroes))] * new_heroes,
        *sketch.OUTLINE,
    )
    return _ask(state, "Prepare the quest.", fields)


def outline(state: State, answer: Answer) -> Step:
    if plans.is_given(sketch.OUTLINE, answer):
        return sketch.outline(state, answer)
    quest = state.quest.but(prepare=False)
    if answer["truth"] != UNKNOWN:
        titled = [
            s.but(title=row["title"])
            for s, row in zip(state.route, answer.rows("scenes"), strict=True)
        ]
        route = (*titled[:-1], titled[-1].but(foe=answer["foe"]))
        cast = _heroes(state, answer)
        quest = quest.but(
            title=answer["title"], truth=answer["truth"], characters=cast, scenes=route
        )
        state = replace(state, route=route)
        quest = _with_its_situation(quest, answer) if quest.unfolds else quest
    beat = Beat("prepared", {"title": quest.title}, f"The quest is called “{quest.title}”.")
    return party.begin_next(replace(state, quest=quest)), [beat]


def _with_its_situation(quest: Quest, answer: Answer) -> Quest:
    leads = (": ".join(filter(None, row.values())) for row in answer.rows("scenes"))
    return quest.but(
        foe=answer["foe"],
        tone=quest.tone or answer["tone"].rstrip("."),
        cast=tuple(Person.model_validate(row) for row in answer.rows("people")),
        leads=tuple(leads),
    )


def _heroes(state: State, answer: Answer) -> tuple[Character, ...]:
    if state.quest.sequel:
        return state.quest.characters
    guests, cast = _cast_on_purpose(state), _cast_on_purpose(state)
    for row in answer.rows("heroes"):
        if row["name"].casefold() not in ("gm", *(who.name.casefold() for who in cast)):
            cast.append(_hero(row, cast, state.quest.unfolds))
    own = bool(guests) and bool(guests[0].past or guests[0].guest == "own")
    if guests and not own:
        # A card is a companion, so a new hero goes before it.
        cast = [*cast[len(guests) :][:1], *guests, *cast[len(guests) + 1 :]]
    if not (state.quest.unfolds and cast):
        return tuple(cast)
    named = has_words(state.quest.premise, cast[0].name, keep_case=True)
    given = own or named or answer["hero_given"] == "yes"
    return tuple(cast[: len(state.players)] if given else cast)


def ask_prepare(state: State) -> Ask:
    if state.quest.unfolds:
        return _ask(state, "Prepare the scene.", (*unfolding.fields(state), *sketch.SCENE))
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
    return _ask(state, f"Prepare “{scene.title}”.", (*fields, *sketch.SCENE))


def prepare(state: State, answer: Answer) -> Step:
    if plans.is_given(sketch.SCENE, answer):
        return sketch.prepare(state, answer)
    if state.quest.unfolds and answer["clue"] != UNKNOWN:
        return scenes.open_as_planned(unfolding.prepared(state, answer), [])
    before, scene = state.scene, state.scene.but(prepare=False)
    if answer["clue"] != UNKNOWN:
        scene = _prepared(state, answer)
    every = tuple(scene if each is before else each for each in state.quest.scenes)
    if state.in_finale and answer["clue"] != UNKNOWN:
        # Earlier scenes name the complications that they ease, and a saved file must agree.
        pairs = zip(state.planned, answer.rows("complications"), strict=True)
        renamed = {old.name: new["name"] for old, new in pairs}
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
    return state.scene.but(
        prepare=False,
        fixed=True,
        idea=answer["place"],
        goal=answer["goal"][:1].upper() + answer["goal"][1:],
        foe=who,
        people=(Person(name=who, wants=answer["wants"], voice=answer["voice"]),) if who else (),
        clues=(Clue(name="the clue", found_by=(*LOOKS, clue), note=clue),) if clue else (),
        complications=(*obstacles, *state.eased),
    )


def _ask(state: State, question: str, fields: tuple[Field, ...]) -> Ask:
    key, known = f"{state.phase}/{len(state.results)}", QuestSituation(state)
    return Ask(
        GM, state.phase, key, question, fields, needs="invention", situation=known, stops="never"
    )


def _cast_on_purpose(state: State) -> list[Character]:
    """A hero who returns, or a card."""
    return [who for who in state.quest.characters if who not in any_quest().characters]


def _hero(row: Row, cast: list[Character], unfolds: bool) -> Character:
    listing = row["gear"]
    if not (unfolds and ";" in listing):
        listing = listing.replace(" and ", ";").replace(",", ";")
    items = (item.strip()[:60] for item in listing.split(";"))
    return Character(
        id=character_id(row["name"], [who.id for who in cast]),
        name=row["name"],
        pronoun=stated_pronoun(row["pronoun"]) or guess_pronoun(row["about"]),
        wants=row["wants"],
        about=row["about"],
        gear=tuple(filter(None, items))[: gear.MOST_AT_FIRST],
    )
