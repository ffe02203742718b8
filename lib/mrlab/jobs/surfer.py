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
from mrlab.kernels.arrays import group_rows, inverse, take
from mrlab.kernels.compile import Array
from mrlab.options import PageRankOptions

DEGREE_CLASSES = 32
SHORT = 7  # lists of up to this many links are sorted by length
LEFT_OVER = 0.3  # sweeps stop once this much is owed here, for each unit that is owed to other partitions
BAR = 0.25  # a sweep passes over nodes that are owed less than this share of the average per link
HIGHEST = 10


def homes(ids: Labels, partitions: int) -> Array:
    """Crawls number linked pages alike, so 32 neighbouring numbers stay together, and more links are local."""
    return ids.partitions(partitions, ignored_bits=5)


def _slot_order(distances: Array, in_degrees: Array, near: Array, far: Array) -> Array:
    """Partition by partition. Much-linked nodes get neighbouring slots, and so stay in the processor's cache.

    So do nodes whose short lists are of one length, as the processor then guesses where each ends.
    """
    by_lengths, _ = group_rows(np.minimum(near, SHORT) * (SHORT + 1) + np.minimum(far, SHORT), (SHORT + 1) ** 2)
    classes = distances * DEGREE_CLASSES + DEGREE_CLASSES - 1 - np.frexp(in_degrees)[1]
    return take(by_lengths, group_rows(take(classes, by_lengths), int(classes.max(initial=0)) + 1)[0])


def arranged(graph: Adjacency, partition: int, count: int, damping: float) -> tuple[Block, list[tuple[int, Block]]]:
    """The links in slots (see `kernels.ranks`), and for each partition its nodes that are known here, in slot order."""
    distances = (homes(graph.ids, count) - partition) % count
    in_degrees, near = ranks.count_links(graph.starts, graph.targets, distances == 0)
    far = graph.degrees - near
    order = _slot_order(distances, in_degrees, near, far)
    bounds = np.append(0, np.bincount(distances, minlength=count).cumsum()).tolist()
    spans = [bounds[(other - partition) % count :][:2] for other in range(count)]
    own = order[: bounds[1]]

    starts = np.concatenate([[0], take(near, own), take(far, own)], dtype=np.int32).cumsum(dtype=np.int32)
    targets, weights = np.empty_like(graph.targets), np.empty_like(graph.weights)
    sums = np.zeros(2 * len(own)) if len(weights) else np.diff(starts).astype(np.float64)
    ranks.arrange(own, inverse(order), (graph.starts, graph.targets, graph.weights), (starts, targets, weights), sums)
    links = Block("", {"slots": spans}, slot=graph.ids[order], starts=starts, targets=targets, weights=weights)
    known = Block(node=links["slot"], in_degree=take(in_degrees, order))
    return _with_shares(links, sums, damping), [(other, known.take(slice(*span))) for other, span in enumerate(spans)]


def _with_shares(links: Block, sums: Array, damping: float) -> Block:
    """From the weight of each list: what of a node's rank goes along a unit of weight, and what to other partitions."""
    near, far = np.split(sums, 2)
    totals = near + far
    if not np.isfinite(totals).all() or ((totals > 0) & (totals < 1e-300)).any():
        raise MrlabError("a node's weights are too large or too small to add up; scale them all")
    shares = np.divide(damping, totals, out=np.zeros_like(totals), where=totals > 0)
    counts = {"edges": len(links["targets"]), "linked": int(np.count_nonzero(totals))}
    return Block("", links.facts | {"counts": counts}, **links.columns, shares=shares, leaks=far * shares)


def own_nodes(blocks: list[Block], partition: int, options: PageRankOptions) -> Block:
    """A partition's nodes: those with slots, then those that only others link to. `from<p>` aligns p's vectors."""
    senders = [block for block in blocks if block.role == "nodes"]
    kind = IdKind(max(block.facts["kind"] for block in senders))
    ids, codes = number([block["node"] for block in senders], kind)
    columns = list(codes)
    is_new = np.ones(len(ids), np.bool_)
    is_new[columns[partition]] = False
    order = np.append(columns[partition], np.flatnonzero(is_new)).astype(np.int32)
    places = inverse(order)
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
    own, flow = len(links["shares"]), np.zeros(len(links["slot"]))
    if plan.is_plain or (plan.start and not plan.mixed):
        if not plan.mixed:
            mixed += nodes["start"] / plan.start if plan.start else 1 / plan.nodes
        step = mixed = np.maximum(mixed + residual, 0)
        ranks.spread(step, starts, *lists, kept := np.zeros(size))
    else:
        step, kept = _settle(residual if plan.mixed else None, links, nodes, plan, options)
        mixed += step
        kept += mixed
    linked = ranks.spread(step, starts[own:], *lists, flow)
    return Move(mixed, kept, flow, float(step.sum()) - options.damping * linked)


def _settle(owed: Array | None, links: Block, nodes: Block, plan: Any, options: PageRankOptions) -> tuple[Array, Array]:
    """Sweep until the residual here is small, beside the tolerance or beside what other partitions are now owed.

    Gives the step that was taken, and the residual that is left. Adding a multiple of the jump to what is owed only
    scales the answer: that gets the first round going, and spares a lone partition its slowest error.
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


def ranked_rows(links: Block, nodes: Block, rank: Array, limit: int | None) -> Block:
    """By falling rank, then id, each with its two lists of targets."""
    by_id = inverse(nodes["id_rank"])
    falling = pl.DataFrame({"rank": take(rank, by_id)}).select(
        pl.arg_sort_by("rank", descending=True, maintain_order=True)
    )
    order = take(by_id, falling.to_series().to_numpy().astype(np.int32)[: limit and max(limit, HIGHEST)])
    slots, starts, own = links["slot"], links["starts"], len(links["shares"])
    items = Labels(links["targets"], slots.text() if slots.names is not None else slots.series())
    first, end = np.minimum(order, own), np.minimum(order + 1, own)  # a node without a slot has no links
    near, far = (
        Lists(take(part, first), take(part, end) - take(part, first), items) for part in (starts, starts[own:])
    )
    rows = Block(node=nodes["node"], rank=rank, in_degree=nodes["in_degree"]).take(order)
    return rows.plus(out_degree=near.lengths + far.lengths, near=near, far=far)


def highest(rows: Block) -> list[tuple[str, float]]:
    return list(zip(rows["node"][:HIGHEST].text(), rows["rank"][:HIGHEST].tolist(), strict=True))


def highest_of_all(runs: Sequence[dict[str, Any]], kind: IdKind) -> list[dict[str, Any]]:
    top = pl.DataFrame([tuple(row) for run in runs for row in run["top"]], ["node", "rank"], orient="row")
    top = top.sort(-pl.col("rank"), id_order(pl.col("node"), kind)).head(HIGHEST)
    return top.cast({"node": pl.Int64 if kind == IdKind.INTEGER else pl.String}).to_dicts()
