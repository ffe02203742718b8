"""Finds the documents of an index that are similar to others, exactly.

Terms are numbered from rare to common, and a document is the sorted list of its terms. The index has its documents in
order of size, so the length filter is a range of them.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy import int32, int64, uint32, uint64

from mrlab.kernels.compile import Array, Whole, inline, kernel, lean_kernel, popcount

SLACK = 1e-9  # filters err on the side of keeping a pair; the last test is exact
PREFIX_MATCHES = 4  # prefixes are this much longer than one match needs, and so few candidates have to be checked
CHECK_COST = 2  # of a step of the prefix filter, in steps of plain counting


class Index(NamedTuple):
    """Documents as lists of terms, and terms as lists of the documents that hold them, anywhere or in their prefix."""

    starts: Array
    terms: Array
    prefix_lengths: Array
    prefix_starts: Array
    prefix_holders: Array
    term_starts: Array
    holders: Array
    bits: Array
    first_common: int


class Work(NamedTuple):
    """All but `met` is zero between probes."""

    counts: Array
    met: Array
    is_in_probe: Array


@inline
def _first_at_least(values: Array, start: Whole, end: Whole, bound: Whole) -> Whole:
    while start < end:
        middle = (start + end) >> 1
        start, end = (middle + 1, end) if values[uint64(middle)] < bound else (start, middle)
    return start


@inline
def _overlap_needed(size: int, other_size: int, threshold: float) -> int:
    return max(math.ceil((size + other_size) * threshold / (1 + threshold) - SLACK), 1)


@inline
def _count_holders(
    term: Whole, starts: Array, holders: Array, low: Whole, high: Whole, work: Work, found: uint64
) -> uint64:
    counts, met = work.counts, work.met
    first = _first_at_least(holders, int64(starts[term]), int64(starts[term + 1]), low)
    for position in range(uint64(first), uint64(starts[term + 1])):
        holder = uint32(holders[position])
        if holder >= high:
            break
        met[found] = holder
        found += uint64(counts[holder] == 0)
        counts[holder] += int32(1)
    return found


@kernel
def common_bits(starts: Array, terms: Array, first_common: int, words: int) -> Array:
    """A bit per document and common term. A row has one word of every document, so that rows vectorize."""
    bits = np.zeros((words, len(starts) - 1), np.uint64)
    for document in range(len(starts) - 1):
        for term in terms[starts[document] : starts[document + 1]]:
            if term >= first_common:
                bits[(term - first_common) >> 6, document] |= uint64(1) << uint64((term - first_common) & 63)
    return bits


@inline
def _by_prefix(probe: Array, prefix: Whole, low: Whole, high: Whole, threshold: float, index: Index, work: Work) -> int:
    """The prefix and position filters: similar documents share a few of their rarest terms, and early enough."""
    starts, terms, counts, met = index.starts, index.terms, work.counts, work.met
    found = uint64(0)
    for term in probe[:prefix]:
        found = _count_holders(term, index.prefix_starts, index.prefix_holders, low, high, work, found)
    for term in probe:
        work.is_in_probe[uint32(term)] = 1
    kept, least = 0, min(PREFIX_MATCHES, math.ceil(len(probe) * threshold - SLACK))
    for holder in met[:found]:
        matches, counts[uint32(holder)] = counts[uint32(holder)], 0
        if matches < least:
            continue
        place, last = starts[holder], starts[holder + 1]
        needed = _overlap_needed(len(probe), last - place, threshold)
        # Up to where the first of the two prefixes ends, all shared terms have been counted.
        prefix_end = place + index.prefix_lengths[holder]
        rest = len(probe) - prefix if probe[prefix - 1] <= terms[prefix_end - 1] else last - prefix_end
        shared = 0
        while matches + rest >= needed and place < last and shared + last - place >= needed:
            shared += work.is_in_probe[uint32(terms[uint64(place)])]
            place += 1
        if shared >= needed:
            met[kept], counts[holder] = holder, shared
            kept += 1
    for term in probe:
        work.is_in_probe[uint32(term)] = 0
    return kept


@inline
def _by_counting(probe: Array, low: Whole, high: Whole, index: Index, work: Work) -> int:
    """Count rare terms through the inverted index and common ones by bits. Gives -1 if any in range may share one."""
    bits, first_common, counts = index.bits, index.first_common, work.counts
    found, word, pattern = uint64(0), -1, uint64(0)
    for position in range(len(probe)):
        term = probe[position]
        if term < first_common:
            found = _count_holders(term, index.term_starts, index.holders, low, high, work, found)
            continue
        word = (term - first_common) >> 6
        pattern |= uint64(1) << uint64((term - first_common) & 63)
        if position + 1 == len(probe) or (probe[position + 1] - first_common) >> 6 != word:
            row, window = bits[word, low:high], counts[low:high]
            for document in range(len(row)):
                window[document] += int32(popcount(row[document] & pattern))
            pattern = uint64(0)
    return -1 if word >= 0 else int(int64(found))


@lean_kernel
def find_pairs(
    probes: tuple[Array, ...],
    first: int,
    last: int,
    threshold: float,
    floors: Array,
    index: Index,
    work: Work,
    pairs: Array,
) -> tuple[int, int]:
    """Put (probe, document, shared) in `pairs` where the similarity reaches the document's floor.

    Gives the next probe and the number of pairs. It stops before `last` if `pairs` might not hold another probe's.
    """
    probe_starts, probe_terms, lows, highs = probes
    starts, prefix_starts, term_starts, first_common = (
        index.starts,
        index.prefix_starts,
        index.term_starts,
        index.first_common,
    )
    counts, met = work.counts, work.met
    filled = 0
    for number in range(first, last):
        low, high = int64(lows[number]), int64(highs[number])
        if filled + high - low > len(pairs):
            return number, filled
        if high <= low:
            continue
        probe = probe_terms[probe_starts[number] : probe_starts[number + 1]]
        prefix = min(len(probe) - math.ceil(len(probe) * threshold - SLACK) + PREFIX_MATCHES, len(probe))
        candidates, steps = 0, 0
        for term in probe[:prefix]:
            candidates += prefix_starts[term + 1] - prefix_starts[term]
        for term in probe:
            steps += term_starts[term + 1] - term_starts[term] if term < first_common else 0
        if threshold and candidates * CHECK_COST < steps + len(floors) * (probe[-1] >= first_common):
            found = _by_prefix(probe, prefix, low, high, threshold, index, work)
        else:
            found = _by_counting(probe, low, high, index, work)
        for i in range(high - low if found < 0 else found):
            document = uint64(low + i if found < 0 else met[uint64(i)])
            shared, counts[document] = counts[document], 0
            union = len(probe) + starts[document + uint64(1)] - starts[document] - shared
            if shared + SLACK * union >= floors[document] * union and shared > 0 and shared / union >= floors[document]:
                pairs[filled, 0], pairs[filled, 1], pairs[filled, 2] = number, document, shared
                filled += 1
    return last, filled


@lean_kernel
def keep_nearest(
    documents: Array, others: Array, shared: Array, scores: Array, best: Array, best_shared: Array, best_scores: Array
) -> None:
    """Put pairs into their document's row of the best so far, which is sorted; ties go by number."""
    for i in range(len(documents)):
        row, place = documents[i], best.shape[1]
        while place and (scores[i], -others[i]) > (best_scores[row, place - 1], -best[row, place - 1]):
            place -= 1
        if place < best.shape[1]:
            for worse in range(best.shape[1] - 1, place, -1):
                best[row, worse], best_shared[row, worse] = best[row, worse - 1], best_shared[row, worse - 1]
                best_scores[row, worse] = best_scores[row, worse - 1]
            best[row, place], best_shared[row, place], best_scores[row, place] = others[i], shared[i], scores[i]


@inline
def _root(parents: Array, member: Whole) -> Whole:
    while parents[member] != member:
        parents[member] = parents[parents[member]]
        member = parents[member]
    return member


@lean_kernel
def unite(parents: Array, firsts: Array, seconds: Array) -> None:
    """Union-find, in which a group's root is its lowest member."""
    for i in range(len(firsts)):
        first, second = _root(parents, int64(firsts[i])), _root(parents, int64(seconds[i]))
        parents[max(first, second)] = min(first, second)


@kernel
def roots(parents: Array) -> Array:
    for member in range(len(parents)):
        parents[member] = parents[parents[member]]  # a parent is lower, and so done already
    return parents
