"""Turns data that a Python caller holds into a table, so that the readers of files serve it on every runner."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from numbers import Number
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from mrlab.errors import MrlabError, excerpt, unknown
from mrlab.formats.cells import plain
from mrlab.formats.graph import columns
from mrlab.formats.text.headers import ID_NAMES
from mrlab.options import GraphOptions, JobOptions, TextOptions
from mrlab.scratch import writing

SINGLE = (str, bytes, Mapping)
FLOATS = (float, np.floating)
NO_TEXT = b"\xff"  # fills a column of bytes, which readers then refuse only if they need it
MOST_COLUMNS = 50  # a dict of more is one of nodes


def _library(source: object) -> set[str]:
    """The libraries of an object's classes. Asking by name imports none of them."""
    return {cls.__module__.partition(".")[0] for cls in type(source).__mro__}


def _is_graph(source: object) -> bool:
    return "networkx" in _library(source) and hasattr(source, "is_directed")


def is_undirected(source: Any) -> bool:
    return _is_graph(source) and not source.is_directed()


def save_as_parquet(source: Any, options: JobOptions, path: Path) -> None:
    if isinstance(options, GraphOptions) and _is_dense_matrix(source):
        raise MrlabError(
            "a square table of numbers may be a matrix or links; pass a SciPy sparse array, or a list of links"
        )
    if isinstance(source, pl.DataFrame):
        table = source
    elif "pandas" in _library(source) and hasattr(source, "columns"):
        table = _from_frame(source, options)
    elif isinstance(options, TextOptions) and hasattr(source, "items"):
        table = pl.DataFrame({"id": _ids(source.keys()), "text": _texts(value for _, value in source.items())})
    elif isinstance(options, GraphOptions) and (links := _from_graph(source, options)) is not None:
        table = links
    else:
        raise MrlabError(f"a {type(source).__name__} cannot be read; give a path, a dataset, a DataFrame or a dict")
    with writing(path.parent), path.open("wb") as file:
        table.write_parquet(file, compression="uncompressed", statistics=False, row_group_size=_group_rows(table))


def _is_dense_matrix(source: Any) -> bool:
    if not _library(source) & {"numpy", "pandas"} or source.shape != (len(source), len(source)):
        return False
    if "numpy" in _library(source):
        return bool(source.dtype.kind in "biuf")
    return source.index.equals(source.columns) and all(dtype.kind in "biuf" for dtype in source.dtypes)


