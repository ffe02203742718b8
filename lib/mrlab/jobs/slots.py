"""How a PageRank partition lays out its links and nodes, once for all rounds."""

from typing import Any

import numpy as np
import polars as pl

from mrlab.errors import MrlabError
from mrlab.formats.blocks import Block
from mrlab.formats.graph.adjacency import Adjacency
from mrlab.formats.labels import IdKind, Labels, number
from mrlab.kernels import ranks
from mrlab.kernels.arrays import group_rows, inverse, take
from mrlab.kernels.compile import Array
from mrlab.options import PageRankOptions

DEGREE_CLASSES = 32
SHORT = 7  # lists of up to this many links are sorted by length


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
