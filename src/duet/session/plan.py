"""From what a player asked for to the header of a new story."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from duet import scenarios
from duet.core.errors import UsageError
from duet.core.game import Game
from duet.core.scenario import Character, Scenario
from duet.core.text import is_english, one_line, shorten
from duet.games.registry import find_game
from duet.home import settings
from duet.llm.types import Model
from duet.session.models import check_seats, names_of
from duet.story.records import Header
from duet.story.returning import returning_hero
from duet.story.story import Story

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
    card: tuple[str, bytes] | None = None
    """A character card's file name and content."""
    hero_from: Story | None = None
    language: str | None = None
    """Left out, it is the one in the settings."""
    people: int = 1
    """0 is self-play."""
    companions: int = 0
    human_gm: bool = False
    """One of the people is the GM."""
    typed_dice: bool = False
    scripted: bool = False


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
    scenario, options, notices = _scenario(plan), dict(plan.options), list[str]()
    game = find_game(scenario.game)
    seats = _seats(game, plan)
    check_seats(models, seats)
    if plan.hero_from:
        scenario = _with_hero(game, scenario, returning_hero(plan.hero_from))
    if plan.card:
        # About a fifth of the context, at four characters a token.
        room = min([12_000, *(model.context() * 4 // 5 for model in models.values())])
        # Ready characters go to the seats in order, and the card is the partner's first.
        place = max(plan.people - plan.human_gm, 1)
        card = scenarios.read_card(plan.card[1], plan.card[0])
        scenario, notices = scenarios.cast_card(scenario, card, room, place)
        if plan.people == 1:
            options = {**options, **game.options_with_guest(scenario), **options}
    language = one_line(settings.load().language or "" if plan.language is None else plan.language)[
        :40
    ]
    if not is_english(language) and not all(m.abilities.other_languages for m in models.values()):
        notices.append(
            f"The built-in model is weak in {language}, and may slip into English. "
            "For a better story, choose a larger one with --model."
        )
    header = Header(
        game=game.id,
        rules=game.rules_version,
        title=scenario.title,
        seed=secrets.randbelow(1_000_000) if plan.seed is None else plan.seed,
        seats=seats,
        models=names_of(models),
        options=options,
        turns=plan.turns,
        language=language,
        typed_dice=plan.typed_dice,
        scripted=plan.scripted,
        scenario=scenario,
    )
    game.start(header.setup())
    return header, notices


def _seats(game: Game[Any], plan: Plan) -> Seats:
    if not game.gm_seat and (plan.human_gm or plan.companions):
        raise UsageError(f"{game.title} has two players, with no GM and no companions.")
    people = max(plan.people - plan.human_gm, 0)
    players = (
        max(people + plan.companions, 1) if plan.human_gm else max(people, 1) + plan.companions
    )
    if plan.card and game.gm_seat:
        players = max(players, people + 1, 2)
    humans = (*game.player_seats[:people], game.gm_seat if plan.human_gm else None)
    return {seat: "human" if seat in humans else "partner" for seat in game.seats(players)}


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
    others = (who for who in scenario.characters if who.name.casefold() != hero.name.casefold())
    title = shorten(f"{hero.name} Returns: {scenario.title}", 80)
    return scenario.but(characters=(hero, *others), title=title)
