"""What surrounds every job: its options, input, runner, output and summary."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

from mrlab.formats.answers import Answer, format_of
from mrlab.formats.reading import Reading
from mrlab.formats.sources import Found
from mrlab.formats.storage import is_hdfs
from mrlab.inputs import open_input
from mrlab.jobs import export
from mrlab.jobs.layouts import layout_of
from mrlab.name_lists import read_name_lists
from mrlab.options import JOB_OPTIONS, JobOptions
from mrlab.outputs import OutputGuard
from mrlab.result import Result, rows_stay_in_hdfs
from mrlab.runners.blockjob import BlockJob
from mrlab.runners.context import Context, open_context
from mrlab.runners.memory import MemoryGauge, budget
from mrlab.runners.progress import compilation_notice

SUMMARY_VERSION = 1
Destination = str | os.PathLike[str] | None
Returned = TypeVar("Returned", bound=Result)


@dataclass
class Driver:
    """One call of a job's function."""

    job: str
    source: Any
    output: str | None
    options: Any
    found: Found
    guard: OutputGuard
    context: Context
    started: float
    gauge: MemoryGauge
    plan: dict[str, Any] = field(default_factory=dict)

    def run(self, job: type[BlockJob], inputs: Sequence[Any], **plan: Any) -> list[dict[str, Any]]:
        """Run a job. What `plan` adds stays for later ones."""
        self.plan |= plan
        return self.context.run(job, inputs, is_single=self.found.is_single, **self.plan)

    @cached_property
    def reading(self) -> Reading:
        """What the mappers of the first job learned."""
        store = self.context.store
        return Reading.total(next(store.get(name)).facts for name in store.names("reading"))

    def answer(self, records: Sequence[dict[str, Any]], limit: int | None = None) -> Answer:
        runs = sorted((record for record in records if "run" in record), key=lambda run: run["run"])
        return Answer(layout_of(self.job, self.options), self.reading.kind, runs, self.context.store.get, limit)

    def finish(
        self, answer: Answer, facts: dict[str, Any], result_class: type[Returned], keep: Sequence[str] = ()
    ) -> Returned:
        """Write the output, and hand over the answer with the side files that it needs."""
        reading, options = self.reading, self.options
        summary = {
            "version": SUMMARY_VERSION,
            "job": self.job,
            "runner": options.runner,
            "workers": self.context.slots,
            "partitions": self.plan["partitions"],
            "files": len(self.found.files) - len(reading.left_out),
            "input_bytes": sum(file.size for file in self.found.files),
            "read_as": list(reading.read_as),
            "not_utf8": reading.encodings,
            "left_out": self.found.left_out + reading.left_out,
            "rows": len(answer),
            **facts,
        }
        output = self.output
        if output and is_hdfs(output) and options.runner == "hadoop":
            summary |= {"output": output, "cells_escaped": export.write_parts(self.context, self.job, answer, output)}
            answer, output = replace(answer, read=_refusing(output)), None
        else:
            store = self.context.keep([*(run["run"] for run in answer.runs), *keep])
            answer = replace(answer, read=store.get)
        summary["seconds"] = time.perf_counter() - self.started
        result = result_class(self.job, self.source, options, summary, self.context.steps, answer, self.guard)
        if output:
            result.write(output)
        if options.runner == "local" and (peak := self.gauge.peak()) > budget(options):
            result.summary["over_budget"] = {"peak": peak, "budget": budget(options)}
        if options.summary:
            result.write_summary(options.summary)
        return result


def _refusing(output: str) -> Callable[[str], Any]:
    def read(_: str) -> Any:
        raise rows_stay_in_hdfs(output)

    return read


def totals(records: Sequence[dict[str, Any]], *names: str) -> dict[str, int]:
    """Sums of the counts that reducers put in their output records."""
    return {name: sum(record.get(name, 0) for record in records) for name in names}


@contextmanager
def driving(job: str, source: Any, output: Destination, given: dict[str, Any]) -> Iterator[Driver]:
    started, gauge = time.perf_counter(), MemoryGauge()
    output = None if output is None else os.path.expanduser(output)  # noqa: PTH111 (a Path would spoil a URL)
    if output is not None:
        format_of(output)
    options: JobOptions = JOB_OPTIONS[job].parse(given)
    with compilation_notice(options.quiet):
        found, options, paths = open_input(source, type(options), given)
        options, list_files = read_name_lists(options)
        guard = OutputGuard([*paths, *list_files], found.files)
        if output:
            guard.check_early(output, is_folder=True)
        if options.summary:
            OutputGuard([*paths, *list_files, *filter(None, [output])], found.files).check_early(options.summary, False)
        with found.scratch, open_context(options) as context:
            yield Driver(job, source, output, options, found, guard, context, started, gauge)
