"""The goal, the complications and each character's sheet."""

from functools import lru_cache

from duet.core.board import Board, Group, Item
from duet.core.text import counted
from duet.games.one_page.pieces import ATTRIBUTES, Complication, Hero
from duet.games.one_page.scenario import ENDINGS
from duet.games.one_page.state import State


def board(state: State) -> Board:
    sheets = tuple(group for hero in state.heroes for group in _sheet(hero))
    if state.phase in ("epilogue", "over"):
        return Board("Epilogue", f"after {counted(state.actions, 'action')}", sheets)
    scene = f"Scene {len(state.results) + 1}"
    if not state.quest.unfolds:
        scene += f" of {len(state.route)}"
    elif state.in_finale and state.complications:
        scene += ", the last"
    if state.between:
        return Board(scene, ENDINGS[state.closing], sheets, state.hero.seat)
    if not state.complications:
        return Board(scene, "about to begin", sheets)
    numbers = {c.id: number for number, c in enumerate(state.standing, 1)}
    items = tuple(_item(c, numbers.get(c.id)) for c in state.complications)
    groups = (Group("goal", "Goal", note=state.goal), Group("complications", "In the way", items))
    status = f"{len(state.barring)} in the way"
    if state.at_head:
        status = "the next roll settles it"
    elif state.rules.head and state.failures and not state.result:
        status += f", {counted(state.most_failures - state.failures, 'failure')} from a head"
    if state.setup.turns is not None:
        status += f", {counted(state.setup.turns - state.actions, 'action')} left"
    return Board(scene, status, groups + sheets, state.hero.seat)


def _item(c: Complication, number: int | None) -> Item:
    state = "" if c.stands else "passed" if c.passed else "left behind" if c.behind else "removed"
    marks = {"foe": c.foe, "trouble": c.trouble, "shaken": c.shaken}
    note = ", ".join(mark for mark, has in marks.items() if has and c.stands)
    return Item(
        c.id,
        c.name,
        note,
        suit=c.kind,
        number=number,
        pips=(c.paid, c.cost),
        state=state,
        gone=bool(state),
    )


@lru_cache(maxsize=32)  # A sheet changes little from one turn to the next.
def _sheet(hero: Hero) -> tuple[Group, ...]:
    attributes = tuple(
        Item(
            attribute,
            attribute.title(),
            ", ".join(name for harmed, name in hero.harms if harmed == attribute),
            suit=attribute,
            pips=(hero.left(attribute), dice),
        )
        for attribute, dice in zip(ATTRIBUTES, hero.dice, strict=True)
    )
    bonuses = f"{counted(hero.bonuses, 'bonus', 'bonuses')} in hand" if hero.bonuses else ""
    sheet = Group("hero", hero.name, attributes, "taken out" if hero.out else bonuses, hero.seat)
    gear = tuple(Item(f"g{n}", item) for n, item in enumerate(hero.character.gear, 1))
    return (sheet, Group("gear", "Gear", gear, seat=hero.seat)) if gear else (sheet,)
