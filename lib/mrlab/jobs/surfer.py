"""How the ranks of one PageRank partition move in a round.

A node is *owed* its residual: what one more step of the surfer would add to its rank.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from mrlab.formats.blocks import Block
from mrlab.kernels import ranks
from mrlab.kernels.compile import Array
from mrlab.options import PageRankOptions

LEFT_OVER = 0.3  # sweeps stop once this much is owed here, for each unit that is owed to other partitions
BAR = 0.25  # a sweep passes over nodes that are owed less than this share of the average per link


def jump(nodes: Block, plan: Any) -> Array | float:
    """The chance that a jump lands on each node."""
    return nodes["jump"] / plan.jump if plan.jump else 1 / plan.nodes


class Move(NamedTuple):
    ranks: Array
    local: Array  # what own nodes will have after one step, but for jumps and the flow from other partitions
    sent: Array  # by slot
    jumping: float  # the rank that follows no link


def move(links: Block, nodes: Block, earlier: Iterable[Block], plan: Any, options: PageRankOptions) -> Move:
    """Go on from a mix of earlier rounds: by a plain power iteration, or by solving this partition's equations."""
    size = len(nodes["node"])
    mixed, residual = np.zeros(size), np.zeros(size)
    for factor, state in zip(plan.factors, earlier, strict=True):
        ranks.add_scaled(mixed, factor, state["rank"])
        ranks.add_scaled(residual, factor, state["residual"])
    starts, lists = links["starts"], (links["targets"], links["weights"], links["shares"])
    own, flow = len(links["shares"]), np.zeros(len(links["slot"]))
    if plan.is_plain or (plan.start and not plan.mixed):
        if not plan.mixed:
            mixed += nodes["start"] / plan.start if plan.start else 1 / plan.nodes
        step = mixed = np.maximum(mixed + residual, 0)
        ranks.spread(step, starts, *lists, local := np.zeros(size))
    else:
        step, local = _settle(residual if plan.mixed else None, links, nodes, plan, options)
        mixed += step
        local += mixed
    linked = ranks.spread(step, starts[own:], *lists, flow)
    return Move(mixed, local, flow, float(step.sum()) - options.damping * linked)


def _settle(owed: Array | None, links: Block, nodes: Block, plan: Any, options: PageRankOptions) -> tuple[Array, Array]:
    """Sweep until the residual here is small, beside the tolerance or beside what other partitions are now owed.

    Gives the step that was taken, and the residual that is left. Adding a multiple of the jump to what is owed only
    scales the answer: what is `lent` so gets the first round going, and spares a lone partition its slowest error.
    """
    step, leaked, lent = np.zeros(len(nodes["node"])), 0.0, float(owed is None)
    owed = step + jump(nodes, plan) if owed is None else owed
    columns = [links[name] for name in ("starts", "targets", "weights", "shares", "leaks")]
    left = balanced_at = ranks.total_size(owed)
    cost = int(links["starts"][len(links["shares"])]) + ranks.NODE_COST * len(owed)
    for turn in range(plan.sweeps):
        if left <= max(options.tolerance * (lent or 1) / 8 / plan.partitions, LEFT_OVER * leaked):
            break
        leaked += ranks.sweep(owed, step, BAR * left / cost, turn % 2 == 0, *columns)
        left = ranks.total_size(owed)
        # Balancing may double what is left, so it waits until that has shrunk by more.
        if plan.partitions == 1 and left < 0.4 * balanced_at and (surplus := owed.sum()) < lent / 2:
            owed -= surplus * jump(nodes, plan)
            lent, balanced_at, left = lent - surplus, left, ranks.total_size(owed)
    return step, owed - lent * jump(nodes, plan) if lent else owed
