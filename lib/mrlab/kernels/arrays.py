"""Grouping and numbering, in linear time."""

import numpy as np
from numpy import uint32, uint64

from mrlab.kernels.compile import Array, inline, kernel, lean_kernel

LONGEST_NUMBER = 9  # digits of an id that is kept as an int32


@kernel
def group_rows(groups: Array, count: int) -> tuple[Array, Array]:
    """A stable counting sort: the rows in order of their group, and where each group starts among them."""
    starts = np.zeros(count + 2, np.int64)
    for group in groups:
        starts[uint32(group) + 2] += 1
    for group in range(2, count + 2):
        starts[group] += starts[group - 1]
    rows = np.empty(len(groups), np.int32)
    for row in range(len(groups)):
        group = uint32(groups[row]) + 1
        rows[uint64(starts[group])] = row
        starts[group] += 1
    return rows, starts[:-1]


@kernel
def rises_within(groups: Array, count: int, values: Array) -> bool:
    """Whether the values of each group's rows, none of them negative, come in order."""
    latest = np.zeros(count, np.int32)
    for row in range(len(groups)):
        if values[row] < latest[uint32(groups[row])]:
            return False
        latest[uint32(groups[row])] = values[row]
    return True


@kernel
def take(values: Array, rows: Array) -> Array:
    """`values[rows]`, without NumPy's copy of the rows to 64 bits."""
    taken = np.empty(len(rows), values.dtype)
    for i in range(len(rows)):
        taken[i] = values[uint32(rows[i])]
    return taken


@kernel
def inverse(order: Array) -> Array:
    """Where each number stands in a permutation."""
    places = np.empty_like(order)
    for place in range(len(order)):
        places[uint32(order[place])] = place
    return places


@lean_kernel
def tally(codes: Array, counts: Array) -> None:
    for code in codes:
        counts[uint32(code)] += 1


@kernel
def ranges(starts: Array, lengths: Array) -> Array:
    """All positions of some ranges, one range after the other."""
    total = 0
    for length in lengths:  # a kernel that uses NumPy's mathematics imports SciPy when it is loaded
        total += length
    positions = np.empty(total, np.int32)
    filled = 0
    for i in range(len(starts)):
        for step in range(lengths[i]):
            positions[uint64(filled + step)] = starts[i] + step
        filled += lengths[i]
    return positions


@inline
def _partition(value: uint64, count: int) -> int:
    mixed = value * uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> uint64(32))) * uint64(0xD6E8FEB86659FD93)
    return int(((mixed >> uint64(32)) * uint64(count)) >> uint64(32))


@kernel
def partitions_of_numbers(numbers: Array, count: int, ignored_bits: int) -> Array:
    found = np.empty(len(numbers), np.int32)
    for i in range(len(numbers)):
        found[i] = _partition(uint64(numbers[i] >> ignored_bits), count)
    return found


@kernel
def partitions_of_names(data: Array, lengths: Array, count: int, ignored_bits: int) -> Array:
    """By a name's stem and the number that ends it: the same on every machine, and for `42` as for the number 42."""
    found = np.empty(len(lengths), np.int32)
    start = 0
    for i in range(len(lengths)):
        number, stem, digest = uint64(0), uint64(0), uint64(0)
        for position in range(start, start + lengths[i]):
            byte = uint64(data[position])
            digest = (digest + byte + uint64(1)) * uint64(0x100000001B3)
            if 48 <= byte <= 57:
                number = number * uint64(10) + byte - uint64(48)
            else:
                number, stem = uint64(0), digest
        found[i] = _partition(stem + (number >> uint64(ignored_bits)), count)
        start += lengths[i]
    return found
