"""What the local runner and the Hadoop runner of record-at-a-time jobs have in common."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import TYPE_CHECKING, NamedTuple

from mrlab.formats.splits import Split
from mrlab.formats.storage import InputFile, base_name, filesystem, is_hdfs
from mrlab.options import RunOptions
from mrlab.runners.context import StepCost
from mrlab.scratch import Scratch, whole_file

if TYPE_CHECKING:  # mrjob is imported while the workers start
    from mrlab.runners.records.program import Program, Shape

LARGEST_SPLIT, LARGEST_BUFFER = 2**27, 2**28
Inputs = Sequence[Split | InputFile]  # users' text, or lines that a step or the driver wrote


class Emitted(NamedTuple):
    """What one role of one step emitted."""

    step: str
    role: str
    method: str
    parts: list[InputFile]


class RecordRunner(ABC):
    """Files that it gives stay until `close`, or until it is garbage."""

    slots: int  # tasks that run at once
    folder: str
    smallest_split: int

    def __init__(self, options: RunOptions) -> None:
        self.options = options
        self.steps: list[StepCost] = []
        self.kept: list[Emitted] = []
        self._serial = count()

    def warm_up(self, size: int) -> None:  # noqa: B027
        """Get ready for this many bytes of input, while the driver does other things."""

    def stage(self, files: Sequence[InputFile]) -> list[InputFile]:
        """The same files, where tasks can read them."""
        return list(files)

    def new_location(self) -> str:
        return f"{self.folder}/{next(self._serial)}"

    def write(self, content: Iterable[bytes]) -> InputFile:
        """A file for a map task of its own."""
        location, size = self.new_location(), 0
        with filesystem(location).create(location) as file:
            for data in content:
                file.write(data)
                size += len(data)
        return InputFile(base_name(location), location, size)

    def split_size(self, total: int) -> int:
        """Few, equal splits: the more a mapper sees, the more it can combine."""
        waves = -(-total // (LARGEST_SPLIT * self.slots)) or 1
        return self.options.split_size or max(-(-total // (waves * self.slots)), self.smallest_split)

    def reducer_count(self, shape: "Shape", size: int) -> int:
        """For `size` bytes. As by default on Hadoop, one reducer gets all keys if the answer could depend on that."""
        wanted = 1 if shape.keeps_state else -(-size // self.split_size(size))
        return max(shape.reducers or self.options.partitions or wanted, 1)

    def run(self, program: "Program", inputs: Inputs, size: int, keep: bool = False) -> list[InputFile]:
        """The parts of the output, from `size` bytes of input. With `keep`, what each role emits goes to `kept`."""
        parts: list[InputFile] = []
        for number, shape in enumerate(program.steps):
            output, kept = self.new_location(), self.new_location() if keep else None
            self.steps.append(self.run_step(program, number, parts if number else inputs, size, output, kept))
            if not keep:
                self.remove(parts)
            parts = parts_in(output)
            size = sum(part.size for part in parts)
            for role, method in shape.methods.items() if keep else ():
                emitted = parts if role == "reducer" else parts_in(f"{kept}/{role}")
                self.kept.append(Emitted(f"{len(self.steps):03}", role, method, emitted))
        return parts

    def remove(self, parts: Iterable[InputFile]) -> None:
        for part in parts:
            filesystem(part.location).remove(part.location)

    @abstractmethod
    def run_step(
        self, program: "Program", number: int, inputs: Inputs, size: int, output: str, keep: str | None
    ) -> StepCost: ...

    @abstractmethod
    def rest(self) -> None:
        """No more jobs will run. Their files stay."""

    @abstractmethod
    def close(self) -> None: ...


def open_runner(options: RunOptions) -> RecordRunner:
    if options.runner == "hadoop":
        from mrlab.runners.records.hadoop import HadoopRunner

        return HadoopRunner(options)
    from mrlab.runners.records.local import LocalRunner

    return LocalRunner(options)


def add_counters(totals: dict[str, dict[str, int]], more: dict[str, dict[str, int]]) -> None:
    for group, counters in more.items():
        for name, amount in counters.items():
            totals.setdefault(group, {})[name] = totals.get(group, {}).get(name, 0) + amount


def parts_in(folder: str) -> list[InputFile]:
    files = filesystem(folder)
    entries = sorted(files.entries(folder)) if files.stat(folder) else []
    parts = (InputFile(base_name(entry.location), entry.location, entry.size) for entry in entries)
    return [part for part in parts if not part.name.startswith((".", "_"))]


def fetched(parts: Iterable[InputFile], scratch: Scratch) -> Iterator[InputFile]:
    """The parts on this machine's disk."""
    for part in parts:
        if is_hdfs(part.location):
            copy = scratch.path / os.urandom(8).hex()
            with whole_file(copy) as file:
                file.writelines(part_bytes(part))
            part = part._replace(location=str(copy))
        yield part


def part_bytes(part: InputFile) -> Iterator[bytes]:
    with filesystem(part.location).open(part.location) as file:
        while data := file.read(2**20):
            yield data


def part_lines(part: InputFile) -> Iterator[bytes]:
    with filesystem(part.location).open(part.location) as file:
        for line in file:
            yield line.rstrip(b"\r\n")
