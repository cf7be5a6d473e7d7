"""Beginning a story, or taking one up again."""

import secrets
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

from duet.core.errors import DuetError
from duet.games.registry import GAMES
from duet.home import settings
from duet.session.models import ModelOptions, Models, check_seats
from duet.session.plan import Plan, make_header
from duet.session.session import Session, View
from duet.story import library
from duet.story.records import EVERY_SEAT, Header, ModelName
from duet.story.story import Story

Chosen = Mapping[str, ModelName] | None
"""The models that a player has chosen in this run, if they have. They outrank the flags."""


class Opening(ExitStack):
    """A story that is ready to play. Use it in `with`: all is closed unless it is started.

    `begin` or `resume` meets every mistake. Nothing is downloaded or written before `start`.
    """

    models: Models
    finished = False
    """The story is opened to be read, so nothing need be agreed to yet."""
    doubts: Sequence[str] = ()
    """What the player may not have meant."""
    _story: Callable[[], Story]
    _notices: Sequence[str] = ()
    _unavailable = ""

    def begin(
        self, plan: Plan, options: ModelOptions, typed_model: str = "", chosen: Chosen = None
    ) -> None:
        self._take(for_a_new_story(options, typed_model, chosen))
        header, self._notices = make_header(plan, self.models)
        header = header.model_copy(update={"id": secrets.token_hex(8)})
        if plan.cards and not (self.models and _seats_a_partner(header)):
            why = "people have every seat" if self.models else "no model is playing"
            self.doubts = [f"Your partner will not play the card's character, since {why}."]
        self._story = lambda: self.enter_context(
            Story.create(library.new_path(header.title), header)
        )

    def resume(
        self, log: Path, options: ModelOptions, typed_model: str = "", chosen: Chosen = None
    ) -> None:
        story = self.enter_context(Story.open(log))
        self._story, self.finished = lambda: story, story.finished
        try:
            if typed_model.strip():
                trusted = list((chosen or {}).values())
                model = options.named(typed_model, story.notes.latest_models(), None, trusted)
                self._take({EVERY_SEAT: model} if model else {})
            else:
                kept = story.notes.models
                self._take(options.choose(kept) if chosen is None else options.again(chosen))
            check_seats(self.models, story.header.seats)
        except DuetError as error:
            if typed_model.strip() or not story.finished:
                raise
            self.models, self._unavailable = {}, str(error)

    def start(self, view: View, brisk: bool = True) -> Session:
        saved, story = settings.load(), self._story()
        story.notes.length = story.notes.length or saved.length
        session = Session(
            story,
            self.models,
            view,
            saved.keep_out,
            self._notices,
            brisk and not saved.ask_everything,
            saved.prepared_replies,
            self._unavailable,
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


def for_a_new_story(options: ModelOptions, typed: str = "", chosen: Chosen = None) -> Models:
    if not typed.strip():
        return options.choose() if chosen is None else options.again(chosen)
    known = list((chosen or {}).values())
    model = options.named(typed, known, None, known)
    return {EVERY_SEAT: model} if model else {}


def _seats_a_partner(header: Header) -> bool:
    return any(header.seats.get(seat) == "partner" for seat in GAMES[header.game].player_seats)
