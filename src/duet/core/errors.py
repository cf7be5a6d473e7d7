"""Errors that a player may meet. Each message names the cause and the next step."""


class DuetError(Exception):
    """Shown without a traceback; a command exits 1.

    The message is for any screen, so it names no flag, command or variable to set. `how` does
    that, and only a terminal shows it.
    """

    def __init__(self, message: str = "", *, how: str = "") -> None:
        super().__init__(message)
        self.how = how
        if how:
            self.add_note(how)  # So that a traceback has it too.


class UsageError(DuetError):
    """A command was given wrongly; it exits 2."""


class IllegalAnswer(DuetError):
    """An answer that the rules refuse. Nothing has changed."""


class Cancelled(Exception):
    """The player stopped the work in hand."""
