"""What a GM who is a person may do at any pause."""

from dataclasses import replace

from duet.core.answer import Answer
from duet.core.ask import Ask, Choice, Field, Pick, Text
from duet.core.beat import Beat
from duet.core.errors import IllegalAnswer
from duet.core.text import has_words, listed
from duet.games.one_page import gear, scenes, stakes, turns
from duet.games.one_page.pieces import Action, Hero
from duet.games.one_page.scenario import Obstacle
from duet.games.one_page.state import GM, State, Step

_BEFORE_A_ROLL = ("deed", "call", "confirm", "watch")
"""A change takes hold at once in these phases. In the others, the passage in hand is told first."""
_ENDINGS = (Choice("won", "Won"), Choice("lost", "Lost"), Choice("withdrew", "Left unsettled"))


def forms(state: State) -> tuple[Ask, ...]:
    if not state.complications or state.phase in ("aftermath", "drop", "roll", "reroll_die"):
        return ()
    active = tuple(Choice(hero.seat, hero.name) for hero in state.heroes if not hero.out)
    row = scenes.board_form(state, "", (), 1)[1].columns
    offered: dict[str, tuple[str, tuple[Field, ...]]] = {
        "add": ("Add a complication", row),
        "close": ("Close the scene", (Pick("result", "It is", _ENDINGS, "won", numbered=True),)),
    }
    who = Pick("hero", "Who", active, active[0].id if active else "")
    give = ("Give an item, or take one that they have", (Text("item", "Item"), who))
    if state.between:
        offered = {"gear": give}
    elif state.standing and active:
        attribute, target, *_ = stakes.terms(replace(state, action=Action("physical")))
        attribute = replace(
            attribute, choices=tuple(replace(c, note="") for c in attribute.choices)
        )
        standing = target.choices[:-1]
        offered["retire"] = (
            "Retire a complication",
            (replace(target, choices=standing, default=standing[0].id),),
        )
        offered["roll"] = ("Call for a roll", (who, attribute, target))
        if state.rules.loot:
            offered["gear"] = give
        if state.rules.turn and state.barring and state.phase != "turn":
            turn = turns.ask_turn(state)
            offered["turn"] = (f"A turn of events. {turn.question}", turn.fields)
    return tuple(
        Ask(GM, kind, kind, question, fields) for kind, (question, fields) in offered.items()
    )


def intervene(state: State, kind: str, answer: Answer) -> Step:
    state, beats = _change(state, kind, answer)
    if state.action and not state.action.faces and state.phase != "resolution":
        state = replace(state, action=stakes.allowed(state, state.action))
    if state.phase == "spend" and not state.barring:
        return replace(state, phase="describe"), beats
    if state.phase in ("deed", "interlude") and gear.overloaded(state):
        return scenes.go_on(state, beats)
    if (state.phase in _BEFORE_A_ROLL and state.demanded) or (
        state.phase in (*_BEFORE_A_ROLL, "turn") and state.result
    ):
        return scenes.go_on(state, beats)
    return state, beats


def _change(state: State, kind: str, answer: Answer) -> Step:
    if kind == "turn":
        return turns.restate(state, answer)
    if kind == "close":
        return replace(state, closing=answer["result"], closed_by_gm=True), []
    if kind == "add":
        if any(c.name.casefold() == answer["name"].casefold() for c in state.standing):
            raise IllegalAnswer(f"This scene already has {answer['name']}. Name something new.")
        obstacle = Obstacle(name=answer["name"], foe=answer.get("foe") == "yes")
        state = state.adding(obstacle.but(kind=answer["kind"], cost=int(answer["cost"])))
        new = state.complications[-1]
        text = f"The GM adds {new.name} ({new.kind.title()} {new.cost})."
        return state, [Beat("added", new.event(), text, cards=((new.name, new.kind),))]
    if kind == "retire":
        old = next(c for c in state.standing if c.id == answer["target"])
        beat = Beat("retired", {"target": old.id}, f"The GM retires {old.name}.")
        return state.with_complication(replace(old, paid=old.cost)), [beat]
    at, hero = next(
        (at, hero) for at, hero in enumerate(state.heroes) if hero.seat == answer["hero"]
    )
    if kind == "gear":
        item = _held(state, hero, answer["item"])
        return gear.lose(state, hero, item) if item else gear.gain(state, hero, answer["item"])
    text = f"The GM calls on {hero.name} for a {answer['attribute'].title()} roll."
    beat = Beat("roll_called", {"character": hero.name, "attribute": answer["attribute"]}, text)
    return replace(state, demanded=(at, Action(answer["attribute"], answer["target"]))), [beat]


def _held(state: State, hero: Hero, typed: str) -> str:
    carried = hero.character.gear
    held = [item for item in carried if item.casefold() == typed.casefold()]
    if not held and state.rules.spoils:
        held = [item for item in carried if has_words(item, typed)]
    if len(held) > 1 and state.rules.spoils:
        raise IllegalAnswer(f"“{typed}” could be {listed(held, 'or')}. Type more of it.")
    return next(iter(held), "")
