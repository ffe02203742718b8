"""What a task does with a job, on either runner: lines in, records out."""

import io
import os
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

from mrjob.compat import translate_jobconf_for_all_versions
from mrjob.job import MRJob

from mrlab.errors import MrlabError
from mrlab.formats.lines import Piece
from mrlab.formats.storage import filesystem
from mrlab.runners.records.faults import blame, brief
from mrlab.runners.records.program import Program
from mrlab.runners.records.protocols import Pairs, Records, cut, decoded, encoded
from mrlab.runners.records.runs import PAGE_VALUES, Chunk, sliced
from mrlab.runners.records.shipping import unpack
from mrlab.runners.records.text import TextLines, local_copy

KEY_COST, VALUE_COST = 200, 50  # the bytes that Python adds to a key with its list, and to a value
COMBINER_BUFFER = 2**26  # a larger one hardly saves time
MEMORY_SETTING = "mrlab.task.memory"  # a job may read it, to size buffers of its own

Groups = dict[bytes, list[bytes]]


class Assignment(NamedTuple):
    program: Program
    step: int
    memory: int  # for a buffer; the job may hold as much again
    keep: str | None  # a folder for what mappers and combiners emit


def set_jobconf(settings: dict[str, Any]) -> None:
    """As Hadoop streaming does, for `jobconf_from_env`."""
    for key, value in settings.items():
        for name in translate_jobconf_for_all_versions(key):
            os.environ[name.replace(".", "_")] = str(value)


class Task:
    def __init__(self, assignment: Assignment, number: int, working_folder: Path) -> None:
        self.program, self.step, self.memory, self.keep = assignment
        self.number, self.shape = number, self.program.steps[self.step]
        self.counters: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._kept = 0
        # For messages: the method that runs, the record or key that it has, and where that is from.
        self._role = ""
        self._record: Any = None
        self._lines: TextLines | None = None
        os.chdir(working_folder)
        if self.program.side_files:
            sys.path[:0] = [str(working_folder / name) for name in ("", *self.program.import_paths)]
        os.environ.update(self.program.environment)
        set_jobconf({MEMORY_SETTING: self.memory})
        with self.blaming():
            self._build = unpack(self.program.builder)

    @contextmanager
    def blaming(self) -> Iterator[None]:
        try:
            yield
        except (Exception, SystemExit) as error:
            method = self.shape.methods.get(self._role)
            culprit = f"step {self.step + 1}: {f'the {self._role} {method}' if method else 'the task'} failed"
            if self._record is not None:
                culprit += f" on the {'record' if self._role == 'mapper' else 'key'} {brief(self._record[0])}"
                culprit += f", from {self._lines.place()}" if self._lines and self._role == "mapper" else ""
            raise blame(error, culprit) from None

    def map_files(self, pieces: Iterable[Piece]) -> Records:
        """As on Hadoop, no job instance sees two files."""
        return self._keeping("mapper", chain.from_iterable(map(self._map_file, pieces)))

    def map_lines(self, lines: Iterable[bytes]) -> Records:
        """For an earlier step's output."""
        return self._keeping("mapper", self._map(lines)) if "mapper" in self.shape.methods else cut(lines)

    def buffers(self, records: Records) -> Iterator[Groups]:
        """The records grouped by key and combined, a buffer at a time."""
        combiner = self._job("combiner") if "combiner" in self.shape.methods else None
        room = min(self.memory, COMBINER_BUFFER) if combiner else self.memory
        while groups := _grouped(records, room):
            if combiner:
                groups = _grouped(self._keeping("combiner", self._combine(combiner, groups)), sys.maxsize)
            yield groups
            groups.clear()

    def combined(self, records: Records) -> Records:
        if "combiner" not in self.shape.methods:
            return records
        return ((key, value) for groups in self.buffers(records) for key, values in groups.items() for value in values)

    def reduce(self, chunks: Iterable[Chunk]) -> Records:
        job = self._job("reducer")
        read, write = job.pick_protocols(self.step, "reducer")
        return encoded(self._apply(job, "reducer", decoded(chunks, read)), write)

    def _job(self, role: str, *paths: str) -> MRJob:
        job = self._build([*self.program.args, f"--{role}", f"--step-num={self.step}", *paths])
        job.increment_counter, job.set_status = self.count, lambda _: None
        job.sandbox(job.stdin, _NoOutput(), job.stderr)
        return job

    def count(self, group: object, counter: object, amount: int = 1) -> None:
        if not isinstance(amount, int):
            raise TypeError(f"amount must be an integer, not {amount!r}")
        self.counters[str(group).replace(",", ";")][str(counter).replace(",", ";")] += amount

    def _map_file(self, piece: Piece) -> Records:
        where = {"file": piece.layout, "start": piece.start, "length": piece.end - piece.start}
        set_jobconf({f"mapreduce.map.input.{name}": value for name, value in where.items()})
        if self.shape.reads_files:
            return self._map_whole(piece)
        self._lines = TextLines(piece, self.count)
        return self._map(self._lines)

    def _map_whole(self, piece: Piece) -> Records:
        with local_copy(piece.file) as path:
            self._role, self._record = "mapper", (piece.layout,)
            job = self._job("mapper", path, str(piece.layout))
            yield from encoded(job.map_pairs((), self.step), job.pick_protocols(self.step, "mapper")[1])

    def _map(self, lines: Iterable[bytes]) -> Records:
        self._role = "mapper"
        job = self._job("mapper")
        read, write = job.pick_protocols(self.step, "mapper")

        def watched() -> Pairs:
            for line in lines:
                self._record = (line,)
                self._record = (pair := read(line),)
                yield pair
            self._record = None

        return encoded(job.map_pairs(watched(), self.step), write)

    def _combine(self, job: MRJob, groups: Groups) -> Records:
        read, write = job.pick_protocols(self.step, "combiner")
        interrupted = self._role, self._record
        chunks = drained(groups, self.program.sort_values)
        yield from encoded(self._apply(job, "combiner", decoded(chunks, read)), write)
        self._role, self._record = interrupted

    def _apply(self, job: MRJob, role: str, chunks: Iterable[Chunk]) -> Pairs:
        self._role, self._record = role, None
        hook = "reduce_pairs" if role == "reducer" else "combine_pairs"
        if getattr(type(job), hook) is not getattr(MRJob, hook):
            yield from getattr(job, hook)(((key, value) for key, values in chunks for value in values), self.step)
            return
        step = job.steps()[self.step]
        method, init, final = step[role], step[f"{role}_init"], step[f"{role}_final"]
        checked = self._same_key if role == "combiner" else iter
        values_of, last = itemgetter(1), None
        yield from checked((init and init()) or ())
        for key, group in groupby(chunks, itemgetter(0)):
            self._record = last = (key,)
            yield from checked(method(key, chain.from_iterable(map(values_of, group))) or ())
        self._record = last if role == "combiner" else None
        yield from checked((final and final()) or ())

    def _same_key(self, pairs: Pairs) -> Pairs:
        """Hadoop does not sort again after a combiner, so a new key would reach the reducer in fragments."""
        for key, value in pairs:
            if self._record is None or not _are_alike(key, self._record[0]):
                given = f"the key {brief(self._record[0])}" if self._record else "no key"
                raise MrlabError(
                    f"step {self.step + 1}: the combiner {self.shape.methods['combiner']} was given {given} and "
                    f"yielded {brief(key)}, which on Hadoop would break groups apart; change keys in the mapper"
                )
            yield key, value

    def _keeping(self, role: str, records: Records) -> Records:
        self._kept += 1
        return _copied(records, f"{self.keep}/{role}/{self.number:06}-{self._kept:06}") if self.keep else records


