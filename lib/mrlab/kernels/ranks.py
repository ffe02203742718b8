"""Moves rank along the links of one partition of a graph.

A partition numbers the nodes that it knows as slots, its own first. Own node i links to `targets[starts[i]:ends[i]]`,
and those before `middles[i]` are own nodes too. `weights` is empty where links have none.
"""

import numpy as np
from numpy import uint32, uint64

from mrlab.kernels.compile import Array, inline, kernel, lean_kernel


@kernel
def arrange(nodes: Array, starts: Array, targets: Array, weights: Array, slots: Array) -> tuple[Array, ...]:
    """The lists of `nodes` in that order and in slots, own targets first, with each list's total and own weight."""
    new_starts, middles = np.zeros(len(nodes) + 1, np.int32), np.empty(len(nodes), np.int32)
    new_targets, new_weights = np.empty(len(targets), np.int32), np.empty(len(weights))
    totals, kept = np.zeros(len(nodes)), np.zeros(len(nodes))
    for row in range(len(nodes)):
        first, last = starts[nodes[row]], starts[nodes[row] + 1]
        front = uint64(new_starts[row])
        back = new_starts[row + 1] = front + uint64(last - first)
        for position in range(uint64(first), uint64(last)):
            slot = slots[uint32(targets[position])]
            is_own = slot < len(nodes)
            back -= uint64(not is_own)
            place = front if is_own else back
            front += uint64(is_own)
            new_targets[place] = slot
            if len(weights):
                new_weights[place] = weights[position]
                totals[row] += weights[position]
                kept[row] += weights[position] * is_own
        middles[row] = front
        if not len(weights):
            totals[row], kept[row] = last - first, front - uint64(new_starts[row])
    return new_starts, middles, new_targets, new_weights, totals, kept


@inline
def _send(amount: float, first: int, last: int, targets: Array, weights: Array, received: Array) -> None:
    if len(weights):
        for position in range(uint64(first), uint64(last)):
            received[uint32(targets[position])] += amount * weights[position]
    else:
        for position in range(uint64(first), uint64(last)):
            received[uint32(targets[position])] += amount


@lean_kernel
def spread(
    ranks: Array, firsts: Array, ends: Array, targets: Array, weights: Array, shares: Array, received: Array
) -> float:
    """Send each node's share of its rank along some of its links. Gives the rank of the nodes that have a share."""
    linked = 0.0
    for node in range(len(shares)):
        if ranks[node] and shares[node]:
            linked += ranks[node]
            _send(ranks[node] * shares[node], firsts[node], ends[node], targets, weights, received)
    return linked


@lean_kernel
def sweep(
    owed: Array,
    step: Array,
    bar: float,
    starts: Array,
    middles: Array,
    targets: Array,
    weights: Array,
    shares: Array,
    leaks: Array,
) -> float:
    """A Gauss-Seidel sweep: nodes take what they are owed into `step`, and own targets are owed their shares at once.

    It passes over nodes that are owed less than `bar` per link. Gives how much is now due to other partitions.
    """
    leaked = 0.0
    for node in range(len(shares)):
        amount = owed[node]
        if abs(amount) > bar * (starts[node + 1] - starts[node]):
            owed[node] = 0.0
            step[node] += amount
            leaked += abs(amount) * leaks[node]
            _send(amount * shares[node], starts[node], middles[node], targets, weights, owed)
    for node in range(len(shares), len(owed)):  # only other partitions know these, which link to nothing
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
