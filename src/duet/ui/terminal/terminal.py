"""Everything that one sitting at the terminal has to hand."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from duet.core.errors import Cancelled
from duet.llm.types import Model
from duet.session.session import Session
from duet.ui.terminal.interrupts import Interrupts
from duet.ui.terminal.keyboard import Keyboard
from duet.ui.terminal.output import Output
from duet.ui.terminal.story_view import StoryView

ModelChooser = Callable[[str, str | None, Session], Model | None]
"""From a model's name, and perhaps a server's address, to the model. None is `none`."""


@dataclass
class Terminal:
    output: Output
    choose_model: ModelChooser
    interrupts: Interrupts = field(default_factory=Interrupts)
    new_title: str = ""
    """The story's files take it when they are closed."""

    def __post_init__(self) -> None:
        self.keyboard = Keyboard(self.output, self.interrupts)
        self.view = StoryView(self.output)
        self.output.on_close = self.interrupts.leave

    @property
    def session(self) -> Session:
        return self.view.session

    def agree_to(self, models: Iterable[Model]) -> bool:
        """Ask before a download or a cost. With nobody to ask, say so when it comes."""
        for model in dict.fromkeys(models):
            spending, download = model.spend_notice(), model.download_notice()
            if not self.output.at_terminal:
                self.view.before_a_call += filter(None, (spending, download))
                continue
            if spending and not self._agreed(spending, "Play with it?", "yes, use my key"):
                return False
            if download:
                if not self._agreed(download, "Download it now?", "yes, download it"):
                    return False
                try:
                    model.prepare(self.view, self.interrupts.cancel)
                except Cancelled:
                    self.output.say("The download was stopped.", "yellow")
                    raise
                finally:
                    self.view.settle()
        return True

    def _agreed(self, notice: str, question: str, yes: str) -> bool:
        self.output.gap()
        self.output.say(notice)
        return self.keyboard.confirm(question, yes)
