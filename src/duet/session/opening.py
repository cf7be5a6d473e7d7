"""Beginning a story, or taking one up again."""

import secrets
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path

from duet.core.errors import DuetError
from duet.games.registry import GAMES
from duet.home import settings
from duet.session.consent import Consent
from duet.session.models import ModelOptions, Models, check_seats, names_of
from duet.session.plan import Plan, make_header
from duet.session.session import Session, View
from duet.story import library, met, records
from duet.story.records import EVERY_SEAT, Header, ModelName
from duet.story.story import Story

Wanted = str | ModelName
"""A model for one story: as the player typed it, or as they picked it. Empty for the usual one."""


class Opening(ExitStack):
    """A story that is ready to play. Use it in `with`: all is closed unless it is started.

    `begin` or `resume` meets every mistake. Nothing is downloaded or written before `start`.
    """

    models: Models
    finished = False
    """The story is opened to be read, so nothing need be agreed to yet."""
    doubts: Sequence[str] = ()
    """What the player may not have meant."""
    notices: Sequence[str] = ()
    _story: Callable[[], Story]
    _unavailable = ""
    _chosen = False
    """The player chose its models on a screen, so they outrank the flags of a later run."""

    def begin(
        self,
        plan: Plan,
        options: ModelOptions,
        wanted: Wanted = "",
        set_up: bool = False,
        as_chosen: bool = False,
    ) -> None:
        """`set_up` says that a partner has been kept since the flags were given.

        A sequel has the models that the story before would be resumed with.
        """
        self._chosen = set_up or bool(wanted)
        if plan.follows and not wanted:
            notes = plan.follows.notes
            self._chosen = as_chosen and notes.models_chosen
            self._take((options.as_chosen if self._chosen else options.choose)(notes.models))
        else:
            self._take(for_a_new_story(options, wanted, set_up))
        header, self.notices = make_header(plan, self.models)
        if plan.seed is None and not header.scenario.prepare:
            header = met.by_another_road(header)
        header = header.model_copy(update={"id": secrets.token_hex(8)})
        if plan.cards and not (self.models and _seats_a_partner(header)):
            why = "people have every seat" if self.models else "no model is playing"
            self.doubts = [f"Your partner will not play the card's character, since {why}."]
        self._story = lambda: self.enter_context(
            Story.create(library.new_path(header.title), header)
        )

    def resume(
        self, log: Path, options: ModelOptions, wanted: Wanted = "", as_chosen: bool = False
    ) -> None:
        """With `as_chosen`, flags and variables give way to a choice made for this story."""
        story = self.enter_context(Story.open(log))
        self._story, self.finished, self._chosen = lambda: story, story.finished, bool(wanted)
        try:
            if wanted:
                self._take(_one(options, wanted, story.notes.latest_models()))
            elif as_chosen and story.notes.models_chosen:
                self._take(options.as_chosen(story.notes.models))
            else:
                self._take(options.choose(story.notes.models))
            check_seats(self.models, story.header.seats)
        except DuetError as error:
            if wanted or not story.finished:
                raise
            self.models, self._unavailable = {}, str(error)

    def start(self, view: View, consent: Consent, brisk: bool = True) -> Session:
        saved, story = settings.load(), self._story()
        story.notes.length = story.notes.length or saved.length
        if self._chosen:
            story.note(records.Models(models=names_of(self.models), chosen=True))
        session = Session(
            story,
            self.models,
            view,
            saved.keep_out,
            self.notices,
            brisk and not saved.ask_everything,
            saved.prepared_replies,
            self._unavailable,
            consent,
        )
        self.pop_all()
        return session

    def _take(self, models: Models) -> None:
        self.models = models
        for model in models.values():
            self.callback(model.close)
        if models:
            from duet.partner.preview import check_templates

            check_templates()


def for_a_new_story(options: ModelOptions, wanted: Wanted = "", set_up: bool = False) -> Models:
    if wanted:
        return _one(options, wanted, list(names_of(options.as_chosen()).values()) if set_up else [])
    return options.as_chosen() if set_up else options.choose()


def _one(options: ModelOptions, wanted: Wanted, known: Sequence[ModelName]) -> Models:
    model = options.named(wanted, known) if isinstance(wanted, str) else options.exactly(wanted)
    return {EVERY_SEAT: model} if model else {}


def _seats_a_partner(header: Header) -> bool:
    return any(header.seats.get(seat) == "partner" for seat in GAMES[header.game].player_seats)
