"""Columns of ids or words, held as small numbers so that kernels can work on them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import accumulate
from typing import Any, TypeVar

import numpy as np
import polars as pl

from mrlab.kernels import arrays
from mrlab.kernels.compile import Array

PLAIN_NUMBER = f"^(?:0|[1-9][0-9]{{0,{arrays.LONGEST_NUMBER - 1}}})$"
FEW_NAMES = 2**14  # copying this many is quicker than picking some out
TEXTS_AT_ONCE = 2**17  # each is copied several times on its way between polars and a kernel
Item = TypeVar("Item")


class IdKind(IntEnum):
    """What all ids of an input are. The kind of several sets of ids is the largest of theirs."""

    INTEGER = 0  # written the plain way, and within 64 bits
    DIGITS = 1  # integers such as 007: text in tables, but ordered by value
    TEXT = 2


def id_order(ids: pl.Expr, kind: IdKind) -> pl.Expr:
    """A sort key for ids: by value where all are integers, else as text."""
    if kind != IdKind.DIGITS:
        return ids.cast(pl.Int64 if kind == IdKind.INTEGER else pl.String)
    ids = ids.cast(pl.String)
    digits = ids.str.strip_chars_start("+-0")
    size = digits.str.len_bytes().cast(pl.String).str.zfill(9) + digits
    negated = "-" + size.str.replace_many(list("0123456789"), list("9876543210"))
    return pl.when(ids.str.starts_with("-")).then(negated).otherwise(size) + ids


def to_bytes(texts: pl.Series) -> tuple[Array, Array]:
    """All texts in one array of UTF-8, and the length of each."""
    joined = texts.str.join("").cast(pl.Binary).item()
    return np.frombuffer(joined, np.uint8), texts.str.len_bytes().cast(pl.Int32).to_numpy(writable=True)


def from_bytes(joined: Array) -> pl.Series:
    """The texts of an array of UTF-8 in which each ends in LF."""
    ends: Any = np.flatnonzero(joined == ord("\n"))[TEXTS_AT_ONCE::TEXTS_AT_ONCE] + 1 if len(joined) > 2**22 else []
    parts = (pl.Series([part.tobytes()]).cast(pl.String).str.split("\n").item()[:-1] for part in np.split(joined, ends))
    return pl.concat(parts, rechunk=True)


def _codes(numbers: pl.Series) -> Array:
    return numbers.cast(pl.Int32).to_numpy(writable=True)


@dataclass(frozen=True)
class Labels:
    """Row i is `names[codes[i]]`. Without names, the codes are the ids themselves: most graphs need no strings."""

    codes: Array
    names: pl.Series | None = None

    @classmethod
    def each(cls, names: pl.Series) -> "Labels":
        """A row per name."""
        return cls(np.arange(len(names), dtype=np.int32), names)

    @classmethod
    def of(cls, values: pl.Series) -> "Labels":
        """From a column without nulls, of any type."""
        if values.dtype == pl.String and values.head(8).str.contains(PLAIN_NUMBER).all():
            values = values.cast(pl.Int32) if values.str.contains(PLAIN_NUMBER).all() else values
        if values.dtype.is_integer() and values.is_between(0, 10**arrays.LONGEST_NUMBER - 1).all():
            return cls(_codes(values))
        names = values.unique(maintain_order=True)
        return cls(_positions(values, names), names.cast(pl.String))

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: Array | slice) -> "Labels":
        return Labels(pick(self.codes, rows), self.names)

    @property
    def name_bytes(self) -> int:
        return 0 if self.names is None else 16 * len(self.names) + int(self.names.estimated_size())

    @property
    def nbytes(self) -> int:
        """With its share of names that other columns may use too."""
        return self.codes.nbytes + self.name_bytes * len(self) // max(
            len(self), 0 if self.names is None else len(self.names), 1
        )

    def series(self) -> pl.Series:
        return pl.Series(self.codes) if self.names is None else self.names.gather(self.codes.view(np.uint32))

    def text(self) -> pl.Series:
        return self.series().cast(pl.String)

    def repeat(self, counts: Array) -> "Labels":
        return Labels(self.codes.repeat(counts), self.names)

    def compact(self) -> "Labels":
        """Without the names that no row uses. The others keep their order."""
        if self.names is None:
            return self
        if len(self) * 16 < len(self.names):
            used, codes = np.unique(self.codes, return_inverse=True)
            return Labels(codes.astype(np.int32), self.names.gather(used))
        used, (codes,) = _dense([self.codes], len(self.names))
        return Labels(codes, self.names.gather(used))

    def trimmed(self, spare: int = 0) -> "Labels":
        """Compact, if there are more names than rows, and some to `spare`."""
        return self.compact() if self.names is not None and len(self.names) > len(self) + spare else self

    def distinct(self) -> "Labels":
        """A row per name; all rows where there are no names. `spread` leads back."""
        return self if self.names is None else Labels.each(self.names)

    def spread(self, values: Array) -> Array:
        """A value per row, from a value per row of `distinct`."""
        return values if self.names is None else arrays.take(values, self.codes)

    def kind(self) -> IdKind:
        if self.names is None:
            return IdKind.INTEGER
        if not all(names.str.contains(r"^[+-]?[0-9]+$").all() for names in (self.names.head(8), self.names)):
            return IdKind.TEXT
        is_plain = self.names.cast(pl.Int64, strict=False).cast(pl.String).eq_missing(self.names).all()
        return IdKind.INTEGER if is_plain else IdKind.DIGITS

    def partitions(self, count: int, ignored_bits: int = 0) -> Array:
        """The partition of each row, by a stable hash of its label, less the last bits of a number that ends it."""
        if self.names is None:
            return arrays.partitions_of_numbers(self.codes, count, ignored_bits)
        return arrays.take(arrays.partitions_of_names(*to_bytes(self.names), count, ignored_bits), self.codes)

    def aligned(self, values: Sequence[tuple["Labels", Array]]) -> Array:
        """A value per row, from pairs of labels and their values; 0 for a row that none names. Empty without pairs."""
        aligned = np.zeros(len(self) + 1 if values else 0)  # the last place takes labels that are not here
        for labels, numbers in values:
            aligned[self.find(labels)] = numbers
        return aligned[: len(self)]

    def find(self, others: "Labels") -> Array:
        """For each row of `others`, the row here with its label, or -1. The labels here must be distinct."""
        if others.names is not None:
            return arrays.take(_positions(others.names, self.text()), others.codes)
        if self.names is not None:
            numbers = self.text().str.extract(f"({PLAIN_NUMBER})").cast(pl.Int32)
            rows = np.append(numbers.is_not_null().arg_true(), -1).astype(np.int32)
            return rows[Labels(_codes(numbers.drop_nulls())).find(others)]
        if (size := int(max(self.codes.max(initial=0), others.codes.max(initial=0))) + 1) > _roomy(len(self)):
            return _positions(others.series(), self.series())
        rows = np.full(size, -1, np.int32)
        rows[self.codes] = np.arange(len(self), dtype=np.int32)
        return arrays.take(rows, others.codes)


def pick(column: Any, rows: Array | slice) -> Any:
    """Some rows of any column, given as a slice, a mask or their numbers."""
    is_quick = isinstance(column, np.ndarray) and isinstance(rows, np.ndarray) and rows.dtype == np.int32
    return arrays.take(column, rows) if is_quick else column[rows]  # type: ignore[arg-type]


def drain(items: list[Item]) -> Iterator[Item]:
    """Empty a list from its front, so that each item's memory is free once it has been used."""
    items.reverse()
    while items:
        yield items.pop()


