"""Where pairs come from. The driver divides a source into shares, and a task reads the share that it is given."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, chain, islice
from typing import Any, Protocol

from mrlab.dataset.blocks import from_block
from mrlab.dataset.operations import Pair
from mrlab.errors import at
from mrlab.formats.lines import CHUNK, Lines, Piece, can_split
from mrlab.formats.sequencefile import Reader
from mrlab.formats.sources import Found
from mrlab.formats.splits import Split, plan_splits
from mrlab.formats.storage import InputFile, filesystem
from mrlab.formats.streams import open_stored, read_chunks
from mrlab.runners.records.runner import RecordRunner
from mrlab.runners.records.shipping import Classes
from mrlab.runners.records.text import Count, input_size, require_text, text_chunks

Read = Callable[[bytes, Count], Iterable[Pair]]


class Source(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def size(self) -> int: ...

    @property
    def read(self) -> Read: ...

    def shares(self, runner: RecordRunner) -> Iterable[Sequence[bytes]]:
        """For each map task, what it will pass to `read`."""


def read_block(block: bytes, _: Count) -> Iterable[Pair]:
    return from_block(block)


@dataclass(frozen=True, eq=False)
class InMemory:
    name: str
    blocks: list[bytes]
    classes: Classes

    @property
    def size(self) -> int:
        return sum(map(len, self.blocks))

    @property
    def read(self) -> Read:
        return read_block

    def shares(self, runner: RecordRunner) -> Iterable[Sequence[bytes]]:
        length = -(-len(self.blocks) // runner.slots) or 1
        return [self.blocks[start : start + length] for start in range(0, len(self.blocks) or 1, length)]


@dataclass(frozen=True, eq=False)
class Files:
    name: str
    found: Found
    encoding: str | None
    is_text: bool

    @property
    def size(self) -> int:
        return input_size(self.found.files)

    @property
    def read(self) -> Read:
        return partial(_read_split, _lines if self.is_text else _records)

    def shares(self, runner: RecordRunner) -> Iterable[Sequence[bytes]]:
        files = [self._as_it_is_now(file) for file in self.found.files]
        if self.is_text:
            require_text(files, self.encoding)
        pieces = [Piece.whole(file, self.encoding) for file in runner.stage(files)]
        size = runner.split_size(self.size)
        splits = plan_splits(pieces, size) if self.is_text else plan_splits(pieces, size, lambda piece: piece)
        return [[json.dumps(split).encode()] for split in splits]

    def _as_it_is_now(self, file: InputFile) -> InputFile:
        """A dataset may be asked for a result long after it was made."""
        now = filesystem(file.location).stat(file.location)
        if not now or (not self.is_text and (now.size, now.modified) != (file.size, file.modified)):
            raise at(file.name, None, f"it was {'replaced' if now else 'removed'} after {self.name}; call that again")
        return file._replace(size=now.size, modified=now.modified)


def sequence_reader(file: InputFile) -> Reader:
    return Reader(file.name, partial(open_stored, file))


def _read_split(read: Callable[[Piece, Count], Iterable[Any]], split: bytes, count: Count) -> Iterable[Pair]:
    return chain.from_iterable(batch for piece in Split.load(json.loads(split)).pieces for batch in read(piece, count))


def _records(piece: Piece, _: Count) -> Iterable[Iterable[Pair]]:
    return [sequence_reader(piece.file).pairs(piece.start, piece.end)]


def _lines(piece: Piece, count: Count) -> Iterator[Iterable[Pair]]:
    """(offset, line). As in Hadoop, the offset counts stored bytes, so it does not depend on how a file was split."""
    lines, offsets = Lines(piece), None
    for chunk in text_chunks(lines, count):
        if offsets is None:
            start = max(piece.start - 1, 0)
            stored = read_chunks(piece.file, CHUNK, start) if can_split(lines.encoding or "") else Lines(piece)
            offsets = chain([] if piece.start else [0], chain.from_iterable(_line_ends(stored, start)))
        texts = chunk.decode().split("\n")
        texts.pop()
        yield zip(islice(offsets, len(texts)), texts, strict=True)


def _line_ends(chunks: Iterable[bytes], position: int) -> Iterator[list[int]]:
    held = b""  # a CR that may be half of CRLF
    for chunk in chunks:
        chunk = held + chunk
        chunk, held = (chunk[:-1], b"\r") if chunk.endswith(b"\r") else (chunk, b"")
        ends = list(accumulate(map(len, chunk.splitlines(keepends=True)), initial=position))
        position = ends[-1]
        yield ends[1:] if chunk.endswith((b"\n", b"\r")) else ends[1:-1]
