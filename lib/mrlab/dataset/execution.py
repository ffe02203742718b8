"""Runs a plan's stages, and reads what they wrote."""

import warnings
from collections.abc import Iterator
from functools import partial
from itertools import chain, count, groupby
from typing import TYPE_CHECKING

from mrlab.dataset import blocks
from mrlab.dataset.operations import Pair
from mrlab.dataset.plan import Stage, Stored, new_origin
from mrlab.dataset.saving import Destination, check_free
from mrlab.dataset.sources import InMemory, Source, read_block
from mrlab.formats.folders import whole_folder
from mrlab.formats.storage import DISK, InputFile, is_hdfs
from mrlab.options import RunOptions
from mrlab.runners.context import StepCost
from mrlab.runners.records.runner import fetched, open_runner, part_bytes, part_lines
from mrlab.runners.records.shipping import Classes, noting_classes, pack
from mrlab.runners.records.text import LEFT_OUT
from mrlab.scratch import Scratch

if TYPE_CHECKING:
    from mrlab.runners.records.program import Program

FEWEST_BUCKETS, MOST_BUCKETS = 64, 2048
LONG_TASK = 40 * 10**6  # bytes of input, on which a kernel wins back the time to import numba


class Execution:
    """One result's run. Afterwards its files remain only as long as a Stored refers to them."""

    def __init__(self, options: RunOptions, stages: list[Stage]) -> None:
        self.stages, self._classes = stages, _classes_used(stages)
        self.runner = open_runner(options)
        self._origins: dict[Source, bytes] = {}
        self._outputs: dict[Stage, Stored] = {}

    def __enter__(self) -> "Execution":
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        is_useless = failure and not any(stage.fills for stage in self._outputs)
        self.runner.close() if is_useless else self.runner.rest()

    def run(self, notes_writables: bool = False) -> Stored:
        self.runner.warm_up(sum(given.size for given, _ in self.stages[0].branches if not isinstance(given, Stage)))
        last_readers = {branch.input: stage for stage in self.stages for branch in stage.branches}
        for stage in self.stages:
            given = list(dict.fromkeys(branch.input for branch in stage.branches))
            inputs = [self._outputs[item] if isinstance(item, Stage) else item for item in given]
            size = sum(item.size for item in inputs)
            program = self._program(self._job(stage, size, notes_writables and stage is self.stages[-1]))
            files = [file for item in inputs for file in self._files(item)]
            parts = self.runner.run(program, files, size)
            self.runner.steps[-1].step = stage.name
            _warn_of_binary_files(self.runner.steps[-1])
            stored = self._outputs[stage] = Stored(stage.origin, parts, self.runner, self._classes)
            if stage.fills:
                stage.fills.stored = stored
            for item in given:
                if isinstance(item, Stage) and not item.fills and last_readers[item] is stage:
                    self.runner.remove(self._outputs[item].parts)
        return stored

    def save(self, location: str, overwrite: bool) -> None:
        from mrlab.dataset.job import SaveJob

        stored = self.run(notes_writables=True)
        with whole_folder(location) as folder:
            destination = Destination.noted(folder, self.runner.steps[-1].counters)
            if is_hdfs(location) or not is_hdfs(self.runner.folder):
                self.runner.run(self._program(partial(SaveJob, destination)), stored.parts, stored.size)
                self.runner.steps[-1].step = "save"
            else:  # a cluster's tasks cannot reach this disk
                for part in stored.parts:
                    destination.write_part(line.partition(b"\t")[2] for line in part_lines(part))
            destination.finish()
            check_free(location, overwrite)

    def _job(self, stage: Stage, size: int, notes_writables: bool) -> partial:
        from mrlab.dataset.job import Route, StageJob, Work

        routes = [
            Route(given.origin, read_block, operations)
            if isinstance(given, Stage | Stored)
            else Route(self._origins.setdefault(given, new_origin()), given.read, operations)
            for given, operations in stage.branches
        ]
        buckets = min(max(self.runner.options.partitions or 0, FEWEST_BUCKETS), MOST_BUCKETS)
        is_long = self.runner.options.runner == "local" and min(size, self.runner.split_size(size)) >= LONG_TASK
        work = Work(stage.origin, routes, stage.shuffle, stage.after, buckets, notes_writables, is_long)
        return partial(StageJob, work)

    def _program(self, job: partial) -> "Program":
        from mrlab.dataset.job import build_in_task
        from mrlab.runners.records.program import Program

        return Program.of(partial(build_in_task, self._classes, job), job([]))

    def _files(self, given: Source | Stored) -> list[InputFile]:
        if isinstance(given, Stored):
            is_reachable = is_hdfs(given.runner.folder) or not is_hdfs(self.runner.folder)
            return given.parts if is_reachable else [self.runner.write(part_bytes(part)) for part in given.parts]
        numbers = count()
        return [
            self.runner.write(
                blocks.line(self._origins[given], blocks.place(b"", next(numbers)), item) for item in share
            )
            for share in given.shares(self.runner)
        ]


def _classes_used(stages: list[Stage]) -> Classes:
    """Finding them also refuses any function that cannot be shipped."""
    classes: Classes = {}
    with noting_classes(classes):
        for stage in stages:
            for operation in stage.operations:
                pack(operation, str(operation))
            for given, _ in stage.branches:
                classes |= given.classes if isinstance(given, InMemory | Stored) else {}
    return classes


def _warn_of_binary_files(cost: StepCost) -> None:
    group, name = LEFT_OUT
    if files := cost.counters.get(group, {}).get(name):
        warnings.warn(f"read_text: {name}: {files}", stacklevel=1)


def read_stored(stored: Stored) -> Iterator[Pair]:
    """The pairs in order of place, a block at a time."""
    return chain.from_iterable(map(blocks.from_block, _ordered_blocks(stored)))


def _ordered_blocks(stored: Stored) -> Iterator[bytes]:
    with Scratch() as scratch:
        index = []
        for part in fetched(stored.parts, scratch):
            offset = 0
            for line in part_lines(part):
                at, block = blocks.parse(line.partition(b"\t")[2])
                offset += len(line) + 1
                index.append((at, part.location, offset - 1 - len(block), len(block)))
        for location, entries in groupby(sorted(index), lambda entry: entry[1]):
            with DISK.open(location) as file:
                for _, _, offset, length in entries:
                    file.seek(offset)
                    yield file.read(length)