def _group_rows(table: pl.DataFrame) -> int:
    """Row groups of a few megabytes, so that tasks can share the table."""
    return max(int(len(table) * 2**22 // max(table.estimated_size(), 2**22)), 1)


def _is_missing(value: Any) -> bool:
    return (
        value is None or type(value).__name__ in ("NAType", "NaTType") or (isinstance(value, FLOATS) and value != value)
    )


def _text(value: Any) -> str:
    if isinstance(value, bytes):
        raise MrlabError(f"{excerpt(repr(value))} is bytes, not text; decode it first")
    # pandas keeps whole numbers as floats where one is missing.
    text = str(int(value) if isinstance(value, FLOATS) and value.is_integer() else value)
    return text if text.isascii() else text.encode(errors="replace").decode()


def _ids(values: Iterable[Any]) -> pl.Series:
    return pl.Series([None if _is_missing(value) else _text(value) for value in values], dtype=pl.String)


def _is_several(value: Any) -> bool:
    if isinstance(value, SINGLE):
        return False
    return isinstance(value, Collection | Iterator) and getattr(value, "ndim", 1) > 0


def _texts(values: Iterable[Any]) -> pl.Series:
    """A document may also be given as its words."""
    values = (value.elements() if type(value) is Counter else value for value in values)
    return _ids(" ".join(map(str, value)) if _is_several(value) else value for value in values)


def _from_frame(frame: Any, options: JobOptions) -> pl.DataFrame:
    def column(values: Any) -> pl.Series:
        if values.dtype != object and values.dtype.kind != "c" and "Sparse" not in str(values.dtype):
            return pl.Series(values)
        if isinstance(options, GraphOptions) and any(map(_is_several, values.head(100))):
            return _lists(values)
        if any(isinstance(value, bytes) for value in values.head(100)):
            return pl.Series([NO_TEXT] * len(values))
        return _texts(values)

    is_named = any(name and plain(str(name)) not in ("id", "index") for name in frame.index.names)
    if isinstance(options, GraphOptions) and is_named and not columns.may_have_ends(list(map(str, frame))):
        frame = frame.reset_index(allow_duplicates=True)
    names = [str(name) for name in frame.columns]
    if len(set(names)) < len(names):
        raise MrlabError("the DataFrame has two columns of the same name; rename one")
    table = pl.DataFrame({name: column(frame.iloc[:, number]) for number, name in enumerate(names)})
    if isinstance(options, TextOptions):
        index = str(frame.index.name or "index")
        has_ids = options.id_column in names or any(plain(name) in ID_NAMES for name in names)
        is_labelled = type(frame.index).__name__ != "RangeIndex" or len(names) != 2 or options.id_column == index
        if not has_ids and index not in names and (is_labelled or options.text_column or plain(names[0]) == "text"):
            table = table.insert_column(0, _ids(frame.index).alias(options.id_column or "index"))
    return table


def _targets(value: Any) -> list[str]:
    is_one = isinstance(value, str) or not isinstance(value, Iterable)
    return [] if _is_missing(value) else [_text(item) for item in ([value] if is_one else value)]


def _lists(lists: Iterable[Any]) -> pl.Series:
    return pl.Series(map(_targets, lists), dtype=pl.List(pl.String))


def _from_graph(source: Any, options: GraphOptions) -> pl.DataFrame | None:
    weight = getattr(options, "weight_column", None)
    if _is_graph(source):
        return _from_networkx(source, weight)
    if "networkx" in _library(source) and type(source).__name__.endswith("EdgeView"):  # it may give keys third
        return _from_rows(list(source(data=True)), weight or "weight")
    if "scipy" in _library(source) and hasattr(source, "tocoo"):
        return _from_sparse(source)
    if hasattr(source, "items"):
        return _from_items(list(source.items()))
    if not isinstance(source, Iterable) or isinstance(source, bytes):
        return None
    records = list(source)
    if records and getattr(records[0], "_fields", ())[:1] == ("Index",):  # from pandas' itertuples
        records = [record._asdict() for record in records]
    if records and all(isinstance(record, Mapping) for record in records):
        names = dict.fromkeys(name for record in records for name in record)
        return _from_columns((name, [record.get(name) for record in records]) for name in names)
    rows = [tuple(row) if isinstance(row, Iterable) and not isinstance(row, str) else () for row in records]
    return _from_rows(rows) if all(len(row) in (2, 3) for row in rows) else None


def _from_items(items: list[tuple[Any, Any]]) -> pl.DataFrame:
    """Nodes with their links, links with their weights, or columns with their cells."""
    if items and all(isinstance(key, tuple) and len(key) == 2 and isinstance(value, Number) for key, value in items):
        return _from_rows([(*link, weight) for link, weight in items])
    if _are_columns(items):
        return _from_columns(items)
    if any(isinstance(links, Mapping) for _, links in items):
        rows: list[tuple[Any, ...]] = [(node, None, None) for node, _ in items]
        for node, links in items:
            weights = links if isinstance(links, Mapping) else dict.fromkeys(_targets(links), 1)
            rows += ((node, *link) for link in weights.items())
        return _from_rows(rows)
    lists = (links for node, links in items if isinstance(links, list | tuple | set) and not isinstance(node, tuple))
    if any(isinstance(next(iter(links), None), tuple | Mapping) for links in lists):
        raise MrlabError("a node's list holds tuples or dicts; for weights, give each node a dict of target: weight")
    return pl.DataFrame({"source": _ids(node for node, _ in items), "target": _lists(links for _, links in items)})


def _are_columns(items: list[tuple[Any, Any]]) -> bool:
    if len(items) > MOST_COLUMNS or not all(_is_several(cells) and hasattr(cells, "__len__") for _, cells in items):
        return False
    names = {str(name) for name, _ in items}
    is_table = (
        len({len(cells) for _, cells in items}) == 1 and len(items[0][1]) > 1 and columns.name_both_ends([*names])
    )
    return is_table and all(names.isdisjoint(map(str, cells)) for _, cells in items)


def _from_columns(items: Iterable[tuple[Any, Any]]) -> pl.DataFrame:
    return pl.DataFrame({str(name): (_lists if any(map(_is_several, cells)) else _ids)(cells) for name, cells in items})


def _from_rows(rows: list[tuple[Any, ...]], weight: str = "weight") -> pl.DataFrame:
    thirds = (row[2] if len(row) > 2 else None for row in rows)
    weights = _ids(third.get(weight, 1) if isinstance(third, Mapping) else third for third in thirds)
    return pl.DataFrame(
        {"source": _ids(row[0] for row in rows), "target": _ids(row[1] for row in rows), weight: weights}
    )


def _from_networkx(graph: Any, asked: str | None) -> pl.DataFrame:
    if (
        asked not in (None, "weight")
        and graph.number_of_edges()
        and not any(asked in data for *_, data in graph.edges(data=True))
    ):
        raise unknown("weight", asked, {"weight", *(str(name) for *_, data in graph.edges(data=True) for name in data)})
    weight = asked or "weight"
    names = _ids(graph)
    if len(repeated := names.filter(names.is_duplicated())):
        raise MrlabError(f"two nodes of the graph are both written {excerpt(repeated[0])}; relabel one")
    return _from_rows([*((node, None, None) for node in graph), *graph.edges(data=weight, default=1)], weight)


def _from_sparse(matrix: Any) -> pl.DataFrame:
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise MrlabError(f"a graph's matrix is square, and this one has the shape {matrix.shape}")
    entries = matrix.tocoo()
    links = pl.DataFrame({"source": entries.row, "target": entries.col, "weight": entries.data})
    nodes = pl.DataFrame({"source": pl.int_range(matrix.shape[0], eager=True)})
    return pl.concat([links.filter(pl.col("weight").cast(pl.Float64) != 0), nodes], how="diagonal_relaxed")
