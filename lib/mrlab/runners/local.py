"""Runs block jobs on threads. Kernels and polars release the GIL, and blocks are handed over as they are."""

import copy
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache, partial
from itertools import count
from types import SimpleNamespace
from typing import Any, cast

from mrlab.machine import release_memory
from mrlab.options import RunOptions
from mrlab.runners.blockjob import BlockJob, Records
from mrlab.runners.context import Context, StepCost, local_workers, step_name
from mrlab.runners.memory import SMALLEST_TASK, SMALLEST_WORKER, working_memory
from mrlab.runners.progress import progress
from mrlab.runners.store import MemoryStore

STORE_SHARE, TASK_SHARE = 0.25, 0.55  # of the working memory; the rest is for what allocators keep
Task = Callable[[], list[Any]]


class StoppedError(Exception):
    """Ends a task because another failed, or the user interrupted."""


class Shuffle:
    """Blocks on their way to a step's reducers."""

    def __init__(self, store: MemoryStore, name: str, cost: StepCost) -> None:
        self.store, self.name, self.cost = store, name, cost
        self.waiting: defaultdict[int, list[tuple[str, str]]] = defaultdict(list)
        self._serial = count()
        self._lock = threading.Lock()

    def send(self, records: Records) -> None:
        for partition, block in records:
            name = f"{self.name}/{partition}/{next(self._serial)}"
            self.store.put(name, [block], is_read_once=True)
            with self._lock:
                self.waiting[partition].append((block.tag, name))
                self.cost.records += block.records
                self.cost.bytes += block.nbytes

    def receive(self, partition: int) -> Records:
        for _, name in sorted(self.waiting[partition]):
            (block,) = self.store.get(name)
            self.store.drop(name)
            yield partition, block


@cache
def _prototype(job: Any) -> Any:
    """Copied for each task: mrjob's argument parser takes longer to build than a small task to run."""
    return job(["--no-conf"])


class LocalContext(Context):
    store: MemoryStore
    step_seconds = 0.003

    def __init__(self, options: RunOptions) -> None:
        super().__init__(options)
        self.store = MemoryStore(int(working_memory(options) * STORE_SHARE))
        self.slots = local_workers(options)
        self._pool = ThreadPoolExecutor(self.slots)
        self.make_room(SMALLEST_WORKER * TASK_SHARE)
        self._stopped = threading.Event()
        self._is_kept = False

    def make_room(self, size: float) -> None:
        for_tasks = int(working_memory(self.options) * TASK_SHARE)
        if self.options.workers or not self.options.cluster_size:  # a study's sizes are taken as given
            self.slots = max(min(self.slots, int(for_tasks // max(size, 1))), 1)
        self.task_memory = max(for_tasks // self.slots, SMALLEST_TASK)
        self._pool.shutdown()
        self._pool = ThreadPoolExecutor(self.slots, thread_name_prefix="mrlab")

    def execute(self, job: type[BlockJob], name: str, inputs: Sequence[Any], plan: dict[str, Any]) -> list[Any]:
        prototype = _prototype(cast(Any, job))
        steps = prototype.steps()
        costs = [StepCost(step_name(step)) for step in steps]
        shuffles = [Shuffle(self.store, f"{name}/shuffle{number}", cost) for number, cost in enumerate(costs)]

        def new_task() -> BlockJob:
            task = copy.copy(prototype)
            task.store, task.choices, task.plan = self.store, self.options, SimpleNamespace(**plan)
            task.heartbeat = self._check_stopped
            return task

        def map_from(number: int, pairs: Iterable[Any]) -> list[Any]:
            """Carry pairs through the mappers up to the next shuffle, or to the job's output."""
            if number == len(steps):
                return [value for _, value in pairs]
            task = new_task()
            mapped = task.watched(task.map_pairs(pairs, number))
            if not steps[number].has_explicit_reducer:
                return map_from(number + 1, mapped)
            shuffles[number].send(mapped)
            return []

        def reduce(number: int, partition: int) -> list[Any]:
            task = new_task()
            return map_from(number + 1, task.reduce_pairs(task.watched(shuffles[number].receive(partition)), number))

        costs[0].map_tasks = len(inputs)
        output = self.run_tasks([partial(map_from, 0, [(None, value)]) for value in inputs], costs[0], "map")
        for number, (shuffle, cost) in enumerate(zip(shuffles, costs, strict=True)):
            cost.reduce_tasks = len(shuffle.waiting)
            output += self.run_tasks([partial(reduce, number, key) for key in sorted(shuffle.waiting)], cost, "reduce")
        self.steps += costs
        return output

    def run_tasks(self, tasks: Sequence[Task], cost: StepCost, phase: str) -> list[Any]:
        """Results are taken in order, so of several bad lines the first is reported."""
        started, output = time.perf_counter(), []
        futures = [self._pool.submit(_timed, task) for task in tasks]
        with progress(f"{cost.step} ({phase})", len(tasks), self.options.quiet) as advance:
            for future in futures:
                while not wait([future], 0.2).done:  # so that the bar's clock runs, and Ctrl-C is heard on Windows
                    advance(0)
                values, seconds = future.result()
                output += values
                cost.task_seconds += seconds
                advance(1)
        if time.perf_counter() - started > 0.25:  # after quick tasks, taking the memory again would cost too much
            release_memory()
        cost.seconds += time.perf_counter() - started
        return output

    def _check_stopped(self) -> None:
        if self._stopped.is_set():
            raise StoppedError

    def keep(self, names: Sequence[str]) -> MemoryStore:
        self.store.retain(names)
        self._is_kept = True
        release_memory()
        return self.store

    def close(self) -> None:
        self._stopped.set()
        self._pool.shutdown(cancel_futures=True)
        if not self._is_kept:
            self.store.close()


def _timed(task: Task) -> tuple[list[Any], float]:
    started = time.perf_counter()
    return task(), time.perf_counter() - started
