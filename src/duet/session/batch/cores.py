"""Sessions without a model wait for nothing, so only more cores make them quicker."""

import gc
import multiprocessing
import os
import signal
from concurrent.futures import ProcessPoolExecutor
from threading import Event, Thread

from duet.core.errors import DuetError
from duet.partner.partner import Partner
from duet.session.batch import self_play
from duet.story.records import Header

WORTH_IT = 100
"""A smaller batch is done before new processes would have paid for their start."""
_MOST = 8
_OBJECTS_BETWEEN_COLLECTIONS = 20_000


def available() -> int:
    return min(os.cpu_count() or 1, _MOST)


def pool(jobs: int) -> ProcessPoolExecutor:
    return ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _begin)


def run(batch: self_play.Batch, header: Header) -> self_play.Written:
    """An error is raised as a plain one: its own class may not survive being pickled."""
    try:
        return self_play.run(batch, header, lambda story: Partner(story, {}), Event())
    except DuetError as error:
        raise DuetError(str(error)) from None


def _begin() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to deal with.
    # A session keeps all that it makes until it ends, so searching that for garbage is wasted.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
