"""What this computer has to offer a model. None stands for not known."""

import contextlib
import ctypes
import math
import os
import platform
import re
import sys
from pathlib import Path


def cores() -> int:
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    # A container sees all of its host's cores, and crawls if it runs a thread on each.
    quota = re.match(r"(\d+) (\d+)", _system_file("/sys/fs/cgroup/cpu.max"))
    return min(count or 1, math.ceil(int(quota[1]) / int(quota[2]))) if quota else count or 1


def is_quick() -> bool:
    return cores() >= 8 or (sys.platform == "darwin" and platform.machine() == "arm64")


def total_memory() -> int | None:
    if sys.platform == "win32":
        kilobytes = ctypes.c_ulonglong()
        ctypes.windll.kernel32.GetPhysicallyInstalledSystemMemory(ctypes.byref(kilobytes))
        return kilobytes.value * 1024 or None
    with contextlib.suppress(ValueError, OSError):
        total = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
        limit = _system_file("/sys/fs/cgroup/memory.max").strip()
        return min(total, int(limit)) if limit.isdigit() else total
    return None


def free_memory() -> int | None:
    """Only Linux says what is free. Other systems make room by compressing and swapping."""
    total = total_memory()
    free = re.findall(r"(?:MemAvailable|SwapFree): +(\d+) kB", _system_file("/proc/meminfo"))
    return min(total, sum(map(int, free)) * 1024) if total and free else total


def _system_file(path: str) -> str:
    try:
        return Path(path).read_text(encoding="utf-8")
    except OSError:
        return ""
