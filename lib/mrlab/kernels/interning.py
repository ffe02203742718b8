"""A hash table that numbers byte strings in order of first sight. Strings are told apart by their bytes."""

import numpy as np
from numpy import int64, uint32, uint64

from mrlab.kernels.compile import Array, Whole, inline, kernel, lean_kernel, load8, prefetch

PADDING = 8  # bytes that must follow the last string of an array, as strings are read eight bytes at a time
AHEAD = 8
MIX = 0x9E3779B97F4A7C15


@inline
def _first(data: Array, start: Whole, size: Whole) -> uint64:
    """Up to eight bytes."""
    return load8(data, start) & (~uint64(0) >> uint64(64 - 8 * min(size, 8))) if size else uint64(0)


@inline
def _key(data: Array, start: Whole, size: Whole) -> uint64:
    key = _first(data, start, size)
    for offset in range(8, size, 8):
        key = (key ^ (key >> uint64(32))) * uint64(MIX) + _first(data, start + offset, size - offset)
    return key


@inline
def _home(key: uint64, mask: uint64) -> uint64:
    mixed = (key ^ (key >> uint64(29))) * uint64(MIX)
    return (mixed >> uint64(33)) & mask


@lean_kernel
def find_at_home(data: Array, starts: Array, ends: Array, table: Array, codes: Array, missed: Array) -> int:
    """The codes of short strings that are in their first slot, as most are, with no branch to guess wrong.

    Gives how many others are listed in `missed`.
    """
    mask, count = uint64(len(table) - 1), uint64(0)
    for i in range(uint64(len(starts))):
        later = min(i + uint64(4 * AHEAD), uint64(len(starts) - 1))
        prefetch(table, 2 * int64(_home(_first(data, int64(starts[later]), ends[later] - starts[later]), mask)))
        size = int64(ends[i] - starts[i])
        key = _first(data, int64(starts[i]), size)
        slot = _home(key, mask)
        entry = table[slot, 1]
        is_other = (table[slot, 0] != key) | (entry >> uint64(32) != uint64(size)) | (uint64(size - 1) > uint64(7))
        codes[i] = uint32(entry) * uint32(not is_other) - uint32(1)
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

    It stops early when there is no room. A slot of `table` holds a key (a short string itself, or the hash of a longer
    one), then length and code. String i is `text[bounds[i]:bounds[i + 1]]`, with an LF at its end.
    """
    mask = uint64(len(table) - 1)
    for done in range(len(rows)):
        i = uint32(rows[done])
        start = int64(starts[i])
        size = ends[i] - start
        key = _key(data, start, size)
        if done + AHEAD < len(rows):
            later = uint32(rows[done + AHEAD])
            prefetch(table, 2 * int64(_home(_key(data, int64(starts[later]), ends[later] - starts[later]), mask)))
        slot = _home(key, mask)
        while True:
            entry = table[slot, 1]
            code: Whole = int64(entry & uint64(0xFFFFFFFF)) - 1
            if table[slot, 0] == key and entry >> uint64(32) == uint64(size) and code >= 0:
                difference = uint64(0)
                if size > 8:
                    for offset in range(0, size, 8):
                        rest = size - offset
                        difference |= _first(data, start + offset, rest) ^ _first(text, bounds[code] + offset, rest)
                if not difference:
                    break
            elif code < 0:
                break
            slot = (slot + uint64(1)) & mask
        if code < 0 and add:
            end = bounds[count]
            if count + 1 == len(bounds) or end + size + 1 + PADDING > len(text):
                return done, count
            for offset in range(size):
                text[end + offset] = data[start + offset]
            text[end + size] = 10
            code, count = count, count + 1
            bounds[count] = end + size + 1
            table[slot, 0], table[slot, 1] = key, uint64(size << 32 | count)
        codes[i] = code
    return len(rows), count


@lean_kernel
def rehash(text: Array, bounds: Array, count: int, table: Array) -> None:
    """Fill an empty table in order of first sight, which gives common strings their first slot."""
    mask = uint64(len(table) - 1)
    for code in range(count):
        size = bounds[code + 1] - bounds[code] - 1
        key = _key(text, bounds[code], size)
        slot = _home(key, mask)
        while table[slot, 1]:
            slot = (slot + uint64(1)) & mask
        table[slot, 0], table[slot, 1] = key, uint64(size << 32 | (code + 1))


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
