"""Two people as a small model prepares them: it names them, and sketch.toml supplies the rest."""

from dataclasses import replace

from duet.core import plans
from duet.core.answer import Answer
from duet.core.ask import Ask, Text
from duet.core.beat import Beat
from duet.core.dice import shuffled
from duet.core.errors import IllegalAnswer
from duet.core.people import character_id, guess_pronoun
from duet.core.plans import brief, capital
from duet.core.text import shorten
from duet.games.still_moment.scenario import Role
from duet.games.still_moment.state import SEATS, State

OUTLINE = (
    brief("player", 120),
    brief("other", 120),
    brief("spot"),
    brief("sight", 200),
    brief("topic"),
    brief("called"),
)


def outline(state: State, answer: Answer) -> tuple[State, list[Beat]]:
    scenario = state.scenario
    # A card is played as it is written, and may have been told the other's name.
    named = any(who.about or who.guest for who in scenario.characters)
    cast = [
        who if who.about or who.guest else _as(who, words, scenario.premise, keeps_name=named)
        for who, words in zip(scenario.characters, (answer["player"], answer["other"]), strict=True)
    ]
    if answer["topic"] and not cast[1].topics:
        cast[1] = cast[1].but(topics=(answer["topic"],))
    scenario = scenario.but(prepare=False, title=capital(answer["called"]) or scenario.title)
    if answer["sight"] and not scenario.first_day:
        scenario = scenario.but(first_day=f"{capital(answer['sight'])}.")
    state = _with(replace(state, scenario=scenario, phase="plan"), cast, answer["spot"])
    text = f"The story is called “{scenario.title}”."
    return state, [Beat("prepared", {"title": scenario.title}, text)]


def ask_plan(state: State) -> Ask:
    return plans.ask_to_accept(SEATS[0], _lines(state))


def accept(state: State, answer: Answer) -> tuple[State, list[Beat]]:
    return (replace(state, phase="replan"), []) if answer["plan"] == plans.CHANGE else _begin(state)


def ask_replan(state: State) -> Ask:
    return plans.ask_to_change(SEATS[0], _lines(state))


def replan(state: State, answer: Answer) -> tuple[State, list[Beat]]:
    *people, place = _lines(state)
    cast = [
        who if (words := answer[line.name]) == line.default else _as(who, words, words)
        for who, line in zip(state.scenario.characters, people, strict=True)
    ]
    if answer["spot"] != place.default:
        opening = f"This is {plans.definite(answer['spot'])}."
        state = replace(state, scenario=state.scenario.but(first_day=opening))
    return _begin(_with(state, cast, answer["spot"]))


def _lines(state: State) -> tuple[Text, ...]:
    first, second = (
        shorten(f"{who.name}, {who.about[:1].lower()}{who.about[1:]}".strip(", "), 120)
        for who in state.scenario.characters
    )
    return (
        Text("player", "You are", first, 120),
        Text("other", "You meet", second, 120),
        Text("spot", "Where", state.scenario.place[:100] or "somewhere quiet", 100),
    )


def _as(who: Role, words: str, known: str, keeps_name: bool = False) -> Role:
    name, about = plans.name_and_calling(words, known)
    name, about = who.name if keeps_name else name or who.name, about or who.about
    return who.but(id=character_id(name), name=name, about=about, pronoun=guess_pronoun(about))


def _with(state: State, cast: list[Role], place: str) -> State:
    if cast[0].id == cast[1].id:
        raise IllegalAnswer("The two people have the same name. Give each their own.")
    place = plans.definite(place)[:100] or state.scenario.place
    return replace(state, scenario=state.scenario.but(characters=tuple(cast), place=place))


def _begin(state: State) -> tuple[State, list[Beat]]:
    """What is not written for each is drawn from the tables, now that their names are settled."""
    tables, seed, cast = plans.tables(__file__), state.setup.seed, state.scenario.characters
    manners, secrets = (shuffled(tables[name], seed, name) for name in ("manners", "secrets"))
    whole = []
    for who, other, manner, secret in zip(cast, cast[::-1], manners, secrets, strict=False):
        table = manner | tables["anyone"] | {"secrets": [secret]}
        ready = Role.model_validate(plans.filled_in(table, {"name": who.name, "other": other.name}))
        lacking = [name for name in table if not (who.guest or getattr(who, name))]
        lacking += ["secrets"] * bool(state.scenario.sequel)
        whole.append(who.but(**{name: getattr(ready, name) for name in lacking}))
    return replace(state, scenario=state.scenario.but(characters=tuple(whole)), phase="numbers"), []
