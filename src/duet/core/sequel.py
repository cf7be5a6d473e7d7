"""How a sequel opens in any game: what went before, and then which way the story goes on."""

from collections.abc import Iterator
from typing import TypeVar

from duet.core.answer import Answer, Row
from duet.core.ask import UNKNOWN, Ask, Choice, Field, Pick, Rows, Text
from duet.core.beat import Beat
from duet.core.journal import SECTIONS
from duet.core.scenario import Character, Known, Scenario, Sequel
from duet.core.text import normal

S = TypeVar("S", bound=Scenario)
PREVIOUSLY, WAY_ON = "previously", "way_on"
WAYS = 3
_LATELY = " Lately: "
_LONGEST_ABOUT = 400
"""A longer description is a card's, and is added to rather than written again."""
_FACT = (Text("fact", "The fact", limit=140), Text("words", "Asked by", limit=60, unseen=True))
_KINDS = tuple(Choice(kind, kind) for kind in SECTIONS if kind != "price")


def lately(who: Character, change: str) -> Character:
    """With this in place of whatever the story before had added to their description."""
    about = who.about.partition(_LATELY)[0].rstrip()
    return who.but(about=f"{about}{'.' * about[-1:].isalnum()}{_LATELY}{change}".strip())


def is_opening(scenario: Scenario) -> bool:
    """While it is, a game leaves its questions to `ask` and their answers to `move`."""
    return scenario.sequel is not None and scenario.sequel.stage != "open"


def ask(scenario: Scenario, narrator: str, player: str) -> Ask:
    if _of(scenario).stage == PREVIOUSLY:
        return _ask_previously(scenario, narrator)
    return _ask_way_on(scenario, player)


def move(scenario: S, answer: Answer) -> tuple[S, list[Beat]]:
    return (_previously if _of(scenario).stage == PREVIOUSLY else _way_on)(scenario, answer)


def _ask_previously(scenario: Scenario, seat: str) -> Ask:
    """Only a capable model improves on what the scenario has ready."""
    sequel = _of(scenario)
    hero = (
        Text("name", "Name"),
        Text("about", "Who they are now", limit=_LONGEST_ABOUT, unseen=True),
        *[Text("skill", "What they have learnt", unseen=True)] * bool(sequel.skills),
    )
    entry = (
        Pick("kind", "Kind", _KINDS, "thread"),
        Text("name", "Name"),
        Text("text", "", "", 200),
    )
    ways = Rows("ways", "Ways on", (Text("way", "Way", limit=240),), (), 0, WAYS, unseen=True)
    fields: tuple[Field, ...] = (
        Text("previously", "Previously", sequel.previously, 700, unseen=True),
        Rows("heroes", "Who returns", hero, (), 0, sequel.returning, unseen=True),
        Rows("journal", "How things stand", entry, (), 0, 16, unseen=True),
        Rows("facts", "Small facts", _FACT, (), 0, 14, unseen=True),
        *[ways] * bool(sequel.ways),
    )
    return Ask(seat, PREVIOUSLY, PREVIOUSLY, "Look back.", fields, needs="taste", stops="never")


def _previously(scenario: S, answer: Answer) -> tuple[S, list[Beat]]:
    sequel, rows = _of(scenario), {normal(row["name"]): row for row in answer.rows("heroes")}
    cast, beats = list(scenario.characters), list[Beat]()
    for at, who in enumerate(cast[: sequel.returning]):
        row = rows.get(normal(who.name), {})
        cast[at] = who = _changed(who, row)
        if skill := next(_new_skills(who, row, sequel.skills[at : at + 1]), ""):
            cast[at] = who.but(gear=(*who.gear, skill))
            data = {"character": who.name, "name": skill}
            beats.append(Beat("skill", data, f"{who.name} has a new skill: {skill}."))
    offered = (row["way"] for row in answer.rows("ways")) if sequel.ways else ()
    sequel = sequel.but(
        stage=WAY_ON if sequel.ways else "open",
        previously=answer["previously"],
        ways=tuple(dict.fromkeys((*offered, *sequel.ways)))[:WAYS],
        facts=tuple(f"{row['fact']} ({row['words']})" for row in answer.rows("facts")),
        known=tuple(map(Known.model_validate, answer.rows("journal"))),
    )
    recap = Beat(PREVIOUSLY, {"text": sequel.previously}, f"Previously: {sequel.previously}")
    return scenario.but(characters=tuple(cast), sequel=sequel), [recap, *beats]


def _ask_way_on(scenario: Scenario, seat: str) -> Ask:
    ways = tuple(Choice(f"w{n}", way) for n, way in enumerate(_of(scenario).ways, 1))
    fields = (
        Pick("way", "The way on", ways, ways[0].id, numbered=True),
        Text("own", "Or a way of your own", UNKNOWN, 2000),
    )
    question = "Where does the story go now? Choose a way on, or write your own."
    return Ask(seat, WAY_ON, WAY_ON, question, fields, for_table=True)


def _way_on(scenario: S, answer: Answer) -> tuple[S, list[Beat]]:
    own = "" if answer["own"] == UNKNOWN else answer["own"]
    premise = own or _of(scenario).ways[int(answer["way"][1:]) - 1]
    beat = Beat(WAY_ON, {"text": premise, "own": bool(own)}, f"And now: {premise}")
    return scenario.but(premise=premise, sequel=_of(scenario).but(stage="open")), [beat]


def _of(scenario: Scenario) -> Sequel:
    assert scenario.sequel is not None
    return scenario.sequel


def _changed(who: Character, row: Row) -> Character:
    if not (about := row.get("about")):
        return who
    return lately(who, about) if len(who.about) > 2 * _LONGEST_ABOUT else who.but(about=about)


def _new_skills(who: Character, row: Row, usual: tuple[str, ...]) -> Iterator[str]:
    had = {"", *map(normal, who.gear)}
    return (skill for skill in (row.get("skill", ""), *usual) if normal(skill) not in had)
