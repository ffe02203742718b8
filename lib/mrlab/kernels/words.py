"""Finds words in UTF-8, and counts terms per document."""

import numpy as np
from numpy import int32, int64, uint8, uint32, uint64

from mrlab.kernels.compile import Array, kernel

# What a character is. ASCII letters and digits have their lower-case byte instead.
BREAK, DROPPED, LETTER, MARK, ALONE, UNKNOWN = range(6)
PAGE_BITS = 10


@kernel
def find_words(data: Array, starts: Array, ends: Array, classes: Array, unknown_pages: Array) -> tuple[Array, ...]:
    """The words' bytes end to end, where each word starts among them, and where each document starts among the words.

    The answer holds only if no page of characters was marked as unknown.
    """
    letters = np.empty(len(data) + 16, np.uint8)
    bounds = np.empty(len(data) // 2 + len(starts) + 2, np.int32)
    documents = np.zeros(len(starts) + 1, np.int32)
    filled, begun, count = uint64(0), uint64(0), uint64(1)
    bounds[0] = 0
    for document in range(len(starts)):
        position, end = uint64(starts[document]), uint64(ends[document])
        while position < end:
            byte = data[position]
            if byte < 0x80:  # without branches: a wrong guess at each word's end would cost more than the word
                kind = classes[byte]
                letters[filled] = kind
                filled += uint64(kind > DROPPED)
                bounds[count] = filled
                count += uint64((kind == BREAK) & (filled > begun))
                begun = filled if kind == BREAK else begun
                position += uint64(1)
                continue
            size = uint64(2 if byte < 0xE0 else 3 if byte < 0xF0 else 4)
            point = uint64(byte) & (uint64(0x7F) >> size)
            for i in range(uint64(1), size):
                point = point << uint64(6) | uint64(data[position + i] & 0x3F)
            kind = classes[point]
            if kind == UNKNOWN:
                unknown_pages[point >> uint64(PAGE_BITS)] = True
            if kind in (BREAK, ALONE):
                bounds[count] = filled
                count += uint64(filled > begun)
                begun = filled
            if kind in (LETTER, ALONE) or (kind == MARK and filled > begun):
                for i in range(size):
                    letters[filled + i] = data[position + i]
                filled += size
            if kind == ALONE:
                bounds[count] = begun = filled
                count += uint64(1)
            position += size
        bounds[count] = filled
        count += uint64(filled > begun)
        begun = filled
        documents[document + 1] = count - uint64(1)
    return letters, bounds[:count], documents


@kernel
def translate(codes: Array, documents: Array, meanings: Array) -> Array:
    """Replace codes by their meanings and drop those that have none, in place, as are the documents' bounds."""
    kept, start = uint64(0), 0
    for document in range(1, len(documents)):
        for position in range(uint64(start), uint64(documents[document])):
            meaning = meanings[uint32(codes[position])]
            codes[kept] = meaning
            kept += uint64(meaning >= 0)
        start = documents[document]
        documents[document] = kept
    return codes[:kept]


@kernel
def shingles(
    bounds: Array, documents: Array, least: int, most: int, gap: int, carried: int
) -> tuple[Array, Array, Array]:
    """Start and end of each run of `least` to `most` units within a document, and the documents' bounds among them.

    Each unit ends in `gap` bytes that only separate it from the next. Runs that lie within the first `carried` units
    were found before, and are left out.
    """
    starts = np.empty((len(bounds) - 1) * (most - least + 1), np.int32)
    ends = np.empty_like(starts)
    found = np.zeros_like(documents)
    count = 0
    for document in range(len(documents) - 1):
        for size in range(least, most + 1):
            for unit in range(
                max(documents[document], (carried - size + 1) * (document == 0)), documents[document + 1] - size + 1
            ):
                starts[count], ends[count] = bounds[unit], bounds[unit + size] - gap
                count += 1
        found[document + 1] = count
    return starts[:count], ends[:count], found


@kernel
def count_terms(codes: Array, documents: Array, counts: Array) -> tuple[Array, Array, Array]:
    """Each document's distinct terms, their counts, and how many it has. `counts` is all zero before and after."""
    terms = np.empty(len(codes) + 1, np.int32)
    frequencies = np.empty(len(codes), np.int32)
    sizes = np.empty(len(documents) - 1, np.int32)
    filled = uint64(0)
    for document in range(len(sizes)):
        first = filled
        for position in range(uint64(documents[document]), uint64(documents[document + 1])):
            code = uint32(codes[position])
            terms[filled] = code
            filled += uint64(counts[code] == 0)
            counts[code] += int32(1)
        for position in range(first, filled):
            code = uint32(terms[position])
            frequencies[position] = counts[code]
            counts[code] = 0
        sizes[document] = filled - first
    return terms[:filled].copy(), frequencies[:filled].copy(), sizes


@kernel
def split_ids(data: Array, line_ends: Array, is_tabbed: bool) -> Array:
    """For each `id text` line: where its id starts and where it ends. A blank line has an empty id."""
    spans = np.empty((2, len(line_ends)), np.int32)
    start = int64(0)
    for line in range(len(line_ends)):
        end = line_ends[line]
        while start < end and data[start] <= uint8(32):
            start += 1
        stop = start
        while is_tabbed and stop < end and data[stop] != 9:
            stop += 1
        if not is_tabbed or stop == end:
            stop = start
            while stop < end and data[stop] > 32:
                stop += 1
        while stop > start and data[stop - 1] == 32:
            stop -= 1
        spans[0, line], spans[1, line] = start, stop
        start = end + 1
    return spans
