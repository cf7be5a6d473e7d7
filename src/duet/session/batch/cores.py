"""Sessions without a model, each in a process of a pool."""

from threading import Event

from duet.core.errors import DuetError
from duet.llm.builtin import machine
from duet.partner.perform import Partner
from duet.partner.plan import Table
from duet.session import processes
from duet.session.batch import self_play
from duet.session.batch.self_play import Written

WORTH_IT = 100
"""A smaller batch is done before new processes would have paid for their start."""
_MOST = 8


def available() -> int:
    return min(machine.cores(), _MOST)


def run(seed: int, turns: int | None) -> Written:
    """An error is raised as a plain one: its own class may not survive being pickled."""
    batch, first = processes.shared
    header = first.model_copy(update={"seed": seed, "turns": turns})
    try:
        return self_play.run(batch, header, lambda story: Partner(Table(story), {}), Event())
    except DuetError as error:
        raise DuetError(str(error)) from None
