"""What a failure costs: a harm or a trouble, and in the end the scene.

The call names each beforehand. Where it did not, a person who is the GM is asked.
"""

from collections.abc import Iterator

from duet.core.answer import Answer
from duet.core.ask import Ask, Text
from duet.core.beat import Beat
from duet.core.dice import shuffled
from duet.core.errors import IllegalAnswer
from duet.core.frozen import replace
from duet.core.text import counted, shorten
from duet.games.one_page import prices
from duet.games.one_page.deeds import ask
from duet.games.one_page.pieces import ENVIRONMENTAL
from duet.games.one_page.scenario import Obstacle
from duet.games.one_page.state import GM, State, Step

_PLAIN_HARMS = {
    "physical": ("bruised ribs", "twisted ankle", "gashed arm", "numb hand", "no strength left"),
    "mental": ("ringing head", "second guesses", "lost bearings", "foggy mind", "blank mind"),
    "emotional": ("shaken nerve", "cold dread", "frayed temper", "heavy heart", "despair"),
    "social": ("wounded pride", "tied tongue", "lost face", "cracked voice", "disgrace"),
}


def fail(state: State, harms: bool) -> Step:
    action = state.doing
    closing = state.closing or ("lost" if state.settled else "")
    state = replace(state, failures=state.failures + 1, closing=closing)
    if harms:
        return _harm(state, action.harm) if action.harm else (replace(state, phase="harm"), [])
    if action.trouble and not state.has_had(action.trouble):
        return _trouble(state, action.trouble)
    return replace(state, phase="complication"), []


def _ask_name(state: State, question: str, default: str, limit: int = 60) -> Ask:
    name = Text("name", "Its name", default[:limit], limit)
    return ask(state, GM, state.phase, question, fields=(name,))


def ask_harm(state: State) -> Ask:
    hero, attribute, past = state.hero, state.doing.attribute, state.past
    plain = _PLAIN_HARMS[attribute][sum(harmed == attribute for harmed, _ in hero.harms)]
    taken = {name for each in state.heroes for _, name in each.harms}
    ready = (h.name for h in state.scene.harms if h.attribute == attribute and h.is_due(past))
    default = next((name for name in ready if name not in taken), plain)
    return _ask_name(state, f"Name the {attribute} harm that {hero.name} takes.", default)


def name_harm(state: State, answer: Answer) -> Step:
    return _harm(state, answer["name"])


def _harm(state: State, name: str) -> Step:
    attribute = state.doing.attribute
    hero = replace(state.hero, harms=(*state.hero.harms, (attribute, name)))
    left = hero.left(attribute)
    after = f"{counted(left, 'die', 'dice')} left" if left else f"no dice left: {hero.name} is out"
    beat = Beat(
        "harm",
        {"character": hero.name, "attribute": attribute, "name": name, "left": left},
        f"Harm: {name}. {attribute.title()} has {after}.",
        () if left else ("out",),
        brief=f"harm: {name} ({f'{attribute.title()} is down to {left}' if left else 'taken out'})",
    )
    return _named(state.with_hero(hero), name), [beat]


def _troubles(state: State) -> Iterator[str]:
    past, seed = state.past, state.setup.seed
    yield from shuffled([h.name for h in state.scene.hazards if h.is_due(past)], seed, "hazard")
    yield from shuffled(state.quest.sparks, seed, "trouble", state.actions)
    yield from (f"more trouble {number}" for number in range(1, len(state.complications) + 2))


def ask_complication(state: State) -> Ask:
    names = (shorten(name, 60) for name in _troubles(state))
    default = next(name for name in names if name and not state.has_had(name))
    return _ask_name(state, "Name the new trouble in the surroundings.", default)


def name_complication(state: State, answer: Answer) -> Step:
    if state.has_had(name := answer["name"]):
        raise IllegalAnswer(f"This scene has already had {name}. Name something new.")
    return _trouble(state, name)


def _trouble(state: State, name: str) -> Step:
    hazard = next((each for each in state.scene.hazards if each.name == name), Obstacle(name=name))
    state = state.adding(hazard.but(kind=ENVIRONMENTAL, cost=1, foe=False), trouble=True)
    beat = Beat(
        "complication",
        state.complications[-1].event(),
        f"New complication: {name} (Environmental 1).",
        ("trouble",) * state.rules.stakes,
        cards=((name, ENVIRONMENTAL),),
        brief=f"trouble: {name}",
    )
    return _named(state, name), [beat]


def _named(state: State, name: str) -> State:
    state = replace(state, action=replace(state.doing, named=name))
    if not state.at_head or state.price:
        return replace(state, phase="resolution")
    return replace(
        state, price=state.doing.price, phase="resolution" if state.doing.price else "price"
    )


def ask_price(state: State) -> Ask:
    question = "The scene comes to a head. Name what the next roll will cost, for good."
    return _ask_name(state, question, state.usual_price, 100)


def name_price(state: State, answer: Answer) -> Step:
    return replace(state, phase="resolution", price=answer["name"]), []


def told(state: State) -> Step:
    """What follows the telling of a failure."""
    if state.rules.head and state.hero.out:
        state, beats = prices.pay(state, f"{state.hero.name}'s {state.doing.named}")
    else:
        beats = []
    if state.at_head and not state.ending:
        text = (
            "This has come to a head: the next roll settles the scene. "
            f"Win or lose, the price is: {state.price.rstrip('.')}. Withdrawing spares it."
        )
        beats.append(Beat("head", {}, text, ("head",)))
    return state, beats
