"""The record of mrlab's jobs: a few megabytes of columns, so that no Python runs per row."""

import io
import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from mrlab.formats.labels import IdKind, Labels, Lists, number, pick
from mrlab.kernels.arrays import group_rows
from mrlab.kernels.compile import Array

Column = Array | Labels | Lists


class Block:
    """Named columns, which nobody changes once they are here, and a few facts that JSON can hold.

    A reducer gets its blocks in the order of their tags. Columns may differ in length; `take` and `scatter` are
    for blocks where they do not.
    """

    def __init__(self, tag: str = "", facts: Mapping[str, Any] | None = None, /, **columns: Column) -> None:
        self.tag, self.facts, self.columns = tag, dict(facts or {}), columns

    def __getitem__(self, name: str) -> Any:
        return self.columns[name]

    def __len__(self) -> int:
        """Its records: the rows of its longest column."""
        return max(map(len, self.columns.values()), default=0)

    @property
    def nbytes(self) -> int:
        return sum(column.nbytes for column in self.columns.values())

    @property
    def role(self) -> str:
        """The part of its tag that `tag_of` was given first."""
        return self.tag.partition(".")[0]

    def plus(self, **columns: Column) -> "Block":
        return Block(self.tag, self.facts, **(self.columns | columns))

    def take(self, rows: Array | slice) -> "Block":
        taken = {name: pick(c, rows) if isinstance(c, np.ndarray) else c[rows] for name, c in self.columns.items()}
        return Block(self.tag, self.facts, **taken)

    def scatter(self, partitions: Array, count: int) -> Iterator[tuple[int, "Block"]]:
        """A block for every partition, with the rows that belong there. Empty ones carry the facts too."""
        rows, starts = group_rows(partitions, count)
        for partition in range(count):
            yield partition, self if count == 1 else self.take(rows[starts[partition] : starts[partition + 1]])

    def scatter_by(self, name: str, count: int) -> Iterator[tuple[int, "Block"]]:
        return self.scatter(self[name].partitions(count), count)

    def encode(self) -> bytes:
        """A line of JSON, then an Arrow IPC table of one row, with each column as a list."""
        parts = {f"{name}{part}": series.implode() for name, c in self.columns.items() for part, series in _parts(c)}
        encoded = io.BytesIO()
        encoded.write(json.dumps([self.tag, self.facts, list(self.columns)]).encode() + b"\n")
        if parts:
            table = io.BytesIO()
            pl.DataFrame(parts).write_ipc(table, compat_level=pl.CompatLevel.oldest())
            encoded.write(table.getbuffer())
        return encoded.getvalue()

    @classmethod
    def decode(cls, encoded: bytes) -> "Block":
        header, _, table = encoded.partition(b"\n")
        tag, facts, names = json.loads(header)
        parts = {column.name: column[0] for column in pl.read_ipc(io.BytesIO(table))} if names else {}
        return cls(tag, facts, **{name: _from_parts(name, parts) for name in names})


def _parts(column: Column) -> Iterator[tuple[str, pl.Series]]:
    if isinstance(column, Lists):
        yield ".lengths", pl.Series(column.lengths)
        column = column.flat()
    if isinstance(column, Labels):
        column = column.compact()
        yield ".codes", pl.Series(column.codes)
        if column.names is not None:
            yield ".names", column.names
    else:
        yield "", pl.Series(column)


def _from_parts(name: str, parts: Mapping[str, pl.Series]) -> Column:
    if name in parts:
        return parts[name].to_numpy(writable=True)
    labels = Labels(parts[f"{name}.codes"].to_numpy(writable=True), parts.get(f"{name}.names"))
    lengths = parts.get(f"{name}.lengths")
    return labels if lengths is None else Lists.of(lengths.to_numpy(writable=True), labels)


def tag_of(role: str, *origin: int) -> str:
    """A tag that sorts by role and then by origin, so that a reducer never depends on which task ended first."""
    return ".".join([role, *(f"{number:07}" for number in origin)])


def concat(blocks: Sequence[Block], **kinds: IdKind) -> Block:
    """The rows of all blocks. Label columns are numbered in the order of their kind, text unless named."""
    columns: dict[str, Column] = {}
    for name, first in blocks[0].columns.items():
        parts = [block[name] for block in blocks]
        if isinstance(first, Labels):
            distinct, codes = number(parts, kinds.get(name, IdKind.TEXT))
            columns[name] = Labels(np.concatenate(codes), distinct.text())
        else:
            columns[name] = np.concatenate(parts)
    return Block(blocks[0].tag, blocks[0].facts, **columns)
