"""The memory budget of a local run."""

import math
import os

from mrlab import machine
from mrlab.errors import MrlabError
from mrlab.options import RunOptions

LIBRARIES = 310 * 10**6  # Python with numba, polars, pyarrow and their thread pools
BARE_LIBRARIES = 250 * 10**6  # the same, while a single task runs
LONE_TASK = 250 * 10**6  # what 500 MB leave it. Smaller budgets refuse no more than that one
TIGHT_BUDGET = 10**9
SMALLEST_TASK = 2**25
SMALLEST_WORKER = 2 * SMALLEST_TASK  # a task, with its share of what lies between tasks


def budget(options: RunOptions) -> int:
    return options.memory or machine.memory() // 2


def working_memory(options: RunOptions) -> int:
    """What is left of the budget for data."""
    return max(budget(options) - LIBRARIES, 0)


def prepare_process(options: RunOptions) -> None:
    """For a process that will run one job, before it imports NumPy and polars."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # no job needs its threads, which spin when they start
    if options.runner == "local" and budget(options) < TIGHT_BUDGET:  # that has no room for freed memory
        machine.keep_no_freed_memory()


def lone_task_memory(options: RunOptions) -> float:
    """What a task may hold if no other runs. On Hadoop, that is for YARN to say."""
    return max(budget(options) - BARE_LIBRARIES, LONE_TASK) if options.runner == "local" else math.inf


def refuse_too_large(options: RunOptions, size: float, what: str) -> None:
    """For what one task must hold whole."""
    if size > (room := lone_task_memory(options)):
        raise MrlabError(f"{what} take {size / 1e6:,.0f} MB, and a task may take {room / 1e6:,.0f}; raise --memory")


class MemoryGauge:
    """The peak of a local run that starts now. What a notebook's kernel already holds is not the run's."""

    def __init__(self) -> None:
        self._others = max(machine.resident() - LIBRARIES, 0)
        self._earlier_peak = machine.peak_resident()

    def peak(self) -> int:
        peak = machine.peak_resident()
        return (peak if peak > self._earlier_peak else machine.resident()) - self._others
