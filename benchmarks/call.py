"""Calls a job from Python, as a notebook would: python -m benchmarks.call WAY JOB INPUT OUTPUT OPTIONS_AS_JSON"""

import json
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import mrlab

Job = Callable[..., Any]


def once(job: Job, source: str, out: str) -> None:
    job(source, out)


def again(job: Job, source: str, out: str) -> None:
    """Prints the seconds of a second call."""
    job(source, out)
    started = time.perf_counter()
    job(source, out)
    print(time.perf_counter() - started)


def to_sparse(job: Job, source: str, out: str) -> None:
    import polars as pl

    matrix, documents, terms = job(source).to_sparse()
    cells = matrix.tocoo()
    labels = {"document": pl.Series(list(documents))[cells.row], "term": pl.Series(list(terms))[cells.col]}
    pl.DataFrame({**labels, "tfidf": cells.data}).write_parquet(out)


def from_networkx(job: Job, source: str, out: str) -> None:
    import networkx as nx

    job(nx.read_edgelist(source, create_using=nx.DiGraph, nodetype=int, data=False), out)


def from_scipy(job: Job, source: str, out: str) -> None:
    from pathlib import Path

    import numpy as np
    import polars as pl
    from scipy.sparse import coo_array

    from benchmarks.rivals.graphs import edge_list, numbered

    *ends, ids = numbered(edge_list(Path(source)))
    result = job(coo_array((np.ones(len(ends[0])), tuple(ends)), shape=(len(ids), len(ids))))
    ranks = pl.concat(result.batches())
    ranks.with_columns(node=ids.gather(ranks["node"].cast(pl.Int64))).write_parquet(out)


WAYS = {way.__name__: way for way in (once, again, to_sparse, from_networkx, from_scipy)}

if __name__ == "__main__":
    way, name, source, out, options = sys.argv[1:]
    WAYS[way](partial(getattr(mrlab, name), **json.loads(options)), source, out)
