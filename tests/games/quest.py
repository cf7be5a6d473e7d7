"""A small quest, and the moves that tests of its rules share."""

from games.table import Table

from duet.core.scenario import Character
from duet.games.one_page.scenario import Obstacle, Quest, Scene

CLIFF, OGRE, FEAR = "c1", "c2", "c3"
OBSTACLES = (
    Obstacle(name="cliff", kind="environmental"),
    Obstacle(name="ogre", kind="physical", cost=2),
    Obstacle(name="fear", kind="emotional"),
)
SCENE = Scene(title="The Pass", goal="Get by", complications=OBSTACLES, fixed=True)
CAST = (Character(id="ada", name="Ada", gear=("rope",)), Character(id="bo", name="Bo"))
QUEST = Quest(game="one-page", title="T", premise="P", characters=CAST, scenes=(SCENE, SCENE))


def begun(players=1, scenario=QUEST, **setup):
    table = Table("one-page", players=players, scenario=scenario, **setup)
    for _ in range(players):
        table.roll(1, 4, 6, 3).say("hero")
    return table.say("scene", cued=True)


def called(table, attribute="physical", target="none", gear="none"):
    return table.say("deed").say("call", attribute=attribute, target=target, gear=gear)


def tried(table, *faces, **call):
    return called(table, **call).say("confirm").roll(*faces)


def told(table):
    """Takes the defaults to the end of the action."""
    while table.need.kind not in ("deed", "scene", "setup", "epilogue"):
        table.say(table.need.kind)
    return table


def set_up(table):
    return told(table).say("setup")


def standing(table):
    return [c.id for c in table.state.standing]


def dice_left(table):
    sheet = next(g for g in table.game.board(table.state).groups if g.kind == "hero")
    return [item.pips[0] for item in sheet.items]


def take_out(table):
    for _ in range(3):
        told(tried(table, 1))
    return table


def win(table):
    for _ in range(2):
        told(tried(table, 10, target=standing(table)[0]))
    return table
