"""What this computer has to offer a model."""

import math
import os
import platform
import re
import sys
from pathlib import Path


def threads() -> int:
    """How many can run at once. Most processors run two on a core."""
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    # A container sees all of its host's cores, and crawls if it runs a thread on each.
    quota = re.match(r"(\d+) (\d+)", _system_file("/sys/fs/cgroup/cpu.max"))
    return min(count or 1, math.ceil(int(quota[1]) / int(quota[2]))) if quota else count or 1


def cores() -> int:
    import psutil

    # Where the system does not tell, assume twins.
    return min(threads(), psutil.cpu_count(logical=False) or max(1, threads() // 2))


def is_quick() -> bool:
    return cores() >= 8 or (sys.platform == "darwin" and platform.machine() == "arm64")


def total_memory() -> int:
    import psutil

    # psutil tells of the host, even in a container.
    total, limit = psutil.virtual_memory().total, _system_file("/sys/fs/cgroup/memory.max").strip()
    return min(total, int(limit)) if limit.isdigit() else total


def free_memory() -> int:
    import psutil

    if sys.platform != "linux":  # Other systems make room by compressing and by growing their swap.
        return total_memory()
    return min(total_memory(), psutil.virtual_memory().available + psutil.swap_memory().free)


def _system_file(path: str) -> str:
    try:
        return Path(path).read_text(encoding="utf-8")
    except OSError:
        return ""
