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
        """The rows of its longest column."""
        return max(map(len, self.columns.values()), default=0)

    @property
    def records(self) -> int:
        """The pairs that a record-at-a-time job would send in its place: a row each, or an item of a list."""
        return max([len(self), *(int(c.lengths.sum()) for c in self.columns.values() if isinstance(c, Lists))])

    @property
    def nbytes(self) -> int:
        return sum(column.nbytes for column in self.columns.values())

    @property
    def role(self) -> str:
        """The part of its tag that `tag_of` was given first."""
        return self.tag.partition(".")[0]

    @property
    def origin(self) -> list[int]:
        return [int(number) for number in self.tag.split(".")[1:]]

    def retagged(self, role: str, **columns: Column) -> "Block":
        """Other columns in another role, with this block's origin and its fact `kind`."""
        return Block(tag_of(role, *self.origin), {"kind": self.facts["kind"]}, **columns)

    def plus(self, **columns: Column) -> "Block":
        return Block(self.tag, self.facts, **(self.columns | columns))

    def take(self, rows: Array | slice) -> "Block":
        taken = {name: pick(column, rows) for name, column in self.columns.items()}
        return Block(self.tag, self.facts, **taken)

    def packed(self) -> "Block":
        """The same rows, holding on to no other lists' items."""
        return self.plus(**{name: c.packed() for name, c in self.columns.items() if isinstance(c, Lists)})

    def scatter(self, partitions: Array, count: int) -> Iterator[tuple[int, "Block"]]:
        """A block for every partition, with the rows that belong there. Empty ones carry the facts too."""
        rows, starts = group_rows(partitions, count)
        for partition in range(count):
            yield partition, self if count == 1 else self.take(rows[starts[partition] : starts[partition + 1]]).packed()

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
    items: Labels | Array
    if name in parts:
        items = parts[name].to_numpy(writable=True)
    else:
        items = Labels(parts[f"{name}.codes"].to_numpy(writable=True), parts.get(f"{name}.names"))
    lengths = parts.get(f"{name}.lengths")
    return items if lengths is None else Lists.of(lengths.to_numpy(writable=True), items)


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
            columns[name] = Labels(np.concatenate(list(codes)), distinct.text())
        else:
            columns[name] = np.concatenate(parts)
    return Block(blocks[0].tag, blocks[0].facts, **columns)


def sort_by(block: Block, first: str, second: str) -> Block:
    """Sorted by two label columns whose names are in order, as after `concat`: two counting sorts."""
    minor, major = block[second], block[first]
    if (np.diff(minor.codes) >= 0).all():
        return block.take(group_rows(major.codes, len(major.names))[0])
    rows, _ = group_rows(minor.codes, len(minor.names))
    return block.take(pick(rows, group_rows(pick(major.codes, rows), len(major.names))[0]))
