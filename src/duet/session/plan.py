"""From what a player asked for to the header of a new story."""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from duet import scenarios
from duet.core.errors import UsageError
from duet.core.game import Game
from duet.core.limits import without
from duet.core.scenario import Character, Scenario
from duet.core.text import is_english, normal, one_line, shorten
from duet.games.registry import find_game
from duet.home import settings
from duet.llm.types import Model
from duet.partner.conversation import LONGEST_PROMPT
from duet.partner.lore import Lorebook
from duet.scenarios import Allowance, File, Guests
from duet.scenarios.casting import sets_a_scene
from duet.session import sequel
from duet.session.models import check_seats, names_of
from duet.story.records import Header
from duet.story.returning import returning_hero
from duet.story.story import Story

MOST_LOREBOOKS = 20
_SMALL = Allowance(900, 600)
"""What a small model's prompts take of a character and of a premise."""
_MADE_UP_IN_PLAY = (
    "A sequel has nothing prepared, so it is at its best with a large model. "
    "With a small one or none, more of the telling falls to you."
)
Seats = dict[str, Literal["human", "partner"]]


@dataclass(frozen=True, slots=True)
class Plan:
    game: str | None = None
    """Left out, it is the scenario's game."""
    seed: int | None = None
    turns: int | None = None
    options: Mapping[str, str] = field(default_factory=dict)
    scenario: str | Scenario | None = None
    premise: str = ""
    cards: Sequence[File] = ()
    card_scenario: bool | None = None
    """Whether a card's own scenario is the premise. Left out, it is unless another is chosen."""
    greeting: int = 1
    lorebooks: Sequence[File] = ()
    own: File | None = None
    """The player's own character."""
    hero_from: Story | None = None
    follows: Story | None = None
    """The finished story that this is a sequel to. See `sequel_to`."""
    language: str | None = None
    """Left out, it is the one in the settings."""
    people: int = 1
    """0 is self-play."""
    companions: int = 0
    human_gm: bool = False
    """One of the people is the GM."""
    typed_dice: bool = False
    scripted: bool = False


def sequel_to(story: Story) -> Plan:
    """At the same table. After self-play, a person takes the first seat."""
    sequel.check_finished(story)
    header, game = story.header, story.game
    players = [header.seats[seat] for seat in game.player_seats if seat in header.seats]
    people = max(list(header.seats.values()).count("human"), 1)
    human_gm = header.seats.get(game.gm_seat or "") == "human"
    return Plan(
        game=game.id,
        follows=story,
        options=header.options,
        language=header.language,
        people=people,
        companions=len(players) - (people - human_gm) if game.gm_seat else 0,
        human_gm=human_gm,
        typed_dice=header.typed_dice,
    )


def parse_options(pairs: list[str] | None) -> dict[str, str]:
    options = {}
    for pair in pairs or ():
        key, equals, value = pair.partition("=")
        if not equals:
            raise UsageError(f"An option is KEY=VALUE, with no spaces, not {pair!r}.")
        options[key.strip().lower()] = value.strip().lower()
    return options


def make_header(plan: Plan, models: Mapping[str, Model]) -> tuple[Header, list[str]]:
    """`models` is by seat, or under EVERY_SEAT. Also returns what the player should be told."""
    seed = secrets.randbelow(1_000_000) if plan.seed is None else plan.seed
    options, notices, past = dict(plan.options), list[str](), None
    if plan.follows:
        chosen = _scenario(plan) if plan.scenario or plan.premise else None
        scenario, past = sequel.following(plan.follows, chosen, typed=bool(plan.premise))
        options = sequel.options_for(plan.follows, scenario, options)
        if scenario.prepare and not any(m.abilities.long_instructions for m in models.values()):
            notices.append(_MADE_UP_IN_PLAY)
    else:
        scenario = _scenario(plan)
    game = find_game(scenario.game)
    seats = _seats(game, plan)
    check_seats(models, seats)
    guests = _guests(plan)
    if _begins_from_a_card(plan, guests, game, scenario):
        names = [card.name for card in (*guests.cards, guests.own) if card]
        scenario = game.scenario_model.for_a_card(names)
    if plan.hero_from:
        scenario = _with_hero(game, scenario, returning_hero(plan.hero_from))
    if guests != Guests():
        # Ready characters go to the seats in order, and the cards are the partner's first.
        place = max(plan.people - plan.human_gm, 1)
        scenario, notices = scenarios.cast(scenario, guests, _room(guests, models), seed, place)
        if plan.people == 1 and (guests.cards or guests.own):
            options = {**options, **game.options_with_guest(scenario), **options}
    scenario = _within_limits(scenario, plan, notices)
    if least := min(models.values(), key=_tokens, default=None) if scenario.lore else None:
        notices += Lorebook(scenario.lore, seed, least, lambda: _tokens(least)).shortfall()
    language = one_line(settings.load().language or "" if plan.language is None else plan.language)[
        :40
    ]
    if not is_english(language) and not all(m.abilities.other_languages for m in models.values()):
        notices.append(
            f"The built-in model is weak in {language}, and may slip into English. "
            "For a better story, choose a larger one."
        )
    header = Header(
        game=game.id,
        rules=game.rules_version,
        title=scenario.title,
        seed=seed,
        seats=seats,
        models=names_of(models),
        options=options,
        turns=plan.turns,
        language=language,
        typed_dice=plan.typed_dice,
        scripted=plan.scripted,
        follows=past,
        scenario=scenario,
    )
    game.start(header.setup())
    return header, notices


