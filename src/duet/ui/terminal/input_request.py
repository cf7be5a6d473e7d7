"""What the keyboard is asked to read."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class InputRequest:
    default: str
    """What Enter does."""
    draft: str = ""
    commands: Mapping[str, str] = field(default_factory=dict)
    """What Tab completes, each with a few words on it."""
    on_change: Callable[[str], None] = lambda text: None
    """Hears of the draft once it can be typed, and whenever it changes."""
    reminder: str = ""
    """A question that is not printed again. It is in view until something is typed."""
