"""An input file's bytes: cut out of its pack, and unpacked if it is compressed."""

import bz2
import gzip
import io
import lzma
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from typing import Any, BinaryIO, cast

from mrlab.errors import MrlabError, at
from mrlab.formats.storage import InputFile, filesystem

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

MOST_EXPANSION = 200  # text compresses about fourfold, logs twentyfold
ALWAYS_UNPACKED = 256 * 2**20
MEASURED = 2**19  # packed bytes that show how well a file is packed; far more than an unpacker reads ahead
COMPRESSED_SUFFIX = re.compile(r"\.(gz|gzip|bz2|xz|zst|zstd)$", re.IGNORECASE)
MAGIC = re.compile(rb"(?P<gzip>\x1f\x8b)|(?P<bzip2>BZh[1-9](1AY&SY|\x17rE8P))|(?P<xz>\xfd7zXZ\0)|(?P<zstd>\(\xb5/\xfd)")
MAGIC_SIZE = 10
UNPACKERS: dict[str, Callable[[BinaryIO], Any]] = {
    "gzip": gzip.open,
    "bzip2": bz2.open,
    "xz": lzma.open,
    "zstd": zstd.open,
}


class Window(io.RawIOBase):
    """The part of a stream that is one input file. `with` closes the stream."""

    def __init__(self, stream: BinaryIO, file: InputFile) -> None:
        self.stream, self.file, self.position = stream, file, 0
        if file.offset:
            self.seek(0)

    def __exit__(self, *_: object) -> None:
        self.stream.close()

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, position: int, whence: int = io.SEEK_SET) -> int:
        self.position = position + (0, self.position, self.file.size)[whence]
        self.stream.seek(self.file.offset + self.position)
        return self.position

    def read(self, size: int | None = -1) -> bytes:
        left = max(self.file.size - self.position, 0)
        wanted = left if size is None or size < 0 else min(size, left)
        data = self.stream.read(wanted) if wanted else b""
        if len(data) < wanted:
            raise at(self.file.name, None, "it shrank while it was read; run again when nothing is writing to it")
        self.position += len(data)
        return data

    def readinto(self, buffer: Any) -> int:
        data = self.read(len(buffer))
        memoryview(buffer).cast("B")[: len(data)] = data
        return len(data)


def check_expansion(name: str, packed: int, unpacked: int) -> None:
    if unpacked > max(ALWAYS_UNPACKED, packed * MOST_EXPANSION):
        raise at(name, None, f"it unpacks to over {MOST_EXPANSION} times its size; if that is right, unpack it first")


def open_stored(file: InputFile) -> BinaryIO:
    """A seekable reader of the file's bytes as they are stored."""
    try:
        stream = filesystem(file.location).open(file.location)
    except OSError as error:
        raise at(file.name, None, f"cannot be read ({error.strerror}); check that it is there and readable") from error
    return cast("BinaryIO", Window(stream, file))


def is_compressed(file: InputFile) -> bool:
    with open_stored(file) as stream:
        return bool(MAGIC.match(stream.read(MAGIC_SIZE)))


def read_chunks(file: InputFile, size: int, start: int = 0, end: int | None = None) -> Iterator[bytes]:
    """The file's content in chunks. A range is only for a file that is not compressed."""
    with open_stored(file) as stream:
        end = file.size if end is None else end
        if start:
            stream.seek(start)
        first = stream.read(min(max(size, MAGIC_SIZE), end - start))
        if start or not (magic := MAGIC.match(first)):
            if first:
                yield first
            for position in range(start + len(first), end, size):
                yield stream.read(min(size, end - position))
            return
        yield from _unpacked(file, stream, str(magic.lastgroup), size)


def _unpacked(file: InputFile, stream: BinaryIO, codec: str, size: int) -> Iterator[bytes]:
    stream.seek(0)
    total = 0
    try:
        with UNPACKERS[codec](stream) as unpacked:
            while chunk := unpacked.read(size):
                check_expansion(file.name, stream.tell(), total := total + len(chunk))
                yield chunk
    except MrlabError:
        raise
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zstd.ZstdError) as error:
        raise at(file.name, None, f"the {codec} data is damaged or cut short ({error}); get it again") from error


def unpacked_size(file: InputFile) -> int:
    """Exact for a plain or small file, and else as if all of it were packed like its start."""
    with open_stored(file) as stream:
        if not (magic := MAGIC.match(stream.read(MAGIC_SIZE))):
            return file.size
        total = 0
        for chunk in _unpacked(file, stream, str(magic.lastgroup), MEASURED):
            total += len(chunk)
            if MEASURED < stream.tell() < file.size // 2:
                break
        return total * file.size // stream.tell()


def suffix(file: InputFile) -> str:
    """The extension under any compression, as in `.csv` for `links.CSV.gz`."""
    _, dot, extension = COMPRESSED_SUFFIX.sub("", file.name).rpartition("/")[2].rpartition(".")
    return file.format or (dot + extension.lower() if dot else "")
