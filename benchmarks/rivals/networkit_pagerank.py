"""NetworKit's parallel PageRank."""

from pathlib import Path

import numpy as np
import polars as pl
from networkit import Graph
from networkit.centrality import Norm, PageRank, SinkHandling

from benchmarks.rivals.graphs import edge_list, numbered


def pagerank(path: Path) -> pl.DataFrame:
    *ends, ids = numbered(edge_list(path))
    graph = Graph(len(ids), directed=True)
    graph.addEdges(tuple(end.astype(np.uint64) for end in ends))
    ranking = PageRank(graph, damp=0.85, tol=1e-9, distributeSinks=SinkHandling.DistributeSinks)
    ranking.norm = Norm.L1_NORM
    ranking.run()
    return pl.DataFrame({"node": ids, "rank": ranking.scores()})
