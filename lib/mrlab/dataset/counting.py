"""Counts strings in a kernel. A dict of many keys waits for memory at most lookups, and the kernel fetches ahead."""

from collections.abc import Iterator
from itertools import chain, islice, repeat

import numpy as np

from mrlab.dataset.operations import Pair
from mrlab.formats.vocabulary import Vocabulary, grown
from mrlab.kernels.arrays import tally
from mrlab.kernels.compile import Array

BATCH = 2**14
LONGEST_KEY = 2**10  # a batch is copied whole


def counted(pairs: Iterator[Pair], memory: int) -> Iterator[Pair]:
    """The same pairs for a sum: those of a short string and 1 are added up, as far as the first of another kind."""
    return chain.from_iterable(_stretches(pairs, memory))


def _stretches(pairs: Iterator[Pair], memory: int) -> Iterator[Iterator[Pair]]:
    vocabulary, counts = Vocabulary(), np.zeros(0, np.int64)
    others: list[Pair] = []
    while not others:
        keys, others = _ones(pairs)
        if not keys:
            break
        if (codes := _codes(vocabulary, keys)) is None:
            others = [*zip(keys, repeat(1)), *others]
            break
        tally(codes, counts := grown(counts, len(vocabulary)))
        if vocabulary.nbytes > memory:
            yield from _totals(vocabulary, counts)
            vocabulary, counts = Vocabulary(), np.zeros(0, np.int64)
    yield from _totals(vocabulary, counts)
    del vocabulary, counts
    yield chain(others, pairs)


def _ones(pairs: Iterator[Pair]) -> tuple[list[str], list[Pair]]:
    """A batch of keys, and the pair of another kind that ended it early, if one did."""
    keys: list[str] = []
    one = 1  # neither True nor 1.0, whose sums have other types
    for key, value in islice(pairs, BATCH):
        if value is not one or type(key) is not str or len(key) > LONGEST_KEY:
            return keys, [(key, value)]
        keys.append(key)
    return keys, []


def _codes(vocabulary: Vocabulary, keys: list[str]) -> Array | None:
    """None if a key has an LF, or half of a surrogate pair."""
    try:
        codes = vocabulary.code_strings(keys)
    except UnicodeEncodeError:
        return None
    return codes if len(codes) == len(keys) else None


def _totals(vocabulary: Vocabulary, counts: Array) -> Iterator[Iterator[Pair]]:
    used = np.flatnonzero(counts).astype(np.int32)
    for first in range(0, len(used), BATCH):
        codes = used[first : first + BATCH]
        yield zip(vocabulary.lines(codes).split("\n"), counts[codes].tolist(), strict=True)
