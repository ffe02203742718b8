"""Sorted runs: how reducers leave an answer, and how it is read back in order without being held whole."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from mrlab.formats.blocks import Block, Column
from mrlab.formats.labels import IdKind, Labels, Lists, drain, id_order, pick, stack
from mrlab.kernels.arrays import ranges
from mrlab.kernels.compile import Array

ID = object()  # the type of a column that holds integers if all ids are, else text
WINDOW = 2**20  # rows that are merged at a time
SMALLEST_BATCH = 2048
ITEMS_AT_ONCE = 2**20  # of a long list, that are turned into text


@dataclass(frozen=True)
class Layout:
    """An answer's table and its `.txt` lines. Runs may have more columns than the table, for its order and lines."""

    columns: Mapping[str, Any]  # with their types
    order: tuple[str, ...]  # a minus sign before a number's name makes it fall
    fields: tuple[pl.Expr | str, ...]  # of a row's text, with tabs between them
    barred: Mapping[str, str] = field(default_factory=dict)  # what else than tabs and line ends `.txt` cannot hold
    is_row: pl.Expr | None = None  # false for rows that only the `.txt` layout has
    line_end: str = "\n"  # after a row's text


def in_batches(rows: Block, runs: int, memory: int) -> Iterator[Block]:
    """Sorted rows in slices, small enough for a slice of each of `runs` runs to be merged at once."""
    size = max(min(WINDOW, memory // 600) // runs, SMALLEST_BATCH)
    cost = sum((column.lengths for column in rows.columns.values() if isinstance(column, Lists)), np.zeros(1, int))
    cuts = np.arange(0, len(rows), size)
    if cost.sum() > size:  # long lists make for fewer rows
        cuts = np.union1d(cuts, np.searchsorted(cost.cumsum(), np.arange(0, cost.sum(), size)))
    for start, end in zip(cuts, [*cuts[1:], len(rows)], strict=False):
        yield rows.take(slice(start, end)).trimmed()


def _joined(columns: Sequence[Lists], kind: IdKind) -> pl.Series:
    """The items of each row's lists as one text, in the order of their ids."""
    rows = np.arange(len(columns[0]), dtype=np.int32)
    parts = [pl.DataFrame({"row": rows.repeat(lists.lengths), "id": lists.flat().series()}) for lists in columns]
    items, by_id = pl.concat(drain(parts), how="vertical_relaxed"), id_order(pl.col("id"), kind)
    if len(items) > ITEMS_AT_ONCE:  # a hub: this is slower, in a third of the memory
        items = items.sort(by_id).sort("row", maintain_order=True)
        texts = _joined_by_row(pl.concat(map(_joined_by_row, items.iter_slices(ITEMS_AT_ONCE))))
    else:
        texts = _joined_by_row(items.sort("row", by_id))
    return pl.Series([""]).new_from_index(0, len(rows)).scatter(texts["row"], texts["id"])


def _joined_by_row(items: pl.DataFrame) -> pl.DataFrame:
    rows = items.group_by(pl.col("row").set_sorted(), maintain_order=True)
    return rows.agg(pl.col("id").cast(pl.String).str.join(","))


def _keys(batch: Block, layout: Layout, kind: IdKind) -> dict[str, Column]:
    """Columns whose values rise in the answer's order."""
    keys: dict[str, Column] = {}
    for number, name in enumerate(layout.order):
        key = -batch[name[1:]] if name.startswith("-") else batch[name]
        if layout.columns.get(name) is ID and (
            kind == IdKind.DIGITS or (kind == IdKind.INTEGER) != (key.names is None)
        ):
            key = key.trimmed()
            names = key.distinct().text().to_frame("id").select(id_order(pl.col("id"), kind)).to_series()
            key = Labels(key.spread(np.arange(len(names), dtype=np.int32)), names)
        keys[f"key{number}"] = key
    return keys


def _key_at(batch: Block, row: int, keys: list[str]) -> tuple[Any, ...]:
    def value(key: Any) -> Any:
        if not isinstance(key, Labels):
            return key[row]
        return key.codes[row] if key.names is None else key.names.item(int(key.codes[row]))

    return tuple(value(batch[name]) for name in keys)


class _Cursor:
    """The next rows of a run: at least half a batch, while there are as many."""

    def __init__(self, batches: Iterator[Block]) -> None:
        self._batches = batches
        self._next = next(batches, None)
        self.loaded: list[Block] = []

    def fill(self) -> bool:
        """Gives whether any rows are left."""
        while self._next is not None and sum(map(len, self.loaded)) * 2 <= len(self._next):
            self.loaded.append(self._next)
            self._next = next(self._batches, None)
        return bool(self.loaded)

    def bound(self, keys: list[str]) -> tuple[Any, ...] | None:
        """Rows that have not been loaded come after this key."""
        return None if self._next is None else _key_at(self.loaded[-1], -1, keys)

    def take_to(self, bound: tuple[Any, ...] | None, keys: list[str]) -> Iterator[Block]:
        while self.loaded and (bound is None or _key_at(self.loaded[0], -1, keys) <= bound):
            yield self.loaded.pop(0)
        if self.loaded and bound is not None:
            batch = self.loaded[0]
            if cut := bisect_right(range(len(batch)), bound, key=lambda row: _key_at(batch, row, keys)):
                self.loaded[0] = batch.take(slice(cut, None))
                yield batch.take(slice(cut))


def merge(runs: Iterable[Iterable[Block]], layout: Layout, kind: IdKind, with_lists: bool) -> Iterator[pl.DataFrame]:
    """The rows of all runs in order, a window at a time. Lists become the text `listed`, or are left out."""

    def prepared(batch: Block) -> Block:
        lists = {name: column for name, column in batch.columns.items() if isinstance(column, Lists)}
        columns = {name: column for name, column in batch.columns.items() if name not in lists}
        if lists and with_lists:
            columns["listed"] = Labels.each(_joined(list(lists.values()), kind))
        return Block(**columns, **_keys(batch, layout, kind))

    keys = [f"key{number}" for number in range(len(layout.order))]
    cursors = [_Cursor(map(prepared, run)) for run in runs]
    while cursors := [cursor for cursor in cursors if cursor.fill()]:
        bound = min(filter(None, (cursor.bound(keys) for cursor in cursors)), default=None)
        shares = [share for cursor in cursors if (share := list(cursor.take_to(bound, keys)))]
        order = _order(shares, keys) if len(shares) > 1 else slice(None)
        names = [name for name in shares[0][0].columns if name not in keys]
        columns = {name: pick(_stacked(shares, name), order) for name in names}
        ids = pl.Int64 if kind == IdKind.INTEGER else pl.String
        yield pl.DataFrame(
            {name: _series(c, ids if layout.columns.get(name) is ID else None) for name, c in columns.items()}
        )


def _stacked(shares: Sequence[Sequence[Block]], name: str) -> Any:
    parts = [batch[name] for share in shares for batch in share]
    return stack(parts) if isinstance(parts[0], Labels) else np.concatenate(parts)


def _series(column: Labels | Array, dtype: Any = None) -> pl.Series:
    if not isinstance(column, Labels):
        return pl.Series(column)
    if dtype and column.names is not None and len(column.names) < len(column):
        column = Labels(column.codes, column.names.cast(dtype))
    return column.series().cast(dtype) if dtype else column.series()


def _order(shares: Sequence[Sequence[Block]], keys: list[str]) -> Array:
    """The order of the rows that some runs have in a window."""
    first = _stacked(shares, keys[0])
    values = first.codes if isinstance(first, Labels) else first
    is_start = np.append(True, values[1:] != values[:-1])
    ends = np.cumsum([sum(map(len, share)) for share in shares])
    is_start[ends[:-1]] = True
    # Runs mostly differ in their first key, and then whole groups of rows can be put in order, which is far quicker.
    starts = np.flatnonzero(is_start).astype(np.int32)
    groups = pl.DataFrame({"key": _series(pick(first, starts))}).with_row_index().sort("key", maintain_order=True)
    order = groups["index"].to_numpy().astype(np.int32)
    runs = np.searchsorted(ends, starts, "right")[order]
    if not ((groups["key"][1:] == groups["key"][:-1]).to_numpy() & (runs[1:] != runs[:-1])).any():
        return ranges(starts[order], np.diff(starts, append=np.int32(len(values)))[order])
    rows = pl.DataFrame({key: _series(_stacked(shares, key)) for key in keys})
    return rows.select(pl.arg_sort_by(keys)).to_series().to_numpy().astype(np.int32)
