"""The base of MRJobs whose records are blocks."""

import base64
import json
import time
from collections.abc import Iterable, Iterator
from functools import cached_property
from types import SimpleNamespace
from typing import Any, TypeVar

from mrjob.job import MRJob
from mrjob.protocol import JSONValueProtocol

from mrlab import options
from mrlab.formats.blocks import Block
from mrlab.runners.store import FolderStore, Store

Item = TypeVar("Item")
Records = Iterator[tuple[int, Block]]
COUNTERS = "mrlab"


class BlockProtocol:
    """`partition<TAB>tag base64`. The tag comes first because Hadoop sorts values by their text."""

    def write(self, partition: int, block: Block) -> bytes:
        # Digits in base 31 have consecutive Hadoop hashes, so that n partitions fill n reducers; decimal ones do not.
        key = bytes(48 + digit for digit in (partition // 961, partition // 31 % 31, partition % 31))
        return b"%s\t%s %s" % (key, block.tag.encode(), base64.b64encode(block.encode()))

    def read(self, line: bytes) -> tuple[int, Block]:
        partition = (line[0] - 48) * 961 + (line[1] - 48) * 31 + line[2] - 48
        return partition, Block.decode(base64.b64decode(memoryview(line)[line.index(b" ") + 1 :]))


class InputProtocol:
    """A JSON value per line, after the offset that Hadoop's NLineInputFormat puts before it."""

    def read(self, line: bytes) -> tuple[None, Any]:
        return None, json.loads(line.rpartition(b"\t")[2])

    def write(self, _: None, value: Any) -> bytes:
        return json.dumps(value).encode()


class BlockJob(MRJob):
    """Its input is JSON values, a map task each. Its steps pass `(partition, Block)`. Its output is `(None, JSON)`.

    A task has `choices` (the user's options), `plan` (what the driver adds, always with `partitions` and
    `task_memory`) and `store` (side files). The local runner sets them; any other task finds them through `--work`
    and `--name`.
    """

    INPUT_PROTOCOL = InputProtocol
    INTERNAL_PROTOCOL = BlockProtocol
    OUTPUT_PROTOCOL = JSONValueProtocol
    SORT_VALUES = True

    def configure_args(self) -> None:
        super().configure_args()
        self.add_passthru_arg("--work", help="the folder of side files")
        self.add_passthru_arg("--name", help="the folder within it that holds this job's settings")

    @cached_property
    def store(self) -> Store:
        return FolderStore(self.options.work)

    @cached_property
    def _settings(self) -> dict[str, Any]:
        return next(self.store.get(f"{self.options.name}/settings")).facts

    @cached_property
    def choices(self) -> Any:
        return getattr(options, self._settings["kind"])(**self._settings["choices"])

    @cached_property
    def plan(self) -> SimpleNamespace:
        return SimpleNamespace(**self._settings["plan"])

    def load(self, name: str) -> Block:
        """A side file of one block."""
        return next(self.store.get(name))

    def heartbeat(self) -> None:
        """Call this in long loops. It tells Hadoop that the task lives, and is where the local runner stops one."""
        self.set_status("working")

    def watched(self, items: Iterable[Item]) -> Iterator[Item]:
        for item in items:
            self.heartbeat()
            yield item

    def execute(self) -> None:
        started = time.perf_counter()
        super().execute()
        self.increment_counter(COUNTERS, "milliseconds", round((time.perf_counter() - started) * 1000))

    def run_reducer(self, step_num: int = 0) -> None:
        read_lines, write_line = self._wrap_protocols(step_num, "reducer")
        for key, value in self.reduce_pairs(self._counted(read_lines()), step_num):
            write_line(key, value)

    def _counted(self, records: Iterable[tuple[int, Block]]) -> Records:
        for partition, block in records:
            self.increment_counter(COUNTERS, "records", block.records)
            self.increment_counter(COUNTERS, "bytes", block.nbytes)
            yield partition, block
