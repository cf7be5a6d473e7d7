"""What calls cost, and the limit on it."""

from dataclasses import dataclass
from threading import Condition, Event

from duet.core.errors import Cancelled, UsageError
from duet.core.text import counted
from duet.home import settings
from duet.llm.types import OverBudget, Usage

_SURCHARGE = 1.25


@dataclass(frozen=True, slots=True)
class Price:
    """Dollars for a million tokens."""

    read: float
    written: float
    cached: float | None = None
    """For those read from the server's cache. Where it is not known, they count in full."""
    stored: float | None = None
    """For those put into that cache. Where it is not known, they count at the usual surcharge."""

    def of(self, tokens_in: int, tokens_out: int, cached: int = 0, stored: int = 0) -> float:
        """`cached` and `stored` are parts of `tokens_in`."""
        to_read = self.read if self.cached is None else self.cached
        to_store = max(self.read, self.stored or self.read * _SURCHARGE)
        read = max(tokens_in - cached - stored, 0) * self.read + cached * to_read
        return (read + stored * to_store + tokens_out * self.written) / 1e6


class Budget:
    """One limit for any number of models and threads. A call holds its worst cost while it runs."""

    def __init__(self, dollars: float) -> None:
        try:
            self.dollars = settings.dollars(dollars)
        except ValueError as error:
            raise UsageError(f"A budget is {error}.", how="Check --budget.") from None
        self.spent = 0.0
        self._held: list[float] = []
        self._changed = Condition()

    def hold(self, worst: float, cancel: Event) -> None:
        with self._changed:
            while worst and self.spent + sum(self._held) + worst > self.dollars:
                if self.spent + worst > self.dollars:
                    raise OverBudget(
                        f"The next call could pass the budget of {money(self.dollars)} "
                        f"({money(self.spent)} is spent). To go on, set a larger budget.",
                        how="--budget does that for one run.",
                    )
                if cancel.is_set():
                    raise Cancelled
                self._changed.wait(0.05)  # The calls in flight may cost less than they hold.
            self._held.append(worst)

    def settle(self, worst: float, cost: float) -> None:
        with self._changed:
            self._held.remove(worst)
            self.spent += cost
            self._changed.notify_all()


def chosen_budget(flag: float | None) -> Budget | None:
    """The budget from `--budget`, or else from the settings."""
    dollars = settings.load().budget if flag is None else flag
    return None if dollars is None else Budget(dollars)


def money(dollars: float) -> str:
    if 0 < dollars < 0.0001:
        return "under $0.0001"
    return f"${dollars:.4f}" if 0 < dollars < 0.01 else f"${dollars:,.2f}"


def describe(usage: Usage) -> str:
    """Such as `3 model calls, 1,200 tokens in and 310 out, $0.0003`."""
    if not usage.calls:
        return "no model calls"
    calls = counted(usage.calls, "model call")
    if usage.dollars is None:
        cost = "price not known"
    else:
        cost = money(usage.dollars) if usage.dollars else "no charge"
    cached = f" ({usage.tokens_cached:,} from the cache)" if usage.tokens_cached else ""
    return f"{calls}, {usage.tokens_in:,} tokens in{cached} and {usage.tokens_out:,} out, {cost}"
