"""One open story, and what it waits for: an answer, consent, or a way past a failure.

Only the story's own thread touches it.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from duet.core.ask import Ask
from duet.core.errors import Cancelled
from duet.core.game import Over
from duet.export.book import Tale, tale_of
from duet.llm.types import Model, ModelError
from duet.session import polish
from duet.session.checkup import Unsuited
from duet.session.consent import Consent, Unagreed
from duet.session.faults import in_words
from duet.session.models import ModelOptions, download
from duet.session.opening import Opening
from duet.ui.web.page_view import PageView

Job = Callable[[], object]


@dataclass(frozen=True, slots=True)
class Halt:
    """Play waits here until the player says how to go on."""

    head: int
    failure: str
    """Empty if the player stopped it."""
    again: Job | None = None
    revision: int = 0
    """`again` is offered only while the story is as it was then."""
    offer: Unsuited | None = None


class Sitting:
    def __init__(self, opening: Opening, consent: Consent) -> None:
        self.view = PageView()
        self.session = self.view.session = opening.start(self.view, consent)
        self._wants_a_model = False
        """A finished story asks for no consent until then."""
        self._halt: Halt | None = None
        self._retold: tuple[Tale, Tale] | None = None
        """The story as it was when it was retold, and the retelling."""
        self._asked: tuple[int, Ask] | None = None
        self.view.show_notices(self.session.notices)

    def attempt(self, job: Job) -> None:
        """If a model fails or is stopped, the page offers to do just this again."""
        try:
            job()
        except (Cancelled, ModelError) as error:
            self._halt_at(error, job)
        except Unagreed:
            self._wants_a_model = True
            raise

    def try_again(self) -> None:
        halt, self._halt = self._halt, None
        if halt and halt.again:
            self.attempt(halt.again)

    def take_over(self) -> None:
        if not self.session.story.finished:
            self._asked = self.session.head, self._question() or self.session.take_over()
        self._halt = None

    def agree(self) -> None:
        self.session.consent.agree(self.unagreed())

    def unagreed(self) -> list[str]:
        return [notice.text for notice in self.session.unagreed()]

    def use_models(self, models: Mapping[str, Model]) -> None:
        self.session.use_models(models)
        self._halt = self._asked = None

    def take_the_offer(self, options: ModelOptions) -> None:
        if self._halt and self._halt.offer:
            self.use_models(options.taking_the_offer(self.session.models, self._halt.offer))

    def retell_as_a_book(self) -> None:
        played = tale_of(self.session.story, "story")
        self._retold = played, polish.retell_in_play(self.session)
        if self.retold():
            self.view.notice("The retelling is ready, under Download.")

    def retold(self) -> Tale | None:
        """None once the story's words have changed, as it may hold some that were withdrawn."""
        if self._retold and self._retold[1].retold_by:
            now, (then, retold) = tale_of(self.session.story, "story"), self._retold
            return retold if replace(now, changed=then.changed) == then else None
        return None

    def read_ahead(self, draft: str) -> None:
        if self._question():
            self.session.idle(draft)

    def play_on(self) -> None:
        session, halt = self.session, self._halt
        changed = halt and halt.again and halt.revision != session.story.revision
        if halt and (halt.head != session.head or changed):
            self._halt = None
        try:
            self.view.catch_up()
            if not (self._halt or session.story.finished or self.unagreed() or self._question()):
                with session.working():
                    download(session.models.values(), self.view, session.cancel)
                need = session.advance()
                self._asked = None if isinstance(need, Over) else (session.head, need)
        except Exception as error:
            self._halt_at(error)
        self.view.catch_up()

    def show(self, ticket: str) -> None:
        session, ask = self.session, self._question()
        if self._halt:
            writable = isinstance(session.story.head.need, Ask)
            back = "Back to the question" if ask else "Write it myself" if writable else ""
            back = "Leave it as it is" if session.story.finished else back
            self.view.offer("halted", ticket, self._halt.failure, back, self._halt.offer)
        elif session.story.finished and not (self._wants_a_model and self.unagreed()):
            self.view.offer("finished", ticket, session)
        elif notices := self.unagreed():
            self.view.offer("consent", ticket, notices)
        elif ask:
            self.view.ask(ask, ticket)
            session.idle()

    def _question(self) -> Ask | None:
        return self._asked[1] if self._asked and self._asked[0] == self.session.head else None

    def _halt_at(self, error: Exception, again: Job | None = None) -> None:
        head, story = self.session.head, self.session.story
        if not isinstance(error, Cancelled):
            offer = error if isinstance(error, Unsuited) else None
            self._halt = Halt(head, in_words(error), again, story.revision, offer)
        elif not (self._question() or story.finished):
            self._halt = Halt(head, "", again, story.revision)
