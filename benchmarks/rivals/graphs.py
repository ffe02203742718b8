"""How the rivals read graphs. They are told what mrlab must find out: the separator, and whether ids are integers."""

from pathlib import Path
from typing import Any

import numpy as np
import polars as pl


def edge_list(path: Path, text_ids: bool = False, separator: str = "\t", real: bool = False) -> pl.DataFrame:
    """`source, target`. A `real` file may have comments and blank lines."""
    schema = dict.fromkeys(["source", "target"], pl.String if text_ids else pl.Int32)
    lenient: dict[str, Any] = {"comment_prefix": "#", "missing_columns": "insert"} if real else {}
    edges = pl.read_csv(path, separator=separator, has_header=False, schema=schema, quote_char=None, **lenient)
    return edges.drop_nulls() if real else edges


def friend_lists(path: Path, text_ids: bool = False) -> pl.DataFrame:
    """`source, target` from lines of `user<TAB>friend,friend` that list each friendship on both sides."""
    kind = pl.String if text_ids else pl.Int32
    lists = pl.scan_csv(path, separator="\t", has_header=False, schema={"source": kind, "target": pl.String})
    pairs = lists.with_columns(pl.col("target").str.split(",")).explode("target").drop_nulls()
    return pairs.cast({"target": kind}).collect()


def numbered(edges: pl.DataFrame) -> tuple[np.ndarray, np.ndarray, pl.Series]:
    """Sources and targets as dense numbers, and the ids that those stand for, in ascending order."""
    if edges["source"].dtype == pl.String:
        names = pl.concat([column.unique() for column in edges]).unique().sort()
        codes = edges.select(pl.all().cast(pl.Enum(names)).to_physical().cast(pl.Int32))
        return codes["source"].to_numpy(), codes["target"].to_numpy(), names
    source, target = edges["source"].to_numpy(), edges["target"].to_numpy()
    del edges
    used = np.zeros(max(source.max(), target.max()) + 1, np.int32)
    used[source] = used[target] = 1
    ids = np.flatnonzero(used)
    used[ids] = np.arange(len(ids))
    return used[source], used[target], pl.Series(ids.astype(np.int32))
