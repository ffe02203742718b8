"""Both sides of a shuffle: mappers scatter their pairs into buckets, and a reducer gathers one bucket's groups."""

import pickle
import weakref
from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from itertools import chain, dropwhile, groupby, islice, repeat
from operator import add, itemgetter, ne
from typing import Any
from zlib import crc32

from mrlab.dataset.blocks import MOST_PAIRS, from_block, from_columns
from mrlab.dataset.keys import NOT_A_STRING, Numbering, key_text, unnamed
from mrlab.dataset.operations import FAILURES, FlatMap, Fold, Groups, Operation, Pair, Shuffle, applied
from mrlab.errors import MrlabError
from mrlab.runners.records.faults import brief
from mrlab.runners.records.runs import Chunk, Run, merge, pages, write_run
from mrlab.runners.records.shipping import dumps
from mrlab.scratch import Scratch

EXPANSION = 8  # from the bytes of a pickle to those of its objects; small numbers and tuples come close
KEY_COST = 250
LONGEST_STRIDE = 2**14  # pairs between two looks at a buffer's size
FLUSH_KEYS = 2**14  # divided and pickled at a time, while they are in the processor's cache
MANY_KEYS = 2**15  # a dict of more outgrows that cache
KERNEL_MEMORY = 3 * 2**26  # a task with a smaller buffer has no room for numba
UNCHANGING = frozenset([int, float, str, bytes, bool, type(None)])
MISSING: Any = object()


class Unhashable:
    """Lets a list or a dict be a key in a mapper's buffer."""

    def __init__(self, key: Any, text: str) -> None:
        self.key, self.text = key, text

    def __hash__(self) -> int:
        return hash(self.text)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Unhashable) and self.text == other.text


