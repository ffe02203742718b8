"""Finds the fields of a graph file's lines, and the links among them."""

import numpy as np
from numpy import int64, uint64

from mrlab.kernels.arrays import LONGEST_NUMBER
from mrlab.kernels.compile import Array, kernel, load8

# What a byte is. Two HARD separators have an empty field between them; SOFT ones run together; BLANK is only trimmed.
PLAIN, BLANK, SOFT, HARD, LINE_END = range(5)
HASH = 35
NO_SOURCE, NO_TARGET, NO_WEIGHT = 1, 2, 3


@kernel
def split_fields(data: Array, size: int, classes: Array, comments: bool) -> tuple[Array, Array, Array]:
    """Where each field starts and ends, and where each line starts among the fields. The last byte is an LF."""
    starts = np.empty(size + 1, np.int32)
    ends = np.empty(size + 1, np.int32)
    lines = np.empty(size + 1, np.int32)
    position, count, line, one = uint64(0), uint64(0), uint64(0), uint64(1)
    lines[0] = 0
    is_owed = True  # no field since the line's start or the last hard separator
    while position < uint64(size):
        kind = classes[data[position]]
        if kind == PLAIN:
            # A comment fills its line, or follows a lone # where spaces separate.
            if comments and data[position] == HASH:
                is_lone = classes[32] == SOFT and classes[data[position + one]] != PLAIN
                if count == uint64(lines[line]) or is_lone:
                    while data[position] != 10:
                        position += one
                    continue
            starts[count] = position
            while kind <= BLANK:
                position += one
                kind = classes[data[position]]
            end = position
            while classes[data[end - one]] == BLANK:
                end -= one
            ends[count] = end
            count += one
            is_owed = False
        if kind >= HARD:
            if is_owed and (kind == HARD or count > uint64(lines[line])):
                starts[count] = ends[count] = position
                count += one
            is_owed = True
            if kind == LINE_END:
                line += one
                lines[line] = count
        position += one
    return starts[:count], ends[:count], lines[: line + one]


@kernel
def pick_links(
    starts: Array, ends: Array, lines: Array, is_mark: Array, source: int, target: int, weight: int, lists: bool
) -> tuple[Array, Array, Array, Array, int, int]:
    """Each line's source field and number of links, then the target and the weight fields.

    Last come a fault, or 0, and its line. With `lists`, all fields from `target` on are targets, but for end marks.
    """
    sources, counts = np.empty(len(lines), np.int32), np.empty(len(lines), np.int32)
    targets, weights = np.empty(len(starts), np.int32), np.empty(len(lines), np.int32)
    rows, links, fault, line = uint64(0), uint64(0), 0, 0
    for line in range(len(lines) - 1):
        begin, end = int64(lines[uint64(line)]), int64(lines[uint64(line + 1)])
        field = uint64(begin + source)
        if begin + source >= end or starts[field] == ends[field]:
            for other in range(begin, end):
                fault = NO_SOURCE if starts[other] < ends[other] else fault
            if fault:
                break
            continue
        before = links
        if not lists and begin + target >= end:
            fault = NO_TARGET
            break
        for other in range(uint64(begin + target), uint64(end if lists else begin + target + 1)):
            targets[links] = other
            links += uint64(starts[other] < ends[other] and not (len(is_mark) and is_mark[other]))
        if not lists and links == before:  # an empty target is a node without links, but not on a line of totals
            for other in range(begin + max(source, target) + 1, end):
                fault = NO_TARGET if starts[other] < ends[other] else fault
            if fault:
                break
        if weight >= 0 and links > before:
            if begin + weight >= end or starts[begin + weight] == ends[begin + weight]:
                fault = NO_WEIGHT
                break
            weights[before] = begin + weight
        sources[rows], counts[rows] = field, links - before
        rows += uint64(1)
    return sources[:rows], counts[:rows], targets[:links], weights[: links if weight >= 0 else uint64(0)], fault, line


@kernel
def parse_numbers(data: Array, starts: Array, ends: Array, fields: Array) -> tuple[Array, bool]:
    """Some fields as numbers, and whether all of them are short integers, written the plain way."""
    numbers = np.empty(len(fields), np.int32)
    for i in range(len(fields)):
        field = uint64(fields[i])
        start, size = int64(starts[field]), ends[field] - starts[field]
        ninth = uint64(0)
        if size > LONGEST_NUMBER or (data[uint64(start)] == 48 and size > 1):
            return numbers, False
        if size == LONGEST_NUMBER:
            ninth, start, size = uint64(data[start] ^ 48), start + 1, size - 1
        # Eight digits at once: as pairs, then as fours, then all.
        digits = (load8(data, start) ^ uint64(0x3030303030303030)) << uint64(64 - 8 * size)
        if ((digits + uint64(0x7676767676767676)) | digits) & uint64(0x8080808080808080) or ninth > 9:
            return numbers, False
        digits = (digits * uint64(10) + (digits >> uint64(8))) & uint64(0x00FF00FF00FF00FF)
        digits = (digits * uint64(100) + (digits >> uint64(16))) & uint64(0x0000FFFF0000FFFF)
        digits = (digits * uint64(10000) + (digits >> uint64(32))) & uint64(0xFFFFFFFF)
        numbers[i] = ninth * uint64(10**8) + digits
    return numbers, True


@kernel
def join_rows(sources: Array, counts: Array) -> tuple[Array, Array]:
    """Make one row of neighbouring rows with the same source, so that a sorted edge list becomes lists."""
    kept = 0
    for row in range(1, len(sources)):
        if sources[row] == sources[kept]:
            counts[kept] += counts[row]
        else:
            kept += 1
            sources[kept], counts[kept] = sources[row], counts[row]
    return sources[: kept + 1].copy(), counts[: kept + 1].copy()


@kernel
def mirror(sources: Array, counts: Array, targets: Array) -> tuple[Array, Array, Array, Array]:
    """Each row, then a row for the reverse of each of its links but loops. Last comes where each link came from."""
    new_sources = np.empty(len(sources) + len(targets), np.int32)
    new_counts = np.ones_like(new_sources)
    new_targets = np.empty(2 * len(targets), np.int32)
    origins = np.empty_like(new_targets)
    rows, links, first = 0, 0, 0
    for row in range(len(sources)):
        new_sources[rows], new_counts[rows] = sources[row], counts[row]
        rows += 1
        for link in range(first, first + counts[row]):
            new_targets[links], origins[links] = targets[link], link
            links += 1
        for link in range(first, first + counts[row]):
            if targets[link] != sources[row]:
                new_sources[rows], new_targets[links], origins[links] = targets[link], sources[row], link
                rows, links = rows + 1, links + 1
        first += counts[row]
    return new_sources[:rows], new_counts[:rows], new_targets[:links], origins[:links]
