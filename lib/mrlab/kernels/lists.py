"""Lists of numbers kept end to end: list i is `items[starts[i]:starts[i + 1]]`."""

import numpy as np
from numpy import uint32, uint64

from mrlab.kernels.compile import Array, kernel, lean_kernel


@lean_kernel
def add_lengths(owners: Array, lengths: Array, totals: Array) -> None:
    for row in range(len(owners)):
        totals[uint32(owners[row])] += lengths[row]


@lean_kernel
def append(owners: Array, lengths: Array, values: Array, ends: Array, items: Array) -> None:
    """Add each row's values to its owner's list, which so far ends at `ends[owner]`."""
    position = uint64(0)
    for row in range(len(owners)):
        owner, length = uint32(owners[row]), uint64(lengths[row])
        end = uint64(ends[owner])
        for step in range(length):
            items[end + step] = values[position + step]
        ends[owner] = end + length
        position += length


@kernel
def drop_repeats(starts: Array, items: Array, weights: Array, drops_loops: bool) -> None:
    """Keep each item once in its list, in place. If there are weights, an item keeps its last."""
    places = np.full(len(starts), -1, np.int32)
    kept, start = 0, 0
    for owner in range(len(starts) - 1):
        first = kept
        for position in range(uint64(start), uint64(starts[owner + 1])):
            item = uint32(items[position])
            if drops_loops and item == owner:
                continue
            if places[item] < first:
                places[item], items[uint64(kept)] = kept, item
                kept += 1
            if len(weights):
                weights[places[item]] = weights[position]
        start, starts[owner + 1] = starts[owner + 1], kept


@kernel
def transpose(starts: Array, items: Array, count: int) -> tuple[Array, Array]:
    """For each of `count` items, the lists that hold it, in order. Done twice, it sorts every list."""
    ends = np.zeros(count + 2, np.int32)
    for item in items:
        ends[uint32(item) + 2] += 1
    for item in range(2, count + 2):
        ends[item] += ends[item - 1]
    holders = np.empty(len(items), np.int32)
    for holder in range(len(starts) - 1):
        for position in range(uint64(starts[holder]), uint64(starts[holder + 1])):
            place = uint32(items[position]) + 1
            holders[uint32(ends[place])] = holder
            ends[place] += 1
    return ends[:-1], holders


@kernel
def holds(starts: Array, lengths: Array, items: Array, wanted: int) -> Array:
    """Which lists hold an item."""
    found = np.zeros(len(starts), np.bool_)
    for owner in range(len(found)):
        for position in range(uint64(starts[owner]), uint64(starts[owner] + lengths[owner])):
            if items[position] == wanted:
                found[owner] = True
                break
    return found
