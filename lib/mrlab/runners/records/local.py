"""Runs record-at-a-time jobs in processes, since users' functions hold the GIL."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from mrlab import machine
from mrlab.errors import MrlabError
from mrlab.formats.storage import InputFile
from mrlab.options import RunOptions
from mrlab.runners.context import StepCost, local_workers
from mrlab.runners.progress import progress
from mrlab.runners.records.runner import LARGEST_BUFFER, Inputs, RecordRunner, add_counters
from mrlab.runners.records.runs import key_ranges
from mrlab.runners.records.workers import Workers
from mrlab.scratch import Scratch

if TYPE_CHECKING:
    from mrlab.runners.records.local_tasks import Report
    from mrlab.runners.records.program import Program

PROCESS = 70 * 10**6  # Python with mrjob, and a chunk of input
SMALLEST_BUFFER = 2**20
JAVA_ORDER = ("keycomparator", "key.comparator", "output.key.fields")


class LocalRunner(RecordRunner):
    smallest_split = 2**18

    def __init__(self, options: RunOptions) -> None:
        super().__init__(options)
        memory = (options.memory or machine.memory() // 2) - PROCESS
        self.slots = local_workers(options)
        if not (options.workers or options.cluster_size):
            self.slots = max(min(self.slots, memory // (PROCESS * 3 // 2)), 1)
        # A third each for the runner's buffer, for the job's own, and for sorting and writing one of them.
        self.buffer = min(max((memory // self.slots - PROCESS) // 3, SMALLEST_BUFFER), LARGEST_BUFFER)
        self._scratch = Scratch()
        self.folder = str(self._scratch.path)
        self._workers = Workers(self.slots)

    def warm_up(self, size: int) -> None:
        self._workers.start(size // self.smallest_split + 1)

    def run(self, program: "Program", inputs: Inputs, size: int, keep: bool = False) -> list[InputFile]:
        for key in (key for shape in program.steps for key in shape.jobconf):
            if any(word in key for word in JAVA_ORDER):
                raise MrlabError(f"the job sets {key}, which only Hadoop can obey; add --runner hadoop")
        self._working_folder = self._laid_out(program) if program.side_files else Path.cwd()
        return super().run(program, inputs, size, keep)

    def run_step(
        self, program: "Program", number: int, inputs: Inputs, size: int, output: str, keep: str | None
    ) -> StepCost:
        from mrlab.runners.records.local_tasks import LocalTask
        from mrlab.runners.records.task import Assignment

        shape = program.steps[number]
        cost = StepCost(shape.name, map_tasks=len(inputs))
        Path(output).mkdir()
        task = partial(LocalTask, Assignment(program, number, self.buffer, keep), self._working_folder, Path(output))
        reports = self._run_tasks([partial(task(n).map, source) for n, source in enumerate(inputs)], cost, "map")
        if "reducer" in shape.methods:
            runs = [run for report in reports for run in report.runs]
            # One reducer has together all the keys that a Java partitioner would bring together.
            ranges = key_ranges(runs, 1 if program.partitioner else self.reducer_count(shape, cost.bytes))
            cost.reduce_tasks = len(ranges)
            tasks = [
                partial(task(n).reduce, [run.between(*ends) for run in runs], *ends) for n, ends in enumerate(ranges)
            ]
            self._run_tasks(tasks, cost, "reduce")
            for run in runs:
                run.path.unlink()
        cost.records = cost.counters.get("mrlab", {}).get("records", cost.records)  # a job whose records are blocks
        return cost

    def _run_tasks(self, tasks: Sequence[Callable[[], "Report"]], cost: StepCost, phase: str) -> list["Report"]:
        started = time.perf_counter()
        with progress(f"{cost.step} ({phase})", len(tasks), self.options.quiet) as advance:
            outcomes = self._workers.run(tasks, advance)
        cost.seconds += time.perf_counter() - started
        for report, seconds in outcomes:
            cost.task_seconds += seconds
            cost.records += report.records
            cost.bytes += report.bytes
            add_counters(cost.counters, report.counters)
        return [report for report, _ in outcomes]

    def _laid_out(self, program: "Program") -> Path:
        folder = Path(self.new_location())
        program.lay_out(folder)
        return folder

    def rest(self) -> None:
        self._workers.close()

    def close(self) -> None:
        self.rest()
        self._scratch.close()
