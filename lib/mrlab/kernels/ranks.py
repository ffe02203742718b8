"""Moves rank along the links of one partition of a graph.

A partition numbers the nodes that it knows as slots, its own n first. Its links are 2n lists, of which list i is
`targets[starts[i]:starts[i + 1]]`: own node i links to own nodes in list i, and to others in list n + i. `weights` is
empty where links have none.
"""

import numpy as np
from numpy import uint32, uint64

from mrlab.kernels.compile import Array, highest_bit, inline, kernel, lean_kernel, lowest_bit, prefetch

NODE_COST = 4  # taking a node's turn costs about as much as this many links


@kernel
def count_links(starts: Array, targets: Array, is_own: Array) -> tuple[Array, Array]:
    """For each node, the links to it, and how many of its own links lead to own nodes."""
    in_degrees, near = np.zeros(len(is_own), np.int32), np.empty(len(is_own), np.int32)
    for node in range(len(is_own)):
        count = 0
        for target in targets[starts[node] : starts[node + 1]]:
            in_degrees[uint32(target)] += 1
            count += is_own[uint32(target)]
        near[node] = count
    return in_degrees, near


@lean_kernel
def arrange(nodes: Array, slots: Array, old: tuple[Array, ...], new: tuple[Array, ...], sums: Array) -> None:
    """Fill the 2n lists from those of `nodes`, each given as starts, targets and weights, and add up their weights."""
    (starts, targets, weights), (new_starts, new_targets, new_weights), count = old, new, len(nodes)
    for row in range(count):
        prefetch(targets, starts[nodes[min(row + 8, count - 1)]])
        near, far = uint64(new_starts[row]), uint64(new_starts[count + row])
        for position in range(uint64(starts[nodes[row]]), uint64(starts[nodes[row] + 1])):
            slot = slots[uint32(targets[position])]
            is_own = slot < count
            place = near if is_own else far
            near, far = near + uint64(is_own), far + uint64(not is_own)
            new_targets[place] = slot
            if len(weights):
                new_weights[place] = weights[position]
                sums[row if is_own else count + row] += weights[position]


@inline
def _send(amount: float, first: int, last: int, targets: Array, weights: Array, received: Array) -> None:
    if len(weights):
        for position in range(uint64(first), uint64(last)):
            received[uint32(targets[position])] += amount * weights[position]
    else:
        for position in range(uint64(first), uint64(last)):
            received[uint32(targets[position])] += amount


@lean_kernel
def spread(ranks: Array, starts: Array, targets: Array, weights: Array, shares: Array, received: Array) -> float:
    """Send each node's share of its rank along one of its lists. Gives the rank of the nodes that have a share."""
    linked = 0.0
    for node in range(len(shares)):
        linked += ranks[node] * (shares[node] > 0)
        _send(ranks[node] * shares[node], starts[node], starts[node + 1], targets, weights, received)
    return linked


@lean_kernel
def sweep(
    owed: Array,
    step: Array,
    bar: float,
    is_forward: bool,
    starts: Array,
    targets: Array,
    weights: Array,
    shares: Array,
    leaks: Array,
) -> float:
    """A Gauss-Seidel sweep: nodes take what they are owed into `step`, and own targets are owed their shares at once.

    It passes over nodes that are owed less than `bar` per link. Gives how much is now due to other partitions.
    """
    leaked, blocks = 0.0, (len(shares) + 63) // 64
    for block in range(blocks):
        first = uint64(64 * (block if is_forward else blocks - 1 - block))
        due = uint64(0)  # a bit per node, as a branch per node would often be guessed wrong
        for i in range(min(uint64(64), uint64(len(shares)) - first)):
            cost = starts[first + i + uint64(1)] - starts[first + i] + NODE_COST
            due |= uint64(abs(owed[first + i]) > bar * cost) << i
        while due:
            bit = lowest_bit(due) if is_forward else highest_bit(due)
            due, node = due ^ uint64(1) << bit, first + bit
            amount, owed[node] = owed[node], 0.0
            step[node] += amount
            leaked += abs(amount) * leaks[node]
            _send(amount * shares[node], starts[node], starts[node + uint64(1)], targets, weights, owed)
    for node in range(
        uint64(len(shares)), uint64(len(owed))
    ):  # only other partitions know these, which link to nothing
        step[node] += owed[node]
        owed[node] = 0.0
    return leaked


@lean_kernel
def total_size(values: Array) -> float:
    """The L1 norm."""
    a, b, c, d = 0.0, 0.0, 0.0, 0.0
    for i in range(0, len(values) - 3, 4):
        a, b, c, d = a + abs(values[i]), b + abs(values[i + 1]), c + abs(values[i + 2]), d + abs(values[i + 3])
    for value in values[len(values) // 4 * 4 :]:
        a += abs(value)
    return a + b + c + d


@lean_kernel
def dot(first: Array, second: Array) -> float:
    """Not NumPy's, whose threads would compete with the tasks."""
    a, b, c, d = 0.0, 0.0, 0.0, 0.0
    for i in range(0, len(first) - 3, 4):
        a, b = a + first[i] * second[i], b + first[i + 1] * second[i + 1]
        c, d = c + first[i + 2] * second[i + 2], d + first[i + 3] * second[i + 3]
    for i in range(len(first) // 4 * 4, len(first)):
        a += first[i] * second[i]
    return a + b + c + d


@lean_kernel
def add_scaled(total: Array, factor: float, values: Array) -> None:
    for i in range(len(values)):
        total[i] += factor * values[i]


@lean_kernel
def add_at(total: Array, positions: Array, values: Array) -> None:
    for i in range(len(positions)):
        total[uint32(positions[i])] += values[i]
