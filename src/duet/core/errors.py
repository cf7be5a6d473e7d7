"""Errors that a player may meet. Each message names the cause and the next step."""


class DuetError(Exception):
    """Shown without a traceback; a command exits 1."""


class UsageError(DuetError):
    """A command was given wrongly; it exits 2."""


class IllegalAnswer(DuetError):
    """An answer that the rules refuse. Nothing has changed."""


class Cancelled(Exception):
    """The player stopped the work in hand."""