def _positions(values: pl.Series, distinct: pl.Series) -> Array:
    known = distinct.to_frame("value").with_row_index("row")
    return _codes(
        values.to_frame("value").join(known, "value", "left", maintain_order="left")["row"].cast(pl.Int32).fill_null(-1)
    )


def _roomy(count: int) -> int:
    """The largest table indexed by id that is worth its memory, for this many ids."""
    return 2**22 + 2 * count


def _dense(columns: Sequence[Array], size: int) -> tuple[Array, Iterator[Array]]:
    """The distinct numbers in order, and the columns as positions among them."""
    table = np.zeros(size, np.int32)
    for column in columns:
        arrays.tally(column, table)
    used = np.flatnonzero(table > 0).astype(np.int32)
    table[used] = np.arange(len(used), dtype=np.int32)
    return used, (arrays.take(table, column) for column in drain(list(columns)))


def number(columns: Sequence[Labels], kind: IdKind = IdKind.TEXT) -> tuple[Labels, Iterator[Array]]:
    """Dense numbers, private to a task: the distinct labels in order, and each column as positions among them."""
    if kind == IdKind.INTEGER and all(column.names is None for column in columns):
        size = max((int(column.codes.max(initial=0)) for column in columns), default=0) + 1
        if size <= _roomy(sum(map(len, columns))):
            used, codes = _dense([column.codes for column in columns], size)
            return Labels(used), codes
    columns = [_named(column) for column in columns]
    parts = [column.names for column in columns if column.names is not None]
    names = pl.concat([pl.Series(dtype=pl.String), *parts])
    ordered = names.unique().to_frame("id").sort(id_order(pl.col("id"), kind)).to_series()
    positions = np.split(_positions(names, ordered), np.cumsum(list(map(len, parts)), dtype=np.int64))
    return Labels.each(ordered), (c.spread(new) for new, c in zip(positions, drain(columns), strict=False))


