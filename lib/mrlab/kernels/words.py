"""Finds words in UTF-8, and counts terms per document."""

import numpy as np
from numpy import int32, int64, uint8, uint32, uint64

from mrlab.kernels.compile import Array, bytes_at_least, inline, kernel, lowest_bit, popcount

BREAK, PART, ALONE, UNKNOWN = range(4)  # a character ends a word, may be in one, or is one by itself
PAGE_BITS = 10


@inline
def _fold(text: Array, folded: Array) -> None:
    """Lower-case ASCII, with 0 for what is no letter or digit. In arithmetic, so that it vectorizes."""
    for i in range(len(text)):
        byte, lower = text[i], uint8(text[i] | uint8(32))
        is_kept = (byte > uint8(127)) | (uint8(byte - uint8(48)) < uint8(10))
        folded[i] = lower if uint8(lower - uint8(97)) < uint8(26) else byte if is_kept else uint8(0)


@inline
def _cut(cuts: Array, position: uint64) -> None:
    cuts[position >> uint64(6)] |= uint64(1) << (position & uint64(63))


@inline
def _apply_classes(folded: Array, cuts: Array, classes: Array, unknown_pages: Array) -> None:
    """For the characters beyond ASCII: blank those that end a word, and cut around those that stand alone."""
    for block in range(len(cuts) - 1):
        leads = bytes_at_least(folded, block * 64, 0xC0)
        while leads:
            position = uint64(block * 64) + lowest_bit(leads)
            leads &= leads - uint64(1)
            byte = folded[position]
            size = uint64(2 if byte < 0xE0 else 3 if byte < 0xF0 else 4)
            point = uint64(byte) & (uint64(0x7F) >> size)
            for i in range(uint64(1), size):
                point = point << uint64(6) | uint64(folded[position + i] & 0x3F)
            if classes[point] == BREAK:
                for i in range(size):
                    folded[position + i] = 0
            elif classes[point] == ALONE:
                _cut(cuts, position)
                _cut(cuts, position + size)
            elif classes[point] == UNKNOWN:
                unknown_pages[point >> uint64(PAGE_BITS)] = True


@inline
def _list_bits(bits: uint64, first: int, places: Array, count: uint64) -> uint64:
    """It writes eight at a time, and so a few too many, because a loop of steady length is guessed right."""
    total = count + uint64(popcount(bits))
    while count < total:
        for i in range(uint64(8)):
            places[count + i] = uint64(first) + lowest_bit(bits)
            bits &= bits - uint64(1)
        count += uint64(8)
    return total


@kernel
def find_spellings(data: Array, starts: Array, ends: Array, classes: Array, unknown_pages: Array) -> tuple[Array, ...]:
    """The documents with ASCII folded, and where each run of a word's characters starts and ends in them.

    It looks at 64 bytes at a time, as bits. The answer holds only if no page of characters was marked as unknown.
    """
    blocks = len(data) // 64 + 2
    folded, cuts = np.zeros(blocks * 64, np.uint8), np.zeros(blocks, np.uint64)
    for document in range(len(starts)):
        _fold(data[starts[document] : ends[document]], folded[starts[document] : ends[document]])
        _cut(cuts, uint64(starts[document]))
    _apply_classes(folded, cuts, classes, unknown_pages)
    firsts = np.empty(len(data) // 2 + len(starts) + 16, np.int32)
    lasts = np.empty_like(firsts)
    begun, ended, carry = uint64(0), uint64(0), uint64(0)
    for block in range(blocks):
        inside = bytes_at_least(folded, block * 64, 1)
        after = inside << uint64(1) | carry
        carry = inside >> uint64(63)
        begun = _list_bits(inside & (~after | cuts[block]), block * 64, firsts, begun)
        ended = _list_bits(after & (~inside | cuts[block]), block * 64, lasts, ended)
    return folded, firsts[:begun], lasts[:begun]


@kernel
def without_bytes(data: Array, starts: Array, ends: Array, is_dropped: Array) -> tuple[Array, Array, Array]:
    """The documents without some bytes, and where they now start and end."""
    kept, bounds = np.empty(len(data) + 1, np.uint8), np.zeros(len(starts) + 1, np.int32)
    filled = uint64(0)
    for document in range(len(starts)):
        for byte in data[starts[document] : ends[document]]:
            kept[filled] = byte
            filled += uint64(not is_dropped[byte])
        bounds[document + 1] = filled
    return kept, bounds[:-1], bounds[1:]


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
