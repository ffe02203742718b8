"""An index of sets of terms, which other sets are matched against. It prepares the arrays of `similarity`."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mrlab.kernels import similarity
from mrlab.kernels.arrays import ranges, take, tally
from mrlab.kernels.compile import Array
from mrlab.kernels.lists import transpose

MOST_COMMON = 512  # terms that are kept as bits
PROBES_AT_ONCE = 2048


class Sets(NamedTuple):
    """Set i is named `numbers[i]` and has `sizes[i]` of the terms, which lie end to end."""

    numbers: Array
    sizes: Array
    terms: Array

    @property
    def starts(self) -> Array:
        return np.append(0, self.sizes).cumsum(dtype=np.int32)

    @property
    def keys(self) -> Array:
        """They order sets by size, then by number."""
        return self.sizes.astype(np.int64) << 32 | self.numbers

    def take(self, rows: Array) -> "Sets":
        return Sets(self.numbers[rows], self.sizes[rows], take(self.terms, ranges(self.starts[rows], self.sizes[rows])))

    def sorted(self, term_count: int) -> "Sets":
        return self._replace(terms=transpose(*transpose(self.starts, self.terms, term_count), len(self.sizes))[1])


class Pairs(NamedTuple):
    rows: Array  # of the index
    others: Array  # numbers
    shared: Array
    similarity: Array


class SetIndex:
    """With `both_ways` a set meets all others. Else it meets only those before it by key, so each pair comes once."""

    def __init__(self, sets: Sets, term_count: int, threshold: float, both_ways: bool) -> None:
        self.threshold, self.both_ways = threshold, both_ways
        frequencies = np.zeros(term_count, np.int32)
        tally(sets.terms, frequencies)
        # Rank 0 is for terms that no set here has, and is what the code -1 finds.
        self._ranks = np.zeros(term_count + 1, np.int32)
        self._ranks[frequencies.argsort(kind="stable")] = np.arange(1, term_count + 1)
        sets = sets.take(sets.keys.argsort())
        self.sets = sets = self._ranked(sets)
        self.floors = np.full(len(sets.sizes), threshold)  # a pair must reach its set's, which callers may raise

        # A smaller set shares more of its terms with a similar one, so a shorter prefix will do.
        share = threshold if both_ways else 2 * threshold / (1 + threshold)
        lengths = (
            sets.sizes - np.ceil(sets.sizes * share - similarity.SLACK).astype(np.int32) + similarity.PREFIX_MATCHES
        )
        lengths = np.minimum(lengths, sets.sizes) * (threshold > 0)
        prefixes = Sets(sets.numbers, lengths, take(sets.terms, ranges(sets.starts[:-1], lengths)))
        common = min(int((frequencies > len(sets.sizes) / 64).sum()), MOST_COMMON)
        first_common = term_count + 1 - common
        self._index = similarity.Index(
            *(sets.starts, sets.terms, lengths),
            *transpose(prefixes.starts, prefixes.terms, term_count + 1),
            *transpose(sets.starts, sets.terms, term_count + 1),
            similarity.common_bits(sets.starts, sets.terms, first_common, -(-common // 64)),
            first_common,
        )
        size = len(sets.sizes) + 1
        self._work = similarity.Work(
            np.zeros(size, np.int32), np.empty(size, np.int32), np.zeros(term_count + 1, np.uint8)
        )

    def _ranked(self, sets: Sets) -> Sets:
        return sets._replace(terms=self._ranks[sets.terms]).sorted(len(self._ranks))

    def matches(self, probes: Sets) -> Iterator[Pairs]:
        """The pairs that reach the floors, a batch at a time. A term that is not in the index has the code -1."""
        return self._matches(self._ranked(probes))

    def share_of_pairs(self) -> float:
        """About how many of all pairs are similar enough, by a sample of the sets here."""
        rows = np.unique(np.linspace(0, len(self.floors) - 1, min(len(self.floors), 200)).astype(np.int32))
        return sum(len(pairs.rows) for pairs in self._matches(self.sets.take(rows))) / max(rows.sum(), 1)

    def _matches(self, probes: Sets) -> Iterator[Pairs]:
        sets, slack = self.sets, similarity.SLACK
        lows = np.searchsorted(sets.sizes, probes.sizes * self.threshold - slack)
        highs = np.searchsorted(sets.keys, probes.keys)
        if self.both_ways:
            highs = np.searchsorted(sets.sizes * self.threshold, probes.sizes + slack, "right")
        arrays = probes.starts, probes.terms, lows, np.where(probes.sizes > 0, highs, 0)
        found = np.empty((len(sets.sizes) + 2**17, 3), np.int32)
        done = 0
        while done < len(lows):
            last = min(done + PROBES_AT_ONCE, len(lows))
            done, count = similarity.find_pairs(
                arrays, done, last, self.threshold, self.floors, self._index, self._work, found
            )
            others, rows, shared = found[:count].T.copy()
            union = take(probes.sizes, others) + take(sets.sizes, rows) - shared
            pairs = Pairs(rows, take(probes.numbers, others), shared, shared / union)
            is_other = pairs.others != take(sets.numbers, rows)
            yield pairs if is_other.all() else Pairs(*(column[is_other] for column in pairs))
