"""The loop of questions and answers, and what happens when something fails."""

from duet.core.ask import Ask, Choice, Pick
from duet.core.errors import Cancelled, DuetError, IllegalAnswer, UsageError
from duet.core.game import Over
from duet.export import NotOurs
from duet.llm.types import ModelError, OverBudget
from duet.session import onward, polish, speaking
from duet.session.faults import in_a_terminal
from duet.session.plan import Plan
from duet.ui.terminal import boards, commands, steer_commands
from duet.ui.terminal.interrupts import Leave
from duet.ui.terminal.questions import Questions
from duet.ui.terminal.terminal import Terminal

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
_LEAVE = Choice("leave", "leave", aliases=("q", "quit"))
_WHAT_NEXT = "You can still /retell, /edit, /undo or /export. Or play on:"
_YOURS_AGAIN = "Enter tries again. Or write it yourself, switch with /model, or /quit."


class _Moved(Exception):
    """A command has changed which question is next."""


class PlayLoop:
    def __init__(self, terminal: Terminal) -> None:
        self._terminal, self._session, self._output = terminal, terminal.session, terminal.output
        self._questions = Questions(terminal, commands.menu(), self._command)
        terminal.put = self._questions.put

    def play(self) -> Plan | None:
        """Until the story is over. Returns the next one, if the player has chosen one.

        Raises Leave, or an error that nobody is there to mend.
        """
        while True:
            try:
                need = self._advance()
                if isinstance(need, Over):
                    return self._the_end()
                self._answer(need)
            except _Moved:
                self._questions.forget_board()

    def _advance(self) -> Ask | Over:
        while not self._terminal.interrupts.leaving:
            try:
                return self._session.advance()
            except (DuetError, Cancelled) as error:
                self._report(error)
            if not isinstance(self._session.story.head.need, Ask):
                self._questions.wait("The dice stay as they fell.", "try again")
                continue
            wanted = self._questions.choose(_AFTER_A_FAILURE)
            if wanted == "write":
                return self._session.take_over()
            if wanted == "leave":
                break
        raise Leave

    def _answer(self, ask: Ask) -> None:
        head = self._session.head
        while head == self._session.head:
            answer = self._questions.put(ask)
            try:
                if (reply := speaking.submit(self._session, head, answer)) is not None:
                    steer_commands.show_reply(self._terminal, reply)
            except (DuetError, Cancelled) as error:
                self._report(error)
                if isinstance(error, ModelError):
                    self._output.say(_YOURS_AGAIN, "dim")
                self._terminal.draft = answer.get("text", "")

    def _the_end(self) -> Plan | None:
        self._terminal.view.settle()
        self._output.gap()
        boards.heading(self._output, "The end", line="═")
        if not self._output.at_terminal:
            return None
        if cost := polish.offer(self._session):
            self._output.say(f"/export retold makes it a book in one voice. {cost}")
        offers = onward.offers(self._session.story, self._session.models.values())
        choices = (*(Choice(each.id, each.title, each.line) for each in offers), _LEAVE)
        chosen = self._questions.choose(Pick("next", _WHAT_NEXT, choices, _LEAVE.id, numbered=True))
        return next((each.plan for each in offers if each.id == chosen), None)

    def _command(self, line: str) -> None:
        session = self._session
        before = (session.head, session.partner)
        try:
            commands.run(self._terminal, line)
        except (DuetError, Cancelled) as error:
            self._report(error)
        self._terminal.view.settle()
        if before != (session.head, session.partner):
            raise _Moved

    def _report(self, error: DuetError | Cancelled) -> None:
        """Returns if play can go on."""
        self._terminal.view.settle()
        if isinstance(error, Cancelled):
            if self._terminal.interrupts.leaving or not self._output.at_terminal:
                raise Leave
            self._output.say("Stopped. Ctrl-C again saves and leaves.", "yellow")
        elif isinstance(error, IllegalAnswer | UsageError | NotOurs):
            self._output.say(in_a_terminal(error), "yellow")
        elif isinstance(error, OverBudget) or not self._output.at_terminal:
            raise error
        else:
            self._output.gap()
            self._output.say(in_a_terminal(error), "red")
