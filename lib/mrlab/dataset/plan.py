"""From a chain of operations to stages, each of which is one MRJob step."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from mrlab.dataset.operations import Fold, Operation, Relabel, Shuffle
from mrlab.dataset.sources import Source
from mrlab.formats.storage import InputFile
from mrlab.runners.records.runner import RecordRunner
from mrlab.runners.records.shipping import Classes

_serial = count()


def new_origin() -> bytes:
    return b"%d" % next(_serial)


@dataclass(frozen=True, eq=False)
class Stored:
    """A stage's output. Its files last as long as the runner that wrote them."""

    origin: bytes
    parts: list[InputFile]
    runner: RecordRunner
    classes: Classes
    name: str = "cache"

    @property
    def size(self) -> int:
        return sum(part.size for part in self.parts)


@dataclass(eq=False)
class Node:
    """One call in a chain. With neither a source nor an operation, it is the union of its parents."""

    parents: tuple["Node", ...] = ()
    source: Source | None = None
    operation: Operation | None = None
    is_cached: bool = False
    stored: Stored | None = None
    serial: int = field(default_factory=lambda: next(_serial))  # parents are older


class Branch(NamedTuple):
    """One way into a stage's mappers."""

    input: "Source | Stored | Stage"
    operations: tuple[Operation, ...] = ()


@dataclass(eq=False)
class Stage:
    branches: list[Branch]
    shuffle: Shuffle | None = None
    after: tuple[Operation, ...] = ()  # in its reducers
    fills: Node | None = None  # the cached node that its output is
    origin: bytes = field(default_factory=new_origin)

    @property
    def operations(self) -> list[Operation]:
        mapped = [operation for branch in self.branches for operation in branch.operations]
        return [*mapped, *([self.shuffle] if self.shuffle else []), *self.after]

    @property
    def name(self) -> str:
        names = [operation.name for operation in self.operations if not isinstance(operation, Relabel)]
        return ", ".join(dict.fromkeys(names)) or "read"


def plan(goal: Node) -> list[Stage]:
    """The stages to run, in order; the last gives the goal. There are none if the goal is stored."""
    stages: list[Stage] = []
    flows: dict[Node, list[Branch]] = {}
    for node in _ancestry(goal):
        if given := node.stored or node.source:
            flow = [Branch(given)]
        else:
            flow = [branch for parent in node.parents for branch in flows[parent]]
            if isinstance(node.operation, Shuffle):
                stages.append(Stage(flow, node.operation))
                flow = [Branch(stages[-1])]
            elif node.operation:
                flow = [branch._replace(operations=(*branch.operations, node.operation)) for branch in flow]
        if (node.is_cached or node is goal) and not node.stored:
            stages.append(Stage(flow, fills=node if node.is_cached else None))
            flow = [Branch(stages[-1])]
        flows[node] = flow
    return _fused(stages)


def _ancestry(goal: Node) -> list[Node]:
    found, waiting = {goal}, [goal]
    while waiting:
        node = waiting.pop()
        new = set() if node.stored else set(node.parents) - found
        found |= new
        waiting += new
    return sorted(found, key=lambda node: node.serial)


def _fused(stages: list[Stage]) -> list[Stage]:
    """What follows a shuffle runs in its reducers, unless something else reads them too."""
    readers = Counter(branch.input for stage in stages for branch in stage.branches)
    kept: list[Stage] = []
    for stage in stages:
        for number, (earlier, operations) in enumerate(stage.branches):
            if isinstance(earlier, Stage) and earlier.shuffle and not earlier.fills and readers[earlier] == 1:
                earlier.after += operations
                stage.branches[number] = Branch(earlier)
                if not stage.shuffle and len(stage.branches) == 1:  # it would only copy, so it does the work itself
                    stage.branches, stage.shuffle, stage.after = earlier.branches, earlier.shuffle, earlier.after
                    kept.remove(earlier)
        kept.append(stage)
    return kept


def describe(stages: list[Stage]) -> str:
    def chained(first: object, operations: Iterable[Operation]) -> str:
        return " → ".join(map(str, [first, *operations]))

    lines = []
    for number, stage in enumerate(stages, start=1):
        lines.append(f"Step {number}" + (", cached" if stage.fills else ""))
        for given, operations in stage.branches:
            name = f"step {stages.index(given) + 1}" if isinstance(given, Stage) else given.name
            lines.append(f"  map      {chained(name, operations)}")
        if isinstance(stage.shuffle, Fold):
            lines.append(f"  combine  {stage.shuffle}")
        if stage.shuffle:
            order = f", values {stage.shuffle.order}" if stage.shuffle.order else ""
            lines += [f"  shuffle  by key{order}", f"  reduce   {chained(stage.shuffle, stage.after)}"]
    return "\n".join(lines) or "No steps: it is cached"
