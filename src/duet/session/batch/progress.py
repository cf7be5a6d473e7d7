"""A batch's progress, in words."""

from duet.core.text import counted, listed
from duet.llm.budget import describe, money
from duet.session.batch.runner import Tally

_BAR = 16


def line(tally: Tally, count: int, seconds: float) -> str:
    """Such as `████░░░░ 5/20 · about 3 min left · $0.02`."""
    filled, spent = _BAR * tally.seen // count, tally.spent
    facts = [f"{'█' * filled}{'░' * (_BAR - filled)} {tally.seen}/{count}"]
    if tally.failed:
        facts.append(f"{tally.failed} failed")
    if tally.played and tally.seen < count:  # Sessions that were only kept say nothing of speed.
        facts.append(f"about {duration(seconds / tally.played * (count - tally.seen))} left")
    if spent.calls:
        tokens = f"{spent.tokens_in + spent.tokens_out:,} tokens"
        facts += (
            counted(spent.calls, "call"),
            money(spent.dollars) if spent.dollars else tokens,
        )
    if tally.status and not spent.calls:  # Such as a download, which needs the whole line.
        return tally.status
    return " · ".join(filter(None, (*facts, tally.status)))


def summary(tally: Tally, count: int, seconds: float) -> str:
    others = {
        "already there": tally.kept,
        "failed": tally.failed,
        "left to do": count - tally.seen,
    }
    counts = [f"{counted(tally.played, 'session')} written"]
    counts += (f"{number} {what}" for what, number in others.items() if number)
    return f"{listed(counts)}, in {duration(seconds)}: {describe(tally.spent)}."


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 90 * 60 else f"{seconds / 3600:.1f} h"
