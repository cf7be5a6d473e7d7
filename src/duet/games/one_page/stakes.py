"""The GM's call: its form, and how much of it the rules allow.

A careless call is trimmed and never refused, as asking again would make the player wait.
"""

from collections.abc import Iterator
from functools import cache, lru_cache

from duet.core.answer import Answer
from duet.core.ask import Choice, Field, Pick, Rows, Text
from duet.core.dice import draw, draw_from
from duet.core.frozen import replace
from duet.core.text import counted, listed
from duet.games.one_page.pieces import ATTRIBUTES, ENVIRONMENTAL, NONE, Action
from duet.games.one_page.state import State

STEP, GOAL = "step", "goal"
MOST_WITHOUT_A_ROLL = 20
"""After so many moves in a row the story is pressed on, so that no GM can stall it for ever."""
TALK = Choice("talk", "Talk", aliases=("t",))
QUESTION = Choice("question", "A question", aliases=("q",))
RULES = Choice("rules", "A question about the game")
TURN = Choice("turn", "A turn of events", aliases=("new",))
WITHOUT_A_ROLL = (
    Choice("easy", "Done, with no roll"),
    Choice("leave", "They give up the goal"),
    Choice("lost", "The goal is lost"),
)
_ACTION = Choice("action", "An action", aliases=("a",))
_NO_TARGET = Choice(NONE, "no target", aliases=("0",))
_NO_GEAR = Choice(NONE, "no gear", aliases=("g0",))
_NOTHING = Choice(NONE, "none")


def cue(state: State) -> Action:
    """What the character tries when no person says: ordinary play, drawn from the seed."""
    hero, seed, key = state.hero, state.setup.seed, ("cue", state.actions)
    barring = state.barring
    terrain = [c for c in barring if c.kind == ENVIRONMENTAL]
    begun = [c for c in barring if c.paid or c.shaken]
    target = draw_from(terrain or begun or barring, seed, *key, "target")
    # Nobody talks their way over a chasm. Fresh attributes are likelier than strained ones.
    usable = ATTRIBUTES[:3] if terrain else ATTRIBUTES
    weighted = [a for a in usable for _ in range(hero.left(a) * (2 if a == target.kind else 1))]
    carried = hero.character.gear
    fits = bool(carried) and draw(seed, *key, "fits", below=4) == 0
    item = draw_from(carried, seed, *key, "gear") if fits else NONE
    attribute = draw_from(weighted, seed, *key, "attribute")
    edge = next(iter(state.edges), "") if target.foe else ""
    return allowed(state, Action(attribute, target.id, item, edge=edge, for_goal=target.foe))


def allowed(state: State, action: Action) -> Action:
    """An action, with no more at stake than the board allows."""
    standing, carried = {c.id for c in state.standing}, state.hero.character.gear
    targets = [*(each for each in action.targets if each in standing), NONE, NONE]
    action = replace(
        action,
        target=targets[0],
        also=targets[1],
        gear=action.gear if action.gear in carried else NONE,
        edge=action.edge if action.edge in state.edges else "",
    )
    shaken = sum(c.shaken and c.id in targets for c in state.foes)
    for_goal = action.for_goal and _foe_gives_way(state, shaken + bool(action.edge))
    return replace(action, for_goal=for_goal or state.at_head)


def _foe_gives_way(state: State, paying: int) -> bool:
    """Whether paying that much would leave at most half of the foe's cost owed."""
    owed = sum(c.owed for c in state.foes)
    paid = state.foe_paid + sum(c.paid for c in state.complications if c.foe)
    return owed - paying <= paid + paying


def terms(state: State) -> Iterator[Pick]:
    """What the player may overrule."""
    hero, action = state.hero, state.doing
    attributes = tuple(_attribute(a, hero.left(a)) for a in ATTRIBUTES)
    targets = tuple(Choice(c.id, c.name, c.kind) for c in state.standing)
    yield Pick("attribute", "Attribute", attributes, action.attribute)
    yield Pick("target", "Target", (*targets, _NO_TARGET), action.target, numbered=True)
    yield _gear(hero.character.gear, action.gear)
    if state.rules.stakes:
        yield from (replace(pick, optional=True) for pick in _reach(state, targets))


def _reach(state: State, targets: tuple[Choice, ...]) -> Iterator[Pick]:
    action = state.doing
    seconds = (replace(each, aliases=(f"b{n}",)) for n, each in enumerate(targets, 1))
    yield Pick("also", "Second target", (*seconds, replace(_NOTHING, aliases=("b0",))), action.also)
    at_best = min(2, sum(c.shaken for c in state.foes)) + bool(state.edges)
    within_reach = state.at_head or _foe_gives_way(state, at_best)
    stakes = (
        Choice(STEP, "A step", aliases=(STEP,)),
        Choice(GOAL, "The goal", aliases=(GOAL,), barred="" if within_reach else _TOO_STRONG),
    )
    yield Pick("stakes", "At stake", stakes, GOAL if action.for_goal and within_reach else STEP)
    if edges := [Choice(f"x{n}", words) for n, words in enumerate(state.edges, 1)]:
        brought = next((each.id for each in edges if each.label == action.edge), NONE)
        yield Pick("edge", "Edge", (*edges, replace(_NOTHING, aliases=("x0",))), brought)


