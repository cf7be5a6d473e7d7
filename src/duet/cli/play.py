"""`duet play`, `resume` and `sequel`."""

from typing import Annotated

import typer

from duet.cli import options


def play(
    game: options.GameArgument = None,
    seed: options.SeedOption = None,
    turns: options.TurnsOption = None,
    option: options.GameOptions = None,
    scenario: options.ScenarioOption = None,
    premise: options.PremiseOption = None,
    card: options.CardOption = None,
    card_scenario: options.CardScenarioOption = None,
    greeting: options.GreetingOption = 1,
    lore: options.LoreOption = None,
    own: options.OwnOption = None,
    hero: Annotated[
        str | None,
        typer.Option(metavar="STORY", help="Play the hero of an earlier story again (with a GM)."),
    ] = None,
    language: options.LanguageOption = None,
    people: Annotated[
        int, typer.Option(metavar="N", min=1, help="How many people share the keyboard.")
    ] = 1,
    companions: options.CompanionsOption = 0,
    gm: Annotated[bool, typer.Option("--gm", help="One of the people is the GM.")] = False,
    real_dice: Annotated[
        bool, typer.Option("--real-dice", help="Roll your own dice, and type what came up.")
    ] = False,
    model: options.ModelOption = None,
    seat_model: options.SeatModels = None,
    base_url: options.BaseUrlOption = None,
    context: options.ContextOption = None,
    budget: options.BudgetOption = None,
    debug: options.DebugOption = False,
) -> None:
    """Play a new story."""
    from duet.scenarios import card_file
    from duet.scenarios.own import find_or_read
    from duet.session.models import ModelOptions
    from duet.session.plan import Plan, parse_options
    from duet.story import library
    from duet.story.story import Story
    from duet.ui.terminal import launch

    plan = Plan(
        game=game,
        seed=seed,
        turns=turns,
        options=parse_options(option),
        scenario=scenario,
        premise=premise or "",
        cards=[card_file(path) for path in card or ()],
        card_scenario=card_scenario,
        greeting=greeting,
        lorebooks=[card_file(path) for path in lore or ()],
        own=find_or_read(own) if own else None,
        hero_from=Story.read(library.find(hero)) if hero else None,
        language=language,
        people=people,
        companions=companions,
        human_gm=gm,
        typed_dice=real_dice,
    )
    launch.begin(plan, ModelOptions(model, base_url, context, budget, debug, seat_model))


def resume(
    story: options.StoryArgument = None,
    model: options.ModelOption = None,
    seat_model: options.SeatModels = None,
    base_url: options.BaseUrlOption = None,
    context: options.ContextOption = None,
    budget: options.BudgetOption = None,
    debug: options.DebugOption = False,
) -> None:
    """Go on with a story."""
    from duet.session.models import ModelOptions
    from duet.story import library
    from duet.ui.terminal import launch

    flags = ModelOptions(model, base_url, context, budget, debug, seat_model)
    launch.resume(library.find(story), flags)


def sequel(
    story: Annotated[
        str | None,
        typer.Argument(metavar="STORY", help="A finished story. Left out, the latest of those."),
    ] = None,
    premise: options.PremiseOption = None,
    scenario: options.ScenarioOption = None,
    seed: options.SeedOption = None,
    turns: options.TurnsOption = None,
    model: options.ModelOption = None,
    seat_model: options.SeatModels = None,
    base_url: options.BaseUrlOption = None,
    context: options.ContextOption = None,
    budget: options.BudgetOption = None,
    debug: options.DebugOption = False,
) -> None:
    """Begin a new story that follows a finished one."""
    from dataclasses import replace

    from duet.session.models import ModelOptions
    from duet.session.plan import sequel_to
    from duet.story import library
    from duet.story.story import Story
    from duet.ui.terminal import launch

    plan = sequel_to(Story.read(library.find(story) if story else library.latest_finished()))
    plan = replace(plan, premise=premise or "", scenario=scenario, seed=seed, turns=turns)
    launch.begin(plan, ModelOptions(model, base_url, context, budget, debug, seat_model))
