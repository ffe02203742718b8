"""The tasks that local workers run."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import dropwhile, takewhile
from pathlib import Path

from mrlab.formats.splits import Split
from mrlab.formats.storage import InputFile
from mrlab.runners.records.protocols import Records, as_lines
from mrlab.runners.records.runner import part_lines
from mrlab.runners.records.runs import PAGE_VALUES, Run, merge, write_run
from mrlab.runners.records.task import Assignment, Task, drained, set_jobconf

FEWEST_PAGES = 32  # key ranges are cut between pages


@dataclass
class Report:
    runs: list[Run] = field(default_factory=list)
    records: int = 0
    bytes: int = 0
    counters: dict[str, dict[str, int]] = field(default_factory=dict)


@dataclass(frozen=True)
class LocalTask:
    assignment: Assignment
    working_folder: Path
    output_folder: Path
    number: int

    def map(self, source: Split | InputFile) -> Report:
        report = Report()
        with self._started(report, is_map=True) as task:
            records = task.map_files(source.pieces) if isinstance(source, Split) else task.map_lines(part_lines(source))
            if "reducer" not in task.shape.methods:
                self._write(task.combined(records))
                return report
            for groups in task.buffers(records):
                count = sum(map(len, groups.values()))
                report.records += count
                report.bytes += sum(
                    sum(map(len, values)) + (len(key) + 1) * len(values) for key, values in groups.items()
                )
                path = self.output_folder / f"run-{self.number}-{len(report.runs)}"
                page_values = min(count // FEWEST_PAGES + 1, PAGE_VALUES)
                report.runs.append(write_run(path, drained(groups, task.program.sort_values), page_values))
        return report

    def reduce(self, runs: list[Run], low: bytes | None, high: bytes | None) -> Report:
        report = Report()
        with self._started(report, is_map=False) as task:
            sources = [run.chunks() for run in runs]
            if low is not None:
                sources = [dropwhile(lambda chunk: chunk[0] < low, chunks) for chunks in sources]
            if high is not None:
                sources = [takewhile(lambda chunk: chunk[0] < high, chunks) for chunks in sources]
            self._write(task.reduce(merge(sources, task.program.sort_values)))
        return report

    def _write(self, records: Records) -> None:
        with (self.output_folder / f"part-{self.number:06}").open("wb") as file:
            file.writelines(as_lines(records))

    @contextmanager
    def _started(self, report: Report, is_map: bool) -> Iterator[Task]:
        """The process as Hadoop would set it up for this task; afterwards, as it was."""
        program, step = self.assignment.program, self.assignment.step
        environment, paths = dict(os.environ), list(sys.path)
        name = f"local_{step:04}_{'m' if is_map else 'r'}_{self.number:06}"
        facts = {"id": f"task_{name}", "attempt.id": f"attempt_{name}_0", "partition": self.number}
        facts["ismap"] = str(is_map).lower()
        set_jobconf(program.steps[step].jobconf | {f"mapreduce.task.{key}": fact for key, fact in facts.items()})
        try:
            task = Task(self.assignment, self.number, self.working_folder)
            with task.blaming():
                yield task
            report.counters.update(task.counters)
        finally:
            sys.path[:] = paths
            for key in set(os.environ) - set(environment):
                del os.environ[key]
            os.environ.update(environment)
