"""Hadoop's codecs. None of them may unpack to more than the limit."""

import bz2
import zlib
from collections.abc import Callable
from functools import partial
from io import BytesIO
from typing import Any

from mrlab.formats.sequencefile.wire import LARGEST, Damaged, checked, read_exactly, read_int

PACKAGE = "org.apache.hadoop.io.compress."
SNAPPY_RATIO = 22  # its densest element turns 3 bytes into 64


def _unpack(new_decompressor: Callable[[], Any], data: bytes) -> bytes:
    decompressor = new_decompressor()
    try:
        unpacked = decompressor.decompress(data, LARGEST + 1)
    except (zlib.error, OSError) as error:
        raise Damaged(f"compressed data is corrupt ({error})") from None
    checked(len(unpacked))
    if not decompressor.eof or decompressor.unused_data:
        raise Damaged("compressed data does not end where it should")
    return unpacked


def _unpack_snappy(data: bytes) -> bytes:
    """Hadoop's framing: an unpacked length, then chunks of raw snappy, each after its packed length; repeated."""
    import pyarrow as pa

    stream, unpacked = BytesIO(data), bytearray()
    while stream.tell() < len(data):
        goal = checked(len(unpacked) + checked(read_int(stream)))
        while len(unpacked) < goal:
            chunk = read_exactly(stream, read_int(stream))
            size = _snappy_size(chunk)
            if size > min(goal - len(unpacked), SNAPPY_RATIO * len(chunk)):
                raise Damaged("a snappy chunk claims more than it can hold")
            try:
                unpacked += pa.decompress(chunk, size, "snappy", asbytes=True)
            except (OSError, ValueError):
                raise Damaged("compressed data is corrupt (snappy)") from None
    return bytes(unpacked)


def _snappy_size(chunk: bytes) -> int:
    size = 0
    for place, byte in enumerate(chunk[:5]):
        size |= (byte & 0x7F) << 7 * place
        if byte < 0x80:
            break
    return size


CODECS: dict[str, Callable[[bytes], bytes]] = {
    PACKAGE + "DefaultCodec": partial(_unpack, zlib.decompressobj),
    PACKAGE + "DeflateCodec": partial(_unpack, zlib.decompressobj),
    PACKAGE + "GzipCodec": partial(_unpack, partial(zlib.decompressobj, wbits=31)),
    PACKAGE + "BZip2Codec": partial(_unpack, bz2.BZ2Decompressor),
    PACKAGE + "SnappyCodec": _unpack_snappy,
}
