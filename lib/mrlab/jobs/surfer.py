"""PageRank within one partition: its links, its nodes, and how its ranks move in a round."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from mrlab.errors import MrlabError
from mrlab.formats.blocks import Block
from mrlab.formats.graph.adjacency import Adjacency
from mrlab.formats.labels import IdKind, Labels, Lists, id_order, number
from mrlab.kernels import ranks
from mrlab.kernels.arrays import group_rows, tally
from mrlab.kernels.compile import Array
from mrlab.options import PageRankOptions

DEGREE_CLASSES = 32
LEFT_OVER = 0.3  # sweeps stop once this much is owed here, for each unit that is owed to other partitions
BAR = 0.99  # a sweep passes over nodes that are owed less than this share of the average per link
HIGHEST = 10


def homes(ids: Labels, partitions: int) -> Array:
    """Crawls number linked pages alike, so 32 neighbouring numbers stay together, and more links are local."""
    return ids.partitions(partitions, ignored_bits=5)


def arranged(graph: Adjacency, partition: int, count: int, damping: float) -> tuple[Block, list[tuple[int, Block]]]:
    """The links in slots (see `kernels.ranks`), and for each partition its nodes that are known here, in slot order."""
    in_degrees = np.zeros(len(graph.ids), np.int32)
    tally(graph.targets, in_degrees)
    # Much-linked nodes get neighbouring slots, and so stay in the processor's cache.
    classes = DEGREE_CLASSES - 1 - np.frexp(in_degrees)[1]
    distances = (homes(graph.ids, count) - partition) % count
    order, bounds = group_rows((distances * DEGREE_CLASSES + classes).astype(np.int32), count * DEGREE_CLASSES)
    spans = [bounds[::DEGREE_CLASSES][(other - partition) % count :][:2].tolist() for other in range(count)]
    slots = np.empty_like(order)
    slots[order] = np.arange(len(order), dtype=np.int32)
    own = order[: spans[partition][1]]
    starts, middles, targets, weights, totals, kept = ranks.arrange(
        own, graph.starts, graph.targets, graph.weights, slots
    )
    if not np.isfinite(totals).all() or ((totals > 0) & (totals < 1e-300)).any():
        raise MrlabError("a node's weights are too large or too small to add up; scale them all")
    shares = np.divide(damping, totals, out=np.zeros_like(totals), where=totals > 0)
    facts = {"slots": spans, "counts": {"edges": len(targets), "linked": int(np.count_nonzero(totals))}}
    links = Block("", facts, slot=graph.ids[order], starts=starts, middles=middles, targets=targets, weights=weights)
    known = Block(node=links["slot"], in_degree=in_degrees[order])
    return links.plus(shares=shares, leaks=(totals - kept) * shares), [
        (other, known.take(slice(*span))) for other, span in enumerate(spans)
    ]


def own_nodes(blocks: list[Block], partition: int, options: PageRankOptions) -> Block:
    """A partition's nodes: those with slots, then those that only others link to. `from<p>` aligns p's vectors."""
    senders = [block for block in blocks if block.role == "nodes"]
    kind = IdKind(max(block.facts["kind"] for block in senders))
    ids, codes = number([block["node"] for block in senders], kind)
    columns = list(codes)
    is_new = np.ones(len(ids), np.bool_)
    is_new[columns[partition]] = False
    order = np.append(columns[partition], np.flatnonzero(is_new)).astype(np.int32)
    places = np.empty_like(order)
    places[order] = np.arange(len(order), dtype=np.int32)
    in_degree = np.zeros(len(ids), np.int32)
    for block, column in zip(senders, columns, strict=True):
        in_degree[places[column]] += block["in_degree"]
    nodes = Block("", {"kind": kind}, node=ids[order], id_rank=order, in_degree=in_degree)
    nodes = nodes.plus(**{f"from{p}": places[column] for p, column in enumerate(columns) if p != partition})

    if options.personalize:
        nodes = nodes.plus(jump=nodes["node"].aligned([_named_values(options.personalize)]))
    earlier = [(block["node"], block["rank"]) for block in blocks if block.role == "ranks"]
    return nodes.plus(start=nodes["node"].aligned([_named_values(options.start)] if options.start else earlier))


def _named_values(values: Any) -> tuple[Labels, Array]:
    return Labels.each(pl.Series(list(values))), np.fromiter(values.values(), np.float64)


def jump(nodes: Block, plan: Any) -> Array | float:
    """The chance that a jump lands on each node."""
    return nodes["jump"] / plan.jump if plan.jump else 1 / plan.nodes


class Move(NamedTuple):
    ranks: Array
    kept: Array  # what own nodes will have after one step, but for jumps and the flow from other partitions
    sent: Array  # by slot
    jumping: float


def move(links: Block, nodes: Block, earlier: Iterable[Block], plan: Any, options: PageRankOptions) -> Move:
    """Go on from a mix of earlier rounds: by a plain power iteration, or by solving this partition's equations."""
    size = len(nodes["node"])
    mixed, residual = np.zeros(size), np.zeros(size)
    for factor, state in zip(plan.factors, earlier, strict=True):
        ranks.add_scaled(mixed, factor, state["rank"])
        ranks.add_scaled(residual, factor, state["residual"])
    starts, lists = links["starts"], (links["targets"], links["weights"], links["shares"])
    flow = np.zeros(len(links["slot"]))
    if plan.is_plain or (plan.start and not plan.mixed):
        if not plan.mixed:
            mixed += nodes["start"] / plan.start if plan.start else 1 / plan.nodes
        step = mixed = np.maximum(mixed + residual, 0)
        linked = ranks.spread(step, starts, starts[1:], *lists, flow)
        kept = np.pad(flow[: len(starts) - 1], (0, size + 1 - len(starts)))
    else:
        step, kept = _settle(residual if plan.mixed else None, links, nodes, plan, options)
        linked = ranks.spread(step, links["middles"], starts[1:], *lists, flow)
        mixed += step
        kept += mixed
    return Move(mixed, kept, flow, float(step.sum()) - options.damping * linked)


