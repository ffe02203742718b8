"""Blocks of links, put together into one list per node."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from mrlab.errors import MrlabError
from mrlab.formats.blocks import Block
from mrlab.formats.labels import IdKind, Labels, Lists, drain, number
from mrlab.kernels import lists
from mrlab.kernels.compile import Array

MOST_LINKS = 2**31 - 1  # in one task


class Adjacency(NamedTuple):
    """Node i is `ids[i]`, in id order, and links to `targets[starts[i]:starts[i + 1]]`, in the order they came."""

    ids: Labels
    kind: IdKind
    starts: Array
    targets: Array
    weights: Array  # empty if there are none

    @classmethod
    def of(cls, blocks: Iterable[Block]) -> "Adjacency":
        """From blocks with `node`, `targets` (lists, or one label a row), perhaps `weights`, and the fact `kind`."""
        kind, nodes, sizes, targets, weights = IdKind.INTEGER, [], [], [], []
        for block in blocks:
            kind, column = IdKind(max(kind, block.facts["kind"])), block["targets"]
            nodes.append(block["node"])
            sizes.append(column.lengths if isinstance(column, Lists) else None)
            targets.append(column.flat() if isinstance(column, Lists) else column)
            weights.append(block["weights"].flat() if "weights" in block.columns else None)
        if (size := sum(map(len, targets))) > MOST_LINKS:
            raise MrlabError(f"over {MOST_LINKS:,} links fell to one task; raise --partitions")
        ids, codes = number(list(drain(nodes)) + list(drain(targets)), kind)
        owners = [next(codes) for _ in sizes]
        ones = np.ones(max(map(len, owners), default=0), np.int32)
        lengths = [ones if column is None else column for column in sizes]

        starts = np.zeros(len(ids) + 1, np.int32)
        for rows in zip(owners, lengths, strict=True):
            lists.add_lengths(*rows, starts[1:])
        np.cumsum(starts, out=starts)
        is_weighted = any(column is not None for column in weights)
        graph = cls(ids, kind, starts, np.empty(size, np.int32), np.empty(size * is_weighted))
        ends = starts.copy()
        for owner, length, values, weight in zip(drain(owners), lengths, codes, drain(weights), strict=True):
            if is_weighted:
                lists.append(
                    owner, length, np.ones(len(values)) if weight is None else weight, ends.copy(), graph.weights
                )
            lists.append(owner, length, values, ends, graph.targets)
        return graph

    @property
    def degrees(self) -> Array:
        return np.diff(self.starts)

    def without_repeats(self, drops_loops: bool) -> "Adjacency":
        """This one must not be used again."""
        lists.drop_repeats(self.starts, self.targets, self.weights, drops_loops)
        return self._replace(targets=self.targets[: self.starts[-1]], weights=self.weights[: self.starts[-1]])

    def lists(self, rows: Array) -> Lists:
        """Some nodes' targets."""
        chosen = Lists(self.starts[:-1], self.degrees, self.targets)[rows]
        return Lists.of(chosen.lengths, self.ids[chosen.flat()])