_TOO_STRONG = "The foe is still too strong for one success to meet the goal."


@cache
def _attribute(name: str, left: int) -> Choice:
    return Choice(name, name.title(), counted(left, "die", "dice"), (name[0],))


@lru_cache(maxsize=32)
def _gear(carried: tuple[str, ...], fitting: str) -> Pick:
    items = tuple(Choice(f"g{n}", item) for n, item in enumerate(carried, 1))
    default = next((item.id for item in items if item.label == fitting), NONE)
    return Pick("gear", "Gear", (*items, _NO_GEAR), default)


def _item(state: State, key: str) -> str:
    return NONE if key == NONE else state.hero.character.gear[int(key[1:]) - 1]


def with_terms(state: State, answer: Answer) -> Action:
    edge = answer.get("edge", NONE)
    action = replace(
        state.doing,
        attribute=answer["attribute"],
        target=answer["target"],
        gear=_item(state, answer["gear"]),
        also=answer.get("also", NONE),
        for_goal=answer.get("stakes") == GOAL,
        edge="" if edge == NONE else state.edges[int(edge[1:]) - 1],
    )
    return allowed(state, action)


def form(state: State) -> Iterator[Field]:
    rules = state.rules
    more = (*((TURN,) if rules.turn else ()), *(WITHOUT_A_ROLL if rules.stakes else ()))
    yield Pick(
        "intent", "It is", (_ACTION, TALK, QUESTION, *more, *listeners(state), RULES), "action"
    )
    yield from terms(state)
    yield from clues(state)
    if turns := [Choice(t.goal, t.goal, "; ".join(t.when[:2])) for t in state.open_turns]:
        yield Pick("turn", "The turn that it takes", (*turns, _NOTHING), NONE, unseen=True)
    if rules.stakes:
        past, passing = state.past, [c for c in state.standing if not c.foe]
        column = Pick("id", "Which", (*(Choice(c.id, c.name) for c in passing), _NOTHING), NONE)
        over = (c for c in passing if c.prepared and past.intersection(c.prepared.until))
        rows = tuple({"id": c.id} for c in over)
        yield Rows("behind", "Left behind", (column,), rows, 0, len(passing), unseen=True)
    yield Text("harm", "The harm, on a 1 or 2", unseen=True)
    yield Text("trouble", "The trouble, on a 3 or 4", unseen=True)
    if rules.head and state.failures + 1 >= state.most_failures:
        yield Text("price", "The price", state.price, 100, unseen=True)
    if rules.interlude and state.quest.unfolds:
        yield Text("where", "If they leave, where they say they go", limit=200, unseen=True)
    yield from exchange(state)


def listeners(state: State) -> Iterator[Choice]:
    return (Choice(h.seat, f"Talk to {h.name}") for h in state.heroes if h is not state.hero)


def clues(state: State) -> Iterator[Pick]:
    if due := [Choice(c.name, c.note, "; ".join(c.found_by[:2])) for c in state.findable]:
        yield Pick("clue", "The clue that it finds", (*due, _NOTHING), NONE, unseen=True)


def exchange(state: State) -> Iterator[Field]:
    if state.rules.spoils:
        yield Text("gains", "An item that it brings", unseen=True)
        carried = _gear(state.hero.character.gear, NONE)
        yield replace(carried, name="loses", label="An item that it gives up", unseen=True)


def with_findings(state: State, action: Action, answer: Answer) -> Action:
    """With the fields of `clues` and `exchange`."""
    clue, loses = answer.get("clue", NONE), _item(state, answer.get("loses", NONE))
    return replace(action, clue=clue, gains=answer.get("gains"), loses=loses)


def called(state: State, answer: Answer) -> Action:
    action = replace(
        with_findings(state, with_terms(state, answer), answer),
        turn=answer.get("turn", NONE),
        behind=tuple(row["id"] for row in answer.rows("behind")),
        harm=answer.get("harm"),
        trouble=answer.get("trouble"),
        price=answer.get("price"),
        where=answer.get("where"),
    )
    intent, claims_the_goal = answer["intent"], answer.get("stakes") == GOAL
    if intent == "easy" and _resisted(state, action, claims_the_goal):
        intent = "action"
    elif intent == "easy":
        action = replace(action, also=NONE, edge="", for_goal=claims_the_goal)
    if state.rules.stakes and state.unrolled >= MOST_WITHOUT_A_ROLL:
        intent = "action"
    return replace(action, intent=intent)


def _resisted(state: State, action: Action, claims_the_goal: bool) -> bool:
    """Words alone get past no foe, and do not settle a scene that has come to a head."""
    target = state.complication(action.target)
    if state.at_head:
        return claims_the_goal or target is not None
    return (claims_the_goal and bool(state.foes)) or bool(target and not state.can_pass(target))


def in_words(state: State, action: Action) -> str:
    names = listed(c.name for c in state.aimed_at(action))
    against = f", against {names}" if names else ""
    using = f", with {action.gear}" if action.gear != NONE else ""
    for_goal = ", for the goal" if action.for_goal else ""
    return f"{action.attribute.title()}{against}{using}{for_goal}"
