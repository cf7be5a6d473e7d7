"""`duet play`, `duet resume`, and `duet` alone."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from duet.cli import options, story_options
from duet.cli.library import StoryArgument
from duet.core.errors import UsageError
from duet.core.text import listed

if TYPE_CHECKING:
    from duet.llm.budget import Budget
    from duet.llm.types import Model
    from duet.session.plan import Plan
    from duet.session.session import Session
    from duet.story.records import ModelName
    from duet.story.story import Story
    from duet.ui.terminal.terminal import Terminal


def play(
    game: Annotated[
        str | None, typer.Argument(metavar="GAME", help="still-moment (the default) or one-page.")
    ] = None,
    seed: story_options.SeedOption = None,
    turns: story_options.TurnsOption = None,
    option: story_options.GameOptions = None,
    scenario: story_options.ScenarioOption = None,
    premise: story_options.PremiseOption = None,
    card: story_options.CardOption = None,
    hero: Annotated[
        str | None,
        typer.Option(metavar="STORY", help="Play the hero of an earlier story again (one-page)."),
    ] = None,
    language: story_options.LanguageOption = None,
    people: Annotated[
        int, typer.Option(metavar="N", min=1, help="How many people share the keyboard.")
    ] = 1,
    companions: story_options.CompanionsOption = 0,
    gm: Annotated[
        bool, typer.Option("--gm", help="One of the people is the GM (one-page).")
    ] = False,
    real_dice: Annotated[
        bool, typer.Option("--real-dice", help="Roll your own dice, and type what came up.")
    ] = False,
    model: options.ModelOption = None,
    seat_model: story_options.SeatModels = None,
    base_url: options.BaseUrlOption = None,
    context: options.ContextOption = None,
    budget: options.BudgetOption = None,
    debug: options.DebugOption = False,
) -> None:
    """Play a new story."""
    from duet.session.plan import Plan, parse_options
    from duet.story import library
    from duet.story.story import Story
    from duet.ui.terminal.launch import attended

    plan = Plan(
        game=game,
        seed=seed,
        turns=turns,
        options=parse_options(option),
        scenario=scenario,
        premise=premise or "",
        card=story_options.card_file(card) if card else None,
        hero_from=Story.read(library.find(hero)) if hero else None,
        language=story_options.chosen_language(language),
        people=people,
        companions=companions,
        human_gm=gm,
        typed_dice=real_dice,
    )
    flags = ModelFlags(model, base_url, context, budget, debug, seat_model)
    terminal = flags.terminal()
    with attended(terminal):
        _begin(terminal, flags, plan)


def resume(
    story: StoryArgument = None,
    model: options.ModelOption = None,
    seat_model: story_options.SeatModels = None,
    base_url: options.BaseUrlOption = None,
    context: options.ContextOption = None,
    budget: options.BudgetOption = None,
    debug: options.DebugOption = False,
) -> None:
    """Go on with a story."""
    from duet.story import library
    from duet.ui.terminal.launch import attended

    flags = ModelFlags(model, base_url, context, budget, debug, seat_model)
    terminal = flags.terminal()
    with attended(terminal):
        _go_on(terminal, flags, library.find(story))


def front_door() -> None:
    """Offer the latest unfinished story, or start one."""
    from duet.session.plan import Plan
    from duet.ui.terminal.launch import attended, offer_latest

    flags = ModelFlags()
    terminal = flags.terminal()
    with attended(terminal):
        if entry := offer_latest(terminal):
            _go_on(terminal, flags, entry.log)
        else:
            _begin(terminal, flags, Plan(language=story_options.chosen_language(None)))


@dataclass
class ModelFlags:
    model: str | None = None
    base_url: str | None = None
    context: int | None = None
    dollars: float | None = None
    debug: bool = False
    seat_models: list[str] | None = None
    budget: "Budget | None" = field(init=False)
    """One for the whole run, however often the model is switched."""

    def __post_init__(self) -> None:
        from duet.llm.budget import chosen_budget

        self.budget = chosen_budget(self.dollars)

    def terminal(self) -> "Terminal":
        from duet.ui.terminal.output import Output
        from duet.ui.terminal.terminal import Terminal

        return Terminal(Output(self.debug), self._switch)

    def models(self, kept: "dict[str, ModelName] | None" = None) -> "dict[str, Model]":
        return story_options.choose_models(
            self.model, self.base_url, self.context, self.budget, self.debug, self.seat_models, kept
        )

    def _switch(self, spec: str, url: str | None, session: "Session") -> "Model | None":
        """A bare name stays on the server that the story is using."""
        from duet.llm.choose import choose_model

        now = session.partner.conversation()
        kept = (now.model.name, now.model.base_url) if now else None

        def at(url: str | None) -> "Model | None":
            budget, debug = self.budget, self.debug
            return choose_model(spec, url, self.context, budget=budget, debug=debug, kept=kept)

        try:
            return at(url)
        except UsageError:
            if url or not self.base_url or spec.partition("/")[0] == "local":
                raise
            return at(self.base_url)


def _begin(terminal: "Terminal", flags: ModelFlags, plan: "Plan") -> None:
    from duet.home import settings
    from duet.session.plan import make_header
    from duet.story import library
    from duet.story.story import Story
    from duet.ui.terminal.launch import visit

    models = flags.models()
    _check_prompts(models)
    # Made first, so that a mistake in the command is met before any download.
    header, notices = make_header(plan, models)

    def create() -> "tuple[Story, list[str]]":
        return Story.create(library.new_path(header.title), header), notices

    visit(terminal, models, create, settings.load().keep_out)


def _go_on(terminal: "Terminal", flags: ModelFlags, log: Path) -> None:
    from duet.home import settings
    from duet.story.story import Story
    from duet.ui.terminal.launch import visit

    with Story.open(log) as story:
        models = flags.models(story.notes.models)
        if unknown := models.keys() - {*story.header.seats, "*"}:
            raise UsageError(
                f"There is no seat {listed(unknown)}. The seats are {listed(story.header.seats)}."
            )
        _check_prompts(models)
        visit(terminal, models, lambda: (story, ()), settings.load().keep_out)


def _check_prompts(models: "dict[str, Model]") -> None:
    if models:
        from duet.partner.preview import check_templates

        check_templates()
