"""The record of mrlab's jobs: a few megabytes of columns, so that no Python runs per row."""

import io
import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from mrlab.formats.labels import IdKind, Labels, Lists, number, pick
from mrlab.kernels.arrays import group_rows, rises_within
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

    def trimmed(self) -> "Block":
        """The same rows, with no more names than rows."""
        return self.plus(**{name: c.trimmed() for name, c in self.columns.items() if isinstance(c, Labels | Lists)})

    def narrowed(self) -> "Block":
        """For keeping, not for use: small numbers take two bytes until `widened`."""
        return self._recast(
            lambda c: c.astype(np.uint16) if c.dtype == np.int32 and c.view(np.uint32).max(initial=0) < 2**16 else c
        )

    def widened(self) -> "Block":
        return self._recast(lambda column: column.astype(np.int32) if column.dtype == np.uint16 else column)

    def _recast(self, cast: Callable[[Array], Array]) -> "Block":
        def recast(column: Any) -> Column:
            if isinstance(column, Lists):
                return Lists(column.starts, column.lengths, recast(column.items)) if column.is_packed else column
            return Labels(cast(column.codes), column.names) if isinstance(column, Labels) else cast(column)

        return self.plus(**{name: recast(column) for name, column in self.columns.items()})

    def scatter(self, partitions: Array, count: int) -> Iterator[tuple[int, "Block"]]:
        """A block for every partition, with the rows that belong there. Empty ones carry the facts too."""
        rows, starts = group_rows(partitions, count)
        for partition in range(count):
            yield partition, self if count == 1 else self.take(rows[starts[partition] : starts[partition + 1]]).packed()

    def scatter_by(self, name: str, count: int) -> Iterator[tuple[int, "Block"]]:
        return self.scatter(self[name].partitions(count), count)

    def encode(self) -> bytes:
        """A line of JSON, then the parts that it lists: numbers as they lie in memory, and names as Arrow IPC."""
        parts = {f"{name}{part}": data for name, column in self.columns.items() for part, data in _parts(column)}
        shapes = {name: (data.dtype.str, data.nbytes) for name, data in parts.items()}
        header = json.dumps([self.tag, self.facts, list(self.columns), shapes])
        return b"".join([header.encode(), b"\n", *(np.ascontiguousarray(data).data for data in parts.values())])

    @classmethod
    def decode(cls, encoded: bytes) -> "Block":
        position = encoded.index(b"\n") + 1
        tag, facts, names, shapes = json.loads(encoded[:position])
        parts = {}
        for name, (dtype, size) in shapes.items():
            part = np.frombuffer(memoryview(encoded)[position : (position := position + size)], dtype)
            parts[name] = part if name.endswith(".names") else part.copy()  # kernels want arrays that they may write
        return cls(tag, facts, **{name: _from_parts(name, parts) for name in names})


def _parts(column: Column) -> Iterator[tuple[str, Array]]:
    if isinstance(column, Lists):
        yield ".lengths", column.lengths
        column = column.flat()
    if not isinstance(column, Labels):
        yield "", column
        return
    column = column.trimmed()
    yield ".codes", column.codes
    if column.names is not None:
        # The oldest layout copies just these strings, where the newest would keep the buffers that they share.
        column.names.to_frame().write_ipc_stream(names := io.BytesIO(), compat_level=pl.CompatLevel.oldest())
        yield ".names", np.frombuffer(names.getbuffer(), np.uint8)


def _from_parts(name: str, parts: Mapping[str, Array]) -> Column:
    names, lengths = parts.get(f"{name}.names"), parts.get(f"{name}.lengths")
    texts = None if names is None else pl.read_ipc_stream(names.tobytes()).to_series()
    items = parts[name] if name in parts else Labels(parts[f"{name}.codes"], texts)
    return items if lengths is None else Lists.of(lengths, items)


def footprint(blocks: Sequence[Block]) -> int:
    """Their bytes, with names that several of them share counted once."""
    columns = [column for block in blocks for column in block.columns.values()]
    labels = [column for column in columns if isinstance(column, Labels)]
    once = {id(column.names): column.name_bytes for column in labels}
    each = sum(column.nbytes - column.codes.nbytes for column in labels)
    return sum(column.nbytes for column in columns) - max(each - sum(once.values()), 0)


def tag_of(role: str, *origin: int) -> str:
    """A tag that sorts by role and then by origin, so that a reducer never depends on which task ended first."""
    return ".".join([role, *(f"{number:07}" for number in origin)])


def concat(parts: Iterable[Block], ids: str | None = None) -> Block:
    """The rows of all blocks, with names in order: as text, but for the column `ids`, which follows the fact `kind`."""
    blocks = list(parts)
    columns: dict[str, Column] = {}
    for name, first in blocks[0].columns.items():
        pieces = [block[name] for block in blocks]
        if isinstance(first, Labels):
            distinct, codes = number(pieces, IdKind(blocks[0].facts["kind"]) if name == ids else IdKind.TEXT)
            columns[name] = Labels(np.concatenate(list(codes)), distinct.text())
        else:
            columns[name] = np.concatenate(pieces)
    return Block(blocks[0].tag, blocks[0].facts, **columns)


def sort_by(block: Block, first: str, second: str) -> Block:
    """Sorted by two label columns whose names are in order, as after `concat`: two counting sorts."""
    minor, major = block[second], block[first]
    if rises_within(major.codes, len(major.names), minor.codes):
        return block.take(group_rows(major.codes, len(major.names))[0])
    rows, _ = group_rows(minor.codes, len(minor.names))
    return block.take(pick(rows, group_rows(pick(major.codes, rows), len(major.names))[0]))