def _within_limits(scenario: Scenario, plan: Plan, notices: list[str]) -> Scenario:
    """A premise that the player has just typed is their last word, and stands."""
    subjects = settings.load().keep_out
    kept = without(scenario, subjects) if subjects else scenario
    kept = kept.but(premise=scenario.premise, title=scenario.title) if plan.premise else kept
    if kept != scenario:
        notices.append("The parts of this scenario that touch on what you keep out are left out.")
    return kept.but(premise=kept.premise or kept.title)


def _seats(game: Game[Any], plan: Plan) -> Seats:
    if not game.gm_seat and (plan.human_gm or plan.companions):
        raise UsageError(f"{game.title} has two players, with no GM and no companions.")
    people = max(plan.people - plan.human_gm, 0)
    players = (
        max(people + plan.companions, 1) if plan.human_gm else max(people, 1) + plan.companions
    )
    if plan.cards and game.gm_seat:
        players = max(players, max(people, 1) + len(plan.cards))
    if plan.own and (plan.hero_from or (plan.human_gm and not people)):
        why = "a returning hero has that seat" if plan.hero_from else "you are the GM"
        raise UsageError(f"You cannot play a character of your own, as {why}. Choose one.")
    humans = (*game.player_seats[:people], game.gm_seat if plan.human_gm else None)
    return {seat: "human" if seat in humans else "partner" for seat in game.seats(players)}


def _guests(plan: Plan) -> Guests:
    if len(plan.lorebooks) > MOST_LOREBOOKS:
        raise UsageError(f"A story takes at most {MOST_LOREBOOKS} lorebooks. Leave some out.")
    return Guests(
        tuple(scenarios.read_card(data, name) for name, data in plan.cards),
        scenarios.read_card(plan.own[1], plan.own[0]) if plan.own else None,
        tuple(scenarios.read_lorebook(data, name) for name, data in plan.lorebooks),
        plan.greeting,
    )


def _begins_from_a_card(plan: Plan, guests: Guests, game: Game[Any], usual: Scenario) -> bool:
    if plan.card_scenario and (plan.scenario or plan.premise):
        raise UsageError("Begin from the card's scenario or from another, not both.")
    if plan.card_scenario and not plan.cards:
        raise UsageError("There is no card to take a scenario from. Give one too.")
    if plan.card_scenario is not None:
        return plan.card_scenario
    # To name one of the usual scenario's characters is to choose it. A chat's is seldom a quest.
    named = {who.id for who in usual.characters} & {*plan.options.values()}
    return not (plan.scenario or plan.premise or named or game.gm_seat) and sets_a_scene(guests)


def _tokens(model: Model) -> int:
    return min(model.context(), LONGEST_PROMPT)


def _room(guests: Guests, models: Mapping[str, Model]) -> Allowance:
    """The characters share about a fifth of the context, at four characters a token."""
    tokens = min(map(_tokens, models.values()), default=LONGEST_PROMPT)
    each = tokens * 4 // 5 // max(len(guests.cards) + bool(guests.own), 1)
    if all(model.abilities.long_instructions for model in models.values()):
        return Allowance(each, tokens // 3)
    return Allowance(min(each, _SMALL.each), min(tokens // 3, _SMALL.premise))


def _scenario(plan: Plan) -> Scenario:
    if plan.premise and plan.scenario:
        raise UsageError("Give a premise or a scenario, not both.")
    if isinstance(plan.scenario, Scenario):
        return plan.scenario
    if plan.scenario:
        return scenarios.load(plan.game and find_game(plan.game).id, plan.scenario)
    game = plan.hero_from.game if plan.hero_from and not plan.game else find_game(plan.game)
    if plan.premise:
        return scenarios.from_premise(game.id, plan.premise)
    return scenarios.load(game.id, game.default_scenario)


def _with_hero(game: Game[Any], scenario: Scenario, hero: Character) -> Scenario:
    if not game.gm_seat:
        raise UsageError(f"{game.title} has no heroes. A hero returns in a game with a GM.")
    others = (who for who in scenario.characters if normal(who.name) != normal(hero.name))
    title = shorten(f"{hero.name} Returns: {scenario.title}", 80)
    return scenario.but(characters=(hero, *others), title=title)
