"""Sorted runs on disk, and their merge. A chunk is a key with some of its values; a page is some chunks."""

import heapq
import pickle
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

from mrlab.runners.records.shipping import dumps
from mrlab.scratch import writing

Chunk = tuple[Any, list[Any]]
PAGE_VALUES = 4096
PAGE_BYTES = 2**17  # a merge holds a page of every run


class Run(NamedTuple):
    path: Path
    first_keys: list[Any]  # of each page
    offsets: list[int]  # of each page, and of the end

    def between(self, low: Any, high: Any) -> "Run":
        """The pages that may hold keys from `low` up to `high`. None leaves an end open."""
        first = 0 if low is None else max(bisect_left(self.first_keys, low) - 1, 0)
        last = len(self.first_keys) if high is None else bisect_left(self.first_keys, high)
        return Run(self.path, self.first_keys[first:last], self.offsets[first : last + 1])

    def chunks(self) -> Iterator[Chunk]:
        for offset in self.offsets[:-1]:
            with self.path.open("rb") as file:  # for each page: there may be more runs than a process may keep open
                file.seek(offset)
                page = pickle.load(file)
            yield from page


def pages(chunks: Iterable[Chunk], most_values: int = PAGE_VALUES) -> Iterator[tuple[list[Chunk], bytes]]:
    """Each page with its pickle, which passes PAGE_BYTES only where one value does."""
    page: list[Chunk] = []
    count = 0
    for chunk in chunks:
        for part in (chunk,) if len(chunk[1]) <= most_values else sliced(chunk, most_values):
            page.append(part)
            count += len(part[1])
            if count >= most_values:
                yield from _fitted(page)
                page, count = [], 0
    if page:
        yield from _fitted(page)


def sliced(chunk: Chunk, length: int) -> Iterator[Chunk]:
    key, values = chunk
    return ((key, values[start : start + length]) for start in range(0, len(values), length))


def _fitted(page: list[Chunk]) -> Iterator[tuple[list[Chunk], bytes]]:
    data = dumps(page)
    if len(data) <= PAGE_BYTES or len(page) == len(page[0][1]) == 1:
        yield page, data
        return
    share = PAGE_BYTES / 2 / len(data)
    del data
    if len(page) > 1:
        length = max(int(len(page) * share), 1)
        parts = (page[start : start + length] for start in range(0, len(page), length))
    else:
        parts = ([part] for part in sliced(page[0], max(int(len(page[0][1]) * share), 1)))
    for part in parts:
        yield from _fitted(part)


def write_run(path: Path, chunks: Iterable[Chunk], most_values: int = PAGE_VALUES) -> Run:
    run = Run(path, [], [0])
    with writing(path.parent), path.open("wb") as file:
        for page, data in pages(chunks, most_values):
            run.first_keys.append(page[0][0])
            run.offsets.append(run.offsets[-1] + file.write(data))
    return run


def merge(sources: Sequence[Iterable[Chunk]], by_value: bool = False, reverse: bool = False) -> Iterator[Chunk]:
    """In order of key. A key's values come source after source or, `by_value`, merged in their own order."""
    if not by_value or len(sources) == 1:
        return heapq.merge(*sources, key=itemgetter(0), reverse=reverse)
    return ((key, [value]) for key, value in heapq.merge(*map(_flattened, sources), reverse=reverse))


def _flattened(chunks: Iterable[Chunk]) -> Iterator[tuple[Any, Any]]:
    for key, values in chunks:
        yield from zip(repeat(key), values)


def key_ranges(runs: Iterable[Run], count: int) -> list[tuple[Any, Any]]:
    """At most `count` ranges of about equal bytes. Cutting by range, not by hash, leaves the output in key order."""
    sizes = sorted(
        (key, run.offsets[page + 1] - run.offsets[page]) for run in runs for page, key in enumerate(run.first_keys)
    )
    total, passed = sum(size for _, size in sizes), 0
    cuts = [key for key, _ in sizes[:1]]
    for key, size in sizes:
        if passed * count >= total * len(cuts) and key > cuts[-1]:
            cuts.append(key)
        passed += size
    return list(zip([None, *cuts[1:]], [*cuts[1:], None], strict=True))
