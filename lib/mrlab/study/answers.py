"""Whether runs gave the same answer, judged without keeping the answers."""

import hashlib
import json
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import polars as pl

from mrlab.result import Result

ROUNDING = 1e-12


def digest(answer: Any) -> str | None:
    """A checksum of a result, a DataFrame or JSON data. PageRank's leaves out the ranks, and their order."""
    checksum = hashlib.sha256()
    if isinstance(answer, Result):
        for batch in [_by_node(answer).drop("rank")] if answer.job == "pagerank" else answer.batches():
            checksum.update(batch.write_csv(include_header=False).encode())
    elif isinstance(answer, pd.DataFrame | pd.Series):
        checksum.update(answer.to_csv().encode())
    elif answer is None:
        return None
    else:
        try:
            checksum.update(json.dumps(answer, sort_keys=True).encode())
        except TypeError:
            return None
    return checksum.hexdigest()


def ranks(result: Result) -> np.ndarray:
    return _by_node(result)["rank"].to_numpy()


def allowed_distance(options: Any) -> float:
    """How far apart, in L1, two right PageRank answers may be.

    A run that stops at a change below t is within t / (1 - damping) of the exact ranks, and so is the other.
    """
    if options.iterations is not None:
        return ROUNDING
    return ROUNDING + 2 * options.tolerance / max(1 - options.damping, 1e-3)


def largest_distance(vectors: Sequence[np.ndarray]) -> float:
    return max(float(np.abs(vector - vectors[0]).sum()) for vector in vectors)


def _by_node(result: Result) -> pl.DataFrame:
    return pl.concat(result.batches()).sort("node")