def stack(columns: Sequence[Labels]) -> Labels:
    """The rows of all columns. Names may repeat, which makes this much quicker than `number`."""
    if all(column.names is columns[0].names for column in columns):
        return Labels(np.concatenate([column.codes for column in columns]), columns[0].names)
    columns = [_named(column) if column.names is None else column.trimmed(FEW_NAMES) for column in columns]
    names = [column.names for column in columns if column.names is not None]
    offsets = accumulate(map(len, names), initial=0)
    codes = [column.codes + offset for column, offset in zip(columns, offsets, strict=False)]
    return Labels(np.concatenate(codes), pl.concat(names, rechunk=True))


def together(first: Labels, second: Labels) -> tuple[Labels, Labels]:
    """The same columns, with codes that mean the same in both."""
    if first.names is second.names:
        return first, second
    distinct, (firsts, seconds) = number([first, second])
    return Labels(firsts, distinct.names), Labels(seconds, distinct.names)


def _named(column: Labels) -> Labels:
    if column.names is not None:
        return column.compact()
    names = column.series().unique()
    return Labels(_positions(column.series(), names), names.cast(pl.String))


@dataclass(frozen=True)
class Lists:
    """A list of labels or numbers per row. Taking rows copies no items."""

    starts: Array
    lengths: Array
    items: Any

    @classmethod
    def of(cls, lengths: Array, items: Labels | Array) -> "Lists":
        return cls(np.cumsum(lengths, dtype=np.int32) - lengths, lengths, items)

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, rows: Array | slice) -> "Lists":
        return Lists(pick(self.starts, rows), pick(self.lengths, rows), self.items)

    @property
    def nbytes(self) -> int:
        return (
            self.starts.nbytes
            + self.lengths.nbytes
            + self.items.nbytes * int(self.lengths.sum()) // max(len(self.items), 1)
        )

    @property
    def is_packed(self) -> bool:
        """Whether `items` has the rows' items end to end, and no others."""
        return bool(self.lengths.sum() == len(self.items) and (np.diff(self.starts) == self.lengths[:-1]).all())

    def flat(self) -> Any:
        """The items of all rows, end to end."""
        return self.items if self.is_packed else pick(self.items, arrays.ranges(self.starts, self.lengths))

    def packed(self) -> "Lists":
        """The same lists, holding on to no other items."""
        return Lists.of(self.lengths, self.flat())

    def trimmed(self) -> "Lists":
        return Lists(self.starts, self.lengths, self.items.trimmed()) if isinstance(self.items, Labels) else self
