"""Everything that one sitting at the terminal has to hand."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from duet.core.errors import Cancelled
from duet.llm.types import Model
from duet.ui.table import Table
from duet.ui.terminal.interrupts import Interrupts
from duet.ui.terminal.keyboard import Keyboard
from duet.ui.terminal.paper import Paper
from duet.ui.terminal.screen import Screen

ModelChooser = Callable[[str, str | None, Table], Model | None]
"""From a model's name, and perhaps a server's address, to the model. None is `none`."""


@dataclass
class Desk:
    paper: Paper
    choose_model: ModelChooser
    interrupts: Interrupts = field(default_factory=Interrupts)
    new_title: str = ""
    """The story's files take it when they are closed."""

    def __post_init__(self) -> None:
        self.keyboard = Keyboard(self.paper, self.interrupts)
        self.screen = Screen(self.paper)
        self.paper.on_close = self.interrupts.leave

    @property
    def table(self) -> Table:
        return self.screen.table

    def agree_to(self, models: Iterable[Model]) -> bool:
        """Ask before a download or a cost. With nobody to ask, say so when it comes."""
        for model in dict.fromkeys(models):
            spending, download = model.spend_notice(), model.download_notice()
            if not self.paper.at_terminal:
                self.screen.before_a_call += filter(None, (spending, download))
                continue
            if spending and not self._agreed(spending, "Play with it?", "yes, use my key"):
                return False
            if download:
                if not self._agreed(download, "Download it now?", "yes, download it"):
                    return False
                try:
                    model.prepare(self.screen, self.interrupts.cancel)
                except Cancelled:
                    self.paper.say("The download was stopped.", "yellow")
                    raise
                finally:
                    self.screen.settle()
        return True

    def _agreed(self, notice: str, question: str, yes: str) -> bool:
        self.paper.gap()
        self.paper.say(notice)
        return self.keyboard.confirm(question, yes)