class _NoOutput(io.RawIOBase):
    """mrjob would take what is written here for records."""

    def writable(self) -> bool:
        return True

    def write(self, _: Any) -> int:
        raise MrlabError("the job writes to self.stdout; yield its records, or write messages to self.stderr")


def _copied(records: Records, location: str) -> Records:
    with filesystem(location).create(location) as file:
        for record in records:
            file.write(b"%b%b\n" % record)
            yield record


def _are_alike(a: Any, b: Any) -> bool:
    """JSON gives a combiner a list where the mapper yielded a tuple."""
    if a is b or a == b:
        return True
    return (
        isinstance(a, list | tuple) and isinstance(b, list | tuple) and len(a) == len(b) and all(map(_are_alike, a, b))
    )


def _grouped(records: Records, room: int) -> Groups:
    groups: Groups = {}
    find = groups.get
    for key, value in records:
        if values := find(key):
            values.append(value)
        else:
            groups[key] = [value]
            room -= len(key) + KEY_COST
        room -= len(value) + VALUE_COST
        if room < 0:
            break
    return groups


def drained(groups: Groups, sort_values: bool) -> Iterator[Chunk]:
    """Chunks in order of key. Each leaves `groups`, so that its memory is free for what is made of it."""
    for key in sorted(groups):
        values = groups.pop(key)
        if sort_values:
            values.sort()
        if len(values) <= PAGE_VALUES:
            yield key, values
        else:
            yield from sliced((key, values), PAGE_VALUES)
