"""Writes block-compressed SequenceFiles with Hadoop's default codec, which needs no native library to read."""

import os
import zlib
from collections.abc import Iterable, Iterator
from typing import Any

from mrlab.errors import MrlabError
from mrlab.formats.sequencefile import compression, writables
from mrlab.formats.sequencefile.reading import ESCAPE, MAGIC, SYNC_SIZE
from mrlab.formats.sequencefile.wire import LARGEST, sized, vint
from mrlab.formats.sequencefile.writables import JSON, WRITABLES

BLOCK_SIZE = 1 << 20
RECORD_COST = 16  # counted towards a block, so that empty records fill one too
LARGEST_RECORD = LARGEST - 2 * BLOCK_SIZE


def write_pairs(pairs: Iterable[tuple[Any, Any]], key: str, value: str) -> Iterator[bytes]:
    """The bytes of a file, piece by piece. `key` and `value` come from `choose_writable`."""
    sync = os.urandom(SYNC_SIZE)
    yield _header(key, value) + sync
    write_key, write_value = WRITABLES[key].write, WRITABLES[value].write
    assert write_key and write_value
    keys, values, size = [], [], 0
    for pair in pairs:
        keys.append(write_key(pair[0]))
        values.append(write_value(pair[1]))
        if (record_size := len(keys[-1]) + len(values[-1])) > LARGEST_RECORD:
            raise MrlabError(
                f"a pair of {record_size >> 20} MB is past the limit of {LARGEST_RECORD >> 20} MB; split it"
            )
        size += record_size + RECORD_COST
        if size >= BLOCK_SIZE:
            yield _block(sync, keys, values)
            keys, values, size = [], [], 0
    if keys:
        yield _block(sync, keys, values)


def _header(key: str, value: str) -> bytes:
    def texts(*strings: str) -> bytes:
        return b"".join(sized(string.encode()) for string in strings)

    classes = [writables.PACKAGE + ("Text" if name == JSON else name) for name in (key, value)]
    metadata = [
        texts(f"mrlab.{role}.encoding", JSON) for role, name in (("key", key), ("value", value)) if name == JSON
    ]
    compressed_in_blocks = b"\x01\x01" + texts(compression.PACKAGE + "DefaultCodec")
    return b"".join([MAGIC, texts(*classes), compressed_in_blocks, len(metadata).to_bytes(4), *metadata])


def _block(sync: bytes, keys: list[bytes], values: list[bytes]) -> bytes:
    parts = [b"".join(part) for items in (keys, values) for part in (map(vint, map(len, items)), items)]
    return b"".join([ESCAPE, sync, vint(len(keys)), *(sized(zlib.compress(part, level=1)) for part in parts)])
