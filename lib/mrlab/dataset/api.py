"""The Dataset that users hold."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any, Generic, Literal, NoReturn, TypeVar, overload

from mrlab import values
from mrlab.dataset import results, starts
from mrlab.dataset.execution import Execution, read_stored
from mrlab.dataset.operations import (
    Distinct,
    Filter,
    FlatMap,
    FlatReduce,
    Fold,
    Join,
    Map,
    MapValues,
    Operation,
    Reduce,
    Relabel,
    Summarize,
)
from mrlab.dataset.plan import Node, describe, plan
from mrlab.dataset.saving import check_free
from mrlab.errors import MrlabError, unknown
from mrlab.options import RunOptions
from mrlab.runners.context import StepCost

if TYPE_CHECKING:
    import pandas as pd

K = TypeVar("K")
V = TypeVar("V")
K2 = TypeVar("K2")
V2 = TypeVar("V2")
Location = str | os.PathLike[str]
Order = Literal["ascending", "descending"] | bool | None


class Explanation(str):
    __repr__ = str.__str__  # a notebook shows its lines


class Dataset(Generic[K, V]):
    """Key-value pairs that are computed only when a result is asked for.

    Each source takes the options of a run (`runner`, `workers`, `memory` and so on), which hold for the whole chain.
    """

    def __init__(self, node: Node, options: dict[str, Any], types: tuple[Any, Any] = (None, None)) -> None:
        self._node, self._options, self._types = node, options, types
        self._run_options = RunOptions.parse(options)
        self._costs: list[StepCost] = []

    @staticmethod
    def read_text(source: Location | Sequence[Location], **options: Any) -> "Dataset[int, str]":
        """(byte offset, line) for every line of a file, folder, glob, `hdfs://` URL or catalog name."""
        return Dataset(Node(source=starts.text(source, RunOptions.parse(options).encoding)), options, (int, str))

    @staticmethod
    def load(source: Location | Sequence[Location], **options: Any) -> "Dataset[Any, Any]":
        """The records of SequenceFiles, such as `save` writes. No code in them is ever run."""
        files, types = starts.sequence_files(source)
        return Dataset(Node(source=files), options, types)

    @overload
    @staticmethod
    def from_pairs(pairs: Mapping[K2, V2], **options: Any) -> "Dataset[K2, V2]": ...
    @overload
    @staticmethod
    def from_pairs(pairs: Iterable[tuple[K2, V2]], **options: Any) -> "Dataset[K2, V2]": ...
    @staticmethod
    def from_pairs(pairs: Any, **options: Any) -> "Dataset[Any, Any]":
        """A copy of some pairs, or of a dict's items."""
        held, types = starts.in_memory("from_pairs", pairs.items() if isinstance(pairs, Mapping) else pairs)
        return Dataset(Node(source=held), options, types)

    @staticmethod
    def from_pandas(
        data: "pd.DataFrame | pd.Series", key: Any = None, value: Any = None, **options: Any
    ) -> "Dataset[Any, Any]":
        """A pair per row. `key` and `value` each name a column, or a list of columns to give tuples.

        With neither, a frame of two columns gives those. Otherwise the key is by default the index, and the value
        the other columns: the one, or a dict of several.
        """
        from mrlab.dataset.frames import pairs_of

        held, types = starts.in_memory("from_pandas", pairs_of(data, key, value))
        return Dataset(Node(source=held), options, types)

    def map(self, function: Callable[[K, V], tuple[K2, V2]]) -> "Dataset[K2, V2]":
        """One pair for each pair."""
        return self._then(Map("map", function))

    def flat_map(self, function: Callable[[K, V], Iterable[tuple[K2, V2]]]) -> "Dataset[K2, V2]":
        """Any number of pairs for each pair."""
        return self._then(FlatMap("flat_map", function))

    def filter(self, function: Callable[[K, V], object]) -> "Dataset[K, V]":
        """The pairs for which the function is true."""
        return self._then(Filter("filter", function), self._types)

    def map_values(self, function: Callable[[V], V2]) -> "Dataset[K, V2]":
        """The same keys with new values."""
        return self._then(MapValues("map_values", function), (self._types[0], None))

    def reduce(
        self, function: Callable[[K, Iterator[V]], tuple[K2, V2]], sort_values: Order = None
    ) -> "Dataset[K2, V2]":
        """One pair for each key and its values. It shuffles every value: where it can, `reduce_by_key` is faster."""
        return self._then(Reduce("reduce", function, _order(sort_values)))

    def flat_reduce(
        self, function: Callable[[K, Iterator[V]], Iterable[tuple[K2, V2]]], sort_values: Order = None
    ) -> "Dataset[K2, V2]":
        """Any number of pairs for each key and its values. It shuffles every value."""
        return self._then(FlatReduce("flat_reduce", function, _order(sort_values)))

    def reduce_by_key(self, function: Callable[[V, V], V]) -> "Dataset[K, V]":
        """Each key with its values folded by an associative function. Mappers fold first, so little is shuffled."""
        return self._then(Fold("reduce_by_key", function), (self._types[0], None))

    @overload
    def join(self, other: "Dataset[K, V2]", how: Literal["inner"] = ...) -> "Dataset[K, tuple[V, V2]]": ...
    @overload
    def join(self, other: "Dataset[K, V2]", how: Literal["left"]) -> "Dataset[K, tuple[V, V2 | None]]": ...
    @overload
    def join(self, other: "Dataset[K, V2]", how: Literal["outer"]) -> "Dataset[K, tuple[V | None, V2 | None]]": ...
    def join(self, other: "Dataset[K, Any]", how: str = "inner") -> "Dataset[K, Any]":
        """(key, (value, other value)) for every two pairs with equal keys. It shuffles both sides."""
        if how not in (kinds := ("inner", "left", "outer")):
            raise unknown("kind of join", how, kinds)
        options = self._options_with(other)
        right = Node((other._node,), operation=Relabel("right side", lambda key, value: (key, (None, value))))
        left = Node((self._node,), operation=Relabel("left side", lambda key, value: (key, ([key], value))))
        return Dataset(
            Node((right, left), operation=Join("join", how=how)),
            options,
            (None if how == "outer" else self._types[0], tuple),
        )

    def distinct(self) -> "Dataset[K, V]":
        """Each pair once. It shuffles."""
        keyed = self._then(Relabel("pair as key", lambda key, value: ((key, value), None)))
        return keyed._then(Distinct("distinct", lambda first, _: first), self._types)

    def union(self, other: "Dataset[K, V]") -> "Dataset[K, V]":
        """These pairs, then the other's, repeats and all. It does not shuffle."""
        options = self._options_with(other)
        return Dataset(Node((self._node, other._node)), options, self._types_with(other))

    def cache(self) -> "Dataset[K, V]":
        """Keep these pairs in scratch files once they are computed, for as long as this dataset is in use."""
        self._node.is_cached = True
        return self

    def __iter__(self) -> Iterator[tuple[K, V]]:
        """Compute all pairs, then give them without holding them in memory."""
        return self._pairs_of(self._node)

    def collect(self) -> list[tuple[K, V]]:
        return list(self)

    def take(self, count: int) -> list[tuple[K, V]]:
        """The first pairs. Each task stops when it has that many."""
        count = _count("take", count)
        return list(islice(self._summary("take", lambda pairs: islice(pairs, count)), count))

    def top(self, count: int, by: Callable[[K, V], Any] | None = None) -> list[tuple[K, V]]:
        """The pairs with the largest values, or the largest `by(key, value)`. Ties go to the smaller key."""
        best = partial(results.best, _count("top", count))
        return [pair for pair, _ in best(self._summary("best", best, Map("top", results.scored_by(by))))]

    def count(self) -> int:
        return sum(count for _, count in self._summary("count", results.counted))

    def to_pandas(self) -> "pd.DataFrame":
        """The columns `key` and `value`."""
        from mrlab.runners.records.tables import pair_table

        return pair_table(self.collect())

    def save(self, location: Location, overwrite: bool = False) -> None:
        """Write a folder of SequenceFiles, on disk or in HDFS. It appears whole or not at all."""
        location = starts.absolute(location)
        check_free(location, overwrite)
        with Execution(self._run_options, plan(Node((self._node,)))) as execution:
            self._costs = execution.runner.steps
            execution.save(location, overwrite)

    def explain(self) -> str:
        """The steps that a result would run."""
        return Explanation(describe(plan(self._node)))

    @property
    def key_type(self) -> Any:
        """The keys' class, or a union of classes. Where a function made the keys, finding out runs the chain once."""
        return self._type(0)

    @property
    def value_type(self) -> Any:
        """As `key_type`, for the values."""
        return self._type(1)

    @property
    def steps(self) -> "pd.DataFrame":
        """What each step cost, when this dataset last gave a result."""
        from mrlab.runners.records.tables import step_table

        return step_table(self._costs)

    def __repr__(self) -> str:
        key, value = (getattr(kind, "__name__", kind or "?") for kind in self._types)
        return f"Dataset[{key}, {value}]"

    def __reduce__(self) -> NoReturn:
        raise TypeError("tasks cannot use a Dataset: join it, or collect it first")

    def _then(self, operation: Operation, types: tuple[Any, Any] = (None, None)) -> "Dataset[Any, Any]":
        return Dataset(Node((self._node,), operation=operation), self._options, types)

    def _options_with(self, other: "Dataset[Any, Any]") -> dict[str, Any]:
        if not isinstance(other, Dataset):
            raise MrlabError(f"a Dataset cannot be combined with a {type(other).__name__}; use Dataset.from_pairs")
        if len({options.get("runner") for options in (self._options, other._options)} - {None}) > 1:
            raise MrlabError("these datasets name different runners; give both the same, or name it for one only")
        return {name: value for side in (other, self) for name, value in side._options.items() if value is not None}

    def _types_with(self, other: "Dataset[Any, Any]") -> tuple[Any, Any]:
        key, value = (a and b and results.common_type([a, b]) for a, b in zip(self._types, other._types, strict=True))
        return key, value

    def _type(self, side: int) -> Any:
        if self._types[side] is None:
            self._types = results.column_types(self._summary("types", results.type_pairs))
        return self._types[side]

    def _summary(self, name: str, summarize: Callable[[Any], Any], first: Operation | None = None) -> Iterator[Any]:
        node = Node((self._node,), operation=first)
        return self._pairs_of(Node((node,), operation=Summarize(name, summarize)))

    def _pairs_of(self, node: Node) -> Iterator[Any]:
        if node.stored:
            return read_stored(node.stored)
        with Execution(self._run_options, plan(node)) as execution:
            self._costs = execution.runner.steps
            return read_stored(execution.run())


def _order(sort_values: Order) -> str | None:
    if isinstance(sort_values, bool) or sort_values is None:
        return "ascending" if sort_values else None
    if sort_values not in (orders := ("ascending", "descending")):
        raise unknown("order", sort_values, orders)
    return sort_values


def _count(name: str, count: int) -> int:
    try:
        return values.whole(0)(count)
    except ValueError as error:
        raise MrlabError(f"{name} takes {error}, not {count!r}") from None
