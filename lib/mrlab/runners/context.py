"""What a job's driver sees of a runner."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any, Self

from mrlab import machine
from mrlab.formats.storage import InputFile
from mrlab.options import MOST_PARTITIONS, RunOptions

if TYPE_CHECKING:  # record-at-a-time jobs use this module too, and should not wait for numba
    from mrjob.step import MRStep

    from mrlab.runners.blockjob import BlockJob
    from mrlab.runners.store import MemoryStore, Store


@dataclass
class StepCost:
    step: str
    seconds: float = 0.0
    records: int = 0  # that crossed the shuffle; for blocks, their rows
    bytes: int = 0  # the same, before any encoding
    map_tasks: int = 0
    reduce_tasks: int = 0
    task_seconds: float = 0.0  # summed over tasks: the work, without start-up and waiting
    application_id: str | None = None
    uber: bool = False  # whether Hadoop ran all tasks inside the job's master
    counters: dict[str, dict[str, int]] = field(default_factory=dict)


def step_name(step: "MRStep") -> str:
    """The methods that a step was given, as in `count_words, add_counts`."""
    methods = [step[role] for role in ("mapper", "reducer") if step._steps.get(role)]
    return ", ".join(getattr(method, "__name__", "function") for method in methods) or "step"


def local_workers(options: RunOptions) -> int:
    return options.workers or (options.cluster_size if options.runner == "local" else None) or machine.cores()


class Context(ABC):
    """Runs block jobs that share side files, and keeps what each step cost."""

    slots: int  # tasks that run at once
    task_memory: int  # bytes of data that one task may hold
    store: "Store"
    step_seconds: float = 5.0  # about what a step costs before it does any work

    def __init__(self, options: RunOptions) -> None:
        self.options = options
        self.steps: list[StepCost] = []
        self._jobs = 0

    def stage(self, files: Sequence[InputFile]) -> list[InputFile]:
        """The same files, in the same order and with the same names, where tasks can read them."""
        return list(files)

    def run(self, job: "type[BlockJob]", inputs: Sequence[Any], /, *, partitions: int, **plan: Any) -> list[Any]:
        """Run a job with a map task per input, and return its output values in any order."""
        self._jobs += 1
        plan |= {"partitions": partitions, "task_memory": self.task_memory}
        return self.execute(job, f"job{self._jobs}", inputs, plan)

    @abstractmethod
    def execute(self, job: "type[BlockJob]", name: str, inputs: Sequence[Any], plan: dict[str, Any]) -> list[Any]:
        """Run all steps, and add a StepCost for each to `steps`."""

    def publish_settings(self, name: str, plan: dict[str, Any]) -> None:
        """For tasks in other processes, which get `--work` with the store's location and `--name`."""
        from mrlab.formats.blocks import Block

        facts = {"kind": type(self.options).__name__, "choices": asdict(self.options), "plan": plan}
        self.store.put(f"{name}/settings", [Block("", facts)])

    def keep(self, names: Sequence[str]) -> "MemoryStore":
        """A store that outlives this context, with these side files."""
        from mrlab.runners.store import MemoryStore

        kept = MemoryStore(0)
        for name in names:
            kept.put(name, self.store.get(name))
        return kept

    def make_room(self, size: float) -> None:  # noqa: B027
        """From now on, run so few tasks at once that each may hold this many bytes, if that is up to this runner."""

    def split_size(self, total: int, expansion: float) -> int:
        """Bytes per map task, where a task needs `expansion` bytes of memory for each."""
        largest = max(int(min(self.task_memory, 2**27) / expansion), 2**20)
        waves = -(-total // (largest * self.slots)) or 1
        return self.options.split_size or max(-(-total // (waves * self.slots)), 2**19)

    def partition_count(self, total: int, expansion: float, most: int | None = None) -> int:
        """Reduce tasks for an input of `total` bytes: enough for every slot, and for each to fit in memory."""
        needed = -(-total * expansion // min(self.task_memory, most or self.task_memory))
        count = min(self.slots, total // 2**20 + 1) if needed <= 1 else -(-needed // self.slots) * self.slots
        return self.options.partitions or min(int(count), MOST_PARTITIONS)

    @abstractmethod
    def close(self) -> None:
        """Remove all side files that were not kept."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def open_context(options: RunOptions) -> Context:
    if options.runner == "hadoop":
        from mrlab.runners.hadoop import HadoopContext

        return HadoopContext(options)
    from mrlab.runners.local import LocalContext

    return LocalContext(options)
