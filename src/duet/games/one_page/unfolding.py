"""The next scene of a quest that unfolds, made from where the heroes have chosen to go.

The route always ends in scenes that are yet to be prepared, until one is made the finale. They
give a person their defaults if the model fails.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from duet.core.answer import Answer, Row
from duet.core.ask import UNKNOWN, Choice, Field, Pick, Rows, Text
from duet.core.errors import IllegalAnswer
from duet.core.text import normal, shorten
from duet.games.one_page.pieces import ENVIRONMENTAL, KINDS
from duet.games.one_page.scenario import Clue, Obstacle, Person, Scene
from duet.games.one_page.state import State

LOOKS = ("I look around", "I search for clues", "What do you know?", "What is going on here?")
FEWEST_SCENES, MOST_SCENES = 3, 8
_MOST_IN_THE_WAY = 3
_MOST_FOES = 2
"""Before the finale."""
_LAST_FOE_COSTS = {2: (2, 2), 3: (2, 1, 1), 4: (1, 1, 1, 1)}
"""By the number of its complications. With more to pay, a foe seems to stall after a good move."""
_YES, _NO = Choice("yes", "Yes"), Choice("no", "No")


def fields(state: State) -> tuple[Field, ...]:
    scene, number = state.scene, len(state.results) + 1
    last = (
        replace(_YES, barred="It is too soon for the finale." * (number < FEWEST_SCENES)),
        replace(_NO, barred="This must be the finale." * (number >= MOST_SCENES)),
    )
    columns = (
        Text("name", "Name"),
        Pick("kind", "Type", tuple(Choice(k, k.title()) for k in KINDS), KINDS[0], unseen=True),
        Pick("foe", "A foe's", (_YES, _NO), "no", unseen=True),
    )
    rows = tuple({"name": each.name, "kind": each.kind, "foe": "no"} for each in state.planned)
    return (
        Pick("finale", "The finale", last, "yes" if state.in_finale else "no", unseen=True),
        Text("title", "Title", scene.title, unseen=True),
        Text("place", "The place", scene.idea[:300] or scene.title, 500),
        Text("person", "Who is there", scene.foe or UNKNOWN),
        Text("wants", "What they want", UNKNOWN, 200),
        Text("voice", "How they talk", UNKNOWN, 200),
        Text("goal", "The goal", scene.goal or scene.title, 100),
        Text("clue", "A clue to the truth", UNKNOWN, 300),
        Text("second_clue", "Another", limit=300, unseen=True),
        Rows("complications", "Complications", columns, rows, 1, max(len(rows), 5)),
        # Made last, and from play: one that is fixed beforehand steers the whole evening.
        *[Text("dilemma", "The hard choice", limit=500, unseen=True)] * (number >= FEWEST_SCENES),
    )


def prepared(state: State, answer: Answer) -> State:
    finale, who = answer["finale"] == "yes", answer["person"]
    known = next((p for p in state.quest.cast if normal(p.name) == normal(who)), Person(name=who))
    # What the GM knows of them is no part of meeting them.
    person = known.but(about="", wants=answer["wants"], voice=answer["voice"])
    scene = Scene(
        title=answer["title"],
        fixed=True,
        idea=answer["place"],
        goal=answer["goal"][:1].upper() + answer["goal"][1:],
        foe=who,
        people=(person,) if who else (),
        clues=tuple(_clues(answer)),
        complications=tuple(_obstacles(answer.rows("complications"), finale)),
    )
    at = len(state.results)
    # A finale that is put off stays ready, though it is no longer in a place of its own.
    ahead = () if finale else state.route[at + 1 :] or state.route[at:]
    route = (*state.route[:at], scene, *ahead)
    dilemma = state.quest.dilemma or (answer.get("dilemma") if finale else "")
    return replace(state, route=route, quest=state.quest.but(scenes=route, dilemma=dilemma))


def _clues(answer: Answer) -> Iterator[Clue]:
    """Each is written `Name: what is seen`, or else takes the scene's title for its name."""
    named: dict[str, Clue] = {}
    for written in filter(None, (answer["clue"], answer["second_clue"])):
        name, colon, note = (part.strip() for part in written.partition(":"))
        if not (colon and name and note) or len(name) > 60:
            name, note = shorten(answer["title"], 60), written
        named.setdefault(normal(name), Clue(name=name, found_by=(*LOOKS, note), note=note))
    yield from named.values()


def _obstacles(rows: Sequence[Row], finale: bool) -> Iterator[Obstacle]:
    """The model names them, and the costs are the engine's."""
    rows = list({normal(row["name"]): row for row in rows}.values())
    foes = [row for row in rows if row["foe"] == "yes"]
    if not finale:
        rows, foes = rows[:_MOST_IN_THE_WAY], foes[:_MOST_FOES]
    elif len(rows) < min(_LAST_FOE_COSTS):
        raise IllegalAnswer("The finale needs at least two complications that are the foe's.")
    elif len(foes) < min(_LAST_FOE_COSTS):
        living = [row for row in rows if row["kind"] != ENVIRONMENTAL]
        foes = living if len(living) >= min(_LAST_FOE_COSTS) else rows
    foes = foes[: max(_LAST_FOE_COSTS)]
    for row in rows:
        cost = _LAST_FOE_COSTS[len(foes)][foes.index(row)] if finale and row in foes else 1
        yield Obstacle(name=row["name"]).but(kind=row["kind"], cost=cost, foe=row in foes)
