"""The MRJobs that a Dataset compiles to."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from mrjob.compat import jobconf_from_env
from mrjob.job import MRJob
from mrjob.protocol import BytesProtocol
from mrjob.step import MRStep

from mrlab.dataset import blocks
from mrlab.dataset.operations import Operation, Pair, Shuffle, applied
from mrlab.dataset.saving import Destination, noting_writables
from mrlab.dataset.shuffle import Gather, Scatter
from mrlab.dataset.sources import Read
from mrlab.runners.records.shipping import Classes, adopt_classes
from mrlab.runners.records.task import MEMORY_SETTING

Records = Iterator[tuple[bytes, bytes]]


class Route(NamedTuple):
    origin: bytes  # of the lines that take it
    read: Read
    operations: tuple[Operation, ...]


class Work(NamedTuple):
    """All that a stage's tasks need. It is unpickled once in each, with whatever its functions refer to."""

    origin: bytes
    routes: list[Route]
    shuffle: Shuffle | None
    after: tuple[Operation, ...]
    buckets: int
    notes_writables: bool
    has_long_tasks: bool


class StageJob(MRJob):
    INPUT_PROTOCOL = INTERNAL_PROTOCOL = OUTPUT_PROTOCOL = BytesProtocol
    SORT_VALUES = True  # blocks reach a reducer in order of place, so each key's values keep the order of the input

    def __init__(self, work: Work, args: list[str]) -> None:
        super().__init__(args)
        self.work = work
        self.memory = int(jobconf_from_env(MEMORY_SETTING, 2**27))

    def steps(self) -> list[MRStep]:
        if self.work.shuffle:
            return [MRStep(mapper=self.scatter, reducer=self.gather)]
        return [MRStep(mapper=self.transform)]

    def transform(self, origin: bytes, value: bytes) -> Records:
        """A split or a block → blocks"""
        for at, route, pairs in self._routed(origin, value):
            yield from self._output(at, applied(route.operations, pairs))

    def scatter(self, origin: bytes, value: bytes) -> Records:
        """A split or a block → (bucket, block of keys with their values)"""
        assert self.work.shuffle
        for at, route, pairs in self._routed(origin, value):
            scatter = Scatter(self.work.shuffle, self.work.buckets, self.memory, self.work.has_long_tasks)
            for number, (bucket, block) in enumerate(scatter.blocks(route.operations, pairs)):
                yield _bucket_key(bucket), b"%b %b" % (blocks.place(at, number), block)
            self.increment_counter("mrlab", "records", scatter.sent)

    def gather(self, bucket: bytes, values: Iterable[bytes]) -> Records:
        """(bucket, its blocks) → blocks"""
        assert self.work.shuffle
        groups = Gather(self.work.shuffle, self.memory).groups(blocks.parse(value)[1] for value in values)
        return self._output(bucket, applied([self.work.shuffle, *self.work.after], groups))

    def _routed(self, origin: bytes, value: bytes) -> Iterator[tuple[bytes, Route, Iterable[Pair]]]:
        at, content = blocks.parse(value)
        for number, route in enumerate(self.work.routes):
            if route.origin == origin:
                yield blocks.place(b"", number) + at, route, route.read(content, self.increment_counter)

    def _output(self, at: bytes, pairs: Iterable[Pair]) -> Records:
        if self.work.notes_writables:
            pairs = noting_writables(pairs, self.increment_counter)
        for number, block in enumerate(blocks.to_blocks(pairs)):
            yield self.work.origin, b"%b %b" % (blocks.place(at, number), block)


class SaveJob(MRJob):
    """Each map task writes its blocks as one SequenceFile."""

    INPUT_PROTOCOL = OUTPUT_PROTOCOL = BytesProtocol

    def __init__(self, destination: Destination, args: list[str]) -> None:
        super().__init__(args)
        self.destination = destination

    def steps(self) -> list[MRStep]:
        return [MRStep(mapper=self.mapper)]

    def map_pairs(self, pairs: Iterable[tuple[bytes, bytes]], step_num: int = 0) -> Iterable[Any]:
        self.destination.write_part(value for _, value in pairs)
        return ()


def build_in_task(classes: Classes, job: Callable[[list[str]], MRJob], args: list[str]) -> MRJob:
    adopt_classes(classes)
    return job(args)


def _bucket_key(bucket: int) -> bytes:
    """Hadoop's hash of these is consecutive, so they spread evenly over any number of reducers."""
    return bytes(ord("0") + digit for digit in divmod(bucket, 31))
