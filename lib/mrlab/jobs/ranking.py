"""PageRank's answer, from the ranks of the last round."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from mrlab.formats.blocks import Block
from mrlab.formats.labels import IdKind, Labels, Lists, id_order
from mrlab.kernels.arrays import inverse, take
from mrlab.kernels.compile import Array

HIGHEST = 10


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
