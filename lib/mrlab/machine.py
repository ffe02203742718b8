"""What this machine, or the container on it, has to offer."""

import ctypes
import gc
import math
import os
import re
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil

CGROUP = Path("/sys/fs/cgroup")
M_MMAP_THRESHOLD = -3  # glibc's setting for the size from which a freed block goes straight back to the system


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


def resident() -> int:
    """The bytes of memory that this process has now."""
    return psutil.Process().memory_info().rss


def peak_resident() -> int:
    """The most that it ever had."""
    if sys.platform == "win32":
        return psutil.Process().memory_info().peak_wset
    if sys.platform == "linux":  # where getrusage would count the parent's too
        kilobytes = re.search(rb"VmHWM:\s*(\d+)", Path("/proc/self/status").read_bytes())
        return int(kilobytes[1]) * 1024 if kilobytes else resident()  # some sandboxes keep no peak
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def release_memory() -> None:
    """Hand freed memory back to the system. glibc would keep it, and polars has its own allocator."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def keep_no_freed_memory() -> None:
    """From now on, which costs time. polars and pyarrow heed it only if they are not imported yet."""
    os.environ["_RJEM_MALLOC_CONF"] = "dirty_decay_ms:0,muzzy_decay_ms:0"  # a parent that uses polars leaves its own
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    if sys.platform == "linux" and (configure := getattr(ctypes.CDLL(None), "mallopt", None)):
        configure(M_MMAP_THRESHOLD, 2**20)


def calm_collector() -> None:
    """Tasks hold millions of small lists and tuples, which the default thresholds would scan again and again."""
    gc.freeze()
    gc.set_threshold(500_000, 50, 100)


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