class Scatter:
    """Holds each key's values, or for a fold their total so far (in-mapper combining), while memory lasts."""

    def __init__(self, shuffle: Shuffle, buckets: int, memory: int, is_long: bool) -> None:
        self.shuffle, self.buckets, self.memory = shuffle, buckets, memory
        self._may_count = is_long and memory >= KERNEL_MEMORY and isinstance(shuffle, Fold) and shuffle.is_sum
        self.is_fold = isinstance(shuffle, Fold)
        self.held: dict[Any, Any] = {}
        self.sent = 0  # values
        self._numbering = Numbering()

    def blocks(self, operations: Sequence[Operation], records: Iterable[Pair]) -> Iterator[tuple[int, bytes]]:
        """(bucket, block)"""
        with _results(operations, records) as results:
            pairs = results
            stride, size, weight, seen = 1, 0, 0, 0
            while last := (self._fold if self.is_fold else self._append)(islice(pairs, stride)):
                sample = EXPANSION * len(dumps(last))
                weight = (3 * weight + sample) // 4 if weight else sample
                size = len(self.held) * weight if self.is_fold else size + stride * sample
                seen += stride
                if self._may_count and MANY_KEYS < len(self.held) < seen / 4 and type(last[0]) is str:
                    pairs, self._may_count = self._counted(pairs), False
                stride = max(min(self.memory // 16 // sample, stride * 4, LONGEST_STRIDE), 1)
                if size > self.memory:
                    yield from self._flush()
                    size = 0
            yield from self._flush()

    def _counted(self, pairs: Iterator[Pair]) -> Iterator[Pair]:
        if set(map(type, self.held.values())) != {int}:  # adding 2 to another type may not be adding 1 twice
            return pairs
        from mrlab.dataset.counting import counted

        return counted(pairs, self.memory // 3)

    def _fold(self, pairs: Iterable[Pair]) -> Pair | None:
        """The last key and its total. This loop is most of a word count's time."""
        totals, function, key = self.held, self.shuffle.call, MISSING
        is_sum = function is add  # `+` is quicker than a call
        for key, value in pairs:
            try:
                total = totals[key]  # quicker than `get`, unless most keys are new
            except KeyError:
                totals[key] = value if is_sum or type(value) in UNCHANGING else _own(value)
                continue
            except TypeError:
                if (key := self._hashable(key)) not in totals:
                    totals[key] = value if is_sum or type(value) in UNCHANGING else _own(value)
                    continue
                total = totals[key]
            try:
                totals[key] = total + value if is_sum else function(total, value)
            except FAILURES as error:
                raise self.shuffle.fault(error, (_unwrapped(key), value)) from None
        return None if key is MISSING else (_unwrapped(key), totals[key])

    def _append(self, pairs: Iterable[Pair]) -> Pair | None:
        """The last pair."""
        groups, find = self.held, self.held.get
        key = MISSING
        for key, value in pairs:
            try:
                values = find(key)
            except TypeError:
                values = find(key := self._hashable(key))
            if values:
                values.append(value)
            else:
                groups[key] = [value]
        return None if key is MISSING else (_unwrapped(key), value)

    def _hashable(self, key: Any) -> Unhashable:
        return Unhashable(key, key_text(key, self._numbering))

    def _flush(self) -> Iterator[tuple[int, bytes]]:
        self.sent += len(self.held) if self.is_fold else sum(map(len, self.held.values()))
        items = iter(self.held.items())
        for _ in range(0, len(self.held), FLUSH_KEYS):
            for bucket, (keys, held) in enumerate(self._divided(islice(items, FLUSH_KEYS))):
                if keys:
                    yield from zip(repeat(bucket), (from_columns if self.is_fold else _from_groups)(keys, held))
        self.held.clear()

    def _divided(self, items: Iterable[Pair]) -> list[tuple[list[Any], list[Any]]]:
        """Each bucket's keys, and what is held for them."""
        count = self.buckets
        buckets: list[tuple[list[Any], list[Any]]] = [([], []) for _ in range(count)]
        for key, held in items:
            text = key
            if type(key) is not str or key[:1] == NOT_A_STRING:
                text = key_text(key := _unwrapped(key), unnamed)
            keys, values = buckets[crc32(text.encode("utf-8", "surrogatepass")) % count]
            keys.append(key)
            values.append(held)
        return buckets


def _own(value: Any) -> Any:
    """A total to start from. A function such as `iadd` changes it, and other keys may have the same value."""
    is_flat = type(value) in (list, set) and UNCHANGING.issuperset(map(type, value))
    if is_flat or type(value).__name__ == "ndarray":
        return value.copy()
    if type(value).__hash__ not in (None, object.__hash__):
        with suppress(TypeError):
            hash(value)  # what is hashed by its content does not change
            return value
    return pickle.loads(dumps(value))


def _from_groups(keys: list[Any], groups: list[list[Any]]) -> Iterator[bytes]:
    """Unlike a total, a key's values can be spread over several blocks."""
    return (b64encode(data) for _, data in pages(zip(keys, groups, strict=True), MOST_PAIRS))


def _results(operations: Sequence[Operation], records: Iterable[Pair]) -> AbstractContextManager[Iterator[Pair]]:
    if operations and isinstance(last := operations[-1], FlatMap):
        return last.unchecked(applied(operations[:-1], records))
    return nullcontext(iter(applied(operations, records)))


def _unwrapped(key: Any) -> Any:
    return key.key if type(key) is Unhashable else key


class Gather:
    """Groups a bucket in memory, or through sorted runs on disk when it does not fit."""

    def __init__(self, shuffle: Shuffle, memory: int) -> None:
        self.shuffle, self.memory = shuffle, memory
        self.reverse = shuffle.order == "descending"
        self.held: dict[str, Chunk] = {}

    def groups(self, blocks: Iterable[bytes]) -> Groups:
        """In the order of the keys' text, so that spilling changes nothing."""
        held, find, numbering = self.held, self.held.get, Numbering()
        size, scratch = 0, None
        runs: list[Run] = []
        for block in blocks:
            for chunk in self._unpacked(block):
                text = chunk[0]
                if type(text) is not str or text[:1] == NOT_A_STRING:
                    text = key_text(text, numbering)
                if earlier := find(text):
                    earlier[1].extend(chunk[1])
                else:
                    held[text] = chunk
            size += EXPANSION * len(block) * 3 // 4
            if size + KEY_COST * len(held) > self.memory:
                scratch = scratch or Scratch()
                runs.append(write_run(scratch.path / str(len(runs)), self._spilled()))
                size = 0
        if scratch:
            runs.append(write_run(scratch.path / str(len(runs)), self._spilled()))
            return self._merged(runs, scratch)
        chunks = map(held.pop, sorted(held, reverse=self.reverse))
        return map(self._in_order, chunks) if self.shuffle.order else chunks

    def _unpacked(self, block: bytes) -> list[Chunk]:
        if isinstance(self.shuffle, Fold):
            return [(key, [total]) for key, total in from_block(block)]
        return pickle.loads(b64decode(block))

    def _in_order(self, chunk: Chunk) -> Chunk:
        key, values = chunk
        try:
            if any(map(ne, values, values)):
                raise ValueError("NaN is neither less nor more than a number")
            values.sort(reverse=self.reverse)
        except (TypeError, ValueError) as error:
            raise self._unsortable(f"the values of {brief(key)}", error) from None
        return chunk

    def _unsortable(self, what: str, error: Exception) -> MrlabError:
        return MrlabError(f"{self.shuffle} cannot sort {what} ({error}); filter or map them first")

    def _spilled(self) -> Iterator[Chunk]:
        """The key itself goes ahead of its values, under a label that sorts before theirs."""
        for text in sorted(self.held, reverse=self.reverse):
            chunk = self.held.pop(text)
            key, values = self._in_order(chunk) if self.shuffle.order else chunk
            yield (text, self.reverse), [key]
            yield (text, not self.reverse), values

    def _merged(self, runs: list[Run], scratch: Scratch) -> Groups:
        with scratch:
            for _, labelled in groupby(self._chunks(runs), lambda chunk: chunk[0][0]):
                in_use: list[weakref.ref[Streamed]] = []
                yield _group(labelled, in_use)
                if streamed := in_use[0]():
                    streamed.keep()

    def _chunks(self, runs: list[Run]) -> Iterator[Chunk]:
        try:
            yield from merge([run.chunks() for run in runs], bool(self.shuffle.order), self.reverse)
        except TypeError as error:
            raise self._unsortable("a key's values", error) from None


def _group(labelled: Iterator[Chunk], in_use: "list[weakref.ref[Streamed]]") -> tuple[Any, Iterable[Any]]:
    key_label, [key] = next(labelled)
    chunks = dropwhile(lambda chunk: chunk[0] == key_label, labelled)  # other runs' copies of the key
    streamed = Streamed(map(itemgetter(1), chunks))
    in_use.append(weakref.ref(streamed))
    return key, chain.from_iterable(streamed)


class Streamed:
    """A key's lists of values, from disk. If a function has passed them on unread, they must outlast the next key."""

    def __init__(self, lists: Iterator[list[Any]]) -> None:
        self._lists = lists

    def __iter__(self) -> "Streamed":
        return self

    def __next__(self) -> list[Any]:
        return next(self._lists)

    def keep(self) -> None:
        self._lists = iter(list(self._lists))

    def __getstate__(self) -> dict[str, Any]:
        self.keep()
        return vars(self)
