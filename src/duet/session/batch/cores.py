"""Sessions without a model, each in a process of a pool."""

from concurrent.futures import ProcessPoolExecutor
from threading import Event

from duet.core.errors import DuetError
from duet.llm.builtin import machine
from duet.partner.perform import Partner
from duet.partner.plan import Table
from duet.session import processes
from duet.session.batch import self_play
from duet.session.batch.self_play import Batch, Written
from duet.story.records import Header

WORTH_IT = 100
"""A smaller batch is done before new processes would have paid for their start."""
_MOST = 8
_shared: list[tuple[Batch, Header]] = []


def available() -> int:
    return min(machine.cores(), _MOST)


def pool(batch: Batch, first: Header) -> ProcessPoolExecutor:
    return processes.pool(batch.jobs, _begin, batch, first)


def _begin(batch: Batch, first: Header) -> None:
    _shared.append((batch, first))


def run(seed: int, turns: int | None) -> Written:
    """An error is raised as a plain one: its own class may not survive being pickled."""
    batch, first = _shared[0]
    header = first.model_copy(update={"seed": seed, "turns": turns})
    try:
        return self_play.run(batch, header, lambda story: Partner(Table(story), {}), Event())
    except DuetError as error:
        raise DuetError(str(error)) from None
