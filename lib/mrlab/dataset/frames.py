"""Pairs from and to pandas."""

from collections.abc import Hashable, Iterable
from typing import Any

import pandas as pd

from mrlab.errors import MrlabError, unknown

Columns = Hashable | list[Hashable] | None


def pairs_of(data: "pd.DataFrame | pd.Series", key: Columns, value: Columns) -> Iterable[tuple[Any, Any]]:
    if not isinstance(data, pd.DataFrame | pd.Series):
        raise MrlabError(f"from_pandas takes pandas' DataFrame or Series, not {type(data)}; convert it first")
    if isinstance(data, pd.Series):
        return zip(data.index.tolist(), data.tolist(), strict=True)
    if key is None and value is None and {"key", "value"} <= set(data.columns):
        key, value = "key", "value"
    elif key is None and value is None and len(data.columns) == 2:
        key, value = data.columns
    keys = data.index.tolist() if key is None else _cells(data, key)
    if value is None:
        rest = data.drop(columns=[] if key is None else key)
        values = _cells(rest, rest.columns[0]) if len(rest.columns) == 1 else _rows(rest)
    else:
        values = _cells(data, value)
    return zip(keys, values, strict=True)


def _rows(frame: pd.DataFrame) -> list[Any]:
    return frame.to_dict("records") if len(frame.columns) else [None] * len(frame)


def _cells(frame: pd.DataFrame, columns: Columns) -> list[Any]:
    if isinstance(columns, list):
        return list(zip(*(_cells(frame, column) for column in columns), strict=True))
    if columns not in frame.columns:
        raise unknown("column", columns, map(str, frame.columns))
    return frame[columns].tolist()
