"""Making the characters."""

from dataclasses import replace
from typing import cast

from duet.core.answer import Answer
from duet.core.ask import Ask, Choice, Pick, Rows, Text
from duet.core.beat import Beat, Json
from duet.core.dice import Roll
from duet.core.errors import IllegalAnswer
from duet.core.people import OWN, Pronoun
from duet.core.scenario import Character
from duet.core.text import gist, listed
from duet.games.one_page import gear, material, scenes
from duet.games.one_page.pieces import ATTRIBUTES, Hero, dice_for
from duet.games.one_page.state import State, Step


def _seat(state: State) -> str:
    return state.players[len(state.heroes)]


def _is_taken(state: State, name: str) -> bool:
    return name.casefold() in ("gm", *(hero.name.casefold() for hero in state.heroes))


def _ready(state: State) -> list[Character]:
    """The ready-made heroes still free, this seat's own first."""
    cast, at = state.quest.characters, len(state.heroes)
    return [who for who in cast[at:] + cast[:at] if not _is_taken(state, who.name)]


def begin_next(state: State) -> State:
    """A hero who returns keeps the dice that they had."""
    kept = next((who.rolls for who in _ready(state)[:1]), ())
    return replace(state, phase="hero" if kept else "attributes", rolled=kept)


def ask_attributes(state: State) -> Roll:
    about = "for your hero's Physical, Mental, Emotional and Social"
    return Roll(_seat(state), "attributes", len(state.heroes), 6, len(ATTRIBUTES), about=about)


def roll_attributes(state: State, answer: Answer) -> Step:
    faces, seat = answer.faces, _seat(state)
    dice = ", ".join(f"{a.title()} {dice_for(f)}" for a, f in zip(ATTRIBUTES, faces, strict=True))
    text = f"Player {seat[1:]} rolls {listed(map(str, faces))}, which give the dice: {dice}."
    beat = Beat(
        "attributes",
        {"seat": seat, "dice": list(faces)},
        text,
        ("attributes",),
        faces=faces,
        brief="",
    )
    if state.chosen:
        state, joined = _take(replace(state, rolled=faces, chosen=""), state.chosen)
        return state, [beat, *joined]
    return replace(state, rolled=faces, phase="hero" if _ready(state) else "character"), [beat]


def ask_hero(state: State) -> Ask:
    ready = _ready(state)
    # A party, or a hero who returns, was cast on purpose. A lone stranger may be anyone.
    given = _is_given(state, ready)
    anyone = len(state.players) == 1 and not given
    choices = tuple(Choice(who.id, who.name, gist(who.about, 200), weight=anyone) for who in ready)
    own = Choice(OWN, "Make your own", aliases=("new",))
    pick = Pick("hero", "The hero", (*choices, own), ready[0].id, numbered=True, courteous=True)
    seat, key = _seat(state), f"hero/{len(state.heroes)}"
    ask = Ask(seat, "hero", key, "Who are you?", (pick,), stops="never" if given else "always")
    return ask if state.heroes else replace(ask, preface=_opening(state))


def _opening(state: State) -> str:
    """It suits any hero, so it can be read before one is chosen."""
    told = material.for_moment(replace(state, phase="scene"), None).paragraphs
    return told[0][0][0].text if told else ""


def _is_given(state: State, ready: list[Character]) -> bool:
    """The player has already said who they are: a hero who returns, or one in their premise."""
    named = state.quest.unfolds and len(state.quest.characters) <= len(state.players)
    return bool(ready[0].past) or (named and not state.heroes)


def take_hero(state: State, answer: Answer) -> Step:
    first = _ready(state)[0]
    if first.rolls and answer["hero"] != first.id:
        return replace(state, phase="attributes", chosen=answer["hero"]), []
    return _take(state, answer["hero"])


def _take(state: State, chosen: str) -> Step:
    if chosen == OWN:
        return replace(state, phase="character"), []
    return _join(state, next(who for who in _ready(state) if who.id == chosen))


def ask_character(state: State) -> Ask:
    names = (f"Wanderer {n}" for n in range(len(state.heroes) + 1, 99))
    spare = next(name for name in names if not _is_taken(state, name))
    pronouns = tuple(Choice(word, word) for word in ("he", "she", "they"))
    fields = (
        Text("name", "Name", spare, 40),
        Pick("pronoun", "He, she or they", pronouns, "they"),
        Text("concept", "Who they are, in a line", "A traveller a long way from home", 200),
        Rows(
            "gear", "Items or skills", (Text("name", "Item or skill"),), (), 0, gear.MOST_AT_FIRST
        ),
    )
    key = f"character/{len(state.heroes)}"
    return Ask(_seat(state), "character", key, "Make your character.", fields, rule="gear")


def make_character(state: State, answer: Answer) -> Step:
    if _is_taken(state, answer["name"]):
        raise IllegalAnswer(f"The name {answer['name']} is taken at this table. Choose another.")
    character = Character(
        id=_seat(state),
        name=answer["name"],
        pronoun=cast(Pronoun, answer["pronoun"]),
        about=answer["concept"],
        gear=tuple(row["name"] for row in answer.rows("gear")),
    )
    return _join(state, character)


def _join(state: State, who: Character) -> Step:
    most = gear.room(state) + bool(state.quest.sequel)  # A new skill may be one too many.
    who = who.but(rolls=state.rolled, gear=tuple(dict.fromkeys(who.gear))[:most])
    hero = Hero(_seat(state), who, tuple(map(dice_for, state.rolled)))
    data: dict[str, Json] = {
        "seat": hero.seat,
        "name": who.name,
        "concept": who.about,
        "rolls": dict(zip(ATTRIBUTES, state.rolled, strict=True)),
        "dice": dict(zip(ATTRIBUTES, hero.dice, strict=True)),
        "gear": list(who.gear),
    }
    about = f" {gist(who.about, 200).rstrip('.')}." if who.about else ""
    carries = f" Gear: {listed(who.gear)}." if who.gear else ""
    beats = [Beat("character", data, f"Player {hero.seat[1:]} is {who.name}.{about}{carries}")]
    state = replace(state, heroes=(*state.heroes, hero))
    if len(state.heroes) < len(state.players):
        return begin_next(state), beats
    return scenes.begin_next(state, beats)
