"""What this machine, or the container on it, has to offer."""

import ctypes
import math
import os
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil

CGROUP = Path("/sys/fs/cgroup")


def _limit(*names: str) -> list[int]:
    """The numbers in some cgroup files; none where there is no such file or no limit."""
    with suppress(OSError, ValueError):
        numbers = [int(word) for name in names for word in (CGROUP / name).read_text().split()]
        return numbers if min(numbers) > 0 else []
    return []


def cores() -> int:
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    quota = _limit("cpu.max") or _limit("cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us")
    return min(count, math.ceil(quota[0] / quota[1])) if quota else count


def memory() -> int:
    """Bytes of memory."""
    return min([psutil.virtual_memory().total, *_limit("memory.max"), *_limit("memory/memory.limit_in_bytes")])


def release_memory() -> None:
    """Hand freed memory back to the system. glibc would keep it, and polars has its own allocator."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def cache_folder() -> Path:
    """The user's cache folder for mrlab, or a temporary one where the home folder is read-only."""
    from platformdirs import user_cache_path

    folder = user_cache_path("mrlab")
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
        return folder
    from mrlab.scratch import process_folder

    return process_folder()
