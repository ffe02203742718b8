"""Blocks of links, which is what graphs are read into.

A block of links has `node`, its `targets` as lists and, where asked for, `weights` as lists of the same shape. A node
may have several rows, and a row may have no targets. A row of an earlier PageRank output also has its `rank`.
"""

import numpy as np
import polars as pl

from mrlab.formats.blocks import Block
from mrlab.formats.labels import Labels, Lists, together
from mrlab.kernels import fields
from mrlab.kernels.compile import Array

FAULTS = {
    fields.NO_SOURCE: "a link without a source; fill it in, or remove the line",
    fields.NO_TARGET: "a link without a target; mend the line, or give --format adjacency if lines are lists",
    fields.NO_WEIGHT: "a link without a weight; add it, or leave out --weighted",
}
THOUSANDS = r"^[1-9][0-9]{0,2},[0-9]{3}$"
BAD_WEIGHT = "a weight must be a plain number that is not negative; mend it, or leave out --weighted"


def links_of(nodes: Labels, counts: Array, targets: Labels, weights: Array | None = None) -> Block:
    lists = Lists.of(counts, targets)
    links = Block(node=nodes, targets=lists)
    return links if weights is None else links.plus(weights=Lists(lists.starts, counts, weights))


def read_weights(column: pl.Series, has_decimal_commas: bool = False) -> Array:
    """NaN for what is no weight. `1,500` is a weight only among decimal commas, and `1.500` only elsewhere."""
    if column.dtype == pl.String and (has_decimal_commas or column.str.contains(",", literal=True).any()):
        is_unclear = column.str.contains(THOUSANDS.replace(",[", r"\.[") if has_decimal_commas else THOUSANDS)
        column = column.str.replace(",", ".", literal=True).set(is_unclear, None)
    values = column.cast(pl.Float64, strict=False)
    weights = values.to_numpy(writable=True)
    weights[(weights < 0) | np.isinf(weights)] = np.nan
    return weights


def mirrored(links: Block) -> Block:
    """Each link, followed by its reverse unless it is a loop. Rows without links stay."""
    nodes, targets = together(links["node"], links["targets"].items)
    weights = links["weights"].items if "weights" in links.columns else None
    sources, counts, ends, origins = fields.mirror(nodes.codes, links["targets"].lengths, targets.codes)
    names = nodes.names
    return links_of(Labels(sources, names), counts, Labels(ends, names), None if weights is None else weights[origins])
