"""The loop of questions and answers, and what happens when something fails."""

from duet.core.ask import Ask, Choice, Pick
from duet.core.errors import Cancelled, DuetError, IllegalAnswer, UsageError
from duet.core.game import Over
from duet.export import NotOurs
from duet.llm.types import ModelError, OverBudget
from duet.ui.terminal import boards, commands
from duet.ui.terminal.desk import Desk
from duet.ui.terminal.interrupts import Leave
from duet.ui.terminal.questions import Questions

_AFTER_A_FAILURE = Pick(
    "next",
    "What now? The dice stay as they fell, and /model switches the model.",
    (
        Choice("again", "Try again", aliases=("t", "r", "retry")),
        Choice("write", "Write it yourself", aliases=("w",)),
        Choice("leave", "Save and leave", aliases=("q", "quit")),
    ),
    "again",
    numbered=True,
)
_YOURS_AGAIN = "Enter tries again. Or write it yourself, switch with /model, or /quit."


class _Moved(Exception):
    """A command has changed which question is next."""


class Sitting:
    def __init__(self, desk: Desk) -> None:
        self._desk, self._table, self._paper = desk, desk.table, desk.paper
        self._questions = Questions(desk.screen, desk.keyboard, commands.menu(), self._command)

    def play(self) -> None:
        """Until the story is over. Raises Leave, or an error that nobody is there to mend."""
        while True:
            try:
                need = self._advance()
                if isinstance(need, Over):
                    self._the_end()
                    return
                self._answer(need)
            except _Moved:
                self._questions.forget_board()

    def _advance(self) -> Ask | Over:
        while not self._desk.interrupts.leaving:
            try:
                return self._table.advance()
            except (DuetError, Cancelled) as error:
                self._report(error)
            if not isinstance(self._table.story.head.need, Ask):
                self._questions.wait("The dice stay as they fell.", "try again")
                continue
            wanted = self._questions.choose(_AFTER_A_FAILURE)
            if wanted == "write":
                return self._table.take_over()
            if wanted == "leave":
                break
        raise Leave

    def _answer(self, ask: Ask) -> None:
        head = self._table.head
        while head == self._table.head:
            answer = self._questions.put(ask)
            try:
                self._table.submit(head, answer)
            except (DuetError, Cancelled) as error:
                self._report(error)
                if isinstance(error, ModelError):
                    self._paper.say(_YOURS_AGAIN, "dim")
                text = answer.get("text", "")
                self._questions.draft = f"/{text}" if text.startswith("/") else text

    def _the_end(self) -> None:
        self._desk.screen.settle()
        self._paper.gap()
        boards.heading(self._paper, "The end", line="═")
        if self._paper.at_terminal:
            self._questions.wait("You can still /retell, /edit, /undo or /export.", "leave")

    def _command(self, line: str) -> None:
        table = self._table
        before = (table.head, table.partner)
        try:
            commands.run(self._desk, line)
        except (DuetError, Cancelled) as error:
            self._report(error)
        self._desk.screen.settle()
        if before != (table.head, table.partner):
            raise _Moved

    def _report(self, error: DuetError | Cancelled) -> None:
        """Returns if play can go on."""
        self._desk.screen.settle()
        if isinstance(error, Cancelled):
            if self._desk.interrupts.leaving or not self._paper.at_terminal:
                raise Leave
            self._paper.say("Stopped. Ctrl-C again saves and leaves.", "yellow")
        elif isinstance(error, IllegalAnswer | UsageError | NotOurs):
            self._paper.say(str(error), "yellow")
        elif isinstance(error, OverBudget) or not self._paper.at_terminal:
            raise error
        else:
            self._paper.gap()
            self._paper.say(str(error), "red")
