"""Finds the documents of an index that are similar to others, exactly.

Terms are numbered from rare to common, and a document is the sorted list of its terms. The index has its documents in
order of size, so the length filter is a range of them.
"""

import numpy as np
from numpy import int32, int64, uint32, uint64

from mrlab.kernels.compile import Array, inline, kernel, lean_kernel, popcount

SLACK = 1e-9  # filters err on the side of keeping a pair; the last test is exact
CHECK_COST = 12  # of a candidate of the prefix filter, in steps of plain counting


@inline
def _first_at_least(values: Array, start: int, end: int, bound: int) -> int:
    while start < end:
        middle = (start + end) >> 1
        start, end = (middle + 1, end) if values[uint64(middle)] < bound else (start, middle)
    return start


@inline
def _overlap_needed(size: int, other_size: int, threshold: float) -> int:
    return max(int(np.ceil((size + other_size) * threshold / (1 + threshold) - SLACK)), 1)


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
def _by_prefix(probe: Array, prefix: int, low: int, high: int, threshold: float, index: tuple, work: tuple) -> int:  # type: ignore[type-arg]
    """The prefix and position filters (PPJoin): similar documents share one of their rarest terms, and early enough."""
    starts, terms, prefix_starts, prefix_holders = index[:4]
    counts, met, is_in_probe = work
    found = 0
    for term in probe:
        is_in_probe[uint32(term)] = 1
    for position in range(prefix):
        term = probe[position]
        end = prefix_starts[term + 1]
        for holder in prefix_holders[_first_at_least(prefix_holders, prefix_starts[term], end, low) : end]:
            if holder >= high:
                break
            if counts[uint32(holder)]:
                continue
            met[found], counts[holder] = holder, -1
            found += 1
            first, last = starts[holder], starts[holder + 1]
            needed = _overlap_needed(len(probe), last - first, threshold)
            if len(probe) - position < needed:
                continue
            # No earlier term is shared, or the holder would have been met there.
            place, shared = _first_at_least(terms, first, last, term), 0
            while place < last and shared + last - place >= needed:
                shared += is_in_probe[uint32(terms[uint64(place)])]
                place += 1
            if shared >= needed:
                counts[holder] = shared
    for term in probe:
        is_in_probe[uint32(term)] = 0
    return found


@inline
def _by_counting(probe: Array, low: int, high: int, index: tuple, work: tuple) -> int:  # type: ignore[type-arg]
    """Count rare terms through the inverted index and common ones by bits. Gives -1 if any in range may share one."""
    term_starts, holders, bits, first_common = index[4:]
    counts, met, _ = work
    found, word, pattern = uint64(0), -1, uint64(0)
    for position in range(len(probe)):
        term = probe[position]
        if term < first_common:
            end = term_starts[term + 1]
            for holder in holders[_first_at_least(holders, term_starts[term], end, low) : end]:
                if holder >= high:
                    break
                met[found] = holder
                found += uint64(counts[uint32(holder)] == 0)
                counts[uint32(holder)] += int32(1)
            continue
        word = (term - first_common) >> 6
        pattern |= uint64(1) << uint64((term - first_common) & 63)
        if position + 1 == len(probe) or (probe[position + 1] - first_common) >> 6 != word:
            row, window = bits[word, low:high], counts[low:high]
            for document in range(len(row)):
                window[document] += int32(popcount(row[document] & pattern))
            pattern = uint64(0)
    return -1 if word >= 0 else int64(found)


@lean_kernel
def find_pairs(
    probes: tuple,
    first: int,
    last: int,
    threshold: float,
    floors: Array,
    index: tuple,
    work: tuple,
    pairs: Array,  # type: ignore[type-arg]
) -> tuple[int, int]:
    """Put (probe, document, shared) in `pairs` where the similarity reaches the document's floor.

    Gives the next probe and the number of pairs. It stops before `last` if `pairs` might not hold another probe's.
    """
    probe_starts, probe_terms, lows, highs = probes
    starts, _, prefix_starts, _, term_starts, _, _, first_common = index
    counts, met, _ = work
    filled = 0
    for number in range(first, last):
        low, high = int64(lows[number]), int64(highs[number])
        if filled + high - low > len(pairs):
            return number, filled
        if high <= low:
            continue
        probe = probe_terms[probe_starts[number] : probe_starts[number + 1]]
        prefix = min(len(probe) - int(np.ceil(len(probe) * threshold - SLACK)) + 1, len(probe))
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
def _root(parents: Array, member: int) -> int:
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
