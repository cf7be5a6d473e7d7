"""Errors as a player hears of them: never as a traceback, unless they ask."""

import os
import traceback

from duet.core.errors import DuetError


class CannotShow(DuetError):
    def __init__(self, error: OSError) -> None:
        super().__init__(
            f"Duet could not write to standard output: {error.strerror or error}. "
            "Free some space or send it elsewhere, then try again."
        )


def in_words(error: Exception) -> str:
    """Any error, for a player at any screen."""
    if isinstance(error, DuetError):
        return str(error)
    if os.environ.get("DUET_TRACEBACK"):
        traceback.print_exception(error)
    if isinstance(error, OSError):
        where = f" ({error.filename})" if error.filename else ""
        return f"Duet had to stop: {error.strerror or error}{where}. Fix that and retry."
    return (
        f"Duet met a fault of its own ({type(error).__name__}). Every finished step is saved, "
        "so open the story again to go on."
    )


def in_a_terminal(error: Exception) -> str:
    """The same, and then what to type."""
    if not isinstance(error, DuetError | OSError):
        return f"{in_words(error)} To report it, run the command again with DUET_TRACEBACK=1."
    how = getattr(error, "how", "") or getattr(error.__cause__, "how", "")
    return f"{in_words(error)} {how}".rstrip()
