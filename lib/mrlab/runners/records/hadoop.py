"""Runs record-at-a-time jobs on Hadoop: each step is one streaming job, whose tasks are the launcher."""

import json
import pickle
import site
import sys
import sysconfig
import weakref
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from zipfile import ZipFile

from mrlab.formats.splits import Split
from mrlab.formats.storage import InputFile
from mrlab.options import RunOptions
from mrlab.runners.context import StepCost
from mrlab.runners.hadoop.context import LINE_PER_TASK, HadoopContext
from mrlab.runners.records.launcher import ASSIGNMENT, BUNDLE, MODULES, SIDE_FILES, Launcher
from mrlab.runners.records.program import Program
from mrlab.runners.records.runner import LARGEST_BUFFER, Inputs, RecordRunner
from mrlab.runners.records.task import Assignment
from mrlab.scratch import Scratch

MOST_UBER_MAPS = 9


class HadoopRunner(RecordRunner):
    smallest_split = 2**21  # a task takes about as long to start as to map this much

    def __init__(self, options: RunOptions) -> None:
        self._context = HadoopContext(options)
        self._close = weakref.finalize(self, self._context.close)
        super().__init__(self._context.options)
        self.slots, self.folder = self._context.slots, f"{self._context.work}/records"

    def stage(self, files: Sequence[InputFile]) -> list[InputFile]:
        return self._context.stage(files)

    def run_step(
        self, program: Program, number: int, inputs: Inputs, size: int, output: str, keep: str | None
    ) -> StepCost:
        shape = program.steps[number]
        reducers = self.reducer_count(shape, size) if "reducer" in shape.methods else 0
        has_splits = any(isinstance(item, Split) for item in inputs)
        files = [item for item in inputs if isinstance(item, InputFile)]
        files = files or [self.write(f"{json.dumps(split)}\n".encode() for split in inputs)]
        flags = {"--splits": has_splits, "--reduces": reducers, "--sorts": reducers and program.sort_values}
        flags[f"--java-partitioner={program.partitioner}"] = bool(program.partitioner)
        jobconf = {
            "mapreduce.job.maps": 1,
            **shape.jobconf,
            "mapreduce.job.reduces": reducers,
            # Parts hold the very lines that the job wrote: not compressed, and with no tab added.
            "mapreduce.output.fileoutputformat.compress": False,
            "stream.reduce.output" if reducers else "stream.map.output": "keyonlytext",
        }
        assignment = Assignment(program, number, min(self._context.task_memory // 3, LARGEST_BUFFER), keep)
        with Scratch() as scratch:
            [cost] = self._context.stream(
                Launcher,
                [flag for flag, is_set in flags.items() if is_set],
                [file.location for file in files],
                output,
                jobconf=jobconf,
                files={BUNDLE: _bundle(assignment, scratch.path)},
                input_format=LINE_PER_TASK if has_splits else None,
                uber=size <= self.smallest_split and len(inputs) <= MOST_UBER_MAPS and reducers <= 1,
            )
        return replace(cost, step=shape.name)

    def rest(self) -> None:
        """Hadoop's tasks end with their step."""

    def close(self) -> None:
        self._close()


def _bundle(assignment: Assignment, folder: Path) -> Path:
    assignment.program.lay_out(folder / SIDE_FILES)
    with ZipFile(folder / BUNDLE, "w", strict_timestamps=False) as bundle:
        bundle.writestr(ASSIGNMENT, pickle.dumps(assignment))
        for path in [folder / SIDE_FILES, *(folder / SIDE_FILES).rglob("*")]:
            bundle.write(path, path.relative_to(folder))
        for name, path in _own_modules():
            bundle.write(path, f"{MODULES}/{name}")
    return folder / BUNDLE


def _own_modules() -> Iterator[tuple[str, Path]]:
    """The modules in use that no installer put in place, such as a helper beside a notebook. Nodes lack them."""
    installed = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__dict__", {}).get("__file__") or ""
        if file.endswith(".py") and not name.startswith("__") and name.partition(".")[0] != "mrlab":
            path = Path(file)
            if not any(map(path.is_relative_to, installed)) and path.is_file():
                yield name.replace(".", "/") + ("/__init__.py" if path.stem == "__init__" else ".py"), path
