"""A place and two people, made from a premise."""

from dataclasses import replace

from duet.core import plans
from duet.core.answer import Answer, Row
from duet.core.ask import UNKNOWN, Ask, Rows, Text
from duet.core.beat import Beat
from duet.core.errors import IllegalAnswer
from duet.core.people import character_id, guess_pronoun
from duet.games.still_moment import sketch
from duet.games.still_moment.dreams import Dream
from duet.games.still_moment.scenario import Role, Secret, Stage
from duet.games.still_moment.state import SEATS, State

_CONFIDING: tuple[Dream, ...] = ("heart", "resolve", "insight")


def ask_outline(state: State) -> Ask:
    scenario, others = state.scenario, ("about", "voice", "wants", "topic", "secret")
    columns = (
        Text("name", "Name", limit=30),
        *(Text(name, name.title(), UNKNOWN, 250) for name in others),
    )
    rows = tuple(
        {"name": who.name[:30]} | dict.fromkeys(others, UNKNOWN) for who in scenario.characters
    )
    fields = (
        Text("title", "Title", scenario.title[:100], 100),
        Text("place", "The place", scenario.place[:100] or UNKNOWN, 100),
        Text("opening", "The opening", "", 500, unseen=True),
        Rows("people", "The two people", columns, rows, 2, 2),
        *sketch.OUTLINE,
    )
    return Ask(
        SEATS[1],
        "outline",
        "outline",
        "Prepare the story.",
        fields,
        needs="invention",
        stops="never",
    )


def outline(state: State, answer: Answer) -> tuple[State, list[Beat]]:
    if plans.is_given(sketch.OUTLINE, answer):
        return sketch.outline(state, answer)
    scenario = state.scenario.but(prepare=False)
    if answer.rows("people")[0]["about"] != UNKNOWN:
        # A card is played as it is written, and may have been told the other's name.
        named = any(who.about or who.guest for who in scenario.characters)
        pairs = zip(scenario.characters, answer.rows("people"), strict=True)
        cast = [
            _as_given(who, row, again=bool(scenario.sequel))
            if who.about or who.guest
            else _role(row, who.name if named else row["name"])
            for who, row in pairs
        ]
        if cast[0].id == cast[1].id:
            raise IllegalAnswer("The two people have the same name. Give each their own.")
        scenario = scenario.but(
            title=answer["title"], place=answer["place"], characters=tuple(cast)
        )
        if state.has("scene-first") and not scenario.first_day:
            place = scenario.place.rstrip(".")
            plain = f"This is {place}. {cast[0].name} is here first, and then {cast[1].name} comes."
            scenario = scenario.but(first_day=answer["opening"] or (plain if place else ""))
    who = " ".join(
        f"{who.name}: {who.about.rstrip('.')}." for who in scenario.characters if who.about
    )
    beat = Beat(
        "prepared",
        {"title": scenario.title},
        f"The story is called “{scenario.title}”. {who}".strip(),
    )
    return replace(state, scenario=scenario, phase="numbers"), [beat]


def _as_given(who: Role, row: Row, again: bool) -> Role:
    """One who returns has something new to want, and to keep back."""
    new = _role(row, who.name)
    return who.but(wants=new.wants, topics=new.topics, secrets=new.secrets) if again else who


def _role(row: Row, name: str) -> Role:
    secret = Secret(name="the secret", stages=(Stage(dreams=_CONFIDING, note=row["secret"]),))
    return Role(
        id=character_id(name),
        name=name,
        pronoun=guess_pronoun(f"{row['about']} {row['secret']}"),
        about=row["about"],
        voice=row["voice"],
        wants=row["wants"],
        topics=(row["topic"],) if row["topic"] else (),
        secrets=(secret,) if row["secret"] else (),
    )