def _settle(owed: Array | None, links: Block, nodes: Block, plan: Any, options: PageRankOptions) -> tuple[Array, Array]:
    """Sweep until the residual here is small, beside the tolerance or beside what other partitions are now owed.

    Gives the step that was taken, and the residual that is left. Adding a multiple of the jump to what is owed only
    scales the answer: that gets the first round going, and spares a lone partition its slowest error.
    """
    step, leaked, lent = np.zeros(len(nodes["node"])), 0.0, float(owed is None)
    owed = step + jump(nodes, plan) if owed is None else owed
    columns = [links[name] for name in ("starts", "middles", "targets", "weights", "shares", "leaks")]
    left = balanced_at = ranks.total_size(owed)
    for _ in range(plan.sweeps):
        if left <= max(options.tolerance * (lent or 1) / 8 / plan.partitions, LEFT_OVER * leaked):
            break
        leaked += ranks.sweep(owed, step, BAR * left / max(len(links["targets"]), 1), *columns)
        left = ranks.total_size(owed)
        # Balancing may double what is left, so it waits until that has shrunk by more.
        if plan.partitions == 1 and left < 0.4 * balanced_at and (surplus := owed.sum()) < lent / 2:
            owed -= surplus * jump(nodes, plan)
            lent, balanced_at, left = lent - surplus, left, ranks.total_size(owed)
    return step, owed - lent * jump(nodes, plan) if lent else owed


def ranked_rows(links: Block, nodes: Block, following: Array, limit: int | None) -> Block:
    """The ranks after one more step, Px, which is closer to the answer than x."""
    rank = following
    starts = np.pad(links["starts"], (0, len(rank) + 1 - len(links["starts"])), "edge")
    slots: Labels = links["slot"]
    targets = Lists(
        starts[:-1],
        np.diff(starts),
        Labels(links["targets"], slots.text() if slots.names is not None else slots.series()),
    )
    rows = Block(
        node=nodes["node"], rank=rank, in_degree=nodes["in_degree"], out_degree=targets.lengths, targets=targets
    )
    order = pl.DataFrame({"rank": -rank, "id": nodes["id_rank"]}).select(pl.arg_sort_by("rank", "id").cast(pl.Int32))
    return rows.take(order.to_series().to_numpy(writable=True)[: limit and max(limit, HIGHEST)])


def highest(rows: Block) -> list[tuple[str, float]]:
    return list(zip(rows["node"][:HIGHEST].text(), rows["rank"][:HIGHEST].tolist(), strict=True))


def highest_of_all(runs: Sequence[dict[str, Any]], kind: IdKind) -> list[dict[str, Any]]:
    top = pl.DataFrame([tuple(row) for run in runs for row in run["top"]], ["node", "rank"], orient="row")
    top = top.sort(-pl.col("rank"), id_order(pl.col("node"), kind)).head(HIGHEST)
    return top.cast({"node": pl.Int64 if kind == IdKind.INTEGER else pl.String}).to_dicts()
