"""The operations, as tasks apply them to streams. Each blames a failure on its function and on the record at hand."""

import functools
import pickle
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice, starmap
from operator import add
from tempfile import TemporaryFile
from types import FunctionType
from typing import Any, ClassVar

from mrlab.errors import MrlabError
from mrlab.runners.records.faults import blame, brief
from mrlab.runners.records.shipping import dumps

Pair = tuple[Any, Any]
Groups = Iterable[tuple[Any, Iterable[Any]]]
FAILURES = (Exception, SystemExit)
HELD_MATCHES = 1024  # of one key, on the right of a join; more go to disk


@dataclass(frozen=True)
class Operation:
    name: str
    function: Callable[..., Any] | None = None
    PROMISE: ClassVar[str] = ""

    def __post_init__(self) -> None:
        if self.PROMISE and not callable(self.function):
            raise MrlabError(f"{self.name} takes a function, not {brief(self.function)}")

    def __str__(self) -> str:
        if not self.PROMISE:
            return self.name
        return f"{self.name}({getattr(self.function, '__name__', type(self.function).__name__)})"

    @property
    def call(self) -> Callable[..., Any]:
        assert self.function
        return self.function

    def fault(self, error: BaseException, record: Any, kind: str = "record") -> Exception:
        return blame(error, f"{self} failed on the {kind} {brief(record)}", f"Its function must {self.PROMISE}.")

    def apply(self, records: Any) -> Iterable[Pair]:
        raise NotImplementedError


def _paired(result: Any) -> Any:
    """These would pass for a pair whenever they have two items."""
    if isinstance(result, str | bytes | dict | set | frozenset):
        raise TypeError(f"{brief(result)} is not a pair")
    return result


class Map(Operation):
    PROMISE = "take a key and a value, and return a (key, value) pair"

    def apply(self, records: Iterable[Pair]) -> Iterator[Pair]:
        function = self.call
        for key, value in records:
            try:
                result = function(key, value)
                new_key, new_value = result if type(result) is tuple else _paired(result)
            except FAILURES as error:
                raise self.fault(error, (key, value)) from None
            yield new_key, new_value


class MapValues(Operation):
    PROMISE = "take a value"

    def apply(self, records: Iterable[Pair]) -> Iterator[Pair]:
        function = self.call
        for key, value in records:
            try:
                result = function(value)
            except FAILURES as error:
                raise self.fault(error, (key, value)) from None
            yield key, result


class Filter(Operation):
    PROMISE = "take a key and a value"

    def apply(self, records: Iterable[Pair]) -> Iterator[Pair]:
        function = self.call
        for key, value in records:
            try:
                if function(key, value):
                    yield key, value
            except FAILURES as error:
                raise self.fault(error, (key, value)) from None


class FlatMap(Operation):
    PROMISE = "take a key and a value, and return or yield (key, value) pairs"

    def apply(self, records: Iterable[Pair]) -> Iterator[Pair]:
        with self.unchecked(records) as results:
            for key, value in results:  # noqa: UP028 (unpacking checks that each is a pair)
                yield key, value

    @contextmanager
    def unchecked(self, records: Iterable[Pair]) -> Iterator[Iterator[Pair]]:
        """The results with no Python frame between them and their consumer, which must unpack each."""
        function, key, value = self.call, None, None

        def calls() -> Iterator[Iterable[Pair]]:
            nonlocal key, value
            for key, value in records:
                yield function(key, value)

        try:
            results = chain.from_iterable(calls())
            yield chain(map(_paired, islice(results, 1)), results)  # a look at each would slow a word count
        except FAILURES as error:
            raise self.fault(error, (key, value)) from None


class Summarize(Operation):
    """For results: turns each share of the pairs into a few, which the driver finishes."""

    def apply(self, records: Iterable[Pair]) -> Iterable[Pair]:
        return self.call(records)


class Relabel(Operation):
    """mrlab's own map, on the way to a shuffle."""

    def apply(self, records: Iterable[Pair]) -> Iterable[Pair]:
        return starmap(self.call, records)


@dataclass(frozen=True)
class Shuffle(Operation):
    """Applied to keys with their values."""

    order: str | None = None  # of values: ascending or descending


class FlatReduce(Shuffle):
    PROMISE = "take a key and an iterator of values, and return or yield (key, value) pairs"

    def apply(self, records: Groups) -> Iterator[Pair]:
        for group, values in records:
            try:
                for result in self.results(group, iter(values)):
                    key, value = result if type(result) is tuple else _paired(result)
                    yield key, value
            except FAILURES as error:
                raise self.fault(error, group, "key") from None
            del values  # or those that it left unread would be kept for it

    def results(self, key: Any, values: Iterator[Any]) -> Iterable[Pair]:
        return self.call(key, values)


class Reduce(FlatReduce):
    PROMISE = "take a key and an iterator of values, and return a (key, value) pair"

    def results(self, key: Any, values: Iterator[Any]) -> Iterable[Pair]:
        return (self.call(key, values),)


class Fold(Shuffle):
    """Mappers fold too, before the shuffle."""

    PROMISE = "take two values"

    @property
    def is_sum(self) -> bool:
        """Whether its function is `operator.add`, or the same written out."""
        if not isinstance(self.function, FunctionType):
            return self.function is add
        code = self.function.__code__
        return code.co_argcount == 2 and code.co_code == (lambda a, b: a + b).__code__.co_code

    def apply(self, records: Groups) -> Iterator[Pair]:
        function, fold = self.call, functools.reduce
        for key, values in records:
            try:
                yield key, fold(function, values)
            except FAILURES as error:
                raise self.fault(error, key, "key") from None


class Distinct(Fold):
    """Its keys are whole pairs."""

    PROMISE = ""

    def apply(self, records: Groups) -> Iterator[Pair]:
        return (pair for pair, _ in records)


@dataclass(frozen=True)
class Join(Shuffle):
    """The right side's values come first, as (None, value). The left's are ([key], value): 1.0 stays so beside 1."""

    how: str = "inner"

    def apply(self, records: Groups) -> Iterator[Pair]:
        for key, values in records:
            rights, has_left = Replay(), False
            for left_key, value in values:
                if left_key is None:
                    rights.add(value)
                    continue
                has_left = True
                for right in rights if rights.count or self.how == "inner" else [None]:
                    yield left_key[0], (value, right)
            if self.how == "outer" and not has_left:
                yield from ((key, (None, right)) for right in rights)
            rights.close()


class Replay:
    """Values to iterate over again and again, however many."""

    def __init__(self) -> None:
        self.count = 0
        self._held: list[Any] = []
        self._file: Any = None

    def add(self, value: Any) -> None:
        self.count += 1
        self._held.append(value)
        if len(self._held) == HELD_MATCHES:
            self._file = self._file or TemporaryFile()  # noqa: SIM115
            self._file.write(dumps(self._held))
            self._held = []

    def __iter__(self) -> Iterator[Any]:
        if self._file:
            self._file.seek(0)
            for _ in range(self.count // HELD_MATCHES):
                yield from pickle.load(self._file)
        yield from self._held

    def close(self) -> None:
        if self._file:
            self._file.close()


def applied(operations: Iterable[Operation], records: Any) -> Iterable[Pair]:
    for operation in operations:
        records = operation.apply(records)
    return records
