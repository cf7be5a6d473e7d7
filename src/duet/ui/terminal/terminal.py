"""The terminal's parts, as every command needs them."""

from collections.abc import Callable, Collection

from duet.core.answer import Filled
from duet.core.ask import Ask
from duet.core.errors import Cancelled
from duet.llm.types import Model
from duet.session.consent import Consent, refuse_spending
from duet.session.models import ModelOptions, download
from duet.session.session import Session
from duet.ui.terminal.interrupts import Interrupts
from duet.ui.terminal.keyboard import Keyboard
from duet.ui.terminal.output import Output
from duet.ui.terminal.story_view import StoryView


class Terminal:
    put: Callable[[Ask], Filled]
    """Asks the player a question. It is set once play begins."""

    def __init__(self, options: ModelOptions) -> None:
        self.options, self.output, self.interrupts = options, Output(options.debug), Interrupts()
        self.keyboard, self.view = Keyboard(self.output, self.interrupts), StoryView(self.output)
        self.output.on_close = self.interrupts.leave
        self.new_title = ""
        """The story's files take it when they are closed."""
        self.draft = ""
        """Words for the next prompt: ones that were not taken, or that undo has given back."""
        self.consent = Consent(self.agree_to)

    @property
    def session(self) -> Session:
        return self.view.session

    def agree_to(self, models: Collection[Model]) -> bool:
        """Ask before a download or a cost. With nobody to ask, a download is only announced."""
        notices = self.consent.pending(models)
        if not self.output.at_terminal:
            refuse_spending(models)
            self.view.before_a_call += (notice.text for notice in notices)
            self.consent.agree(notice.text for notice in notices)
            return True
        for notice in notices:
            self.view.settle()
            self.output.gap()
            self.output.say(notice.text)
            if not self.keyboard.confirm(notice.question, notice.yes):
                return False
            self.consent.agree([notice.text])
        try:
            download(models, self.view, self.interrupts.cancel)
        except Cancelled:
            stopped = "download" if any(m.download_notice() for m in models) else "check"
            self.output.say(f"The {stopped} was stopped.", "yellow")
            raise
        finally:
            self.view.settle()
        return True
