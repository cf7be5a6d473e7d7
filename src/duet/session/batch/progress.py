"""A batch's progress, in words."""

from duet.core.text import counted, listed
from duet.llm.budget import describe, money
from duet.session.batch.runner import Totals

_BAR = 16


def line(totals: Totals, count: int, seconds: float) -> str:
    """Such as `████░░░░ 5/20 · about 3 min left · $0.02`."""
    filled, spent = _BAR * totals.seen // count, totals.spent
    facts = [f"{'█' * filled}{'░' * (_BAR - filled)} {totals.seen}/{count}"]
    if totals.failed:
        facts.append(f"{totals.failed} failed")
    if totals.played and totals.seen < count:  # Sessions that were only kept say nothing of speed.
        facts.append(f"about {duration(seconds / totals.played * (count - totals.seen))} left")
    if spent.calls:
        tokens = f"{spent.tokens_in + spent.tokens_out:,} tokens"
        facts += (
            counted(spent.calls, "call"),
            money(spent.dollars) if spent.dollars else tokens,
        )
    if totals.status and not spent.calls:  # Such as a download, which needs the whole line.
        return totals.status
    return " · ".join(filter(None, (*facts, totals.status)))


def summary(totals: Totals, count: int, seconds: float) -> str:
    others = {
        "already there": totals.kept,
        "failed": totals.failed,
        "left to do": count - totals.seen,
    }
    counts = [f"{counted(totals.played, 'session')} written"]
    counts += (f"{number} {what}" for what, number in others.items() if number)
    return f"{listed(counts)}, in {duration(seconds)}: {describe(totals.spent)}."


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 90 * 60 else f"{seconds / 3600:.1f} h"
