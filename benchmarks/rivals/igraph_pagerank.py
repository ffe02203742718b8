"""igraph's PageRank, which PRPACK solves."""

from pathlib import Path

import igraph
import numpy as np
import polars as pl

from benchmarks.rivals.graphs import edge_list, numbered


def pagerank(path: Path) -> pl.DataFrame:
    *ends, ids = numbered(edge_list(path))
    return pl.DataFrame({"node": ids, "rank": igraph.Graph(len(ids), np.stack(ends, axis=1), directed=True).pagerank()})
