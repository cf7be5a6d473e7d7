"""Beginning a story, or taking one up again."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path

from duet.home import settings
from duet.session.models import ModelOptions, Models, check_seats
from duet.session.plan import Plan, make_header
from duet.session.session import Session, View
from duet.story import library
from duet.story.story import Story


class Opening(ExitStack):
    """A story that is ready to play. Use it in `with`: all is closed unless it is started.

    `begin` or `resume` meets every mistake. Nothing is downloaded or written before `start`.
    """

    models: Models
    _story: Callable[[], Story]
    _notices: Sequence[str] = ()

    def begin(self, plan: Plan, options: ModelOptions, typed_model: str = "") -> None:
        self._take(options.choose(typed=typed_model))
        header, self._notices = make_header(plan, self.models)
        self._story = lambda: self.enter_context(
            Story.create(library.new_path(header.title), header)
        )

    def resume(self, log: Path, options: ModelOptions, typed_model: str = "") -> None:
        story = self.enter_context(Story.open(log))
        self._take(options.choose(story.notes.models, typed_model))
        check_seats(self.models, story.header.seats)
        self._story = lambda: story

    def start(self, view: View, brisk: bool = True) -> Session:
        saved = settings.load()
        session = Session(
            self._story(),
            self.models,
            view,
            saved.keep_out,
            self._notices,
            brisk and not saved.ask_everything,
            saved.prepared_replies,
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
