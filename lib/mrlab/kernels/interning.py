"""A hash table that numbers byte strings in order of first sight. Strings are told apart by their bytes.

A slot is two numbers: a key, and a tag above a code plus one. Key and tag hold a short string whole, with its size, so
most words are found without a look at their text. For a longer string the key is a hash.
"""

import numpy as np
from numpy import int64, uint32, uint64

from mrlab.kernels.compile import Array, Whole, inline, kernel, lean_kernel, load8, prefetch

PADDING = 16  # bytes that must follow the last string of an array, as strings are read in whole numbers
SHORT = 11
AHEAD = 8
MIX = 0x9E3779B97F4A7C15


@inline
def _first(data: Array, start: Whole, size: Whole) -> uint64:
    """Up to eight bytes."""
    return load8(data, start) & (~uint64(0) >> uint64(64 - 8 * min(size, 8)) if size > 0 else uint64(0))


@inline
def _tag(data: Array, start: Whole, size: Whole) -> uint64:
    """Bytes nine to eleven, and the size as far as one byte holds it. It is never 0."""
    return _first(data, start + 8, min(size, SHORT) - 8) << uint64(8) | uint64(min(size + 1, 255))


@inline
def _key(data: Array, start: Whole, size: Whole) -> uint64:
    key = _first(data, start, size)
    for offset in range(SHORT, size, 8):
        key = (key ^ (key >> uint64(32))) * uint64(MIX) + _first(data, start + offset, size - offset)
    return key


@inline
def _home(key: uint64, tag: uint64, table: Array) -> uint64:
    key += tag * uint64(MIX)
    mixed = (key ^ (key >> uint64(29))) * uint64(MIX)
    return (mixed >> uint64(33)) & uint64(len(table) - 1)


@inline
def _is_same(data: Array, start: Whole, size: Whole, text: Array, bounds: Array, code: Whole) -> bool:
    if bounds[code + 1] - bounds[code] != size + 1:
        return False
    difference = uint64(0)
    for offset in range(0, size, 8):
        difference |= _first(data, start + offset, size - offset) ^ _first(text, bounds[code] + offset, size - offset)
    return not difference


@lean_kernel
def find_at_home(data: Array, starts: Array, ends: Array, table: Array, codes: Array, missed: Array) -> int:
    """The codes of short strings that are in their first slot, as most are, with no branch to guess wrong.

    Gives how many others are listed in `missed`.
    """
    tags, count = missed, uint64(0)  # until the last loop, `codes` and `missed` hold slots and tags
    for i in range(uint64(len(starts))):
        start, size = int64(starts[i]), int64(ends[i] - starts[i])
        tags[i] = tag = _tag(data, start, size)
        codes[i] = _home(_first(data, start, size), tag, table)
    for i in range(uint64(len(starts))):
        prefetch(table, 2 * int64(codes[min(i + uint64(4 * AHEAD), uint64(len(starts) - 1))]))
        slot, size = uint32(codes[i]), int64(ends[i] - starts[i])
        entry = table[slot, 1]
        is_other = (table[slot, 0] != _first(data, int64(starts[i]), size)) | (entry >> uint64(32) != uint32(tags[i]))
        codes[i] = uint32(entry) * uint32(not (is_other | (size > SHORT))) - uint32(1)
    # In a loop of its own: on some processors no load overtakes a store whose address waits for the table.
    for i in range(uint64(len(starts))):
        missed[count] = i
        count += uint64(codes[i] < 0)
    return int(int64(count))


@lean_kernel
def intern(
    data: Array,
    starts: Array,
    ends: Array,
    rows: Array,
    codes: Array,
    table: Array,
    text: Array,
    bounds: Array,
    count: int,
    add: bool,
) -> tuple[int, int]:
    """Put some strings' codes in `codes`, or -1 if one is new and not added. Gives rows done, and the new count.

    It stops early when there is no room. String i is `text[bounds[i]:bounds[i + 1]]`, with an LF at its end.
    """
    for done in range(len(rows)):
        later = uint32(rows[min(done + AHEAD, len(rows) - 1)])
        start, size = int64(starts[later]), int64(ends[later] - starts[later])
        prefetch(table, 2 * int64(_home(_key(data, start, size), _tag(data, start, size), table)))
        i = uint32(rows[done])
        start, size = int64(starts[i]), int64(ends[i] - starts[i])
        key, tag = _key(data, start, size), _tag(data, start, size)
        slot = _home(key, tag, table)
        while True:
            code: Whole = int64(uint32(table[slot, 1])) - 1
            is_like = table[slot, 0] == key and table[slot, 1] >> uint64(32) == tag
            if code < 0 or (is_like and (size <= SHORT or _is_same(data, start, size, text, bounds, code))):
                break
            slot = (slot + uint64(1)) & uint64(len(table) - 1)
        if code < 0 and add:
            end = bounds[count]
            if count + 1 == len(bounds) or end + size + 1 + PADDING > len(text):
                return done, count
            for offset in range(uint64(size)):
                text[uint64(end) + offset] = data[uint64(start) + offset]
            text[end + size] = 10
            code, count = count, count + 1
            bounds[count] = end + size + 1
            table[slot, 0], table[slot, 1] = key, tag << uint64(32) | uint64(count)
        codes[i] = code
    return len(rows), count


@lean_kernel
def rehash(text: Array, bounds: Array, count: int, table: Array) -> None:
    """Fill an empty table in order of first sight, which gives common strings their first slot."""
    for code in range(count):
        size = bounds[code + 1] - bounds[code] - 1
        key, tag = _key(text, bounds[code], size), _tag(text, bounds[code], size)
        slot = _home(key, tag, table)
        while table[slot, 1]:
            slot = (slot + uint64(1)) & uint64(len(table) - 1)
        table[slot, 0], table[slot, 1] = key, tag << uint64(32) | uint64(code + 1)


@kernel
def join_spans(data: Array, starts: Array, ends: Array, gap: int) -> tuple[Array, Array]:
    """Some strings end to end, each followed by the byte `gap`, and where each starts. Padding follows."""
    bounds = np.zeros(len(starts) + 1, np.int64)
    for i in range(len(starts)):
        bounds[i + 1] = bounds[i] + ends[i] - starts[i] + 1
    joined = np.empty(bounds[-1] + PADDING, np.uint8)
    for i in range(len(starts)):
        for offset in range(uint64(ends[i] - starts[i])):
            joined[uint64(bounds[i]) + offset] = data[uint64(starts[i]) + offset]
        joined[bounds[i + 1] - 1] = gap
    return joined, bounds
