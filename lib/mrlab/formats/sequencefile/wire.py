"""Java's DataInput and DataOutput, as far as SequenceFiles use them."""

from typing import IO

LARGEST = 256 << 20  # of a record or a block, packed or unpacked: a lying length must not exhaust memory


class Damaged(Exception):
    """The bytes are not what the format promises. The message says how."""


def checked(length: int) -> int:
    if length < 0:
        raise Damaged("a length is negative")
    if length > LARGEST:
        raise Damaged(f"a record or block claims more than the limit of {LARGEST >> 20} MB")
    return length


def read_exactly(stream: IO[bytes], length: int) -> bytes:
    data = stream.read(checked(length))
    if len(data) < length:
        raise Damaged("it is cut off")
    return data


def read_int(stream: IO[bytes]) -> int:
    return int.from_bytes(read_exactly(stream, 4), signed=True)


def read_vint(stream: IO[bytes]) -> int:
    """One byte for -112 to 127; otherwise that byte gives the sign and the number of bytes that follow."""
    first = int.from_bytes(read_exactly(stream, 1), signed=True)
    if first >= -112:
        return first
    if first >= -120:
        return int.from_bytes(read_exactly(stream, -112 - first))
    return ~int.from_bytes(read_exactly(stream, -120 - first))


def read_sized(stream: IO[bytes]) -> bytes:
    return read_exactly(stream, read_vint(stream))


def read_text(stream: IO[bytes]) -> str:
    try:
        return read_sized(stream).decode()
    except UnicodeDecodeError:
        raise Damaged("a Text is not valid UTF-8") from None


def vint(length: int) -> bytes:
    """The inverse of `read_vint`, for numbers that are not negative."""
    if length < 128:
        return length.to_bytes()
    size = (length.bit_length() + 7) // 8
    return (-112 - size).to_bytes(signed=True) + length.to_bytes(size)


def sized(data: bytes) -> bytes:
    return vint(len(data)) + data
