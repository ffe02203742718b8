"""Sorted runs: how reducers leave an answer, and how it is read back in order without being held whole."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from mrlab.formats.blocks import Block
from mrlab.formats.labels import IdKind, Labels, Lists, id_order
from mrlab.kernels.arrays import ranges

ID = object()  # the type of a column that holds integers if all ids are, else text
WINDOW = 2**18  # rows that are merged at a time
SMALLEST_BATCH = 2048


@dataclass(frozen=True)
class Layout:
    """An answer's table and its `.txt` lines. Runs may have more columns than the table, for its order and lines."""

    columns: Mapping[str, Any]  # with their types
    order: tuple[str, ...]  # a minus sign before a number's name makes it fall
    line: pl.Expr  # a row's text, with whatever follows it
    barred: Mapping[str, str] = field(default_factory=dict)  # what else than tabs and line ends `.txt` cannot hold
    is_row: pl.Expr | None = None  # false for rows that only the `.txt` layout has


def in_batches(rows: Block, runs: int) -> Iterator[Block]:
    """Sorted rows in slices, small enough for a slice of each of `runs` runs to be merged at once."""
    size = max(WINDOW // runs, SMALLEST_BATCH)
    cost = sum((column.lengths for column in rows.columns.values() if isinstance(column, Lists)), np.zeros(1, int))
    cuts = np.arange(0, len(rows), size)
    if cost.sum() > 4 * size:  # long lists make for fewer rows
        cuts = np.union1d(cuts, np.searchsorted(cost.cumsum(), np.arange(0, cost.sum(), 4 * size)))
    for start, end in zip(cuts, [*cuts[1:], len(rows)], strict=False):
        yield rows.take(slice(start, end))


def _joined(lists: Lists, kind: IdKind) -> pl.Series:
    """Each list as text, in the order of its ids."""
    items = pl.DataFrame({"row": np.repeat(np.arange(len(lists), dtype=np.int32), lists.lengths)})
    items = items.with_columns(id=lists.flat().series()).sort("row", id_order(pl.col("id"), kind))
    texts = items.group_by(pl.col("row").set_sorted(), maintain_order=True).agg(
        pl.col("id").cast(pl.String).str.join(",")
    )
    return pl.Series([""]).new_from_index(0, len(lists)).scatter(texts["row"], texts["id"])


def to_frame(batch: Block, layout: Layout, kind: IdKind, with_lists: bool) -> pl.DataFrame:
    """A batch's columns, then its sort keys."""
    columns = {}
    for name, column in batch.columns.items():
        if isinstance(column, Labels):
            dtype = pl.Int64 if layout.columns.get(name) is ID and kind == IdKind.INTEGER else pl.String
            is_cheaper = column.names is not None and len(column.names) < len(column)
            column = Labels(column.codes, column.names.cast(dtype)) if is_cheaper else column  # type: ignore[union-attr]
            columns[name] = column.series().cast(dtype)
        elif not isinstance(column, Lists):
            columns[name] = pl.Series(column)
        elif with_lists:
            columns[name] = _joined(column, kind)
    for number, name in enumerate(layout.order):
        key = -columns[name[1:]] if name.startswith("-") else columns[name]
        is_spelled = layout.columns.get(name) is ID and kind == IdKind.DIGITS
        columns[f"key{number}"] = pl.select(id_order(pl.lit(key), kind)).to_series() if is_spelled else key
    return pl.DataFrame(columns)


class _Cursor:
    """The next rows of a run: at least a batch, while there is one."""

    def __init__(self, frames: Iterator[pl.DataFrame]) -> None:
        self._frames = frames
        self.rows = next(frames, pl.DataFrame())
        self._batch = len(self.rows)
        self._next = next(frames, None)

    @property
    def has_more(self) -> bool:
        return self._next is not None

    def take_to(self, keys: list[str], bound: tuple[object, ...] | None) -> pl.DataFrame:
        columns = [self.rows[key] for key in keys]
        cut = len(self.rows)
        if bound is not None:
            cut = bisect_right(range(cut), bound, key=lambda row: tuple(column[row] for column in columns))
        taken, self.rows = self.rows[:cut], self.rows[cut:]
        if self._next is not None and len(self.rows) <= self._batch // 2:
            self.rows, self._batch = self.rows.vstack(self._next), len(self._next)
            self._next = next(self._frames, None)
        return taken


def merge(
    runs: Iterable[Iterable[Block]], convert: Callable[[Block], pl.DataFrame], key_count: int
) -> Iterator[pl.DataFrame]:
    """The rows of all runs in order, a window at a time."""
    keys = [f"key{number}" for number in range(key_count)]
    cursors = [_Cursor(map(convert, run)) for run in runs]
    while cursors := [cursor for cursor in cursors if len(cursor.rows)]:
        # Rows that have not been loaded come after their run's last loaded row.
        bound = min((tuple(c.rows[key][-1] for key in keys) for c in cursors if c.has_more), default=None)
        parts = [part for cursor in cursors if len(part := cursor.take_to(keys, bound))]
        yield _interleaved(parts, keys)


def _interleaved(parts: Sequence[pl.DataFrame], keys: list[str]) -> pl.DataFrame:
    if len(parts) == 1:
        return parts[0].drop(keys)
    rows = pl.concat(parts)
    if len(keys) > 1:
        # Runs mostly differ in their first key, and then whole groups can be put in order at a fraction of the cost.
        groups = pl.concat([part[keys[0]].rle() for part in parts]).struct.unnest()
        groups = groups.with_columns(start=pl.col("len").cum_sum() - pl.col("len")).sort("value")
        if not (groups["value"] == groups["value"].shift()).any():
            starts, lengths = (groups[name].cast(pl.Int32).to_numpy(writable=True) for name in ("start", "len"))
            return rows.drop(keys).rechunk()[pl.Series(ranges(starts, lengths).view(np.uint32))]
    return rows.sort(keys).drop(keys)
