"""From what a player asked for to the header of a new story."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from duet import scenarios
from duet.core.errors import UsageError
from duet.core.game import Game
from duet.core.scenario import Scenario
from duet.core.text import is_english, listed, one_line, shorten
from duet.games import DEFAULT_GAME, find_game
from duet.llm.types import Model
from duet.story.records import Header, ModelName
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
    language: str = ""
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
            raise UsageError(f"An option is KEY=VALUE, such as roll=pool, not {pair!r}.")
        options[key.strip().lower()] = value.strip().lower()
    return options


def names_of(models: Mapping[str, Model]) -> dict[str, ModelName]:
    return {seat: ModelName(name=m.name, base_url=m.base_url) for seat, m in models.items()}


def game_of(plan: Plan) -> Game[Any]:
    if plan.game:
        return find_game(plan.game)
    if isinstance(plan.scenario, Scenario):
        return find_game(plan.scenario.game)
    if plan.scenario:
        return find_game(scenarios.game_of(plan.scenario))
    return plan.hero_from.game if plan.hero_from else find_game(DEFAULT_GAME)


def make_header(plan: Plan, models: Mapping[str, Model]) -> tuple[Header, list[str]]:
    """`models` is by seat, or under EVERY_SEAT. Also returns what the player should be told."""
    game = game_of(plan)
    seats = _seats(game, plan)
    if unknown := models.keys() - {*seats, "*"}:
        raise UsageError(f"There is no seat {listed(unknown)}. The seats are {listed(seats)}.")
    scenario, options, notices = _scenario(game, plan), dict(plan.options), list[str]()
    if plan.card:
        scenario, notices = _with_card(scenario, plan, plan.card, models)
        if "keep" in game.options and plan.people == 1:
            options.setdefault("keep", scenario.characters[0].id)
    language = one_line(plan.language)[:40]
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


def _scenario(game: Game[Any], plan: Plan) -> Scenario:
    if plan.premise and plan.scenario:
        raise UsageError("Give a premise or a scenario, not both.")
    if plan.premise:
        scenario = scenarios.from_premise(game.id, plan.premise)
    elif isinstance(plan.scenario, Scenario):
        scenario = plan.scenario
    else:
        scenario = scenarios.load(game.id, plan.scenario or game.default_scenario)
    if plan.hero_from is None:
        return scenario
    if not game.gm_seat:
        raise UsageError(f"{game.title} has no heroes. A hero returns in a game with a GM.")
    hero = returning_hero(plan.hero_from)
    others = tuple(
        who for who in scenario.characters if who.name.casefold() != hero.name.casefold()
    )
    title = shorten(f"{hero.name} Returns: {scenario.title}", 80)
    return scenario.model_copy(update={"characters": (hero, *others), "title": title})


def _with_card(
    scenario: Scenario, plan: Plan, card: tuple[str, bytes], models: Mapping[str, Model]
) -> tuple[Scenario, list[str]]:
    # About a fifth of the context, at four characters a token.
    room = min((min(model.context() * 4 // 5, 12_000) for model in models.values()), default=12_000)
    scenario, cast_id, notices = scenarios.cast_card(
        scenario, scenarios.read_card(card[1], card[0]), user_name=None, room=room
    )
    if find_game(scenario.game).gm_seat:
        # Ready heroes go to the seats in order, and the card is the first companion.
        cast = [who for who in scenario.characters if who.id != cast_id]
        cast.insert(
            max(plan.people - plan.human_gm, 1),
            *(who for who in scenario.characters if who.id == cast_id),
        )
        scenario = scenario.model_copy(update={"characters": tuple(cast)})
    return scenario, notices
