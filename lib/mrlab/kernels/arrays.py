"""Grouping and numbering, in linear time."""

import numpy as np
from numpy import uint32, uint64

from mrlab.kernels.compile import Array, inline, kernel, lean_kernel

LONGEST_NUMBER = 9  # digits of an id that is kept as an int32
NEIGHBOURS = 5  # bits: numbers that differ only in these stay together, as crawls number linked pages alike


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
def take(values: Array, rows: Array) -> Array:
    """`values[rows]`, without NumPy's copy of the rows to 64 bits."""
    taken = np.empty(len(rows), values.dtype)
    for i in range(len(rows)):
        taken[i] = values[uint32(rows[i])]
    return taken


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
def partitions_of_numbers(numbers: Array, count: int) -> Array:
    found = np.empty(len(numbers), np.int32)
    for i in range(len(numbers)):
        found[i] = _partition(uint64(numbers[i] >> NEIGHBOURS), count)
    return found


@kernel
def partitions_of_names(data: Array, lengths: Array, count: int) -> Array:
    """The same on every machine, and the same for the name `42` as for the number 42."""
    found = np.empty(len(lengths), np.int32)
    start = 0
    for i in range(len(lengths)):
        number, digest = uint64(0), uint64(0xCBF29CE484222325)
        is_number = lengths[i] <= LONGEST_NUMBER
        for position in range(start, start + lengths[i]):
            byte = uint64(data[position])
            is_number &= 48 <= byte <= 57
            number = number * uint64(10) + byte - uint64(48)
            digest = (digest ^ byte) * uint64(0x100000001B3)
        found[i] = _partition(number >> uint64(NEIGHBOURS) if is_number else digest, count)
        start += lengths[i]
    return found
