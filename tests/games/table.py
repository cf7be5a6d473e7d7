"""Plays a game directly, with chosen dice or at random."""

from contextlib import suppress
from dataclasses import asdict
from functools import cache
from pathlib import Path

from duet import scenarios
from duet.core.answer import Answer
from duet.core.ask import INTERVENTION, Ask, Pick, Rows
from duet.core.dice import Roll
from duet.core.errors import IllegalAnswer
from duet.core.game import Over, Setup
from duet.games.registry import GAMES
from duet.partner import bot
from duet.story import upgrade

WORDS = (
    "moss",
    "Łódź",
    "[/b]",
    "{{ x }}",
    "物語",
    "a\u2028b",
    '"so"',
    "ember",
    "🎲",
    "back\\slash",
)

RELEASED = Path(__file__).parents[1] / "fixtures" / "format-1" / "scenarios"


@cache
def plain(game):
    """The game's first scenario as it was released: it never changes, and has nothing prepared."""
    return scenarios.load(game, str(RELEASED / GAMES[game].default_scenario))


@cache
def prepared(game, whole=False):
    """A small scenario with one of each kind of material. Unless `whole`, it has one route."""
    name = {"one-page": "mill", "still-moment": "ferry"}[game]
    scenario = scenarios.load(game, str(Path(__file__).with_name(name)))
    return (
        scenario.but(scenes=scenario.scenes[:2]) if game == "one-page" and not whole else scenario
    )


class Table:
    def __init__(self, game, seed=1, players=0, turns=None, scenario=None, rules=None, **options):
        self.game = GAMES[game]
        seats, rules = self.game.seats(players), rules or self.game.rules_version
        self.setup = Setup(
            seed, scenario or plain(game), seats, options, turns, upgrade.without(game, rules)
        )
        self.state = self.game.start(self.setup)
        self.beats = []

    @property
    def need(self):
        return self.game.need(self.state)

    @property
    def over(self):
        return isinstance(self.need, Over)

    def apply(self, answer):
        """None is the players' agreement to end."""
        if answer is None:
            self.state, beats = self.game.wind_up(self.state)
        elif kind := answer.get(INTERVENTION):
            checked = Answer(self.form(kind).check(answer))
            self.state, beats = self.game.intervene(self.state, kind, checked)
        else:
            self.state, beats = self.game.apply(self.state, answer)
        self.beats += beats
        return self

    def say(self, kind, **fields):
        assert self.need.kind == kind
        return self.apply({**self.need.defaults(), "text": "Words.", **fields})

    def form(self, kind):
        return {form.kind: form for form in self.game.interventions(self.state)}[kind]

    def gm(self, kind, /, **fields):
        return self.apply({INTERVENTION: kind, **self.form(kind).defaults(), **fields})

    def roll(self, *faces):
        assert isinstance(self.need, Roll)
        return self.apply({"faces": list(faces)})

    def finish(self):
        """The seeded bot plays every seat to the end."""
        while not self.over:
            self.apply(bot_answer(self.need, self.setup.seed))
        return self

    def open(self, field):
        return [c.id for f in self.need.fields if f.name == field for c in f.open]

    def events(self, kind):
        return [
            dict(asdict(beat.byline) if beat.byline else beat.data)
            for beat in self.beats
            if beat.type == kind
        ]

    def last(self, kind):
        return self.events(kind)[-1]


def bot_answer(need, seed):
    if isinstance(need, Roll):
        return {"faces": need.faces(seed)}
    return {**bot.choose(need, seed), "text": "", "cued": True}


def random_words(chance):
    return f"{chance.choice(WORDS)} {chance.randrange(10**9)}"


def random_field(field, chance):
    if isinstance(field, Pick):
        return chance.choice(field.open).id if chance.random() < 0.3 else field.default
    if isinstance(field, Rows):
        rows = range(chance.randint(field.least, field.most))
        return [{c.name: random_field(c, chance) for c in field.columns} for _ in rows]
    return random_words(chance)


def random_intervention(game, state, chance):
    """One that the rules allow, or None."""
    if not (forms := game.interventions(state)):
        return None
    form = chance.choice(forms)
    answer = {field.name: random_field(field, chance) for field in form.fields}
    rows = {f.name: list(f.default) for f in form.fields if isinstance(f, Rows)}
    for tried in (answer, answer | rows):
        with suppress(IllegalAnswer):
            game.intervene(state, form.kind, Answer(form.check(tried)))
            return {INTERVENTION: form.kind, **tried}
    return None


def random_answer(game, state, seed, chance):
    """Drawn from the question's own fields. One that a further rule refuses gives the defaults."""
    need = game.need(state)
    if not isinstance(need, Ask):
        return {"faces": need.faces(seed)}
    answer = {field.name: random_field(field, chance) for field in need.fields}
    answer.update(text=random_words(chance), cued=chance.random() < 0.5)
    try:
        game.apply(state, answer, need)
    except IllegalAnswer:
        answer.update(need.defaults())
    return answer
