"""Power iteration on a SciPy matrix."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from benchmarks.rivals.graphs import edge_list, numbered

DAMPING, TOLERANCE = 0.85, 1e-9


def pagerank(path: Path, threads: bool = False, links: bool = False, **reading: Any) -> pl.DataFrame:
    """With `threads`, each core takes a share of the edges. `links` adds the third field of the `.txt` layout."""
    source, target, ids = numbered(edge_list(path, **reading))
    nodes, parts = len(ids), (os.cpu_count() or 1) if threads else 1
    passed_on = DAMPING / np.bincount(source, minlength=nodes).clip(min=1)

    def matrix(source: np.ndarray, target: np.ndarray) -> csr_array:
        return csr_array((passed_on[source], (source, target)), shape=(nodes, nodes))

    with ThreadPoolExecutor(parts) as pool:
        matrices = list(pool.map(matrix, np.array_split(source, parts), np.array_split(target, parts)))
        ranks, change = np.full(nodes, 1 / nodes), np.inf
        while change >= TOLERANCE:
            received, *more = pool.map(csr_array.__rmatmul__, matrices, [ranks] * parts)
            for part in more:
                received += part
            received += (1 - received.sum()) / nodes
            ranks -= received
            ranks, change = received, np.abs(ranks, out=ranks).sum()
    table = pl.DataFrame({"node": ids, "rank": ranks})
    if links:
        edges = pl.DataFrame({"node": ids.gather(source), "links": ids.cast(pl.String).gather(target)})
        table = table.join(edges.group_by("node").agg(pl.col("links").str.join(",")), on="node", how="left")
    return table
