"""Reads a SequenceFile, whole or a byte range of it."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from io import BufferedReader, BytesIO
from typing import Any

from mrlab.errors import MrlabError, at, excerpt
from mrlab.formats.sequencefile.compression import CODECS
from mrlab.formats.sequencefile.wire import (
    Damaged,
    checked,
    read_exactly,
    read_int,
    read_sized,
    read_text,
    read_vint,
)
from mrlab.formats.sequencefile.writables import JSON, PACKAGE, WRITABLES, Writable

MAGIC = b"SEQ\x06"
ESCAPE = b"\xff\xff\xff\xff"  # where a record's length would stand, it announces the file's sync mark
SYNC_SIZE = 16
SCAN_SIZE = 1 << 16


class Reader:
    """`opener()` gives a seekable stream of the file. The header is read at once; `name` is for messages."""

    def __init__(self, name: str, opener: Callable[[], AbstractContextManager[Any]]) -> None:
        self.name, self._opener = name, opener
        with self._opened(0) as stream:
            magic = stream.read(len(MAGIC))
            if magic != MAGIC:
                raise self._not_readable(magic)
            classes = read_text(stream), read_text(stream)
            compressed, self._in_blocks = read_exactly(stream, 2)
            self._unpack = self._codec(read_text(stream)) if compressed else bytes
            self.metadata = {read_text(stream): read_text(stream) for _ in range(checked(read_int(stream)))}
            self._sync = read_exactly(stream, SYNC_SIZE)
            self._header_size = stream.tell()
        self.key, self.value = map(self._writable, ("key", "value"), classes)

    def pairs(self, start: int = 0, end: int | None = None) -> Iterator[tuple[Any, Any]]:
        """The records that follow each sync mark in the range; ranges that tile a file give each record once."""
        first = self._next_sync(max(start, self._header_size)) if start else self._header_size
        if first is None:
            return
        with self._opened(first) as stream:
            parse_key, parse_value = self.key.parse, self.value.parse
            for key, value in self._records(stream, end):
                yield parse_key(key), parse_value(value)

    def _records(self, stream: BufferedReader, end: int | None) -> Iterator[tuple[bytes, bytes]]:
        while head := stream.read(4):
            if len(head) < 4:
                raise Damaged("it is cut off")
            if head == ESCAPE:
                if read_exactly(stream, SYNC_SIZE) != self._sync:
                    raise Damaged("a sync mark is wrong")
                if end is not None and stream.tell() - len(ESCAPE) - SYNC_SIZE >= end:
                    return
                if self._in_blocks:
                    yield from self._block(stream)
            elif self._in_blocks:
                raise Damaged("a block does not start with a sync mark")
            else:
                key = read_exactly(stream, read_int(stream))
                yield key, self._unpack(read_exactly(stream, int.from_bytes(head, signed=True) - len(key)))

    def _block(self, stream: BufferedReader) -> Iterator[tuple[bytes, bytes]]:
        count = checked(read_vint(stream))
        parts = key_sizes, keys, value_sizes, values = [BytesIO(self._unpack(read_sized(stream))) for _ in range(4)]
        for _ in range(count):
            yield read_exactly(keys, read_vint(key_sizes)), read_exactly(values, read_vint(value_sizes))
        if any(part.read(1) for part in parts):
            raise Damaged("a block holds more records than it counts")

    def _next_sync(self, position: int) -> int | None:
        mark, window = ESCAPE + self._sync, b""
        with self._opened(position) as stream:
            while more := stream.read(SCAN_SIZE):
                window = window[1 - len(mark) :] + more
                if (found := window.find(mark)) >= 0:
                    return stream.tell() - len(window) + found
        return None

    @contextmanager
    def _opened(self, position: int) -> Iterator[BufferedReader]:
        with self._opener() as opened, BufferedReader(opened, SCAN_SIZE) as stream:
            stream.seek(position)
            try:
                yield stream
            except Damaged as damage:
                problem = f"this SequenceFile is damaged near byte {stream.tell()}: {damage}; copy or write it again"
                raise at(self.name, None, problem) from None

    def _not_readable(self, magic: bytes) -> Exception:
        if MAGIC.startswith(magic):
            return Damaged("it is cut off")
        if magic[:3] == MAGIC[:3]:
            return at(self.name, None, f"SequenceFile version {magic[3]} cannot be read; rewrite it as version 6")
        return at(self.name, None, "this is not a SequenceFile; read text with Dataset.read_text")

    def _codec(self, name: str) -> Callable[[bytes], bytes]:
        if name not in CODECS:
            raise self._unknown("codec", name, "deflate, gzip, bzip2 or snappy")
        return CODECS[name]

    def _writable(self, role: str, class_name: str) -> Writable:
        encoding = self.metadata.get(f"mrlab.{role}.encoding")
        if encoding not in (None, JSON):
            raise at(self.name, None, f"the {role} encoding {excerpt(encoding or '')} is unknown; upgrade mrlab")
        name = class_name.removeprefix(PACKAGE)
        if name in (class_name, JSON) or name not in WRITABLES:
            raise self._unknown(f"{role} class", class_name, "Text, BytesWritable or a Writable of numbers")
        return WRITABLES[encoding or name]

    def _unknown(self, what: str, name: str, instead: str) -> MrlabError:
        return at(self.name, None, f"the {what} {excerpt(name, 200)} cannot be read; rewrite the file with {instead}")
