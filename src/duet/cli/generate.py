"""`duet generate`."""

from pathlib import Path
from typing import Annotated

import typer

from duet.cli import options

MOST_JOBS = 256


def generate(
    game: options.GameArgument = None,
    count: Annotated[
        int, typer.Option(metavar="N", min=1, help="Sessions, with seeds from --seed (or 1) up.")
    ] = 1,
    jobs: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=1, max=MOST_JOBS, help="Sessions to play at once, on a server."
        ),
    ] = None,
    out: Annotated[
        Path, typer.Option(metavar="DIR", file_okay=False, help="The folder to write in.")
    ] = Path("transcripts"),
    style: options.StyleOption = "full",
    format: Annotated[
        str, typer.Option(metavar=options.FORMAT_NAMES, help="The transcripts' format.")
    ] = "md",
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
    language: options.LanguageOption = None,
    companions: options.CompanionsOption = 0,
    model: options.ModelOption = None,
    seat_model: options.SeatModels = None,
    base_url: options.BaseUrlOption = None,
    context: options.ContextOption = None,
    budget: options.BudgetOption = None,
    force: options.ForceOption = False,
    debug: options.DebugOption = False,
) -> None:
    """Play whole sessions with no person at the table. Run it again to go on where it stopped."""
    from duet import export
    from duet.cli.batch import run_batch
    from duet.scenarios import card_file
    from duet.scenarios.own import find_or_read
    from duet.session.batch.self_play import Batch
    from duet.session.models import ModelOptions
    from duet.session.plan import Plan, parse_options

    style, format = style.lower(), format.lower()
    export.check(style, format)
    plan = Plan(
        game=game,
        seed=1 if seed is None else seed,
        turns=turns,
        options=parse_options(option),
        scenario=scenario,
        premise=premise or "",
        cards=[card_file(path) for path in card or ()],
        card_scenario=card_scenario,
        greeting=greeting,
        lorebooks=[card_file(path) for path in lore or ()],
        own=find_or_read(own) if own else None,
        language=language,
        people=0,
        companions=companions,
        scripted=style == "teaching",
    )
    models = ModelOptions(model, base_url, context, budget, debug, seat_model).choose()
    try:
        batch = Batch(out.expanduser(), models, style, format, force=force)
        done = run_batch(batch, plan, count, jobs)
    finally:
        for each in models.values():
            each.close()
    if not done:
        raise typer.Exit(1)
